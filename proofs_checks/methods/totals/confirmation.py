"""Check what symbolic methods found against enclosures of the original expressions.

Each function says True (they agree), False (they contradict each other) or None (cannot tell).
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy as sp
from flint import arb

from numeric.balls.enclosure import Divergent, Undefined, Unsupported, enclose
from numeric.sampling.points import points_of
from numeric.sampling.region import Region
from proofs_checks.methods.totals.sequences import along
from symbolic.algebra.domain import Domain
from symbolic.asymptotics.cases import Case, Split
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.expansion import DEPTHS, Expander
from symbolic.asymptotics.paths import Path
from symbolic.asymptotics.series import constant
from symbolic.asymptotics.towers import tower_limit
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Point
from symbolic.totals.elimination import Asymptote, Eliminator, Identity

_BITS = 64
# Closed forms must match quadrature to this many bits.
_AGREEING_BITS = 40
_SECONDS_A_POINT = 0.8
_SECONDS_FINITE = 2.0
_POINTS_FOR_LIBRARY = 10
# A relative gap to the leading term below the first is agreement; so is one below the second
# that is still shrinking, as it does when the next term is smaller only by a logarithm.
_CLOSE, _CLOSING = 1e-4, 0.2


def points_in(
    case: Case, count: int, sizes: Iterable[sp.Symbol] = (), *, wild: bool = False
) -> list[Point]:
    """Exact points of the case: ordinary ones, or if `wild` also at edges and extreme scales."""
    region = Region(Domain.of(case.conditions, case.parameters), case.parameters, sizes)
    # Its own time, so that a proof attempt that used up the budget still leaves a verdict.
    budget = Budget.of(_SECONDS_A_POINT, seed=case.budget.seed)
    return list(islice(points_of(region, budget, wildness=0.3 if wild else 0), count))


def value_agrees(node: sp.Expr, value: sp.Expr, point: Point) -> bool | None:
    def compare() -> bool | None:
        try:
            direct = enclose(node, point, bits=_BITS)
        except Divergent as divergence:
            return bool(value == divergence.sign * sp.oo) if divergence.sign else None
        if value.is_infinite:
            return False if direct.is_finite() else None
        gap = direct - enclose(value, point, bits=4 * _BITS)
        if not gap.contains(0):
            return False
        scale = abs(direct) if abs(direct) > 0 else arb(1)
        return True if gap.rad() < scale / 2**_AGREEING_BITS else None

    try:
        return attempt(compare, _SECONDS_A_POINT)
    except (Undefined, Unsupported):
        return None


def library_agrees(node: sp.Expr, value: sp.Expr, case: Case) -> bool:
    """Whether enclosures confirm sympy's value at most points, edges too, and deny it at none."""
    points = points_in(case, _POINTS_FOR_LIBRARY if node.free_symbols else 1, wild=True)
    answers = [value_agrees(node, value, point) for point in points if not case.budget.spent]
    return False not in answers and answers.count(True) > len(points) / 2


def asymptote_agrees(asymptote: Asymptote, point: Point, case: Case) -> bool | None:
    series, time = asymptote.series, asymptote.path.time
    coefficient = series.terms[0][0] if series.terms else sp.S.Zero
    scaled = asymptote.expression / (series.size.at(time) if series.size else 1)
    try:
        size = arb(0) if coefficient.has(time) else enclose(coefficient, point, bits=_BITS)
    except (Undefined, Unsupported):
        return None
    gap = scaled / coefficient - 1 if abs(size) > 0 else scaled - coefficient
    for early in (False, True):
        gaps: list[arb] = []
        for value in along(gap, asymptote.path, point, case.budget, early=early):
            gaps.append(abs(value).mid())
            if len(gaps) > 1 and gaps[-1] < _CLOSE:
                return True
        if len(gaps) >= 3 or not gap.has(sp.exp):
            break
    if len(gaps) < 3 or early:
        return None
    if not series.terms and series.error is not None:
        return True if gaps[-1] < 2 * max(gaps[:-1]) else None
    if gaps[-1] < 0.99 * gaps[-2]:
        return True if gaps[-1] < _CLOSING and gaps[-2] < gaps[-3] else None
    return False


def _identity_agrees(identity: Identity, point: Point) -> bool | None:
    """An inner total is tried at some value of the variables that are bound around it."""
    case = identity.case
    if case.local:
        fixed = (sp.Eq(symbol, value) for symbol, value in point.items())
        around = replace(
            case, conditions=(*case.conditions, *fixed), parameters=case.parameters | case.local
        )
        if not (points := points_in(around, 1)):
            return None
        point = points[0]
    answer = value_agrees(identity.total, identity.value, point)
    total = Total.of(identity.total)
    if answer is None and identity.value.is_infinite:
        with suppress(OutOfReach, Split):
            return _terms_agree(total, point, case)
    elif answer is None and total.high is sp.oo:
        # With no enclosure of the tail, the total is checked like the limit that it is.
        end = sp.Dummy("end", integer=True, positive=True)
        partial = replace(total, high=end).node
        found = Asymptote(partial, Path.to(end, sp.oo), constant(identity.value))
        return asymptote_agrees(found, point, case) or None
    return answer


def _terms_agree(total: Total, point: Point, case: Case) -> bool | None:
    """A divergence was read from the expansions of the terms at the ends, so those are checked."""

    def agrees(path: Path) -> bool | None:
        of = Expander(path.time, case, DEPTHS[1])
        found = Asymptote.of(total.body, path, of(path.along(total.body)), of)
        return asymptote_agrees(found, point, case)

    ends = [(total.low, 1), (total.high, -1)]
    paths = [Path.to(total.index, *end) for end in ends if end[0].is_infinite or not total.discrete]
    paths = [residue for path in paths for residue in path.residues(total.body, case)]
    return True if paths and all(map(agrees, paths)) else None


def record_agrees(record: Eliminator, point: Point, case: Case) -> bool | None:
    """Whether everything that the elimination used is borne out at the point.

    A record with nothing to compare bears nothing out, and nor does one with an unsettled total.
    """
    answers = [_identity_agrees(identity, point) for identity in record.identities]
    answers += [asymptote_agrees(asymptote, point, case) for asymptote in record.asymptotes]
    if False in answers:
        return False
    settled = all(is_finite_at(total, point) for total in record.unsettled)
    return True if answers and None not in answers and settled else None


def is_finite_at(total: sp.Expr, point: Point) -> bool:
    if not total.free_symbols <= point.keys():
        return False
    try:
        return bool(attempt(lambda: enclose(total, point, bits=_BITS).is_finite(), _SECONDS_FINITE))
    except (Undefined, Unsupported):
        return False


def towers_agree(record: Eliminator, case: Case) -> bool:
    """Where values are too large or too slow to tell, whether Gruntz's algorithm confirms them."""

    def agrees(asymptote: Asymptote) -> bool:
        if asymptote.by_towers or not asymptote.series.terms:
            return False
        path, (coefficient, monomial) = asymptote.path, asymptote.series.terms[0]
        scaled = path.along(asymptote.expression) / monomial.at(path.time)
        limit = tower_limit(scaled, path.time, case)
        return not limit.is_infinite and case.is_zero(limit - coefficient)

    with suppress(OutOfReach, Split):
        if record.asymptotes and not (record.identities or record.unsettled):
            return bool(attempt(lambda: all(map(agrees, record.asymptotes)), _SECONDS_FINITE))
    return False
