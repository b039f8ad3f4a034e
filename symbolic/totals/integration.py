"""Closed forms of integrals. An antiderivative from sympy is differentiated before it is used."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cmp_to_key, reduce
from itertools import pairwise

import sympy as sp

from symbolic.asymptotics.cases import Case, tidy
from symbolic.asymptotics.convergence import Total
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import for_sympy, own
from symbolic.core.relations import relation
from symbolic.totals.breakpoints import breakpoints, real_roots, switches
from symbolic.totals.integral_tables import (
    arcsine_integral,
    between_ends,
    euler_integral,
    gaussian_integral,
    wallis_integral,
)
from symbolic.totals.summation import suggestion

_CONTINUOUS = (
    *(sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan),
    *(sp.sinh, sp.cosh, sp.tanh, sp.erf, sp.erfc, sp.gamma),
)


def smooth_pieces(total: Total, case: Case) -> Iterator[Total]:
    """An integral with low < high, cut at kinks and poles, with the branch of each piece chosen."""
    x = total.index
    cuts: list[sp.Expr] = []
    roots = {root for quantity in switches(total.body) for root in real_roots(quantity, x)}
    if not total.inside(case).is_defined(total.body):
        roots |= set(breakpoints(total.body, x))
    for root in sorted(roots, key=sp.default_sort_key):
        if not (root.free_symbols <= total.node.free_symbols and case.is_defined(root)):
            continue
        inside = case.sign(root - total.low) > 0 and case.sign(total.high - root) > 0
        if inside and not any(case.is_zero(root - cut) for cut in cuts):
            cuts.append(root)

    def order(first: sp.Expr, second: sp.Expr) -> int:
        return case.sign(first - second)

    cuts.sort(key=cmp_to_key(order))
    for low, high in pairwise([total.low, *cuts, total.high]):
        piece = replace(total, low=low, high=high)
        yield replace(piece, body=one_branch(total.body, piece.inside(case)))


def one_branch(expression: sp.Expr, case: Case) -> sp.Expr:
    """The expression with each abs, sign, min, max and cases resolved where the case can."""

    def resolve(node: sp.Expr) -> sp.Expr:
        try:
            if isinstance(node, sp.Piecewise):
                return next((value for value, test in node.args if case.holds(test)), node)
            if isinstance(node, sp.sign):
                return sp.Integer(case.sign(node.args[0]))
            options = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
            side = -1 if isinstance(node, sp.Min) else 1
            return reduce(lambda a, b: a if _not_below(side * (a - b), case) else b, options)
        except OutOfReach:
            return node

    kinds = (sp.Piecewise, sp.sign, sp.Abs, sp.Min, sp.Max)
    return expression.replace(lambda node: isinstance(node, kinds), resolve)


def _not_below(quantity: sp.Expr, case: Case) -> bool:
    return not case.knows(relation(quantity, "<=", 0)) and case.holds(relation(quantity, ">=", 0))


def closed_integral(total: Total, case: Case) -> sp.Expr | None:
    """The value of a convergent integral of a function that is continuous inside its range.

    >>> from symbolic.core.budget import Budget
    >>> x = sp.Dummy("x", real=True)
    >>> case = Case(conditions=(), parameters=frozenset(), budget=Budget.of(9))
    >>> closed_integral(Total(x**2 * sp.exp(-x**2 / 2), x, -sp.oo, sp.oo, discrete=False), case)
    sqrt(2)*sqrt(pi)
    """
    if not total.body.has(total.index):
        return sp.S.Zero if total.body == 0 else total.body * (total.high - total.low)
    if (value := _from_tables(total, case)) is not None:
        return value
    terms = _terms(total.body, total.index)
    values = [_from_tables(replace(total, body=term), case) for term in terms if len(terms) > 1]
    if values and all(value is not None for value in values):
        return sp.Add(*values)
    if total.low == -total.high and (value := _folded(total, case)) is not None:
        return value
    return _by_antiderivative(total, case)


def _folded(total: Total, case: Case) -> sp.Expr | None:
    """Over a symmetric range only the even part counts, which may be simpler."""
    mirrored = total.term(-total.index)
    even = 2 * mirrored if mirrored == total.body else tidy(total.body + mirrored)
    return sp.S.Zero if even == 0 else _from_tables(replace(total, body=even, low=sp.S.Zero), case)


def _from_tables(total: Total, case: Case) -> sp.Expr | None:
    if total.body.is_polynomial(total.index):
        if total.low.is_infinite or total.high.is_infinite:
            return None
        primitive = sp.Poly(total.body, total.index).integrate().as_expr()
        return primitive.subs(total.index, total.high) - primitive.subs(total.index, total.low)
    tables = (gaussian_integral, arcsine_integral, euler_integral, wallis_integral)
    case.trust("table of integrals")
    return next((value for table in tables if (value := table(total, case)) is not None), None)


def _terms(body: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """The body multiplied out, without touching denominators, roots or exponents."""
    if isinstance(body, sp.sinh | sp.cosh):
        return _terms(sp.expand_mul(body.rewrite(sp.exp, deep=False)), x)
    if body.is_Add and body.has(x):
        return [term for part in body.args for term in _terms(part, x)]
    if body.is_Pow and body.exp in (2, 3, 4) and body.base.is_Add:
        factors = [body.base] * int(body.exp)
    elif body.is_Mul:
        factors = list(body.args)
    else:
        return [body]
    products = [sp.S.One]
    for factor in factors:
        products = [product * term for product in products for term in _terms(factor, x)]
    return list(sp.Add.make_args(sp.Add(*products)))


def with_known_signs(expression: sp.Expr, case: Case) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr]]:
    """The expression in symbols that tell sympy which are positive, and the way back."""
    positive = (x for x in expression.free_symbols if case.signs(x) == {1})
    flagged = {x: sp.Dummy(x.name, positive=True, integer=x.is_integer) for x in positive}
    return expression.xreplace(flagged), {new: old for old, new in flagged.items()}


def _by_antiderivative(total: Total, case: Case) -> sp.Expr | None:
    inside = total.inside(case)
    (body, x), back = with_known_signs(sp.Tuple(total.body, total.index), inside)
    guess = suggestion(lambda: own(sp.integrate(for_sympy(body), x, meijerg=False)), case)
    if guess is None or guess.has(sp.Integral, sp.I, sp.RootSum):
        return None
    primitive = one_branch(guess.xreplace(back), inside).replace(sp.asinh, _asinh)
    primitive = primitive.replace(sp.log, lambda u: sp.log(-u if inside.knows(u < 0) else u))
    calls = (call for call in primitive.atoms(sp.Function) if call.has(total.index))
    if not all(isinstance(call, _CONTINUOUS) for call in calls) or not inside.is_defined(primitive):
        return None
    if not inside.vanishes(primitive.diff(total.index) - total.body):
        return None
    return between_ends(primitive, total, case)


def _asinh(u: sp.Expr) -> sp.Expr:
    return sp.log(u + sp.sqrt(u**2 + 1))
