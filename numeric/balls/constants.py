"""Enclosures in place of the floats with which sympy settles questions about constants.

Whenever it builds `abs`, `sign`, `floor`, `max`, a root or a relation, sympy asks for the sign or
the whole part of a constant, and trusts a few uncertified digits. So `floor(tanh(1000))` is 1, and
`max(I, 1)` is 1 if its quadrature misses the peak of the integral I. The wrong form then stands
before any check can see it. sympy has no option for this, so three of its functions are replaced.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import sympy as sp
from flint import arb, ctx
from sympy.core import relational
from sympy.core.evalf import PrecisionExhausted
from sympy.functions.elementary import integers

from numeric.balls.balls import sign_of
from numeric.balls.enclosure import Undefined, Unsupported, enclose

T = TypeVar("T")

_BITS = (64, 512, 4096)
_BINDERS = (sp.Sum, sp.Product, sp.Integral, sp.Limit)


class _NotReal(Exception):
    """The constant is complex, infinite or outside the language, and so is left to sympy."""


@contextmanager
def certified_constants() -> Iterator[None]:
    """Inside, sympy leaves a form as it is unless an enclosure settles it. Not for threads.

    >>> with certified_constants():
    ...     sp.floor(sp.tanh(1000))
    0
    """
    hooks: list[tuple[Any, str, Callable[..., Any]]] = [
        (sp.Expr, "_eval_is_extended_positive_negative", _has_sign),
        (relational, "_n2", _difference),
        (integers, "get_integer_part", _whole_part),
    ]
    originals = [getattr(owner, name) for owner, name, _ in hooks]
    try:
        for (owner, name, hook), original in zip(hooks, originals, strict=True):
            setattr(owner, name, _before(hook, original))
        yield
    finally:
        for (owner, name, _), original in zip(hooks, originals, strict=True):
            setattr(owner, name, original)


def _before(hook: Callable[..., T], original: Callable[..., T]) -> Callable[..., T]:
    def replacement(*arguments: object, **options: object) -> T:
        try:
            return hook(*arguments, **options)
        except _NotReal:
            return original(*arguments, **options)

    return replacement


def _settled(constant: sp.Expr, read: Callable[[arb], T | None]) -> T | None:
    """What `read` finds in the first enclosure that is narrow enough. Totals cost too much."""
    if constant.has(*_BINDERS):
        return None
    for bits in _BITS:
        try:
            with ctx.workprec(bits):
                ball = enclose(constant, {}, bits=bits)
                if ball.is_finite() and (found := read(ball)) is not None:
                    return found
        except (Undefined, Unsupported):
            raise _NotReal from None
    return None


def _has_sign(value: sp.Expr, positive: bool) -> bool | None:
    sign = _settled(value, sign_of) if value.is_number else None
    return None if sign is None else sign == (1 if positive else -1)


def _difference(first: sp.Expr, second: sp.Expr) -> sp.Expr | None:
    """A number with the sign of first - second."""
    if not (first.is_number and second.is_number):
        return None
    sign = _settled(first - second, sign_of)
    return None if sign is None else sp.Integer(sign)


def _whole_part(value: sp.Expr, direction: int, *_: object, **__: object) -> tuple[int, int]:
    """The floor (`direction` -1) or the ceiling, and an imaginary part of 0."""

    def rounded(ball: arb) -> Any:
        return (ball.floor() if direction < 0 else ball.ceil()).unique_fmpz()

    whole = _settled(value, rounded)
    if whole is None:
        raise PrecisionExhausted
    return int(whole), 0
