"""Replace a random scalar by one with the same expectation and less scatter.

The noise is averaged in closed form. So are the signs of the designs' columns: with diagonal
covariances, flipping them leaves the law unchanged, so E <beta, M beta> = E tr(diag(beta^2) M).
"""

import itertools
import math

import sympy as sp

from numeric.simulation.matrices.atoms import TARGET_SQUARES, upright
from numeric.simulation.skeleton import DRAWN
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, Role, transpose
from symbolic.modelling.model import Measured, Model
from symbolic.modelling.parameters import s2

_MOST_TERMS = 16


def is_linear(expression: sp.Expr) -> bool:
    """Whether the expression is affine in its drawn values, so that each may be averaged."""
    if isinstance(expression, DRAWN) or not expression.has(*DRAWN):
        return True
    drawn = [part for part in expression.args if part.has(*DRAWN)]
    fits = expression.is_Add or (expression.is_Mul and len(drawn) == 1)
    return bool(fits and all(map(is_linear, drawn)))


def averaged(expression: sp.Expr, model: Model) -> sp.Expr:
    """An unbiased stand-in for `expression`. Only traces that enter linearly are changed."""
    if isinstance(expression, MatrixTrace):
        return _averaged_trace(expression, model)
    drawn = [part for part in expression.args if part.has(*DRAWN)]
    if expression.is_Add or (expression.is_Mul and len(drawn) == 1):
        return expression.func(*(averaged(part, model) for part in expression.args))
    return expression


def _averaged_trace(trace: MatrixTrace, model: Model) -> sp.Expr:
    matrix, size = trace.args
    terms = _distributed(matrix)
    if trace.has(Measured) or terms is None:
        return trace
    designs = sp.Tuple(*(model.covariances.get(atom.name, 1) for atom in trace.atoms(MatrixAtom)))
    may_flip = not _atoms(sp.Tuple(trace, designs), Role.GIVEN)
    total = sp.S.Zero
    for term in terms:
        # A product that averaging shortens may become a multiple of another identity.
        shorter, side = _average_out(term, size, Role.NOISE)
        if may_flip:
            shorter, side = _average_out(shorter, side, Role.TARGET)
        total += MatrixTrace(shorter, side)
    return total


def _atoms(expression: sp.Basic, *roles: Role) -> set[MatrixAtom]:
    return {atom for atom in expression.atoms(MatrixAtom) if atom.role in roles}


def _distributed(matrix: sp.Expr) -> list[sp.Expr] | None:
    """The terms of a matrix, with sums that hold vectors multiplied out; None if too many."""
    if matrix.is_commutative or not _atoms(matrix, Role.NOISE, Role.TARGET):
        return [matrix]
    if not (matrix.is_Add or matrix.is_Mul):
        return [matrix]
    parts = [_distributed(part) or [part] for part in matrix.args]
    if matrix.is_Add:
        return [term for part in parts for term in part]
    if math.prod(map(len, parts)) > _MOST_TERMS:
        return None
    return [sp.Mul(*factors) for factors in itertools.product(*parts)]


def _average_out(term: sp.Expr, size: sp.Expr, role: Role) -> tuple[sp.Expr, sp.Expr]:
    """Average a vector out of the trace of a product in which it occurs as v v', or as noise."""
    factors = sp.Mul.make_args(term)
    matrices = [factor for factor in factors if not factor.is_commutative]
    scalar = sp.Mul(*(factor for factor in factors if factor.is_commutative))
    holders = [factor for factor in matrices if _atoms(factor, role)]
    if _atoms(scalar, role) or not all(isinstance(factor, MatrixAtom) for factor in holders):
        return term, size
    if len(holders) == 1 and role is Role.NOISE:
        return sp.S.Zero, size
    if len(holders) != 2 or holders[0] != transpose(holders[1]):
        return term, size
    vector = upright(holders[0])
    start = matrices.index(vector)
    turned = matrices[start:] + matrices[:start]
    if turned[1] != transpose(vector):
        return term, size
    length = vector.shape[0]
    squares = MatrixAtom(TARGET_SQUARES, Role.COVARIANCE, length, length)
    return scalar * sp.Mul(s2 if role is Role.NOISE else squares, *turned[2:]), length
