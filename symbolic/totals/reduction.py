"""Reduce a claim about limits, rates or totals to plain comparisons, in one case."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

import sympy as sp

from symbolic.algebra.constraints import SIGNS_OF, brief, conjuncts
from symbolic.asymptotics.cases import TOTALS, Case, NoValue
from symbolic.asymptotics.expansion import Expander, deepening
from symbolic.asymptotics.paths import Path, approaching
from symbolic.asymptotics.series import Series, Shallow
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.relations import relation
from symbolic.core.statements import TRENDS_OF, Comparison, Rate, Rewrite
from symbolic.totals.elimination import BINDERS, Asymptote, Eliminator, NoLimit

FALSE = Comparison(sp.S.Zero, sp.S.One, "==")


@dataclass(frozen=True)
class Reduced:
    """In its case the statement holds exactly where all `claims` do.

    `facts` say in words what was found, and `sides` what the two sides really are.
    """

    claims: tuple[Comparison, ...]
    facts: tuple[str, ...]
    sides: tuple[sp.Expr | None, sp.Expr | None] = (None, None)


def reduce_comparison(comparison: Comparison, case: Case, eliminator: Eliminator) -> Reduced:
    try:
        left, right = (eliminator.side(side, case) for side in (comparison.left, comparison.right))
    except NoLimit as failure:
        sides = map(case.specialise, (comparison.left, comparison.right))
        if comparison.operator != "==" or failure.node not in sides:
            raise
        values = " and to ".join(map(brief, failure.values))
        return Reduced((FALSE,), (f"{brief(failure.node)} does not exist: parts tend to {values}",))
    facts = eliminator.facts
    if left.is_infinite or right.is_infinite:
        ranks = [Sign(side) if side.is_infinite else 0 for side in (left, right)]
        holds = int(Sign(ranks[0] - ranks[1])) in SIGNS_OF[comparison.operator]
        if eliminator.unsettled and not holds:
            raise OutOfReach(f"whether {brief(eliminator.unsettled[0])} converges")
        return Reduced(() if holds else (FALSE,), facts, (left, right))
    plain = _in_basic_gammas(with_totals_shared(sp.Tuple(left, right)), case)
    return Reduced((Comparison(plain[0], plain[1], comparison.operator),), facts, (left, right))


def settled_assumptions(conditions: Iterable[sp.Basic], case: Case) -> tuple[sp.Basic, ...] | None:
    """The conditions with their limits and totals evaluated; None if they fail throughout `case`.

    The case itself must be given by plain conditions. It may be split.
    """

    def settled(condition: sp.Basic) -> sp.Basic:
        if not condition.has(*BINDERS):
            return condition
        if not condition.is_Relational:
            return condition.func(*map(settled, condition.args))
        record = Eliminator(confirm=None)
        reduced = reduce_comparison(
            Comparison(condition.lhs, condition.rhs, condition.rel_op), case, record
        )
        if record.unsettled:
            raise OutOfReach(f"whether {brief(record.unsettled[0])} converges")
        return sp.And(*(relation(c.left, c.operator, c.right) for c in reduced.claims))

    plain = []
    for condition in conjuncts(tuple(conditions)):
        try:
            plain.append(settled(condition))
        except NoValue:
            if condition.is_Relational:
                return None
            raise
    if sp.false in plain or replace(case, conditions=(*case.conditions, *plain)).is_empty:
        return None
    return tuple(condition for condition in plain if condition is not sp.true)


def with_totals_shared(expression: sp.Basic) -> sp.Basic:
    """A total typed twice has two indices, but algebra should see one quantity."""
    totals = sorted(expression.atoms(*TOTALS), key=sp.default_sort_key)
    free = [total for total in totals if total.free_symbols <= expression.free_symbols]
    first: dict[sp.Expr, sp.Expr] = {}
    return expression.xreplace({t: first.setdefault(t.as_dummy(), t) for t in free})


def _in_basic_gammas(expression: sp.Basic, case: Case) -> sp.Basic:
    """Apply the reflection formula where it is certainly not at a pole."""
    for first, second in permutations(sorted(expression.atoms(sp.gamma), key=sp.count_ops), 2):
        u, total = first.args[0], sp.cancel(first.args[0] + second.args[0])
        if total.is_Integer and any(case.knows((u > k) & (u < k + 1)) for k in range(3)):
            mirror = sp.pi / (sp.sin(sp.expand(sp.pi * u)) * first) * sp.rf(1 - u, total - 1)
            return _in_basic_gammas(expression.xreplace({second: mirror}), case)
    return expression


def reduce_rate(rate: Rate, case: Case, eliminator: Eliminator) -> Reduced:
    return eliminator.justified(
        lambda: _rate(rate, case, eliminator), case, lambda reduced: "; ".join(reduced.facts)
    )


def _rate(rate: Rate, case: Case, eliminator: Eliminator) -> Reduced:
    rate = replace(rate.map(case.specialise), point=case.specialise(rate.point))
    near = approaching(case, rate.variable, rate.point)
    sides = sp.Tuple(*(eliminator.finite(side, near) for side in (rate.left, rate.right)))
    whole = Path.to(rate.variable, rate.point)

    def along(path: Path) -> Reduced:
        return deepening(path.time, case, lambda of: _on_path(rate, sides, path, of, eliminator))

    try:
        parts = [along(path) for path in whole.residues(sides, case)]
    except OutOfReach:
        # A rate that fails along one sequence fails; one that holds there says nothing.
        for path in whole.probes(sides):
            with suppress(OutOfReach):
                part = along(path)
                if any(
                    c == FALSE or case.knows(relation(c.left, "!=", c.right)) for c in part.claims
                ):
                    return Reduced((FALSE,), part.facts)
        raise
    claims = tuple(dict.fromkeys(claim for part in parts for claim in part.claims))
    facts = tuple(fact for part in parts for fact in part.facts)
    return Reduced(claims, facts, parts[0].sides if len(parts) == 1 else (None, None))


def _on_path(
    rate: Rate, sides: sp.Tuple, path: Path, of: Expander, eliminator: Eliminator
) -> Reduced:
    left, right = (of(path.along(side)) for side in sides)
    claims = _claims_on_path(rate.kind, left, right, of, eliminator)
    originals = (
        s if o.has(sp.Limit) else o for o, s in zip((rate.left, rate.right), sides, strict=True)
    )
    found = [Asymptote.of(o, path, s, of) for o, s in zip(originals, (left, right), strict=True)]
    eliminator.asymptotes += found
    return _described(claims, found, rate.point, lambda c: eliminator.tidied(c, of.case))


def _claims_on_path(
    kind: str, left: Series, right: Series, of: Expander, eliminator: Eliminator
) -> tuple[Comparison, ...]:
    if right.size is None:
        if not of.sign(left):
            raise OutOfReach("a rate between two sides that are both zero")
        return () if kind == "Omega" else (FALSE,)
    ratio = of.multiply(left, of.power(right, sp.S.NegativeOne))
    if not _trend_is(ratio, TRENDS_OF[kind], of):
        return (FALSE,)
    if kind != "~":
        return ()
    limit = eliminator.tidied(of.destination(ratio), of.case)
    return (Comparison(_in_basic_gammas(limit, of.case), sp.S.One, "=="),)


def _described(
    claims: tuple[Comparison, ...], found: list[Asymptote], point: sp.Expr, simplify: Rewrite
) -> Reduced:
    path = found[0].path
    direct = Path.to(path.variable, point)
    is_direct = path.position.xreplace({path.time: direct.time}) == direct.position
    time = direct.time_at(path.variable) if is_direct else sp.Symbol("m")
    leading = [a.leading(time, simplify) for a in found]
    place = (
        ""
        if is_direct
        else f" along {path.variable} = {brief(path.position.subs(path.time, time))}"
    )
    facts = tuple(
        f"the {name} side is O({brief(a.series.error.at(time))}){place}"
        if term is None and a.series.error
        else f"the {name} side ~ {brief(term)}{place}"
        for name, a, term in zip(("left", "right"), found, leading, strict=True)
    )
    return Reduced(claims, facts, (leading[0], leading[1]) if is_direct else (None, None))


def _trend_is(ratio: Series, allowed: set[int], of: Expander) -> bool:
    """Whether the ratio's trend is allowed, asking as few signs as will settle it."""
    while ratio.size is not None:
        trend = of.compare(ratio.size)
        possible = set(range(-1, trend + 1))
        if possible <= allowed or not possible & allowed:
            return trend in allowed
        if not ratio.terms:
            raise Shallow
        if not of.case.is_zero(ratio.terms[0][0]):
            return trend in allowed
        ratio = Series(ratio.terms[1:], ratio.error)
    return -1 in allowed
