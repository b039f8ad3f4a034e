"""Derivatives, with what they need in order to exist.

sympy differentiates under any sum or integral sign. That is wrong across a jump, and where
convergence is not uniform. Here it is done only for smooth terms on a bounded range, or for terms
that are convex or concave in the variable: their difference quotients are monotone. Any other
derivative of a total or a mean is the limit of its difference quotients, from both sides.
"""

from collections.abc import Iterator
from itertools import combinations, product

import sympy as sp

from symbolic.core import definedness
from symbolic.core.divergence import TOTALS, may_diverge, outermost
from symbolic.core.errors import InputError
from symbolic.core.nodes import JUMPS_AND_KINKS, Abs, Limit, Sign, own
from symbolic.core.relations import relation
from symbolic.core.statements import Obligation
from symbolic.matrices.declared import (
    Determinant,
    Entry,
    Expectation,
    LeastEigenvalue,
    MatrixNode,
    PowerNorm,
    has_sorts,
)
from symbolic.matrices.needs import is_regular, needs_in
from symbolic.matrices.nodes import OperatorNorm, matrix_derivative
from symbolic.meaning.chance import keeping_cancelled

_MOST_POSITIVE_SYMBOLS = 4


def derivative(value: sp.Expr, variable: sp.Symbol, order: int) -> tuple[sp.Expr, list[Obligation]]:
    """The derivative of this order, and the obligations that it adds to those of `value`."""
    _require_differentiable(value, variable)
    result, obligations = value, list[Obligation]()
    for _ in range(order):
        positives = _positives_for_termwise(result, variable)
        if positives is None:
            result, from_left = (_one_sided(result, variable, side) for side in (1, -1))
            agree = sp.Eq(result, from_left, evaluate=False)
            obligations.append(Obligation(condition=agree, reason="a derivative at a kink"))
            continue
        reason = "a derivative of a series or integral that may not go term by term"
        obligations += (Obligation(condition=x > 0, reason=reason) for x in positives)
        obligations += definedness.kinks_of(result, variable)
        obligations += _converging_around(result, variable)
        volumes = (node for node in result.atoms(Determinant) if node.has(variable))
        obligations += (is_regular(*node.args) for node in volumes)
        result = _termwise(result, variable)
        obligations += definedness.obligations_of(result)
        obligations += needs_in(result) if has_sorts(result) else ()
    return _still_needing(result, value), obligations


def _converging_around(value: sp.Expr, variable: sp.Symbol) -> Iterator[Obligation]:
    """At the edge of where a total converges, the derivatives of its terms may converge too."""
    step = sp.Dummy("h", positive=True)
    for total, side in product(dict.fromkeys(outermost(value)), (1, -1)):
        if may_diverge(total) and total.args[0].has(variable):
            moved = total.xreplace({variable: variable + side * step})
            yield Obligation(
                condition=relation(Abs(moved), "<", sp.oo),
                reason="a derivative at the edge of where a total converges",
                near=((step, sp.S.Zero),),
            )


def _still_needing(result: sp.Expr, value: sp.Expr) -> sp.Expr:
    """Terms whose derivatives converge need not do so. A quotient holds its total already."""
    return result if result.has(sp.Limit) else keeping_cancelled(result, [value])


def _require_differentiable(value: sp.Expr, variable: sp.Symbol) -> None:
    for node in value.atoms(OperatorNorm, LeastEigenvalue, PowerNorm, Entry, MatrixNode):
        if has_sorts(node) and node.has(variable):
            raise InputError(
                "Cannot differentiate this function of a matrix.",
                "Use sums, products, inverses, tr, dot, norm and det.",
            )
    for binder in value.atoms(sp.Limit, sp.Sum, sp.Product):
        moving = binder if isinstance(binder, sp.Limit) else binder.limits[0]
        if variable in moving.free_symbols:
            raise InputError(
                "Cannot differentiate a limit, or a sum in its number of terms.",
                "Put its closed form in, and claim that form separately.",
            )


def _one_sided(value: sp.Expr, variable: sp.Symbol, side: int) -> sp.Expr:
    step = sp.Dummy("h", positive=True)
    moved = value.xreplace({variable: variable + side * step})
    return Limit(side * (moved - value) / step, step, 0)


def _positives_for_termwise(value: sp.Expr, variable: sp.Symbol) -> list[sp.Symbol] | None:
    """Symbols whose being positive allows it to go under every sign. None if none do."""
    if any(variable in node.free_symbols for node in value.atoms(sp.Limit, Expectation)):
        return None
    totals = [total for total in value.atoms(*TOTALS) if variable in total.free_symbols]
    if any(_kink_moves(total, variable) for total in totals if isinstance(total, sp.Integral)):
        return None
    bodies = [total.function for total in totals if may_diverge(total)]
    bends = [sp.factor_terms(body.diff(variable, 2)) for body in bodies]
    unsigned = [x for x in sp.ordered(value.free_symbols) if x.is_positive is None]
    for count in range(min(len(unsigned), _MOST_POSITIVE_SYMBOLS) + 1):
        for chosen in combinations(unsigned, count):
            if all(_keeps_its_sign(bend, variable, chosen) for bend in bends):
                return list(chosen)
    return None


def _kink_moves(integral: sp.Expr, variable: sp.Symbol) -> bool:
    """Whether the variable moves a kink of the integrand, or moves an end that may meet one."""
    rough = integral.function.atoms(*JUMPS_AND_KINKS)
    ends_move = sp.Tuple(*integral.limits).has(variable)
    return any(ends_move or part.has(variable) for part in rough)


def _keeps_its_sign(bend: sp.Expr, variable: sp.Symbol, positives: tuple[sp.Symbol, ...]) -> bool:
    """Whether a second derivative keeps its sign, at each index, as the variable moves."""
    signed = {x: sp.Dummy(positive=True) for x in positives}

    def steady(factor: sp.Expr) -> bool:
        # A power of the variable changes sign only at 0, where a power series is smooth.
        if not factor.has(variable) or factor.as_base_exp()[0] == variable:
            return True
        known = factor.xreplace(signed)
        return bool(known.is_nonnegative or known.is_nonpositive)

    return all(map(steady, sp.Mul.make_args(bend)))


def _termwise(value: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    # Away from their kinks, which are obligations, these are locally constant.
    steps = {step: sp.Dummy(real=True) for step in value.atoms(sp.floor, sp.ceiling, sp.sign)}
    steps = {s: dummy for s, dummy in steps.items() if s.free_symbols <= value.free_symbols}
    result = matrix_derivative(value.xreplace(steps), variable)
    result = result.xreplace({dummy: step for step, dummy in steps.items()})
    result = result.replace(sp.Heaviside, lambda x, *_: (1 + Sign(x)) / 2)
    if any(variable in p.base.free_symbols and p.exp.free_symbols for p in value.atoms(sp.Pow)):
        result = sp.powsimp(result, combine="exp")  # sympy's n*x^n/x has no value at 0
    unwritten = (d.expr for d in result.atoms(sp.Derivative))
    if result.has(sp.DiracDelta, sp.re, sp.im) or any(
        isinstance(part, JUMPS_AND_KINKS) for part in unwritten
    ):
        raise InputError(
            "Cannot differentiate this soundly.", "Remove abs, sign or floor by stating the case."
        )
    return own(result)
