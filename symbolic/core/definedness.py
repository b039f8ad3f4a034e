"""The conditions under which an operation has a real value."""

from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueSum
from symbolic.core.evident import BINDERS, evident_signs, masked, may_be_infinite
from symbolic.core.nodes import Abs, Floor, Max, Min
from symbolic.core.relations import SIGNS_ALLOWED, relation
from symbolic.core.statements import Obligation

BEYOND_THE_EDGE = "a negative ridge beyond the edge of the spectrum"
OUTSIDE_THE_MODEL = "outside the model"


def is_whole(value: sp.Expr) -> sp.Basic:
    return sp.true if masked(value).is_integer else relation(Floor(value), "==", value)


def _is(value: sp.Expr, operator: str) -> sp.Basic:
    """The value compared with zero. Whether a total in it converges is another question."""
    allowed = SIGNS_ALLOWED[operator]
    holds = sp.true if evident_signs(value) <= allowed else relation(value, operator, 0)
    large = () if 0 in allowed else _vanishing_if_infinite(value)
    return sp.And(holds, *(relation(Abs(part), "<", sp.oo) for part in large))


def _vanishing_if_infinite(value: sp.Expr) -> Iterator[sp.Expr]:
    """The totals and limits T for which the value has a factor such as 1/T or exp(-T)."""
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(value)):
        for part in (base, exponent) if -1 in evident_signs(exponent) else ():
            if part.has(*BINDERS) and may_be_infinite(part):
                yield part


def of_power(base: sp.Expr, exponent: sp.Expr) -> Obligation:
    whole = is_whole(exponent)
    if whole is sp.true:
        natural = _is(exponent, ">=")
        condition = natural if natural is sp.true else _is(base, "!=") | natural
        return Obligation(condition=condition, reason="a division by zero")
    if exponent.is_number and whole is sp.false:
        if evident_signs(exponent) == {1}:
            return Obligation(condition=_is(base, ">="), reason="a root of a negative number")
        return Obligation(condition=_is(base, ">"), reason="a negative power of zero or less")
    condition = _is(base, ">") | (_is(base, "==") & _is(exponent, ">=")) | (_is(base, "<") & whole)
    return Obligation(condition=condition, reason="a power that has no real value")


def of_function(function: type, arguments: tuple[sp.Expr, ...]) -> Obligation | None:
    x = arguments[0]
    if function is sp.log:
        return Obligation(condition=_is(x, ">"), reason="a logarithm of zero or less")
    if function in (sp.asin, sp.acos):
        within = relation(x, ">=", -1) & relation(x, "<=", 1)
        return Obligation(condition=within, reason="an arc of a value beyond 1")
    if function is sp.tan:
        return Obligation(condition=_is(sp.cos(x), "!="), reason="a pole of tan")
    if function is sp.zeta:
        shift = _is(arguments[1], ">") if len(arguments) > 1 else sp.true
        return Obligation(condition=relation(x, "!=", 1) & shift, reason="a pole of zeta")
    if issubclass(function, sp.gamma | sp.factorial | sp.binomial | sp.polygamma):
        x = arguments[1] if function is sp.polygamma else x if function is sp.gamma else x + 1
        polynomial = is_whole(arguments[1]) if issubclass(function, sp.binomial) else sp.false
        condition = _is(x, ">") | ~is_whole(x) | polynomial
        return Obligation(condition=condition, reason="a pole of gamma")
    return None


def inside_of(binder: sp.Expr) -> tuple[sp.Basic, ...]:
    """What holds of the variable of a sum, product or integral."""
    variable, low, high = binder.limits[0]
    if not isinstance(binder, sp.Integral):
        inside = (relation(variable, ">=", low), relation(variable, "<=", high))
    else:
        if low is sp.oo or high is -sp.oo:
            low, high = high, low
        if not (low.is_infinite or high.is_infinite) and -1 in evident_signs(high - low):
            low, high = Min(low, high), Max(low, high)
        inside = (relation(variable, ">", low), relation(variable, "<", high))
    return tuple(side for side in inside if side is not sp.true)


def over_range(obligation: Obligation, binder: sp.Expr) -> Obligation:
    """An obligation of the body of a sum, product or integral, seen from outside."""
    return replace(
        obligation,
        given=(*inside_of(binder), *obligation.given),
        bound=(binder.limits[0][0], *obligation.bound),
        almost_everywhere=obligation.almost_everywhere or isinstance(binder, sp.Integral),
    )


