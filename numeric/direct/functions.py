"""The language's functions of numbers, each with its domain and the error that it passes on."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from numeric.direct.arithmetic import EXACT_BITS, HALF, ONE, ZERO, Arithmetic, Valueless
from numeric.direct.rounded import (
    BIT,
    Finite,
    Real,
    Rounded,
    finite,
    joined,
    magnitude,
    sign_of,
    size_of,
)
from numeric.direct.watching import Kind
from symbolic.core.errors import OutOfReach

_EXACT: dict[tuple[str, Finite], Fraction] = {
    **{(name, ZERO): ZERO for name in ("sin", "asin", "atan", "sinh", "tanh", "erf")},
    **{(name, ZERO): ONE for name in ("cos", "cosh", "erfc")},
    ("acos", ONE): ZERO,
}
_GENTLE = ("sin", "cos", "atan", "tanh", "erf")  # their slope is below 2 everywhere
_LONGEST_FACTORIAL = 1500


def _by_mpmath(name: str, of: Arithmetic, *arguments: Finite) -> Finite:
    """mpmath's function. Its error is how far it moves when an argument moves by its own."""
    if (exact := _EXACT.get((name, arguments[0]))) is not None:
        return exact
    mp, rounded = of.mp, [of.rounded(x) for x in arguments]
    if any(x.size > 300 * BIT for x in rounded) and name not in ("atan", "tanh", "erf"):
        raise OutOfReach(f"{name} of a huge number")
    special = {"zeta": 300, "gamma": 8, "digamma": 8, "erf": 20, "erfc": 20}.get(name)
    cost = special * max(1, of.bits / 400) ** 1.5 if special else 5 + of.bits / 500

    def at(points: list[object]) -> Rounded:
        of.spend(cost)
        value = getattr(mp, name)(*points)
        if not isinstance(value, mp.mpf):
            raise OutOfReach(f"{name} at the edge of its domain")
        return Rounded(value._mpf_, of.bits)

    points = [mp.make_mpf(x.raw) for x in rounded]
    value = at(points)
    slack = value.size - (of.bits - 12) * BIT
    if name in _GENTLE:
        return value.widened(joined(slack, rounded[0].slack + BIT))
    for place, x in enumerate(rounded):
        if x.slack > -20 * BIT:
            raise OutOfReach(f"{name} of a vague number")
        if isinstance(arguments[place], Fraction) and x.middle == arguments[place]:
            continue
        for side in (-1, 1):
            moved = points[place] + mp.ldexp(side, int(x.slack // BIT) + 2)
            change = at([*points[:place], moved, *points[place + 1 :]]) - value
            slack = joined(slack, size_of(change))
    return value.widened(slack)


def _step(name: str, of: Arithmetic, x: Finite) -> Finite:
    of.mark(Kind.BEND, x)
    return _by_mpmath(name, of, x)


def _wave(name: str, of: Arithmetic, x: Finite) -> Finite:
    size = size_of(x)
    if of.is_blurred:
        return of.within(0) if size > 0 else _by_mpmath(name, of, x)
    of.note(Kind.WAVE, max(size, 2 * BIT))
    return _by_mpmath(name, of, x)


def _arc(name: str, of: Arithmetic, x: Finite) -> Finite:
    if of.sign(1 - magnitude(x), Kind.EDGE) < 0:
        raise Valueless("an arc of a value beyond 1")
    return _by_mpmath(name, of, x)


def _exp(of: Arithmetic, x: Finite) -> Finite:
    of.mark(Kind.PEAK, value := of.exp(x))
    return value


def _log(of: Arithmetic, x: Finite) -> Finite:
    if of.sign(x, Kind.EDGE) <= 0:
        raise Valueless("a logarithm of zero or less")
    return of.log(x)


def _floor(of: Arithmetic, x: Finite) -> Finite:
    if of.is_blurred and size_of(x) > 3 * BIT:
        return of.rounded(x).widened(0)
    below = of.floor(x)
    of.note(Kind.JUMP, below)
    of.mark(Kind.JUMP, (x - below) * (below + 1 - x))
    return Fraction(below)


def _is_pole(of: Arithmetic, x: Finite) -> bool:
    """Whether gamma has a pole at x."""
    is_positive = sign_of(x) == 1
    of.note(Kind.EDGE, 0 if is_positive else of.floor(x))
    return not is_positive and of.whole(x) is not None


def _gamma(of: Arithmetic, x: Finite) -> Finite:
    if _is_pole(of, x):
        raise Valueless("a pole of gamma")
    if isinstance(x, Fraction) and x.denominator == 1 and x <= _LONGEST_FACTORIAL:
        of.spend(int(x) / 100)
        return Fraction(math.factorial(int(x) - 1))
    return _by_mpmath("gamma", of, x)


def _digamma(of: Arithmetic, x: Finite) -> Finite:
    if _is_pole(of, x):
        raise Valueless("a pole of gamma")
    return of.rounded(_by_mpmath("digamma", of, x)).widened((16 - of.bits) * BIT)


def _normal_distribution(of: Arithmetic, x: Finite) -> Real:
    return of.divide(_step("erfc", of, finite(of.multiply(-x, of.power(HALF, HALF)))), Fraction(2))


def _binomial(of: Arithmetic, top: Finite, bottom: Finite) -> Real:
    with of.unwatched():  # the ways of computing differ, but the function is one
        value = _unmarked_binomial(of, top, bottom)
    for part in (top, bottom, top - bottom):
        of.mark(Kind.BEND, part + HALF)
    if not of.is_blurred:  # beyond its top it oscillates
        of.note(Kind.WAVE, size_of(bottom - top) if sign_of(top - bottom) == -1 else 0)
    return value


def _unmarked_binomial(of: Arithmetic, top: Finite, bottom: Finite) -> Real:
    if isinstance(bottom, Fraction) and bottom.denominator == 1:
        count = int(bottom)
        if count < 0:
            return ZERO
        if isinstance(top, Fraction) and top.denominator == 1 and 0 <= top < EXACT_BITS // 4:
            of.spend(min(count, int(top)) / 20)
            return Fraction(math.comb(int(top), count))
        if count <= 64:
            of.spend(2 * count)
            factors: list[Real] = [(top - i) / (i + 1) for i in range(count)]
            return reduce(of.multiply, [ONE, *factors])
        if sign_of(top) == -1:
            mirrored = _unmarked_binomial(of, bottom - top - 1, bottom)
            return of.multiply(of.power(-ONE, bottom), mirrored)
    elif _is_pole(of, top + 1) and of.whole(bottom) is None:
        raise Valueless("a pole of gamma")
    if _is_pole(of, bottom + 1) or _is_pole(of, top - bottom + 1):
        return ZERO
    return _gamma(of, top + 1) / (_gamma(of, bottom + 1) * _gamma(of, top - bottom + 1))


def _zeta(of: Arithmetic, s: Finite, shift: Finite = ONE) -> Finite:
    if of.sign(s - 1, Kind.EDGE) == 0 or of.sign(shift, Kind.EDGE) <= 0:
        raise Valueless("a pole of zeta")
    if size_of(s) > 7 * BIT and (shift != 1 or sign_of(s) != 1):
        raise OutOfReach("zeta far out")
    if shift != 1 and (sign_of(s) != 1 or size_of(shift) > 20 * BIT):
        raise OutOfReach("Hurwitz's zeta where mpmath is slow")
    if size_of(s) > math.log2(of.bits) * BIT and shift == 1 and sign_of(s) == 1:
        return of.rounded(ONE)
    if shift != 1:
        of.spend(3000)
    value = _by_mpmath("zeta", of, s) if shift == 1 else _by_mpmath("zeta", of, s, shift)
    return of.rounded(value).widened((16 - of.bits) * BIT)  # mpmath's accuracy here is absolute


def _absolute(of: Arithmetic, x: Real) -> Real:
    of.mark(Kind.JUMP, x)
    return abs(x) if isinstance(x, float) else magnitude(x)


def _extreme(way: int, of: Arithmetic, *numbers: Real) -> Real:
    def better(first: Real, second: Real) -> Real:
        if (order := of.order(first, second)) is None:
            return of.rounded(finite(first)).widened(size_of(finite(first) - finite(second)))
        return first if order * way >= 0 else second

    return reduce(better, numbers)


_OF_FINITE: dict[str, Callable[..., Real]] = {
    **{name: partial(_step, name) for name in ("atan", "sinh", "cosh", "tanh", "erf", "erfc")},
    **{name: partial(_wave, name) for name in ("sin", "cos")},
    **{name: partial(_arc, name) for name in ("asin", "acos")},
    "tan": lambda of, x: of.divide(_wave("sin", of, x), _wave("cos", of, x)),
    "exp": _exp,
    "log": _log,
    "floor": _floor,
    "ceil": lambda of, x: -_floor(of, -x),
    "gamma": _gamma,
    "digamma": _digamma,
    "Phi": _normal_distribution,
    "factorial": lambda of, x: _gamma(of, x + 1),
    "binomial": _binomial,
    "zeta": _zeta,
}
_OF_EXTENDED: dict[str, Callable[..., Real]] = {
    "+": Arithmetic.add,
    "-": lambda of, left, right: of.add(left, -right),
    "*": Arithmetic.multiply,
    "/": Arithmetic.divide,
    "^": Arithmetic.power,
    "negate": lambda of, x: -x,
    **dict.fromkeys(("transpose", "tr", "det", "eigmin", "eigmax"), lambda of, x: x),
    **dict.fromkeys(("norm", "opnorm"), lambda of, x, *_: _absolute(of, x)),
    "dot": Arithmetic.multiply,
    "pinv": lambda of, x: ZERO if x == 0 else of.divide(ONE, x),
    "sqrt": lambda of, x: of.power(x, HALF),
    "sign": lambda of, x: Fraction(of.sign(x, Kind.JUMP)),
    "abs": _absolute,
    "min": partial(_extreme, -1),
    "max": partial(_extreme, 1),
}
_AT_INFINITY: dict[tuple[str, Real], Real] = {
    **{(name, math.inf): math.inf for name in ("exp", "log", "sinh", "cosh", "floor", "ceil")},
    **{(name, -math.inf): -math.inf for name in ("sinh", "floor", "ceil")},
    **{(name, way * math.inf): Fraction(way) for name in ("tanh", "erf") for way in (-1, 1)},
    ("exp", -math.inf): ZERO,
    ("erfc", math.inf): ZERO,
}


def apply(of: Arithmetic, name: str, *arguments: Real) -> Real:
    """An operator, or a function of the language, on numbers."""
    if name in _OF_EXTENDED:
        return _OF_EXTENDED[name](of, *arguments)
    if (name, arguments[0]) in _AT_INFINITY:
        return _AT_INFINITY[name, arguments[0]]
    if name not in _OF_FINITE:
        raise OutOfReach(f"{name} of a number")
    return _OF_FINITE[name](of, *map(finite, arguments))
