"""Limits by substitution: a fixed point is continuous in lam, n and 1/p."""

import sympy as sp

from symbolic.core.definedness import obligations_of
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum
from symbolic.spectral.limits.argument import SMALL, Argument


def by_continuity(
    body: sp.Expr, variable: sp.Symbol, point: sp.Expr, argument: Argument
) -> sp.Expr:
    """The limit of the body, with provisos under which each of its operations is continuous."""
    letters = {node: sp.Dummy(real=True) for node in body.atoms(EigenvalueBinder)}
    skeleton = body.xreplace(letters)
    if point is -sp.oo or not _is_continuous_where_defined(skeleton):
        raise OutOfReach
    # Of unknown sign, so that sympy does not take a division by it to be safe.
    offset = sp.Dummy(real=True)
    moved = 1 / SMALL if point is sp.oo else point + SMALL
    skeleton = sp.together(skeleton.xreplace({variable: moved})).xreplace({SMALL: offset})
    limits = {offset: sp.S.Zero}
    for node, letter in letters.items():
        if skeleton.has(letter):
            limits[letter] = _continued(node, variable, point, argument)
    try:
        argument.provisos.extend(o.condition.xreplace(limits) for o in obligations_of(skeleton))
    except TypeError:  # sympy refuses to compare a value that is not a number
        raise OutOfReach from None
    argument.steps.append(
        f"The fixed point and the sums are continuous as {variable.name} -> {point}."
    )
    return argument.defined(skeleton.xreplace(limits))


def _is_continuous_where_defined(skeleton: sp.Expr) -> bool:
    may_jump = skeleton.atoms(sp.Function) - skeleton.atoms(sp.exp, sp.log, sp.Abs)
    varying_exponent = any(power.exp.free_symbols for power in skeleton.atoms(sp.Pow))
    return not (may_jump or varying_exponent or skeleton.has(sp.Sum, sp.Product, sp.Integral))


def _continued(node: sp.Expr, variable: sp.Symbol, point: sp.Expr, argument: Argument) -> sp.Expr:
    for part in (part for part in node.atoms(EigenvalueBinder) if part.has(variable)):
        if isinstance(part, EffectiveRidge):
            argument.provisos.append(_root_is_continuous(part, variable, point))
        elif argument.has_zeros or not _follows_its_roots(part, variable):
            raise OutOfReach
    return node.xreplace({variable: point})


def _root_is_continuous(root: EffectiveRidge, variable: sp.Symbol, point: sp.Expr) -> sp.Basic:
    lam, n, p = root.args[:3]
    allowed = (p,) if point is sp.oo else (lam, n, p)
    if [part for part in root.args if part.has(variable)] != [variable] or variable not in allowed:
        raise OutOfReach
    return point >= 0 if variable == lam else point > 0


def _follows_its_roots(node: sp.Expr, variable: sp.Symbol) -> bool:
    """Whether this is a sum that moves only through fixed points, and continuously."""
    if not isinstance(node, SpectralSum) or node.dimension.has(variable):
        return False
    roots = node.atoms(EffectiveRidge)
    summand = node.summand.xreplace({root: sp.Dummy(nonnegative=True) for root in roots})
    if summand.has(variable) or not summand.is_rational_function() or obligations_of(summand):
        return False
    # An infinite sum needs roots that stay away from 0, as those of an infinite spectrum do.
    return node.dimension is not sp.oo or all(root.args[3] is sp.oo for root in roots)
