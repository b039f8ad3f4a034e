"""Claims about all whole numbers of a range, and about series with a parameter.

It runs before the general methods, and yields nothing unless it has decided.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.series.asymptotics import far_expansion, has_rate, limit_of
from numeric.series.extremes import End, monotone_ends
from numeric.series.identities import closed_forms, vanishes
from numeric.series.ranges import floors_of, is_lower_bound, meets, range_of
from numeric.series.signs import evident_sign
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Witness, restated
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.integers import wording
from proofs_checks.methods.integers.comparisons import Comparer
from proofs_checks.methods.integers.definedness import require_defined
from proofs_checks.methods.integers.enumeration import cases_of, decide_cases
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Problem, Rate
from symbolic.printing.from_sympy import expression_text

_EXPANSION = "expansion at infinity with a bounded remainder"
_POINTS_TO_MEET_ASSUMPTIONS = 200
_GRACE = 1.3


def certificates(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    # The methods stop by themselves; the alarm is for one enclosure that takes too long.
    yield from (
        attempt(lambda: list(_evidence(inquiry.problem, budget)), budget.remaining * _GRACE) or ()
    )


def _evidence(problem: Problem, budget: Budget) -> Iterator[Evidence]:
    statement, assumptions = problem.statement, problem.assumptions
    with suppress(Unsupported, Undefined):
        _require_a_point(assumptions)
        require_defined(problem.obligations, assumptions, budget)
        if isinstance(statement, Rate):
            yield _rate(statement, assumptions)
        elif isinstance(statement, Comparison) and statement.has(sp.Limit):
            yield from _with_limits(statement, assumptions, budget)
        elif isinstance(statement, Comparison) and (cases := cases_of(statement, assumptions)):
            yield decide_cases(statement, assumptions, cases, budget)
        elif isinstance(statement, Comparison):
            yield from Comparer(statement, assumptions, budget).evidence()


def _require_a_point(assumptions: Sequence[sp.Basic]) -> None:
    """Contradictory assumptions would prove anything."""
    symbols = sorted(sp.Tuple(*assumptions).free_symbols, key=sp.default_sort_key)
    lows = (range_of(symbol, assumptions).low for symbol in symbols)
    values = ([(low if low.is_finite else sp.S.Zero) + step for step in range(8)] for low in lows)
    for point in islice(product(*values), _POINTS_TO_MEET_ASSUMPTIONS):
        if meets(dict(zip(symbols, point, strict=True)), assumptions):
            return
    raise Unsupported("no point that meets the assumptions was found")


def _with_limits(
    claim: Comparison, assumptions: Sequence[sp.Basic], budget: Budget
) -> Iterator[Evidence]:
    limits = sorted(sp.Tuple(claim.left, claim.right).atoms(sp.Limit), key=sp.default_sort_key)
    values = {limit: _limit(limit, assumptions) for limit in limits}
    if not all(limit in (claim.left, claim.right) for limit, v in values.items() if v.is_infinite):
        raise Unsupported("an infinite limit is part of a larger expression")
    plain = claim.map(lambda side: side.xreplace(values))
    if plain.free_symbols:
        step = Step(
            Rule.SUBSTITUTE, None, "A limit of partial sums is their series, which converges."
        )
        yield from (restated(e, step) for e in Comparer(plain, assumptions, budget).evidence())
        return
    found = " ".join(f"The limit is {wording.value_text(value)}." for value in values.values())
    infinite = plain.has(sp.oo, -sp.oo) and not plain.has(sp.Sum)
    same = plain.left == plain.right if infinite else vanishes(plain.left - plain.right, ())
    holds = plain.operator in ("==", "<=", ">=") if same else truth(plain, {})
    if holds is not None:
        left, right = map(wording.value_text, (plain.left, plain.right))
        yield _by_expansion(holds, found, (left, right))


def _by_expansion(holds: bool, detail: str, sides: tuple[str, str] | None = None) -> Evidence:
    step = Step(Rule.RAY, None)
    found = Proof(step) if holds else Witness(Sample({}), step, sides or (None, None))
    return replace(found, layer=Layer.SYMBOLIC, method=_EXPANSION, detail=detail)


def _limit(limit: sp.Limit, assumptions: Sequence[sp.Basic]) -> sp.Expr:
    body, variable, point = limit.args[:3]
    if point is not sp.oo or body.has(sp.Limit):
        raise Unsupported("only a single limit at infinity has an expansion")
    if body.free_symbols == {variable}:
        with suppress(Unsupported):
            return limit_of(far_expansion(body, variable))
    series = End(variable, point).put_into(body)
    # A polynomial is continuous, so it may be evaluated at the limits of its sums.
    opaque = {node: sp.Dummy() for node in body.atoms(sp.Sum)}
    if not body.xreplace(opaque).is_polynomial(*opaque.values()):
        raise Unsupported("the limit is not of a polynomial in partial sums")
    closed_forms(series, assumptions)
    return series


def _rate(rate: Rate, assumptions: Sequence[sp.Basic]) -> Evidence:
    variable = rate.variable
    own = (a for a in assumptions if variable in a.free_symbols)
    if rate.point is not sp.oo or not all(is_lower_bound(a, variable) for a in own):
        raise Unsupported("only a rate at infinity has an expansion")
    if rate.free_symbols <= {variable}:
        return _single_rate(rate)
    floors = floors_of(rate.free_symbols, assumptions)
    if rate.right.free_symbols - {variable} or evident_sign(rate.left, floors) != 1:
        raise Unsupported("the rate cannot be squeezed between two others")
    # A positive side that is monotone in a further variable lies between its two extremes.
    ends = sorted(monotone_ends(rate.left, assumptions, keeping=variable), key=lambda e: e.value)
    steps = []
    for end in ends:
        found = _single_rate(rate.map(end.put_into))
        steps.append(Step(Rule.RAY, None, f"At {end.variable} = {end.value}: {found.detail}"))
        if isinstance(found, Witness):
            if not (end.value.is_finite and meets({end.variable: end.value}, assumptions)):
                raise Unsupported("the rate fails only outside the domain")
            return replace(found, sample=Sample({end.variable: end.value}))
    detail = f"The left side is monotone in {ends[0].variable}, and has this rate at both ends."
    step = Step(Rule.MONOTONE, None, "", tuple(steps))
    return Proof(step, layer=Layer.SYMBOLIC, method=_EXPANSION, detail=detail)


def _single_rate(rate: Rate) -> Evidence:
    variable = rate.variable
    left, right = (far_expansion(side, variable) for side in (rate.left, rate.right))
    if not abs(right.lead.coefficient) > 0:
        raise Unsupported("the right side may vanish")
    holds = has_rate(far_expansion(rate.left / rate.right, variable), rate.kind)
    if holds is None:
        raise Unsupported("the leading term is not known well enough")
    terms = wording.leading_terms(left, variable)
    return _by_expansion(holds, f"As {expression_text(variable)} -> oo, the left side is {terms}.")