def all_around(obligation: Obligation, variable: sp.Symbol) -> Obligation:
    """An obligation of a function that is differentiated: it must hold on both sides too."""

    def opened(part: sp.Rel) -> sp.Basic:
        if part.rel_op == "==":
            return sp.false
        return relation(part.lhs, part.rel_op[0], part.rhs)

    closed = [r for r in obligation.condition.atoms(sp.Rel) if r.rel_op in ("==", "<=", ">=")]
    edges = {part: opened(part) for part in closed if part.has(variable)}
    if not edges or obligation.reason.endswith(OUTSIDE_THE_MODEL):
        return obligation
    reason = f"{obligation.reason}, or a derivative at the edge of that"
    return replace(obligation, condition=obligation.condition.xreplace(edges), reason=reason)


def near(obligation: Obligation, variable: sp.Symbol, point: sp.Expr) -> Obligation:
    """An obligation of the body of a limit or a rate, seen from outside."""
    if not sp.Tuple(obligation.condition, *obligation.given).has(variable):
        return obligation
    return replace(obligation, near=((variable, point), *obligation.near))


def provided(obligation: Obligation, *conditions: sp.Basic) -> Obligation:
    return replace(obligation, given=(*conditions, *obligation.given))


def at_every_eigenvalue(obligation: Obligation) -> Obligation:
    if EIGENVALUE in obligation.bound or EIGENVALUE not in obligation.condition.free_symbols:
        return obligation
    return replace(obligation, bound=(EIGENVALUE, *obligation.bound))


def obligations_of(expression: sp.Basic) -> tuple[Obligation, ...]:
    """What a sympy expression needs in order to be defined, inner operations first.

    >>> x = sp.Symbol("x", real=True)
    >>> [o.condition for o in obligations_of(sp.log(x) / (x - 1))]
    [Ne(x - 1, 0), x > 0]
    """
    found = dict.fromkeys(_obligations(expression, set()))
    return tuple(o for o in found if o.condition is not sp.true)


def _obligations(node: sp.Basic, seen: set[sp.Basic]) -> Iterator[Obligation]:
    if node in seen or not node.args:
        return
    seen.add(node)
    if isinstance(node, sp.Piecewise):
        earlier: list[sp.Basic] = []
        for value, condition in node.args:
            yield from (provided(o, *earlier) for o in obligations_of(condition))
            yield from (provided(o, *earlier, condition) for o in obligations_of(value))
            earlier.append(~condition)
    elif isinstance(node, sp.Sum | sp.Product | sp.Integral):
        inner = node.func(node.function, *node.limits[:-1]) if node.limits[1:] else node.function
        outer = node.func(sp.Dummy(), node.limits[-1])
        yield from _obligations(node.limits[-1], seen)
        yield from (over_range(o, outer) for o in obligations_of(inner))
    elif isinstance(node, sp.Limit):
        yield from (near(o, *node.args[1:3]) for o in obligations_of(node.args[0]))
    elif isinstance(node, sp.Subs):
        values = dict(zip(node.variables, node.point, strict=True))
        yield from _obligations(node.point, seen)
        yield from (o.map(lambda part: part.xreplace(values)) for o in obligations_of(node.expr))
    elif isinstance(node, EigenvalueSum):
        yield from (at_every_eigenvalue(o) for o in obligations_of(node.summand))
    else:
        for part in node.args:
            yield from _obligations(part, seen)
        if node.is_Pow and node.is_commutative:
            yield of_power(*node.args)
        elif node.is_Function and (own := of_function(node.func, node.args)):
            yield own


def kinks_of(expression: sp.Expr, variable: sp.Symbol) -> Iterator[Obligation]:
    """Where an expression may have no derivative in `variable`, although it has a value."""
    for node in expression.atoms(sp.Function, sp.Min, sp.Max, sp.Pow):
        if not node.has(variable):
            continue
        bound = tuple(node.free_symbols - expression.free_symbols)
        for condition in _smoothness(node):
            yield Obligation(condition=condition, reason="a derivative at a kink", bound=bound)


def _smoothness(node: sp.Expr) -> Iterator[sp.Basic]:
    if isinstance(node, sp.Abs | sp.sign):
        yield _is(node.args[0], "!=")
    elif isinstance(node, sp.floor | sp.ceiling):
        yield ~is_whole(node.args[0])
    elif isinstance(node, sp.Min | sp.Max):
        yield from (relation(a, "!=", b) for i, a in enumerate(node.args) for b in node.args[:i])
    elif isinstance(node, sp.Piecewise):
        for _, condition in node.args:
            yield from (relation(r.lhs, "!=", r.rhs) for r in condition.atoms(sp.Rel))
    elif node.is_Pow and node.is_commutative and not node.exp.is_integer:
        yield _is(node.base, "!=") | relation(node.exp, ">", 1)
