"""The two ends of one variable's range, where boxes cannot reach: infinity, or a touch of zero.

There the expression is expanded with explicit remainders, a Taylor model in the distance to a
finite end. If the leading term outweighs the rest on a whole ray, only the middle is left.
"""

from collections.abc import Iterator

import sympy as sp
from flint import ctx

from numeric.precision.enclosure import Encloser, Undefined, Unsupported
from numeric.precision.envelopes import Enveloper, NoEnvelope
from numeric.precision.growth import SMALLEST_START, Ray
from numeric.proving.goals import Reduction
from numeric.proving.scout import View
from symbolic.proving.cells import axis_of
from symbolic.proving.constraints import NONNEGATIVE, Constraint, brief

_STARTS = (SMALLEST_START, 2**6, 2**10, 2**20, 2**40, 2**100, 2**400)
_BITS = 128


def positive_from(expr: sp.Expr, t: sp.Symbol) -> int | None:
    """A number from which on `expr` is certainly positive.

    >>> t = sp.Symbol("t", positive=True)
    >>> positive_from(t - sp.log(t) ** 3, t)
    1024
    """
    with ctx.workprec(_BITS):
        for start in _STARTS:
            ray = Ray(start)
            try:
                envelope = Enveloper(t, ray, Encloser({}, bits=_BITS))(expr)
            except (NoEnvelope, Undefined, Unsupported):
                continue
            if ray.collapse(envelope).coefficient > 0:
                return start
    return None


def ends(view: View) -> Iterator[Reduction]:
    """Settle the neighbourhood of each end where the expression is not plainly positive."""
    goal = view.goal
    if len(goal.symbols) != 1 or goal.domain.symbols not in ([], goal.symbols):
        return
    (x,) = goal.symbols
    axis, t = axis_of(x, goal.domain.constraints, goal.domain), sp.Dummy("t", positive=True)
    if x.is_integer and any(p.exp.has(x) for p in goal.expr.atoms(sp.Pow)):
        return
    cuts, faces, notes = [], [], []
    for side, bounds in ((1, axis.lower), (-1, axis.upper)):
        position = bounds[0].value + side / t if bounds else -side * t
        if bounds and (x.is_integer or _positive_at(goal.expr, x, bounds[0].value)):
            continue
        forms = dict.fromkeys((goal.expr, view.core))
        starts = (positive_from(form.xreplace({x: position}), t) for form in forms)
        start = next((s for s in starts if s is not None), None)
        if start is not None:
            cut = position.xreplace({t: sp.Integer(start)})
            cuts.append(Constraint(side * (x - cut), NONNEGATIVE))
            faces += [goal.substitute({x: b.value}) for b in bounds[:1] if not b.strict]
            notes.append(f"{x.name} {'<' if side > 0 else '>'} {brief(cut)}")
    if cuts:
        step = f"{goal.claim} for {' and for '.join(notes)}: the leading term outweighs the rest"
        yield Reduction("enclosures", step, (*faces, goal.where(*cuts)))


def _positive_at(expr: sp.Expr, x: sp.Symbol, value: sp.Expr) -> bool:
    try:
        with ctx.workprec(_BITS):
            return bool(Encloser({x: value}, bits=_BITS)(expr) > 0)
    except (Undefined, Unsupported):
        return False
