"""The positive root kappa of lam = kappa (n - df)(1 - df/p), on the branch df <= min(n, p)."""

from collections.abc import Callable
from fractions import Fraction

from numeric.direct.arithmetic import HALF, ZERO, Arithmetic
from numeric.direct.functions import apply
from numeric.direct.rounded import BIT, Finite, Real, Rounded, finite, magnitude, size_of
from symbolic.core.errors import OutOfReach

_COARSE_GOAL = 20
_SECANT_STEPS = 30


def fixed_point(
    of: Arithmetic, freedom: Callable[[Arithmetic, Finite], Finite], lam: Finite, n: Finite, p: Real
) -> Finite:
    """Bisection at low precision, then secants. A change of sign gives the error."""
    least = finite(apply(of, "min", n, p))

    def excess(at: Arithmetic, kappa: Finite) -> Rounded:
        """df, less the df that the equation asks for. It falls as kappa grows."""
        room = lam / kappa
        if not isinstance(p, float) and lam != 0:
            gap = magnitude(n - p)
            room = 2 * p * room / (gap + finite(of.power(gap * gap + 4 * p * room, HALF)))
        return of.rounded(freedom(at, kappa) + (room if lam != 0 else ZERO) - least)

    coarse = Arithmetic(_COARSE_GOAL, of.work)

    def is_below(logarithm: Fraction) -> bool:
        kappa = of.rounded(of.exp(logarithm))
        return (excess(coarse, kappa).sign or excess(of, kappa).sign) == 1

    way = 1 if is_below(ZERO) else -1
    near, far = ZERO, Fraction(4 * way)
    while is_below(far) == (way == 1):
        if abs(far) > 10_000:
            raise OutOfReach("a fixed point that is not found")
        near, far = far, 2 * far
    low, high = sorted((near, far))
    while high - low > Fraction(1, 16):
        middle = (low + high) / 2
        low, high = (middle, high) if is_below(middle) else (low, middle)

    older, kappa = (of.rounded(of.exp(end)) for end in (low, high))
    before = excess(of, older)
    for _ in range(_SECANT_STEPS):
        now = excess(of, kappa)
        slope = (now - before) / (kappa - older)
        step = now / slope
        if now.sign is None or of.is_negligible(step.size + 8 * BIT, kappa.size):
            error = max(size_of(step) + 3 * BIT, kappa.size - (of.goal + 8) * BIT)
            reach = Fraction(2) ** int(error // BIT)
            if (excess(of, kappa - reach).sign, excess(of, kappa + reach).sign) != (1, -1):
                break
            return kappa.widened(size_of(reach))
        older, before, kappa = kappa, now, Rounded((kappa - step).raw, of.bits)
        if kappa.sign != 1:
            break
    raise OutOfReach("a fixed point that does not settle")


def below_zero(
    of: Arithmetic, freedom: Callable[[Arithmetic, Finite], Finite], lam: Finite, n: Finite
) -> Finite:
    """The root of lam = kappa (n - df) for lam < 0. That is convex, so secants fall to it."""

    def excess(kappa: Finite) -> Rounded:
        return of.rounded(kappa * (n - freedom(of, kappa)) - lam)

    kappa = of.rounded(1)
    while of.rounded(n - 2 * freedom(of, kappa)).sign != 1:
        kappa *= 16
    older, before = 2 * kappa, excess(2 * kappa)
    for _ in range(5 * _SECANT_STEPS):
        now = excess(kappa)
        if (slope := (now - before) / (kappa - older)).sign != 1:
            break
        if of.is_negligible((step := now / slope).size + 8 * BIT, kappa.size):
            reach = Fraction(2) ** int(kappa.size // BIT - of.goal - 4)
            if (excess(kappa - reach).sign, excess(kappa + reach).sign) != (-1, 1):
                break
            return kappa.widened(size_of(reach))
        older, before, kappa = kappa, now, Rounded((kappa - step).raw, of.bits)
    raise OutOfReach("a ridge at or beyond the edge")
