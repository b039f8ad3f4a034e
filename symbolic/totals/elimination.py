"""Replace limits, sums, products and integrals by their values, in one case of the parameters."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import TypeVar

import sympy as sp

from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import TOTALS, Case, NoValue, tidy
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.expansion import Expander, deepening
from symbolic.asymptotics.jumps import may_be_infinite
from symbolic.asymptotics.paths import Path, approaching, limit_along
from symbolic.asymptotics.series import Series, Shallow, constant
from symbolic.asymptotics.towers import tower_limit
from symbolic.core.divergence import may_diverge, outermost
from symbolic.core.errors import OutOfReach
from symbolic.core.infinities import InfiniteSign
from symbolic.core.nodes import Product, Sign, for_sympy, own
from symbolic.core.proofs import Rule, Step
from symbolic.totals.integration import (
    closed_integral,
    with_known_signs,
)
from symbolic.totals.pieces import in_half_angles, one_branch, smooth_pieces, stretches
from symbolic.totals.series_tables import UNROLLED_TERMS
from symbolic.totals.summation import closed_sum, suggestion, swapped

T = TypeVar("T")

BINDERS = (sp.Limit, *TOTALS)
# Stands for oo in one operation, whose value is then found as a limit.
_INFINITY = sp.Dummy("oo", positive=True)
_LIBRARY_SECONDS = 1.5
_DEPTH_FOR_TOWERS = 2
_LONGEST_NAME = 70


@dataclass(frozen=True)
class Asymptote:
    """Along `path`, `expression` behaves as `series`: a fact for enclosures to check."""

    expression: sp.Expr
    path: Path
    series: Series
    by_towers: bool = False

    def leading(self, time: sp.Expr, simplify: Callable[[sp.Expr], sp.Expr]) -> sp.Expr | None:
        """The first term at `time`; None if only an O-term is known."""
        if not self.series.terms:
            return sp.S.Zero if self.series.error is None else None
        coefficient, monomial = self.series.terms[0]
        # Through a positive symbol, (1/x)^(-1/2) becomes sqrt(x).
        positive, inverted = sp.Dummy(positive=True), time.is_Pow
        growth = monomial.at(1 / positive if inverted else positive)
        growth = growth.xreplace({positive: 1 / time if inverted else time})
        return simplify(coefficient.xreplace({self.path.time: time})) * growth

    @staticmethod
    def of(original: sp.Expr, path: Path, series: Series, of: Expander) -> "Asymptote":
        kept = dropwhile(lambda term: of.case.signs(term[0]) == {0}, series.terms)
        terms = tuple((coefficient.xreplace(of.waves), monomial) for coefficient, monomial in kept)
        return Asymptote(original, path, Series(terms, series.error))


@dataclass(frozen=True)
class Identity:
    """`total` has `value` throughout `case`: a fact for enclosures to check, level by level."""

    total: sp.Expr
    value: sp.Expr
    case: Case


class NoLimit(OutOfReach):
    """Two sequences that approach the point give different limits."""

    def __init__(self, node: sp.Expr, values: tuple[sp.Expr, sp.Expr]) -> None:
        super().__init__(f"{brief(node)}, which oscillates")
        self.node, self.values = node, values


@dataclass
class Eliminator:
    """Keeps a record of what it used, for the proof's steps and for an independent check.

    An answer that rests on sympy alone is used only if `confirm` passes it, and is `borrowed`.
    `unsettled` totals were left as they are without being shown to converge.
    """

    confirm: Callable[[sp.Expr, sp.Expr, Case], bool] | None
    values: dict[sp.Expr, sp.Expr] = field(default_factory=dict)
    asymptotes: list[Asymptote] = field(default_factory=list)
    identities: list[Identity] = field(default_factory=list)
    borrowed: list[sp.Expr] = field(default_factory=list)
    unsettled: list[sp.Expr] = field(default_factory=list)
    _steps: list[Step] = field(default_factory=list)

    @property
    def steps(self) -> tuple[Step, ...]:
        """One for each outermost limit, total or rate; inner ones are among its premises."""
        return tuple(self._steps)

    @property
    def facts(self) -> tuple[str, ...]:
        return tuple(_fact(node, value) for node, value in self.values.items())

    def justified(self, work: Callable[[], T], case: Case, words: Callable[[T], str]) -> T:
        """The result of `work`, with a step whose premises are all that it asked of the case."""
        start, inner = len(case.used), len(self._steps)
        result = work()
        step = Step(Rule.SUBSTITUTE, None, words(result), case.used_since(start))
        self._steps[inner:] = [step]
        case.used.append(step)
        return result

    def side(self, expression: sp.Expr, case: Case) -> sp.Expr:
        """The value of one side of a claim, which may be infinite."""
        special, binders = case.specialise(expression), set(outermost(expression))
        if len(set(outermost(special))) < len(binders):
            # A parameter that the case makes 0 must not hide an infinite factor.
            for binder in sp.ordered(filter(may_diverge, binders)):
                self.finite(case.specialise(binder), case)
        value = self._extended(special, case)
        value = one_branch(value, case) if may_be_infinite(value) else value
        if may_be_infinite(value) and value not in (sp.oo, -sp.oo):
            raise OutOfReach(f"whether {brief(value)} is finite")
        return value

    def finite(self, expression: sp.Expr, case: Case) -> sp.Expr:
        value = self.eliminate(expression, case)
        if value.has(_INFINITY):
            raise OutOfReach(f"an infinite part inside {brief(expression)}")
        return value

    def eliminate(self, node: sp.Basic, case: Case) -> sp.Basic:
        if not node.has(*BINDERS):
            return node
        if isinstance(node, sp.Piecewise):
            if not isinstance(chosen := one_branch(node, case), sp.Piecewise):
                return self.eliminate(chosen, case)
            self.unsettled.append(node)
            return node
        if not isinstance(node, BINDERS):
            return _rebuilt(node, [self.eliminate(part, case) for part in node.args], case)
        find = self._limit if isinstance(node, sp.Limit) else self._total
        outer = node.free_symbols <= case.parameters
        value = self.justified(
            lambda: find(node, case), case, lambda v: _fact(node, v) if outer and v != node else ""
        )
        if value != node and outer:
            self.values[node] = value
        if value.is_infinite:
            return Sign(value) * _INFINITY
        return value

    def _limit(self, node: sp.Limit, case: Case) -> sp.Expr:
        original, variable, point = node.args[:3]
        point = self.finite(point, case)
        body = self.finite(original, approaching(case, variable, point))
        whole = Path.to(variable, point)

        def along(path: Path) -> sp.Expr:
            def read(of: Expander) -> sp.Expr:
                checked, by_towers = body if original.has(sp.Limit) else original, False
                try:
                    series = of(path.along(body))
                    value = of.destination(series)
                except Shallow:
                    if (value := _by_towers(path.along(body), of)) is None:
                        raise
                    series = Series() if value.is_infinite else constant(value)
                    checked, by_towers = 1 / checked if value.is_infinite else checked, True
                if node.free_symbols <= case.parameters:
                    found = Asymptote.of(checked, path, series, of)
                    self.asymptotes.append(replace(found, by_towers=by_towers))
                return value

            return self.tidied(deepening(path.time, case, read), case)

        try:
            first, *others = map(along, whole.residues(body, case))
        except OutOfReach:
            probes = list(map(along, whole.probes(body)))
            _refuse_two_limits(node, probes, case)
            raise
        _refuse_two_limits(node, [first, *others], case)
        return first

    def tidied(self, coefficient: sp.Expr, case: Case) -> sp.Expr:
        """A coefficient of an expansion, whose sums and integrals are known to converge."""
        unsettled, values = list(self.unsettled), dict(self.values)
        value = self.finite(coefficient, case)
        self.unsettled, self.values = unsettled, values
        return value if value.is_infinite else tidy(value)

    def _total(self, node: sp.Expr, case: Case) -> sp.Expr:
        total = Total.of(node)
        total = replace(total, low=self.finite(total.low, case), high=self.finite(total.high, case))
        try:
            if not total.discrete:
                return self._integral(total, case)
            return self._repeated(total, node.func, case)
        except (NoLimit, NoValue):
            raise
        except OutOfReach:
            # Finite sums converge, whatever else is unknown about them.
            if node.has(sp.oo, -sp.oo, sp.Integral, sp.Limit):
                self.unsettled.append(node)
            return node

    def _extended(self, node: sp.Expr, case: Case) -> sp.Expr:
        return self.eliminate(node, case).xreplace({_INFINITY: sp.oo})

    def _repeated(self, total: Total, kind: type, case: Case) -> sp.Expr:
        count, is_sum = total.high - total.low + 1, issubclass(kind, sp.Sum)
        # A limit may be infinite at some indices only, so such terms are taken one by one.
        if count.is_Integer and count <= UNROLLED_TERMS * (3 if total.body.has(sp.Limit) else 1):
            terms = [total.term(total.low + k) for k in range(count)]
            if is_sum:
                return _added(self._extended(term, case) for term in terms)
            return sp.Mul(*(self.finite(term, case) for term in terms))
        if count is sp.nan or may_be_infinite(total.body):
            raise OutOfReach("a term that may be infinite")
        if count is -sp.oo or (count is not sp.oo and not case.holds(count >= 0)):
            return sp.S.Zero if is_sum else sp.S.One
        if is_sum and (parts := stretches(total, case)):
            value = _added(self._repeated(part, kind, case) for part in parts)
            return self._noted(total, value, case)
        total = replace(total, body=self.finite(total.body, total.inside(case)))
        if not is_sum:
            return self._product(total, case)
        sign = total.divergence(case)
        value = sign * sp.oo if sign else closed_sum(total, case)
        if value is None and (other := swapped(total, case)) is not None:
            record = Eliminator(confirm=None)
            found = record.side(other, case)
            value = None if found.has(*BINDERS) or record.unsettled else found
        return self._noted(total, self._from_library(total, case) if value is None else value, case)

    def _product(self, total: Total, case: Case) -> sp.Expr:
        count = total.high - total.low + 1
        whole = Product(total.body, (total.index, total.low, total.high))
        if count is not sp.oo:
            return whole if total.body.has(total.index) else total.body**count
        if not total.inside(case).holds(total.body > 0):
            raise OutOfReach("an infinite product whose factors are not all positive")
        logarithm = replace(total, body=sp.log(total.body))
        sign = logarithm.divergence(case)
        return sp.exp(self._noted(logarithm, sign * sp.oo, case)) if sign else whole

    def _noted(self, total: Total, value: sp.Expr, case: Case) -> sp.Expr:
        # Inside a limit it holds only eventually; the check of the limit covers it.
        if value != total.node and not case.moving:
            self.identities.append(Identity(total.node, value, case))
        return value

    def _integral(self, total: Total, case: Case) -> sp.Expr:
        if total.low == total.high:
            return sp.S.Zero
        if not (order := case.sign(total.high - total.low)):
            return sp.S.Zero
        if order < 0:
            return -self._integral(replace(total, low=total.high, high=total.low), case)
        total = replace(total, body=self.finite(total.body, total.inside(case)))
        if turns := in_half_angles(total, case):
            return _added(self._noted(x, self._integral(t, case), case) for x, t in turns)
        pieces = list(smooth_pieces(total, case))
        signs = [(piece, sign) for piece in pieces if (sign := piece.divergence(case))]
        if signs:
            return _added(self._noted(piece, sign * sp.oo, case) for piece, sign in signs)
        values = ((piece, closed_integral(piece, case)) for piece in pieces)
        parts = (self._from_library(piece, case) if v is None else v for piece, v in values)
        return self._noted(total, sp.Add(*parts), case)

    def _from_library(self, total: Total, case: Case) -> sp.Expr:
        """sympy's own value of a convergent total if enclosures confirm it, else the total."""
        if not total.node.free_symbols <= case.parameters or total.body.has(*BINDERS):
            return total.node
        if total.discrete and total.high is not sp.oo:
            return total.node
        if self.confirm is None:
            return _with_constants_outside(total, case)
        node, back = with_known_signs(total.node, case)
        guess = suggestion(lambda: own(for_sympy(node).doit()), case, _LIBRARY_SECONDS)
        value = None if guess is None else _real_branch(guess.xreplace(back), case)
        if value is None or not case.is_defined(value) or not self.confirm(total.node, value, case):
            return _with_constants_outside(total, case)
        self.borrowed.append(total.node)
        how = f"sympy's value of {brief(total.node)} was confirmed only at sample points"
        case.used.append(Step(Rule.SAMPLED, None, how))
        return value


