"""`entropy`: the calculator for the metric-entropy bound."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.figures.saving import save_figure
from numeric.precision_lock import sole_use_of_flint
from proofs_checks.claims.setup import as_text, texts
from proofs_checks.models.entropy.calculator import EntropyBounds, calculate
from proofs_checks.models.entropy.theory import SMALLEST_DIMENSION, entropy
from symbolic.core.errors import InputError
from symbolic.meaning.reading import read_expression

CONSTANTS = ("C_B", "C_A + D_inf", "10^7*d")
LARGEST_DIMENSION = 10**15
MOST_DIGITS = 1000
# For large d the exponent p differs from 2 only in its late digits.
_DIGITS_FOR_A_FIGURE = 20


@sole_use_of_flint()
def entropy_bounds(
    d: int | str,
    eps: float | str,
    *,
    constants: Sequence[str] = CONSTANTS,
    digits: int = 6,
    plot: str | PathLike[str] | None = None,
) -> EntropyBounds:
    """The bound C eps^(-2d/(d + 2)), the samples it implies, and where it beats simpler bounds.

    `constants` are formulas for C in model `entropy`; by default this project's two and the
    talk's. `plot` names a figure to write.

    >>> entropy_bounds(6, 0.25, constants=["30*d"]).by_constant["30*d"].entropy
    '1440.00'
    """
    if not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"{digits} digits were asked for.", f"Ask for 1 to {MOST_DIGITS}.")
    formulas = {text: _read(text, "constant") for text in texts(constants, "constants")}
    if not formulas:
        raise InputError("There is no constant.", "Give at least one, such as C_B.", "constants")
    dimension, accuracy = _dimension(d), _accuracy(eps)
    if plot is not None:
        from proofs_checks.models.entropy.figure import draw_bounds

        precise = calculate(dimension, accuracy, formulas, count=_DIGITS_FOR_A_FIGURE)
        save_figure(lambda: draw_bounds(precise), Path(plot))
    return calculate(dimension, accuracy, formulas, count=digits)


def _read(value: object, where: str) -> sp.Expr:
    try:
        return entropy().expand(read_expression(as_text(value, where), model=entropy()))
    except InputError as error:
        raise error if error.where == where else error.inside(where) from None


def _dimension(d: int | str) -> int:
    value = _read(d, "d")
    if not (value.is_Integer and SMALLEST_DIMENSION <= value <= LARGEST_DIMENSION):
        raise InputError(
            f"The bound is not available at {d}.",
            f"Give a whole number from {SMALLEST_DIMENSION} to {LARGEST_DIMENSION:.0e}.",
            "d",
        )
    return int(value)


def _accuracy(eps: float | str) -> sp.Expr:
    value = _read(eps, "eps")
    try:
        inside = value.is_number and truth((value > 0) & (value <= 1), {})
    except (Undefined, Unsupported, TypeError):
        inside = False
    if not inside:
        raise InputError(
            f"{eps} is not a number with 0 < eps <= 1.", "For path norm R, give eps/R.", "eps"
        )
    return value
