"""An extremum over a vector: by completing the square, or as one over the vector's length."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.extrema.one_variable import Valued
from proofs_checks.sorts.extrema.premises import QUICK, Premises, joined
from symbolic.core.nodes import Abs, Max, Min
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.extrema.forms import as_quadratic, forms_of
from symbolic.extrema.nodes import Extremum
from symbolic.matrices.declared import LeastEigenvalue, PowerNorm
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, OperatorNorm, transpose


def over_a_vector(node: Extremum, premises: Premises) -> Valued | None:
    """Its value, in which an extremum over a number may remain."""
    if node.variable.shape[1] != 1 or node.variable.traits:
        return None
    return _by_square(node, premises) or _by_length(node, premises)


def _dot(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return MatrixTrace(transpose(left) * right, sp.S.One)


def _by_square(node: Extremum, premises: Premises) -> Valued | None:
    if (parts := as_quadratic(node.body, node.variable)) is None or parts[0] == 0:
        return None
    matrix, g, constant = (-node.side * part for part in parts)
    point = -(1 / matrix if matrix.is_commutative else MatrixInverse(matrix)) * g / 2

    def proofs() -> Iterator[Step | None]:
        yield premises.prove(node.moved(node.guard, point), QUICK)
        yield premises.prove(relation(LeastEigenvalue(matrix), ">", 0))

    step = joined("Complete the square, whose matrix is definite", proofs(), Rule.SQUARES)
    value = -node.side * (constant + _dot(g, point) / 2)
    return step and (point if node.is_point else value, step)


def _by_length(node: Extremum, premises: Premises) -> Valued | None:
    """At each length a form reaches two ends: by Hölder's inequality, or the extreme eigenvalues.

    If the body depends on nothing else, and is best at an end, only the length is left.
    """
    w, r = node.variable, sp.Dummy("r", nonnegative=True)
    parts = sp.Tuple(node.body, node.guard).xreplace({OperatorNorm(w): sp.sqrt(_dot(w, w))})
    forms = forms_of(parts, w)
    lengths = {q: r**2 for q, matrix in forms.quadratic.items() if matrix == 1}
    norms = {norm: r for norm in forms.plain.atoms(PowerNorm) if norm.args[0] == w}
    body, guard = forms.plain.xreplace(lengths | norms)
    others = [q for q in (*forms.linear, *forms.quadratic) if q not in lengths]
    if node.is_point or len(lengths | norms) > 1 or len(others) > 1 or guard.has(*others):
        return None
    if sp.Tuple(body, guard).has(w, transpose(w)):
        return None
    length = sp.Dummy("r", real=True)
    words = f"Take the {node.word} over the vectors of each length"
    step: Step | None = Step(Rule.SUBSTITUTE, None, words)
    for q in others:
        if q in forms.linear:
            power = next(iter(norms)).args[1] if norms else sp.S(2)
            if (size := _dual_norm(forms.linear[q], power, premises)) is None:
                return None
            ends, step = (-r * size[0], r * size[0]), size[1]
        elif norms:
            return None
        else:
            matrix = forms.quadratic[q]
            ends = (r**2 * LeastEigenvalue(matrix), -(r**2) * LeastEigenvalue(-matrix))
        if (best := _best_end(node, premises.where(guard), body, q, ends)) is None:
            return None
        body, step = best[0], joined(words, (step, best[1]), Rule.MONOTONE)
    over_lengths = sp.Tuple(body, guard).xreplace({r: length})
    inside = over_lengths[1] & relation(length, ">=", 0)
    return step and (node.func(over_lengths[0], length, inside), step)


def _dual_norm(g: sp.Expr, power: sp.Expr, premises: Premises) -> Valued | None:
    if power in (1, 2, sp.oo):
        dual, step = {1: sp.oo, 2: 2, sp.oo: 1}[power], premises.prove(sp.true)
    else:
        dual, step = power / (power - 1), premises.prove(relation(power, ">", 1), QUICK)
    return step and (sp.sqrt(_dot(g, g)) if dual == 2 else PowerNorm(g, sp.S(dual)), step)


def _best_end(
    node: Extremum, premises: Premises, body: sp.Expr, q: sp.Symbol, ends: tuple[sp.Expr, sp.Expr]
) -> Valued | None:
    """The better end, if the body is no better between the two."""
    high = sp.Dummy("high", real=True)
    low = -high if ends[0] == -ends[1] else sp.Dummy("low", real=True)
    between = premises.where(relation(low, "<=", q), relation(q, "<=", high))
    values = [body.xreplace({q: end}) for end in (high, low)]
    either = (Max if node.side > 0 else Min)(*values)
    for value in (*values, either):
        if step := between.prove(relation(node.side * (value - body), ">=", 0), QUICK):
            back = {high: ends[1]} | ({low: ends[0]} if low.is_Symbol else {})
            return value.xreplace({Abs(high): high} if low == -high else {}).xreplace(back), step
    return None
