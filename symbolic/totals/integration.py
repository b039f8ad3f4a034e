"""Closed forms of integrals. An antiderivative from sympy is differentiated before it is used."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import sympy as sp

from symbolic.asymptotics.cases import Case, tidy
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.jumps import jumps
from symbolic.core.nodes import for_sympy, own
from symbolic.totals.integral_tables import (
    arcsine_integral,
    between_ends,
    euler_integral,
    gaussian_integral,
    wallis_integral,
)
from symbolic.totals.pieces import one_branch
from symbolic.totals.series_tables import fractions
from symbolic.totals.summation import suggestion
from symbolic.totals.transforms import fourier_integral, series_integral

_CONTINUOUS = (
    *(sp.exp, sp.log, sp.sin, sp.cos, sp.tan, sp.asin, sp.acos, sp.atan),
    *(sp.sinh, sp.cosh, sp.tanh, sp.erf, sp.erfc, sp.gamma),
)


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
    if jumps(total.body, total.index):
        return None
    if (value := _from_tables(total, case)) is not None:
        return value
    terms = _terms(total.body, total.index)
    parts = [replace(total, body=term) for term in terms if len(terms) > 1]
    values = [_from_tables(part, case) for part in parts]
    if values and all(value is not None for value in values):
        return sp.Add(*values)
    if total.low == -total.high and (value := _folded(total, case)) is not None:
        return value
    value = _by_transform(total, case)
    return _by_antiderivative(total, case) if value is None else value


def _folded(total: Total, case: Case) -> sp.Expr | None:
    """Over a symmetric range only the even part counts, which may be simpler."""
    mirrored = total.term(-total.index)
    even = 2 * mirrored if mirrored == total.body else tidy(total.body + mirrored)
    if even == 0:
        return sp.S.Zero
    half = replace(total, body=even, low=sp.S.Zero)
    return _by_transform(half, case) if (value := _from_tables(half, case)) is None else value


def _by_transform(total: Total, case: Case) -> sp.Expr | None:
    """Unlike the other tables these need convergence, so they are not for single terms."""
    if total.body.is_rational_function(total.index):
        return None
    return _first_of((fourier_integral, series_integral), total, case)


def _first_of(
    tables: Iterable[Callable[[Total, Case], sp.Expr | None]], total: Total, case: Case
) -> sp.Expr | None:
    for table in tables:
        if (value := table(total, case)) is not None:
            case.trust("table of integrals")
            return value
    return None


def _from_tables(total: Total, case: Case) -> sp.Expr | None:
    if total.body.is_polynomial(total.index):
        if total.low.is_infinite or total.high.is_infinite:
            return None
        primitive = sp.Poly(total.body, total.index).integrate().as_expr()
        return primitive.subs(total.index, total.high) - primitive.subs(total.index, total.low)
    tables = (gaussian_integral, arcsine_integral, euler_integral, wallis_integral)
    return _first_of(tables, total, case)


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
    # In partial fractions, each with its square completed, sympy needs no complex roots.
    terms = [_completed(term, x, back, case) for term in fractions(body, x)]
    guess = suggestion(
        lambda: sp.Add(
            *(own(sp.integrate(for_sympy(f), x, meijerg=False)).xreplace(way) for f, way in terms)
        ),
        case,
    )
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


def _completed(
    term: sp.Expr, x: sp.Symbol, back: dict[sp.Expr, sp.Expr], case: Case
) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr]]:
    """A fraction over a quadratic without real roots as one over x^2 + 1, and the way back."""
    base, count = sp.denom(term).as_independent(x, as_Add=False)[1].as_base_exp()
    quadratic = base.as_poly(x) if term.is_rational_function(x) else None
    if quadratic is None or quadratic.degree() != 2:
        return term, {}
    a, b, c = (coefficient.xreplace(back) for coefficient in quadratic.all_coeffs())
    if not case.holds(4 * a * c - b**2 > 0):
        return term, {}
    width = case.power(4 * a * c - b**2, sp.S.Half) / (2 * a)
    top = (term * base**count).xreplace({x: width * x - b / (2 * a)})
    return width * top / (a * width**2) ** count / (x**2 + 1) ** count, {
        x: (x + b / (2 * a)) / width
    }
