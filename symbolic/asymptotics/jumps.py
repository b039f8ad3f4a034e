"""Where an expression may jump or be infinite, which most rules of calculus must exclude."""

import sympy as sp

from symbolic.asymptotics.cases import TOTALS, Case

_JUMPS = (sp.Piecewise, sp.floor, sp.ceiling, sp.sign)


def jumps(expression: sp.Basic, variable: sp.Symbol) -> list[sp.Expr]:
    """The parts that may jump as the variable moves, innermost first. A derivative misses them."""
    return [
        node
        for node in sp.postorder_traversal(expression)
        if (isinstance(node, _JUMPS) or (node.is_Pow and node.base == 0)) and node.has(variable)
    ]


def may_be_infinite(node: sp.Basic) -> bool:
    """Whether oo stands anywhere but in a limit or a total."""
    if isinstance(node, (sp.Limit, *TOTALS)):
        return False
    return node in (sp.oo, -sp.oo) or any(map(may_be_infinite, node.args))


def is_locally_bounded(body: sp.Expr, variable: sp.Symbol, case: Case) -> bool:
    """Whether it is continuous, but for bounded jumps, on the range that `case` gives.

    To be defined is not enough: at each jump it must be defined with the value from either side.
    """
    if any(b.has(variable) and b.has(sp.oo, sp.Integral) for b in body.atoms(sp.Sum, sp.Integral)):
        return False
    if may_be_infinite(body) or not case.is_defined(body):
        return False
    if not (found := jumps(body, variable)):
        return True
    jump, whole = found[0], sp.Dummy("m", integer=True)
    u, values = jump.args[0], [whole]
    if isinstance(jump, sp.Piecewise):
        values = [value for value, _ in jump.args]
    elif jump.is_Pow:
        values = [sp.S.Zero, sp.S.One]
    elif not jump.free_symbols <= body.free_symbols:
        case = case.within(whole)
    elif isinstance(jump, sp.sign):
        case = case.within(whole, whole**2 <= 1, whole * u >= 0, sp.Eq(whole**2 * u, u))
    else:
        low = whole - int(isinstance(jump, sp.ceiling))
        case = case.within(whole, low <= u, u <= low + 1)
    sides = (body.xreplace({jump: value}) for value in values)
    return all(not s.has(sp.zoo, sp.nan) and is_locally_bounded(s, variable, case) for s in sides)
