"""Functions of linear forms in normal variables, which are themselves jointly normal."""

from collections.abc import Callable
from functools import cache
from itertools import product

import sympy as sp

from symbolic.core.nodes import own
from symbolic.core.relations import relation
from symbolic.laws.variables import variables
from symbolic.matrices.declared import Declared, DeclaredMatrix, Entry
from symbolic.matrices.nodes import MatrixTrace


def degree(part: sp.Basic, laws: tuple[str, ...] = ("normal",)) -> int | None:
    """As a polynomial in variables with these laws. None if it is not one."""
    if not variables(part):
        return 0
    if isinstance(part, Declared):
        return 1 if part.is_any(*laws) else None
    if isinstance(part, MatrixTrace | Entry):
        return None if variables(sp.Tuple(*part.args[1:])) else degree(part.args[0], laws)
    if part.is_Pow and part.exp.is_Integer and part.exp > 0:
        inner = degree(part.base, laws)
        return inner and inner * int(part.exp)
    if not (part.is_Add or part.is_Mul):
        return None
    degrees = [found for inner in part.args if (found := degree(inner, laws)) is not None]
    return None if len(degrees) < len(part.args) else (max if part.is_Add else sum)(degrees)


def in_directions(
    body: sp.Expr, normal: Callable[[sp.Expr], sp.Expr]
) -> tuple[sp.Expr, dict[sp.Expr, sp.Symbol]]:
    """The body with a symbol for each linear form, up to factors and shifts, and those forms."""
    directions: dict[sp.Expr, sp.Symbol] = {}

    def named(form: sp.Expr) -> sp.Expr:
        terms = sp.Add.make_args(sp.expand_mul(normal(form)))
        moving = sp.Add(*filter(variables, terms))
        if moving == 0:
            return sp.Add(*terms)
        factors = sp.Mul.make_args(sp.factor_terms(moving))
        scale = sp.Mul(*(factor for factor in factors if not variables(factor)))
        direction = sp.Mul(*filter(variables, factors))
        if direction.could_extract_minus_sign():
            scale, direction = -scale, -direction
        symbol = directions.setdefault(direction, sp.Dummy(real=True))
        return sp.Add(*terms) - moving + scale * symbol

    def visit(node: sp.Basic) -> sp.Basic:
        if not variables(node) or (isinstance(node, DeclaredMatrix)):
            return node
        if node.is_Relational:
            return relation(visit(node.lhs - node.rhs), node.rel_op, 0)
        if node.is_commutative and degree(node) == 1:
            return named(node)
        if node.is_Add and node.is_commutative:
            linear = [term for term in node.args if degree(term) == 1]
            others = (visit(term) for term in node.args if term not in linear)
            return sp.Add(named(sp.Add(*linear)), *others)
        return node if isinstance(node, Declared | sp.Sum) else node.func(*map(visit, node.args))

    return visit(body), directions


def by_quadrants(
    body: sp.Expr, symbols: list[sp.Symbol], deviations: list[sp.Expr], correlation: sp.Expr
) -> sp.Expr | None:
    """The mean in two centred normals with positive deviations, if each quadrant has a polynomial.

    >>> u, v, r = sp.symbols("u v r", real=True)
    >>> from symbolic.core.nodes import Sign
    >>> by_quadrants(Sign(u) * Sign(v), [u, v], [sp.S.One, sp.S.One], r)
    -2*acos(r)/pi + 1
    """
    a, b = sizes = sp.Dummy(positive=True), sp.Dummy(positive=True)
    parts = []
    for first, second in product((1, -1), repeat=2):
        inside = own(body.xreplace({symbols[0]: first * a, symbols[1]: second * b}))
        if not inside.is_polynomial(a, b) or inside.has(sp.nan, sp.zoo):
            return None
        angle = sp.pi - sp.acos(correlation) if first == second else sp.acos(correlation)
        for (i, j), coefficient in sp.Poly(inside, *sizes).terms():
            moment = _quadrant_moment(i, j, first * second * correlation, angle)
            parts.append(coefficient * deviations[0] ** i * deviations[1] ** j * moment)
    return sp.expand_mul(sp.Add(*parts))


@cache
def _quadrant_moment(i: int, j: int, r: sp.Expr, angle: sp.Expr) -> sp.Expr:
    """The mean of U^i V^j over U, V > 0, for standard normals with correlation r = -cos(angle).

    By Stein's identity E U f = E df/dU + r E df/dV, where an indicator's derivative is an edge.
    """
    if i < j:
        return _quadrant_moment(j, i, r, angle)
    if i == 0:
        return angle / (2 * sp.pi)

    def edge(power: int) -> sp.Expr:
        half_line = 2 ** sp.Rational(power, 2) * sp.gamma(sp.Rational(power + 1, 2)) / 2
        return (1 - r**2) ** sp.Rational(power, 2) * half_line / (sp.sqrt(2) * sp.pi)

    along = (i - 1) * _quadrant_moment(i - 2, j, r, angle) if i > 1 else edge(j)
    across = j * _quadrant_moment(i - 1, j - 1, r, angle) if j else edge(i - 1)
    return along + r * across
