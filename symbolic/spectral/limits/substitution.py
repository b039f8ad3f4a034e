"""A limit as one in which a small variable tends to 0.

A fixed point is irrational in lam and n, but each is rational in the fixed point. So where the
fixed point tends to 0 or to infinity, it or its inverse becomes the small variable.
"""

import sympy as sp

from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.spectral.limits.argument import SMALL, Argument
from symbolic.spectral.threshold import has_room


def in_small_variable(
    body: sp.Expr, variable: sp.Symbol, point: sp.Expr, argument: Argument
) -> sp.Expr:
    """The body as a function of `SMALL`, as the variable tends to the point."""
    moving = [node for node in body.atoms(EigenvalueBinder) if node.has(variable)]
    roots = [node for node in moving if isinstance(node, EffectiveRidge)]
    if point is -sp.oo or len(roots) > 1 or (moving and argument.has_zeros):
        raise OutOfReach
    if not roots:
        return body.xreplace({variable: 1 / SMALL if point is sp.oo else point + SMALL})
    (root,) = roots
    root_value, variable_value, reason = _parametrised(root, variable, point, argument)
    argument.steps.append(reason)
    return body.xreplace({root: root_value, variable: variable_value})


def _parametrised(
    root: EffectiveRidge, variable: sp.Symbol, point: sp.Expr, argument: Argument
) -> tuple[sp.Expr, sp.Expr, str]:
    """The root and the variable in terms of `SMALL`, and why."""
    lam, n, p, d, shape = root.args
    moving = [part for part in root.args if part.has(variable)]
    if d is sp.oo or not shape.is_positive:
        raise OutOfReach
    scaled = lam / n
    in_step = variable == n and moving == [lam, n] and scaled.is_positive and not scaled.has(n)
    if in_step and point is sp.oo and p is sp.oo:
        value = scaled + SMALL
        reason = f"As n grows, kappa falls to {scaled}; its excess is the small variable."
        return value, value * root.degrees_of_freedom(value) / SMALL, reason
    if moving != [variable]:
        raise OutOfReach
    if variable == lam and point is sp.oo:
        reason = "lam grows with the fixed point, whose inverse is the small variable."
        return 1 / SMALL, root.penalty(1 / SMALL), reason
    if variable == lam and point == 0 and has_room(root, argument.domain):
        reason = "As d is at most each size, the fixed point tends to 0; it is the small variable."
        return SMALL, root.penalty(SMALL), reason
    if variable == n and point is sp.oo and p is sp.oo:
        if lam.is_zero:
            reason = "At lam = 0 the fixed point is 0 once n >= d; the small variable is 1/n."
            return sp.S.Zero, 1 / SMALL, reason
        if lam.is_positive:
            reason = "n = lam/kappa + df1 grows as kappa, the small variable, tends to 0."
            return SMALL, lam / SMALL + root.degrees_of_freedom(SMALL), reason
    raise OutOfReach