def _fact(node: sp.Expr, value: sp.Expr) -> str:
    """A long expression is not repeated."""
    name = brief(node)
    name = f"the {type(node).__name__.lower()}" if len(name) > _LONGEST_NAME else name
    return f"{name} is {brief(value)}"


def _by_towers(expression: sp.Expr, of: Expander) -> sp.Expr | None:
    """Tried once, before the expansions get long."""
    if of.depth == _DEPTH_FOR_TOWERS:
        with suppress(OutOfReach):
            return tower_limit(expression, of.variable, of.case)
    return None


def _added(parts: Iterable[sp.Expr]) -> sp.Expr:
    values = list(parts)
    infinite = {value for value in values if value.is_infinite}
    if len(infinite) > 1:
        raise NoValue("a total that diverges in both directions")
    return infinite.pop() if infinite else sp.Add(*values)


def _rebuilt(node: sp.Basic, parts: list[sp.Basic], case: Case) -> sp.Basic:
    """The node with new parts, unless that is a form such as oo - oo, 0*oo or oo^0."""
    infinite = [part for part in parts if part.has(_INFINITY)]
    if len(set(infinite) if node.is_Add else infinite) > 1:
        raise OutOfReach("several infinite parts")
    if infinite and isinstance(node, InfiniteSign):
        return Sign(*parts)
    rebuilt = node.func(*parts)
    if infinite and (node.is_Mul or node.is_Pow) and not rebuilt.has(_INFINITY):
        raise OutOfReach(f"the indeterminate form {brief(node)}")
    if not (isinstance(rebuilt, sp.Expr) and rebuilt.has(_INFINITY)):
        return rebuilt
    # At once, so that 1/oo is 0 itself, and not a small number, when sign or floor meets it.
    value = limit_along(rebuilt, Path.to(_INFINITY, sp.oo), case)
    return Sign(value) * _INFINITY if value.is_infinite else value


