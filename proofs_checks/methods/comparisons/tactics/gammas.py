"""Replace log gamma by a bound: from its convexity, or from Stirling's series."""

from collections.abc import Iterator
from itertools import permutations

import sympy as sp

from proofs_checks.methods.comparisons.goals import Subgoals
from proofs_checks.methods.comparisons.scout import View
from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, brief
from symbolic.algebra.polynomials import coefficients
from symbolic.core.proofs import Rule

_STIRLING_TERMS = (0, 1, 2, 3, 4)


def log_convexity(view: View) -> Iterator[Subgoals]:
    """For a > 0 and 0 <= s <= 1, gamma(a + s)/gamma(a) lies between a (a + s)^(s - 1) and a^s.

    These are chords of log gamma, which is strictly convex (Wendel's inequality).
    """
    goal = view.goal
    for first, second in permutations(sp.ordered(goal.expr.atoms(sp.loggamma)), 2):
        linear = coefficients(goal.expr, second)
        if linear is None or len(signs := view.algebra.signs(linear[1]) - {0}) != 1:
            continue
        a, s = first.args[0], sp.expand(second.args[0] - first.args[0])
        rise = sp.log(a) + (s - 1) * sp.log(a + s) if 1 in signs else s * sp.log(a)
        bounded = goal.expr.xreplace({second: first + rise})
        step = f"Bound {brief(second)} by a chord from {brief(a)}"
        # Strictly inside, with a weight that is not zero, the chord loses something.
        for strict in (False, True) if goal.claim.strict else (False,):
            inside = (s, 1 - s, min(signs) * linear[1])
            subgoals = (
                goal.about(a, strict=True),
                *(goal.about(part, strict=strict) for part in inside),
                goal.about(bounded, strict=goal.claim.strict and not strict),
            )
            oracle = "the convexity of log gamma"
            yield Subgoals(Rule.ORACLE, "log-convexity", step, subgoals, oracle=oracle)


def _stirling(atom: sp.Expr, terms: int, *, below: bool) -> sp.Expr:
    """A bound on log gamma, or a derivative of it, by `terms` terms of its series or one more.

    After N terms the remainder times (-1)^N is completely monotone on the positive numbers.
    """
    order = int(atom.args[0]) + 1 if isinstance(atom, sp.polygamma) else 0
    count = terms + (terms + order + (not below)) % 2
    u = sp.Dummy(positive=True)
    series = sum(
        sp.bernoulli(2 * k) / (2 * k * (2 * k - 1) * u ** (2 * k - 1)) for k in range(1, count + 1)
    )
    bound = (u - sp.S.Half) * sp.log(u) - u + sp.log(2 * sp.pi) / 2 + series
    return bound.diff(u, order).xreplace({u: atom.args[-1]})


def stirling_bounds(view: View) -> Iterator[Subgoals]:
    """Bound each log gamma and polygamma, from the side that its coefficient asks for."""
    goal, below = view.goal, {}
    for atom in sorted(goal.expr.atoms(sp.loggamma, sp.polygamma), key=sp.default_sort_key):
        if not atom.free_symbols:
            continue
        linear = coefficients(goal.expr, atom)
        if linear is None or linear[1].has(sp.loggamma, sp.polygamma):
            return
        if (
            view.algebra.signs(atom.args[-1]) != POSITIVE
            or view.algebra.signs(linear[1]) >= NONZERO
        ):
            return
        if not all(order.is_Integer and order >= 0 for order in atom.args[:-1]):
            return
        below[atom] = view.algebra.signs(linear[1]) <= NONNEGATIVE
    for terms in _STIRLING_TERMS if below else ():
        bounds = {atom: _stirling(atom, terms, below=side) for atom, side in below.items()}
        bounded = goal.about(goal.expr.xreplace(bounds))
        yield Subgoals(
            Rule.ORACLE,
            "Stirling's bounds",
            "Bound log gamma by Stirling's series",
            (bounded,),
            oracle="the sign of the remainder of Stirling's series",
        )
