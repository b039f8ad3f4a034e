"""The two ends of one variable's range, where boxes cannot reach: infinity, or a touch of zero.

There the expression is expanded with explicit remainders, a Taylor model in the distance to a
finite end. If the leading term outweighs the rest on a whole ray, only the middle is left.
"""

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from flint import ctx

from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.balls.envelopes import Enveloper
from numeric.balls.growth import SMALLEST_START, Ray
from proofs_checks.methods.comparisons.goals import Subgoals
from proofs_checks.methods.comparisons.scout import View
from symbolic.algebra.cells import axis_of
from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, Constraint, brief
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import Algebra
from symbolic.algebra.polynomials import Intractable, expanded
from symbolic.core.proofs import Rule

_STARTS = (SMALLEST_START, 2**6, 2**10, 2**20, 2**40, 2**100, 2**400)
_BITS = 128
_FAR = 2**40


def positive_from(expr: sp.Expr, t: sp.Symbol) -> int | None:
    """A number from which on `expr` is certainly positive.

    >>> t = sp.Symbol("t", positive=True)
    >>> positive_from(t - sp.log(t) ** 3, t)
    1024
    """
    # What fails very far out fails nearer too, and each failure is dear.
    if not _positive_on_ray(expr, t, _STARTS[-1]):
        return None
    return next(start for start in _STARTS if _positive_on_ray(expr, t, start))


def _positive_on_ray(expr: sp.Expr, t: sp.Symbol, start: int) -> bool:
    with ctx.workprec(_BITS), suppress(Undefined, Unsupported):
        ray = Ray(start)
        envelope = Enveloper(t, ray, Encloser({}, bits=_BITS))(expr)
        return bool(ray.collapse(envelope).coefficient > 0)
    return False


def ends(view: View) -> Iterator[Subgoals]:
    """Settle the neighbourhood of each end where the expression is not plainly positive."""
    goal = view.goal
    if len(goal.symbols) != 1 or goal.domain.symbols not in ([], goal.symbols):
        return
    (x,) = goal.symbols
    axis, t = axis_of(x, goal.domain.constraints, goal.domain), sp.Dummy("t", positive=True)
    if x.is_integer and any(p.exp.has(x) for p in goal.expr.atoms(sp.Pow)):
        return
    cuts, faces, notes = [], [], []
    forms = dict.fromkeys((goal.expr, view.core))
    for side, bounds in ((1, axis.lower), (-1, axis.upper)):
        position = bounds[0].value + side / t if bounds else -side * t
        if bounds and (x.is_integer or _positive_at(goal.expr, x, bounds[0].value)):
            continue

        moved = (_leading_logs_outside(form.xreplace({x: position}), t) for form in forms)
        starts = (positive_from(form, t) for form in moved)
        start = next((s for s in starts if s is not None), None)
        if start is not None:
            cut = position.xreplace({t: sp.Integer(start)})
            cuts.append(Constraint(side * (x - cut), NONNEGATIVE))
            faces += [goal.substitute({x: b.value}) for b in bounds[:1] if not b.strict]
            notes.append(f"{x.name} {'<' if side > 0 else '>'} {brief(cut)}")
    if cuts:
        step = f"{goal.claim} for {' and for '.join(notes)}: the leading term outweighs the rest"
        yield Subgoals(Rule.RAY, "enclosures", step, (*faces, goal.where(*cuts)))


def _leading_logs_outside(expr: sp.Expr, t: sp.Symbol) -> sp.Expr:
    """Write log(a + b) as log(a) + log(1 + b/a), so that log(a) cancels exactly, not as a ball."""
    algebra, moved = Algebra(Domain()), {}
    with ctx.workprec(_BITS), suppress(Undefined, Unsupported, Intractable):
        far = Encloser({t: sp.Integer(_FAR)}, bits=_BITS)
        for log in expr.atoms(sp.log):
            terms = sp.Add.make_args(log.args[0])
            lead = max(terms, key=lambda term: abs(far(term)).mid())
            if len(terms) > 1 and lead != 1 and algebra.signs(lead) == POSITIVE:
                rest = sp.Add(*(term / lead for term in terms))
                moved[log] = algebra.normal(sp.log(lead)) + sp.log(rest)
        return expanded(expr.xreplace(moved)) if moved else expr
    return expr


def _positive_at(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> bool:
    try:
        with ctx.workprec(_BITS):
            return bool(Encloser({x: value}, bits=_BITS)(expr) > 0)
    except (Undefined, Unsupported):
        return False
