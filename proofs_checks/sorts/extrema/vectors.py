"""An extremum over a vector: by completing the square, or as one over the vector's length."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.extrema.one_variable import Valued
from proofs_checks.sorts.extrema.premises import QUICK, Premises, joined
from symbolic.core.nodes import Abs, Max, Min
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.extrema.forms import as_quadratic, forms_of
from symbolic.extrema.nodes import Extremum, Maximiser, Minimiser
from symbolic.matrices.declared import Expectation, LeastEigenvalue, MatrixExpectation, PowerNorm
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace, OperatorNorm, transpose


def over_a_vector(node: Extremum, premises: Premises) -> Valued | None:
    """Its value, in which an extremum over a number may remain."""
    has_mean = node.guard.has(Expectation, MatrixExpectation)
    if node.variable.shape[1] != 1 or node.variable.traits or has_mean:
        return None
    return _by_square(node, premises) or _by_length(node, premises)


def _dot(left: sp.Expr, right: sp.Expr) -> sp.Expr:
    return MatrixTrace(transpose(left) * right, sp.S.One)


def _by_square(node: Extremum, premises: Premises) -> Valued | None:
    if (parts := as_quadratic(node.body, node.variable)) is None or parts[0] == 0:
        return None
    matrix, g, constant = (-node.side * part for part in parts)
    point = -_solved(matrix, g) / 2

    def proofs() -> Iterator[Step | None]:
        yield premises.prove(node.moved(node.guard, point), QUICK)
        yield premises.prove(relation(LeastEigenvalue(matrix), ">", 0))

    step = joined("Complete the square, whose matrix is definite", proofs(), Rule.SQUARES)
    value = -node.side * (constant + _dot(g, point) / 2)
    return (point if node.is_point else value, step) if step else None


def _by_length(node: Extremum, premises: Premises) -> Valued | None:
    """At each length a form reaches two ends: by Hölder's inequality, or the extreme eigenvalues.

    If the body depends on nothing else, and is best at an end, only the length is left.
    """
    w, r = node.variable, sp.Dummy("r", nonnegative=True)
    parts = sp.Tuple(node.body, node.guard).xreplace({OperatorNorm(w): sp.sqrt(_dot(w, w))})
    forms = forms_of(parts, w)
    # Beside a linear form, any definite matrix gives a length.
    squares = {q: m for q, m in forms.quadratic.items() if m == 1 or forms.linear}
    norms = [norm for norm in forms.plain.atoms(PowerNorm) if norm.args[0] == w]
    body, guard = forms.plain.xreplace(dict.fromkeys(squares, r**2) | dict.fromkeys(norms, r))
    others = [q for q in (*forms.linear, *forms.quadratic) if q not in squares]
    if len(squares) + len(norms) > 1 or others[1:] or guard.has(*others):
        return None
    if sp.Tuple(body, guard).has(w, transpose(w)) or (norms and forms.quadratic):
        return None
    metric, power = next(iter(squares.values()), sp.S.One), norms[0].args[1] if norms else sp.S(2)
    steps, direction = [premises.prove(relation(LeastEigenvalue(metric), ">", 0))], None
    for q in others:
        if q in forms.quadratic:
            matrix = forms.quadratic[q]
            ends = (r**2 * LeastEigenvalue(matrix), -(r**2) * LeastEigenvalue(-matrix))
        elif size := _dual_norm(forms.linear[q], metric, power, premises):
            ends, slope = (-r * size[0], r * size[0]), node.side * body.diff(q)
            steps.append(size[1])
            if node.is_point and power == 2 and slope.is_Rational and slope != 0:
                # Cauchy-Schwarz is an equality in one direction only.
                direction = sp.sign(slope) * _solved(metric, forms.linear[q]) / size[0]
                steps.append(premises.prove(relation(size[0], ">", 0), QUICK))
        else:
            return None
        if (best := _best_end(node, premises.where(guard), body, q, ends)) is None:
            return None
        body, steps = best[0], [*steps, best[1]]
    length = sp.Dummy("r", real=True)
    body, guard = sp.Tuple(body, guard).xreplace({r: length})
    step = joined("Take the best vector of each length", steps, Rule.MONOTONE)
    if step is None or (node.is_point and direction is None):
        return None
    kind = (Maximiser if node.side > 0 else Minimiser) if node.is_point else node.func
    return kind(body, length, guard & (length >= 0)) * (direction or 1), step


def _solved(matrix: sp.Expr, vector: sp.Expr) -> sp.Expr:
    return (1 / matrix if matrix.is_commutative else MatrixInverse(matrix)) * vector


def _dual_norm(g: sp.Expr, metric: sp.Expr, power: sp.Expr, premises: Premises) -> Valued | None:
    if power in (1, 2, sp.oo):
        dual, step = {1: sp.oo, 2: 2, sp.oo: 1}[power], premises.prove(sp.true)
    else:
        dual, step = power / (power - 1), premises.prove(relation(power, ">", 1), QUICK)
    size = sp.sqrt(_dot(g, _solved(metric, g))) if dual == 2 else PowerNorm(g, sp.S(dual))
    return (size, step) if step else None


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
