"""Sigma[k, k] and beta[k] in a model. A sum of them over all k is a trace or a quadratic form."""

from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.nodes import Cases
from symbolic.core.relations import relation
from symbolic.language.tree import Name
from symbolic.matrices.entries import Coefficient, Eigenvalue, as_spectral_sum
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.matrices.reduction import as_spectral_function
from symbolic.matrices.spectral import at_eigenvalue
from symbolic.spectral.lowering import on_flat_spectrum

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader

OUTSIDE = "an entry outside the matrix"


def has_eigenvalues(reader: "Reader") -> bool:
    model = reader.scope.model
    return model is not None and (model.has_spectrum or model.target_norm is not None)


def model_entry(matrix: sp.Expr, row: sp.Expr, column: sp.Expr) -> sp.Expr | None:
    """An entry of the target, or of a function of the covariance, which is diagonal."""
    if isinstance(matrix, MatrixAtom) and matrix.role is Role.TARGET:
        return Coefficient(column if matrix.transposed else row)
    if (function := matrix if matrix.is_commutative else as_spectral_function(matrix)) is None:
        return None
    entry = at_eigenvalue(function, Eigenvalue(row))
    return entry if row == column else Cases((entry, relation(row, "==", column)), (0, True))


def over_all_eigenvalues(
    reader: "Reader", inner: "Reader", term: sp.Expr, limits: tuple[sp.Expr, ...]
) -> sp.Expr | None:
    """The sum, if it runs from 1 to d and only its entries at the index move.

    Then `reader` is given the obligations of `inner`, which read the term.
    """
    index, low, high = limits
    length = reader.scalar(Name("d"))
    if (low, high) != (1, length) or not any(o.reason == OUTSIDE for o in inner.obligations):
        return None
    inside = relation(index, ">=", sp.S.One) & relation(index, "<=", length)
    needed = [o for o in inner.obligations if o.condition != inside]
    if any(sp.Tuple(o.condition, *o.given).atoms(sp.Symbol) >= {index, EIGENVALUE} for o in needed):
        return None  # it is asked of every pair of eigenvalues
    general = [o.map(lambda part: part.xreplace({Eigenvalue(index): EIGENVALUE})) for o in needed]
    total = as_spectral_sum(term, index, length)
    if total is None or any(sp.Tuple(o.condition, *o.given).has(index) for o in general):
        return None
    for own, obligation in zip(needed, general, strict=True):
        reader.require(obligation)
        if own != obligation:
            at_zero = own.outright.xreplace({Eigenvalue(index): sp.S.Zero})
            reader.require_at_zero_eigenvalue(replace(own, condition=at_zero, given=()))
    if (norm := reader.model.target_norm) is not None:
        return on_flat_spectrum(total, sp.S.One, reader.moved(norm))
    return total
