"""Equivalents of traces with entire functions of S = X'X, such as the filter of gradient flow.

Cauchy's formula writes a function of S with resolvents, and those have equivalents.
"""

from functools import lru_cache

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import InputError
from symbolic.matrices.spectral import OverTarget, SpectralTrace, TargetForm

_ENTIRE = (sp.Add, sp.Mul, sp.exp)
_LARGEST_PLAIN_POWER = 4


class Repeated(sp.Function):
    """A whole power that sympy cannot open. To tell a sign, it would seek a million roots."""

    is_real = True

    @classmethod
    def eval(cls, base: sp.Expr, count: sp.Expr) -> sp.Expr | None:
        is_plain = base in (0, 1) or (count.is_Integer and count <= _LARGEST_PLAIN_POWER)
        return base**count if is_plain else None

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        base, count = self.args
        if count.has(symbol):
            raise InputError(
                f"There is no derivative in {symbol}, which counts whole steps.",
                f"Compare two steps with at(..., {symbol}, {symbol} + 1), or use model flow.",
            )
        return count * Repeated(base, count - 1) * base.diff(symbol)


class Filtered(EigenvalueBinder):
    """`Filtered(n, d, shape, outer, first, middle, second)`: a sum over a diagonal.

    It is that of the equivalent of outer(Sigma) first(S) middle(Sigma) second(S), for a design of
    n rows. Each factor is an expression in `EIGENVALUE`, and `first` and `second` are entire.
    `shape` is `EIGENVALUE`, or 1 for the covariance I, where d may be any positive number.
    """

    is_commutative = True
    is_real = True
    is_number = False

    def __new__(cls, *parts: sp.Expr) -> sp.Expr:
        n, d, shape, outer, first, middle, second = map(sp.S, (*parts, 1, 1)[:7])
        first, second = (
            f.replace(lambda p: p.is_Pow and _varies(p.base), lambda p: Repeated(*p.args))
            for f in (first, second)
        )
        if 0 in (outer, first, middle, second):
            return sp.S.Zero
        if not _varies(middle):
            outer, first, middle, second = outer * middle, first * second, sp.S.One, sp.S.One
        first, second = sorted((first, second), key=lambda f: (not _varies(f), f.sort_key()))
        if not _varies(second):
            outer, middle, second = outer * middle * second, sp.S.One, sp.S.One
        if _varies(first):
            return super().__new__(cls, n, d, shape, outer, first, middle, second)
        plain = TargetForm if issubclass(cls, OverTarget) else SpectralTrace
        return plain.linear(outer * first, d) if _varies(shape) else d * outer * first

    @property
    def factors(self) -> tuple[sp.Expr, ...]:
        return tuple(self.args[3:])

    def with_factor(self, place: int, factor: sp.Expr) -> sp.Expr:
        factors = [factor if k == place else f for k, f in enumerate(self.factors)]
        return self.func(*self.args[:3], *factors)

    def by_terms(self) -> sp.Expr:
        """The same sum, split over the terms of each factor, with constants taken outside.

        A term alone may have a pole at 0, so the parts serve algebra only.
        """
        for place, factor in enumerate(self.factors):
            terms = [
                term.as_independent(EIGENVALUE, as_Add=False)
                for term in sp.Add.make_args(sp.expand(factor))
            ]
            if [varying for _, varying in terms] != [factor]:
                parts = sp.Add(*(c * self.with_factor(place, varying) for c, varying in terms))
                return parts.xreplace({node: node.by_terms() for node in parts.atoms(Filtered)})
        return self

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        if sp.Tuple(*self.args[:3]).has(symbol):
            raise InputError(
                f"The derivative in {symbol} of a function of X.T*X is not known.",
                f"Compare two sizes with at(..., {symbol}, {symbol} + 1).",
            )
        slopes = (factor.diff(symbol) for factor in self.factors)
        return sp.Add(*(self.with_factor(place, slope) for place, slope in enumerate(slopes)))


class FilteredTrace(Filtered):
    """The trace: every diagonal entry has weight 1."""


class FilteredForm(Filtered, OverTarget):
    """The quadratic form at the target."""


def _varies(function: sp.Expr) -> bool:
    return EIGENVALUE in function.free_symbols


@lru_cache(maxsize=1024)
def entire_at_zero(function: sp.Expr) -> sp.Expr | None:
    """The value at 0 of a function that is evidently entire, with a removable pole there perhaps.

    >>> x = EIGENVALUE
    >>> entire_at_zero((1 - sp.exp(-3 * x)) / x), entire_at_zero(sp.exp(-x) / x)
    (3, None)
    """
    terms = sp.Add.make_args(function)
    order = max(0, *(-_whole(term.as_powers_dict().get(EIGENVALUE, 0)) for term in terms))
    numerator = sp.Add(*(term * EIGENVALUE**order for term in terms))
    if not _is_entire(numerator):
        return None
    *lower, value = (
        numerator.diff(EIGENVALUE, k).xreplace({EIGENVALUE: sp.S.Zero}) for k in range(order + 1)
    )
    return value / sp.factorial(order) if all(sp.expand(v) == 0 for v in lower) else None


def _whole(exponent: sp.Expr) -> int:
    return int(exponent) if sp.S(exponent).is_Integer else 0


def _is_entire(part: sp.Expr) -> bool:
    if part == EIGENVALUE or not _varies(part):
        return not part.has(EigenvalueBinder)
    if isinstance(part, Repeated | sp.Pow) and _varies(part.args[0]):
        base, count = part.args
        return bool(count.is_integer and count.is_nonnegative) and _is_entire(base)
    is_exponential = part.is_Pow and part.base.is_positive
    return (is_exponential or isinstance(part, _ENTIRE)) and all(map(_is_entire, part.args))
