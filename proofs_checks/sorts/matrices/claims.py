"""A relation between measures of matrices, as an identity or as the positivity of one matrix."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.matrices.eigenvalues import on_each_eigenvalue
from proofs_checks.sorts.matrices.measures import cuts
from proofs_checks.sorts.matrices.order import Order
from symbolic.algebra.polynomials import coefficients, is_zero
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.nodes import Abs
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixFunction, MatrixTrace, OperatorNorm, transpose
from symbolic.matrices.traits import Definite, measures_in, reverse
from symbolic.matrices.words import Word, columns, factors_of, rows
from symbolic.matrix_algebra.definiteness import SEMI, STRICTLY
from symbolic.printing.from_sympy import expression_text


def by_normal_form(order: Order, claim: sp.Basic) -> Step | None:
    givens = order.givens
    if isinstance(claim, sp.Ne) and isinstance(node := claim.lhs - claim.rhs, Determinant):
        if givens.signs.is_invertible(node.args[0]):
            return Step(Rule.SIGNS, None)
    elif claim.is_Relational and claim.rel_op in ("==", "<=", ">="):
        gap = givens.numbers(claim.lhs - claim.rhs)
        if gap == 0 or is_zero(sp.expand_log(gap)):
            return Step(Rule.RING, None, "The two sides have the same normal form")
    step = givens.proof(givens.numbers(claim))
    how = "In normal form it is a claim on numbers" if step and any(step.sentences()) else ""
    return step and Step(Rule.SUBSTITUTE, None, how, (step,))


def by_order(order: Order, claim: sp.Basic) -> Step | None:
    if not claim.is_Relational:
        return None
    left, right = claim.args
    if claim.rel_op == "!=":
        return _nonzero(order, left - right)
    if claim.rel_op != "==":
        return _at_least(order, claim.gts, claim.lts, SEMI if "=" in claim.rel_op else STRICTLY)
    if isinstance(node := left - right, OperatorNorm):
        return _vanishes(order, node.args[0])
    below = _at_least(order, left, right, SEMI)
    above = below and _at_least(order, right, left, SEMI)
    return below and above and Step(Rule.SPLIT, None, "", (below, above))


def _vanishes(order: Order, matrix: sp.Expr) -> Step | None:
    givens = order.givens
    zeros = sp.And(*(relation(c, "==", 0) for _, c in givens.algebra.words(matrix)))
    energy = MatrixTrace(transpose(matrix) * matrix, columns(matrix))
    for claim in (zeros, relation(energy, "<=", 0)):
        if step := givens.proof(givens.numbers(claim)):
            return Step(Rule.RING, None, "The difference has the normal form 0", (step,))
    if step := on_each_eigenvalue(givens, matrix, lambda x: relation(x, "==", 0), square=False):
        return step
    if givens.is_symmetric(matrix) and (below := order.positive(matrix)):
        return (above := order.positive(-matrix)) and Step(Rule.SPLIT, None, "", (below, above))
    return None


def _nonzero(order: Order, gap: sp.Expr) -> Step | None:
    givens, node = order.givens, gap.as_coeff_Mul()[1]
    if not isinstance(node, Determinant):
        return _at_least(order, gap, sp.S.Zero, STRICTLY)
    matrix = node.args[0]
    step = on_each_eigenvalue(givens, matrix, lambda x: relation(x, "!=", 0), square=False)
    # M has no kernel if u'Mu is never 0.
    even = matrix if givens.is_symmetric(matrix) else matrix + transpose(matrix)
    return step or order.positive(even, STRICTLY) or order.positive(-even, STRICTLY)


def _at_least(order: Order, large: sp.Expr, small: sp.Expr, sign: Definite) -> Step | None:
    givens = order.givens
    gap = large - small
    for node in dict.fromkeys(measures_in(gap)):
        parts = coefficients(gap, node, most=2) or []
        matrix = node.args[0]
        if isinstance(node, LeastEigenvalue) and len(parts) == 2:
            if givens.algebra.is_(parts[1], ">=") and (
                step := order.positive(parts[1] * matrix + parts[0], sign)
            ):
                return step
        elif isinstance(node, OperatorNorm) and (step := _norm_at_most(order, gap, node, sign)):
            return step
    if any(p.exp == sp.S.Half and p.base.has(MatrixTrace) for p in small.atoms(sp.Pow)):
        is_positive = givens.proof(givens.numbers(relation(large, ">=", 0)))
        gap = large**2 - small**2 if is_positive else gap
    for weight, matrix in _as_one_trace(order, gap):
        if (sign is SEMI or givens.signs.of_trace(weight) is STRICTLY) and (
            step := order.positive(matrix, sign)
        ):
            how = (
                f"The difference is the trace of {expression_text(weight)} times a positive matrix"
            )
            return Step(Rule.MONOTONE, None, how, (step,))
    return None


def _norm_at_most(order: Order, gap: sp.Expr, node: sp.Expr, sign: Definite) -> Step | None:
    """The norm is one of the singular values, so what holds of each holds of it."""
    givens, matrix, operator = order.givens, node.args[0], ">" if sign is STRICTLY else ">="
    slope = coefficients(gap, node, most=2) or [gap]
    if not all(givens.algebra.is_(c, "<=") for c in slope[1:]):
        return None

    def claim(x: sp.Expr) -> sp.Basic:
        return relation(gap.xreplace({node: Abs(x)}), operator, 0)

    if step := on_each_eigenvalue(givens, matrix, claim, square=False):
        return step
    if len(slope) != 2 or slope[0].has(OperatorNorm) or not givens.algebra.is_(slope[0], ">="):
        return None
    bound, scaled = slope[0], -slope[1] * matrix
    if givens.is_symmetric(matrix) and (below := order.positive(bound + scaled, sign)):
        above = order.positive(bound - scaled, sign)
        return above and Step(Rule.SPLIT, None, "", (below, above))
    grams = (transpose(scaled) * scaled, scaled * transpose(scaled))
    return next(filter(None, (order.positive(bound**2 - gram, sign) for gram in grams)), None)


def _as_one_trace(order: Order, gap: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Each positive P and symmetric H for which the gap is tr(PH)."""
    givens = order.givens

    def as_trace(log: sp.Expr) -> sp.Expr:
        if isinstance(node := log.args[0], Determinant) and givens.signs.of(node.args[0]):
            return MatrixTrace(MatrixFunction(sp.log(EIGENVALUE), node.args[0]), node.args[1])
        return log

    terms = list(_terms(rewrite_nodes(gap, sp.log, as_trace)))
    traces = [
        node for term in terms for node in sp.Mul.make_args(term) if isinstance(node, MatrixTrace)
    ]
    weights = {(p, rows(h[0])): None for node in traces for p, h in cuts(node.args[0])}
    for weight, size in weights:
        if (
            size == 1
            or not givens.signs.of_word(weight)
            or (weight and columns(weight[-1]) != rows(weight[0]))
        ):
            continue
        parts = [_cofactor(term, weight, size) for term in terms]
        if None not in parts:
            matrix = sp.Add(*parts)
            even = matrix if givens.is_symmetric(matrix) else (matrix + transpose(matrix)) / 2
            yield sp.Mul(*weight), even


def _terms(scalar: sp.Expr) -> Iterator[sp.Expr]:
    for term in sp.Add.make_args(scalar):
        sums = [f for f in sp.Mul.make_args(term) if f.is_Add and f.has(MatrixTrace)]
        if sums:
            rest = sp.Mul(*(f for f in sp.Mul.make_args(term) if f != sums[0]))
            yield from (each for part in sums[0].args for each in _terms(rest * part))
        else:
            yield term


def _cofactor(term: sp.Expr, weight: Word, size: sp.Expr) -> sp.Expr | None:
    """The H of this size for which the term is tr(PH), where P is the weight."""
    factors = sp.Mul.make_args(term)
    for k, node in enumerate(factors):
        if isinstance(node, MatrixTrace):
            scalar, word = factors_of(node.args[0])
            rest = sp.Mul(scalar, *factors[:k], *factors[k + 1 :])
            for p, h in cuts(node.args[0]):
                if p in (weight, reverse(weight)) and rows(h[0]) == size:
                    return sp.Mul(rest, *h)
                if not p and h == weight and len(word) == len(weight):
                    return rest
    return None if weight else term / size
