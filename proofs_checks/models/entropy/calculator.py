"""The entropy bound, sample sizes and break-even accuracies at one d and eps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import sympy as sp

from numeric.balls.digits import digits, truth
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.series.values import SERIES_RULES
from proofs_checks.models.entropy import bounds
from proofs_checks.models.entropy.theory import WRITTEN_ARGUMENTS, d
from symbolic.core.errors import InputError
from symbolic.core.statements import Point

CAVEATS = (
    "eps is an L2 radius in the entropy bounds, and an excess risk in the sample sizes.",
    "Sample sizes come from balancing, with the statistical theorem's and the kernel's unknown "
    "constants taken as 1: they are illustrations.",
    *WRITTEN_ARGUMENTS,
)


@dataclass(frozen=True, kw_only=True)
class ConstantBounds:
    """What one constant C gives. Each `beats_...` is the eps below which its bound is smaller."""

    constant: str
    entropy: str
    network_samples: str
    beats_kernel_samples: str
    beats_kernel_exponent: str
    beats_plain: str
    beats_gaussian: str


@dataclass(frozen=True, kw_only=True)
class EntropyBounds:
    """Correctly rounded decimal strings, since eps^-d soon leaves the range of floats.

    `plain_entropy` is log(2d)/eps^2, and `gaussian_entropy` is 16 pi log(2) times that.
    """

    d: int
    eps: str
    entropy_exponent: str
    sample_exponent: str
    plain_entropy: str
    gaussian_entropy: str
    kernel_samples: str
    by_constant: Mapping[str, ConstantBounds]
    caveats: tuple[str, ...] = CAVEATS


def calculate(
    dimension: int, accuracy: sp.Expr, constants: Mapping[str, sp.Expr], *, count: int
) -> EntropyBounds:
    """Evaluate everything to `count` digits. The `constants` are named formulas in d."""
    point = {d: sp.Integer(dimension), bounds.eps: accuracy}

    def rounded(expression: sp.Expr) -> str:
        return digits(expression, point, count, rules=SERIES_RULES)

    for name, constant in constants.items():
        _require_positive(name, constant, point)
    unit = bounds.entropy_bound(sp.S.One)
    return EntropyBounds(
        d=dimension,
        eps=rounded(bounds.eps),
        entropy_exponent=rounded(unit.exponent),
        sample_exponent=rounded(bounds.samples_by_balancing(unit).exponent),
        plain_entropy=rounded(bounds.plain_bound().value),
        gaussian_entropy=rounded(bounds.plain_bound(bounds.GAUSSIAN_FACTOR).value),
        kernel_samples=rounded(bounds.KERNEL_SAMPLES.value),
        by_constant={name: _bounds_of(constant, rounded) for name, constant in constants.items()},
    )


def _require_positive(name: str, constant: sp.Expr, point: Point) -> None:
    try:
        positive = truth(sp.Gt(constant, 0, evaluate=False), point, rules=SERIES_RULES)
    except (Undefined, Unsupported, TypeError):
        positive = False
    if not positive:
        raise InputError(
            f"'{name}' is not a positive number at d = {point[d]}.",
            "Give a formula in d alone, such as C_B or 30*d.",
            "constant",
        )


def _bounds_of(constant: sp.Expr, rounded: Callable[[sp.Expr], str]) -> ConstantBounds:
    entropy = bounds.entropy_bound(constant)
    samples = bounds.samples_by_balancing(entropy)
    return ConstantBounds(
        constant=rounded(constant),
        entropy=rounded(entropy.value),
        network_samples=rounded(samples.value),
        beats_kernel_samples=rounded(samples.beats(bounds.KERNEL_SAMPLES)),
        beats_kernel_exponent=rounded(entropy.beats(bounds.KERNEL_SAMPLES)),
        beats_plain=rounded(entropy.beats(bounds.plain_bound())),
        beats_gaussian=rounded(entropy.beats(bounds.plain_bound(bounds.GAUSSIAN_FACTOR))),
    )
