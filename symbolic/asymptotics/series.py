"""Arithmetic on asymptotic expansions that carry their own O-term."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce

import sympy as sp

from symbolic.asymptotics.cases import Case, NoValue, tidy
from symbolic.asymptotics.monomials import ONE, Monomial, trend
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Floor

Term = tuple[sp.Expr, Monomial]


class Shallow(OutOfReach):
    """The terms kept so far cancel. More terms may help."""

    def __init__(self) -> None:
        super().__init__("terms that cancel to every order tried")


@dataclass(frozen=True)
class Series:
    """The sum of `terms`, largest first, plus O(`error`); exact if `error` is None.

    A coefficient may be zero for some parameters. It may also hold bounded, oscillating symbols.
    """

    terms: tuple[Term, ...] = ()
    error: Monomial | None = None

    @property
    def size(self) -> Monomial | None:
        """A monomial of which the whole is O; None for zero."""
        return self.terms[0][1] if self.terms else self.error

    @property
    def bound(self) -> "Series":
        """O(self)."""
        return Series((), self.size)

    def times(self, coefficient: sp.Expr, monomial: Monomial = ONE) -> "Series":
        terms = tuple((c * coefficient, m * monomial) for c, m in self.terms)
        return Series(terms, self.error and self.error * monomial)

    def at(self, value: sp.Expr) -> sp.Expr:
        return sp.Add(*(coefficient * monomial.at(value) for coefficient, monomial in self.terms))


def constant(value: sp.Expr) -> Series:
    return Series(((value, ONE),) if value != 0 else ())


class SeriesAlgebra:
    """Operations in one case of the parameters, keeping `depth` terms."""

    def __init__(self, case: Case, depth: int) -> None:
        self.case, self.depth = case, depth
        self.waves: dict[sp.Symbol, sp.Expr] = {}
        self._trends: dict[Monomial, int] = {}

    def wave(self, meaning: sp.Expr, period: sp.Expr) -> sp.Symbol:
        """A symbol for `meaning` modulo `period`.

        Its range is closed, so a coefficient that is nowhere zero stays away from zero.
        """
        remainder = meaning - period * Floor(meaning / period, evaluate=False)
        for symbol, known in self.waves.items():
            if known == remainder:
                return symbol
        symbol = sp.Dummy("wave", real=True)
        self.waves[symbol] = remainder
        self.case = self.case.inside(symbol, sp.S.Zero, period, closed=True)
        return symbol

    def compare(self, first: Monomial, second: Monomial = ONE) -> int:
        ratio = first / second
        if ratio not in self._trends:
            self._trends[ratio] = trend(ratio, self.case)
        return self._trends[ratio]

    def _largest(self, monomials: Iterable[Monomial]) -> Monomial:
        return reduce(lambda a, b: b if self.compare(b, a) > 0 else a, monomials)

    def collect(self, terms: Iterable[Term], errors: Iterable[Monomial | None] = ()) -> Series:
        merged: dict[Monomial, sp.Expr] = {}
        for coefficient, monomial in terms:
            merged[monomial] = merged.get(monomial, sp.S.Zero) + coefficient
        merged = {monomial: total for monomial, total in merged.items() if total != 0}
        floors = [error for error in errors if error is not None]
        kept: list[Term] = []
        while merged:
            top = self._largest([*floors, *merged])
            if top in floors or len(kept) == self.depth:
                return Series(tuple(kept), top)
            alike = [monomial for monomial in merged if self.compare(monomial, top) == 0]
            if (total := tidy(sp.Add(*map(merged.pop, alike)))) != 0:
                kept.append((total, top))
        return Series(tuple(kept), self._largest(floors) if floors else None)

    def add(self, *parts: Series) -> Series:
        return self.collect((t for part in parts for t in part.terms), (p.error for p in parts))

    def multiply(self, first: Series, second: Series) -> Series:
        if first.size is None or second.size is None:
            return Series()
        errors = (
            first.error and first.error * second.size,
            second.error and second.error * first.size,
        )
        terms = ((a * b, m * n) for a, m in first.terms for b, n in second.terms)
        return self.collect(terms, errors)

    def stripped(self, series: Series) -> Series:
        """The series from its first term that is not zero in this case."""
        terms = series.terms
        while terms and self.case.is_zero(terms[0][0]):
            terms = terms[1:]
        return Series(terms, series.error)

    def sign(self, series: Series) -> int:
        """The sign that the function has eventually."""
        for coefficient, _ in series.terms:
            if sign := self.case.sign(coefficient):
                return sign
        if series.error is not None:
            raise Shallow
        return 0

    def parts(self, series: Series) -> tuple[list[Term], sp.Expr, Series]:
        """The terms that grow, the constant, and the part that tends to zero."""
        if series.error is not None and self.compare(series.error) >= 0:
            raise Shallow
        large, centre, small = (
            [term for term in series.terms if self.compare(term[1]) == side] for side in (1, 0, -1)
        )
        return large, sp.Add(*(c for c, _ in centre)), Series(tuple(small), series.error)

    def destination(self, series: Series) -> sp.Expr:
        """The limit, which may be infinite."""
        for coefficient, monomial in series.terms:
            side = self.compare(monomial)
            if side == 0 and coefficient.has(*self.waves):
                raise OutOfReach("a quantity that oscillates")
            if side <= 0:
                return sp.S.Zero if side else coefficient
            if sign := self.case.sign(coefficient):
                return sign * sp.oo
        if series.error is not None and self.compare(series.error) >= 0:
            raise Shallow
        return sp.S.Zero

    def taylor(self, coefficient: Callable[[int], sp.Expr], small: Series) -> Series:
        """The sum of coefficient(k) small^k, for a function analytic at the centre."""
        total, power = constant(coefficient(0)), small
        for order in range(1, self.depth + 1):
            if power.size is None or (total.error and self.compare(power.size, total.error) <= 0):
                return total
            total = self.add(total, power.times(coefficient(order)))
            power = self.multiply(power, small)
        return self.add(total, Series((), power.size))

    def _factored(self, series: Series) -> tuple[sp.Expr, Monomial, Series]:
        """A stripped series as c m (1 + small)."""
        if not series.terms:
            raise Shallow if series.error is not None else NoValue("a division by zero")
        (coefficient, monomial), *rest = series.terms
        small = Series(tuple(rest), series.error).times(1 / coefficient, ONE / monomial)
        return coefficient, monomial, small

    def power(self, base: Series, exponent: sp.Expr) -> Series:
        if exponent.is_Integer and 0 < exponent <= 4:
            return reduce(self.multiply, [base] * int(exponent))
        base = self.stripped(base)
        if not base.terms and self.case.sign(exponent) > 0:
            return Series((), base.error and base.error**exponent)
        coefficient, monomial, small = self._factored(base)
        if not exponent.is_integer and self.case.sign(coefficient) < 0:
            raise OutOfReach("a fractional power of a negative quantity")
        size = (
            coefficient**exponent if exponent.is_integer else self.case.power(coefficient, exponent)
        )
        rest = self.taylor(lambda k: sp.Mul(*((exponent - i) / (i + 1) for i in range(k))), small)
        return rest.times(size, monomial**exponent)

    def log(self, series: Series) -> Series:
        coefficient, monomial, small = self._factored(self.stripped(series))
        if self.case.sign(coefficient) < 0:
            raise NoValue("the logarithm of a negative quantity")
        rest = self.taylor(lambda k: sp.Rational((-1) ** (k + 1), k) if k else sp.S.Zero, small)
        terms = [*monomial.log(), (self._log_of_constant(coefficient), ONE), *rest.terms]
        return self.collect(terms, [rest.error])

    def _log_of_constant(self, positive: sp.Expr) -> sp.Expr:
        """The logarithm factor by factor, so that log(4) and 2 log(2) cancel."""
        factors = [factor.as_base_exp() for factor in sp.Mul.make_args(positive)]
        if not all(self.case.signs(base) == {1} for base, _ in factors):
            return sp.log(positive)
        return sp.Add(*(n * sp.expand_log(sp.log(base), factor=True) for base, n in factors))

    def exp(self, series: Series) -> Series:
        large, centre, small = self.parts(series)
        if any(coefficient.has(*self.waves) for coefficient, _ in large):
            raise OutOfReach("the exponential of a large oscillation")
        monomial = reduce(Monomial.__mul__, (m.exp(c) for c, m in large), ONE)
        rest = self.taylor(lambda k: 1 / sp.factorial(k), small)
        return rest.times(sp.exp(sp.expand(centre)), monomial)
