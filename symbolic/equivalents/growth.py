"""How an expression scales when the problem grows m-fold.

Sizes and ridges grow like m, each eigenvalue is repeated m times, and the target keeps its norm.
So a design has norm of order sqrt(m), and a trace over d terms gains one power of m.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from symbolic.algebra.polynomials import Intractable, Ring
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import OutOfReach
from symbolic.equivalents.basis import substitute
from symbolic.equivalents.simplifying import operands
from symbolic.equivalents.words import Words, is_vector
from symbolic.matrices.filters import Filtered, FilteredTrace
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixInverse, MatrixTrace
from symbolic.matrices.spectral import EffectiveRidge, FixedPoint, SpectralSum, SpectralTrace
from symbolic.matrices.words import Word
from symbolic.modelling.model import Model

Rates = Mapping[sp.Symbol, sp.Expr]


class NoLeadingTerm(OutOfReach):
    """The part, its only argument, is not known to grow like a power of m."""


@dataclass(frozen=True)
class GrowthTerm:
    """`coefficient` m^`order`. Zero has the order -oo."""

    order: sp.Expr
    coefficient: sp.Expr


def rates_of(model: Model) -> Rates:
    return {parameter.symbol: sp.S(parameter.growth) for parameter in model.parameters}


class Degrees:
    """Gives k if growing the problem multiplies an expression by exactly m^k, else None.

    >>> n, lam = sp.symbols("n lam")
    >>> degree = Degrees({n: sp.S.One, lam: sp.S.One})
    >>> degree(lam**2 / (n + lam)), degree(n + 1)
    (1, None)
    """

    def __init__(self, rates: Rates) -> None:
        self._rates = rates
        self._known: dict[sp.Basic, sp.Expr | None] = {}

    def __call__(self, node: sp.Basic) -> sp.Expr | None:
        if node not in self._known:
            self._known[node] = self._degree(node)
        return self._known[node]

    def of_trace(self, word: Word) -> sp.Expr | None:
        """The order that the trace of a word has, unless its leading part vanishes."""
        degree = self(sp.Mul(*word))
        return None if degree is None else degree + int(not any(map(is_vector, word)))

    def _degree(self, node: sp.Basic) -> sp.Expr | None:
        match node:
            case sp.Symbol():
                return self._rates.get(node, sp.S.Zero)
            case MatrixAtom():
                return sp.S.Half if node.is_random else sp.S.Zero
            case MatrixTrace():
                words = Words.of(node.args[0])
                return _common([_sum([self(c), self.of_trace(word)]) for word, c in words])
            case MatrixFunction():
                return self._with(EIGENVALUE, self(node.args[1]), node.args[0])
            case SpectralSum():
                summand = self._with(EIGENVALUE, sp.S.Zero, node.summand)
                return _sum([summand, sp.S(int(isinstance(node, SpectralTrace)))])
            case Filtered():
                rates = zip(map(sp.S, (0, 1, 0, 1)), node.factors, strict=True)
                own = [self._with(EIGENVALUE, rate, factor) for rate, factor in rates]
                return _sum([*own, sp.S(int(isinstance(node, FilteredTrace)))])
            case EffectiveRidge():
                shape = self._with(EIGENVALUE, sp.S.Zero, node.args[4])
                is_balanced = node.args[0] == 0 or _sum([shape, sp.S.One]) == self(node.args[0])
                return shape if is_balanced and self(node.args[1]) == 1 else None
            case FixedPoint():
                ridge, size, freedom, bound = node.args
                root = sp.S.Zero if ridge == 0 else _sum([self(ridge), -sp.S.One])
                return root if self(size) == self._with(bound, root, freedom) == 1 else None
        return self._of_operation(node, [self(part) for part in node.args])

    def _of_operation(self, node: sp.Basic, parts: list[sp.Expr | None]) -> sp.Expr | None:
        if all(part == 0 for part in parts):
            return sp.S.Zero
        if isinstance(node, sp.Add | sp.Abs | sp.Min | sp.Max):
            return _common(_of_nonzero(node.args, parts))
        if node.is_Relational:
            return sp.S.Zero if _common(_of_nonzero(node.args, parts)) is not None else None
        if isinstance(node, ExprCondPair):
            return parts[0] if parts[1] == 0 else None
        if isinstance(node, sp.Piecewise) and None not in parts:
            return _common(_of_nonzero([piece.expr for piece in node.args], parts))
        if node.is_Mul:
            return _sum(parts)
        if parts[0] is not None and isinstance(node, MatrixInverse):
            return -parts[0]
        if parts[0] is not None and node.is_Pow and node.exp.is_Rational:
            return parts[0] * node.exp
        return None

    def _with(self, symbol: sp.Symbol, rate: sp.Expr | None, body: sp.Expr) -> sp.Expr | None:
        if rate is None:
            return None
        is_same = self._rates.get(symbol, 0) == rate
        return self(body) if is_same else Degrees({**self._rates, symbol: rate})(body)


def _common(degrees: list[sp.Expr | None]) -> sp.Expr | None:
    return degrees[0] if len(set(degrees)) == 1 else None


def _of_nonzero(values: Iterable[sp.Expr], degrees: list[sp.Expr | None]) -> list[sp.Expr | None]:
    """0 has every degree."""
    return [degree for value, degree in zip(values, degrees, strict=True) if value != 0]


def _sum(degrees: list[sp.Expr | None]) -> sp.Expr | None:
    return None if any(degree is None for degree in degrees) else sp.Add(*degrees)


class Growth:
    """Leading terms in m. `is_zero` decides whether leading terms have cancelled."""

    def __init__(self, model: Model, is_zero: Callable[[sp.Expr], bool]) -> None:
        self.degree = Degrees(rates_of(model))
        self._is_zero = is_zero

    def leading(self, node: sp.Expr) -> GrowthTerm:
        if node == 0:
            return GrowthTerm(-sp.oo, sp.S.Zero)
        if (degree := self.degree(node)) is not None:
            return GrowthTerm(degree, node)
        if node.is_Add:
            return self._of_sum(node)
        if node.is_Mul:
            terms = [self.leading(factor) for factor in node.args]
            return GrowthTerm(
                sp.Add(*(t.order for t in terms)), sp.Mul(*(t.coefficient for t in terms))
            )
        if node.is_Pow and node.exp.is_Rational:
            base = self.leading(node.base)
            if base.coefficient != 0:
                return GrowthTerm(base.order * node.exp, base.coefficient**node.exp)
        if isinstance(node, SpectralSum):
            summand = self.leading(node.summand)
            order = summand.order + int(isinstance(node, SpectralTrace))
            return GrowthTerm(order, node.linear(summand.coefficient, node.dimension))
        raise NoLeadingTerm(node)

    def _of_sum(self, total: sp.Add) -> GrowthTerm:
        terms = [self.leading(term) for term in total.args]
        order = max(term.order for term in terms)
        coefficient = sp.Add(*(term.coefficient for term in terms if term.order == order))
        return (
            self._of_fraction(total)
            if self._is_zero(coefficient)
            else GrowthTerm(order, coefficient)
        )

    def _of_fraction(self, total: sp.Expr) -> GrowthTerm:
        """The leading term after a cancellation, from the exact rational function of m."""
        m = sp.Dummy("m", positive=True)
        degrees = {part: self.degree(part) for part in operands(total)}
        if not all(degree is not None and degree.is_Integer for degree in degrees.values()):
            raise NoLeadingTerm(total)
        grown = substitute(total, {part: part * m**k for part, k in degrees.items() if k != 0})
        try:
            ring = Ring(grown)
            top, bottom = (self._top_term(ring.expression(p), m) for p in ring.quotient(grown))
        except Intractable:
            raise NoLeadingTerm(total) from None
        if bottom.coefficient == 0:
            raise NoLeadingTerm(total)
        return GrowthTerm(top.order - bottom.order, top.coefficient / bottom.coefficient)

    def _top_term(self, polynomial: sp.Expr, m: sp.Symbol) -> GrowthTerm:
        powers = sp.sift(sp.Add.make_args(polynomial), lambda term: term.as_coeff_exponent(m)[1])
        for order in sorted(powers, reverse=True):
            coefficient = sp.Add(*(term / m**order for term in powers[order]))
            if not self._is_zero(coefficient):
                return GrowthTerm(order, coefficient)
        return GrowthTerm(-sp.oo, sp.S.Zero)