def _with_constants_outside(total: Total, case: Case) -> sp.Expr:
    body, back = with_known_signs(total.body, total.inside(case))
    index = next((new for new, old in back.items() if old == total.index), total.index)
    scale, rest = (part.xreplace(back) for part in body.as_independent(index, as_Add=False))
    return scale * replace(total, body=rest).node


def _real_branch(value: sp.Expr, case: Case) -> sp.Expr | None:
    """sympy's answer in this case, if it is in terms of the language's functions."""
    if isinstance(value, sp.Piecewise):
        plain = [(v, c) for v, c in value.args if not c.has(sp.arg, sp.re, sp.im, sp.I)]
        value = next((v for v, c in plain if case.knows(c)), sp.nan)
    unusual = (sp.hyper, sp.meijerg, sp.exp_polar, sp.polylog, sp.lerchphi, sp.Piecewise)
    return None if value.has(*BINDERS, *unusual, sp.I, sp.nan, sp.oo, sp.zoo) else value


def _refuse_two_limits(node: sp.Expr, limits: list[sp.Expr], case: Case) -> None:
    for other in limits[1:]:
        infinite = other.is_infinite or limits[0].is_infinite
        if other != limits[0] and (infinite or not case.is_zero(other - limits[0])):
            raise NoLimit(node, (limits[0], other))
