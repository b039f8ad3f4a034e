"""Single eigenvalues of a model's covariance and coefficients of its target, and sums of them."""

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.matrices.spectral import OverTarget, SpectralTrace, TargetForm


class SpectrumEntry(EigenvalueBinder):
    """An entry at its one argument, an index from 1."""

    is_commutative = True
    is_real = True
    is_number = False


class Eigenvalue(SpectrumEntry):
    """Sigma[k, k]."""

    is_nonnegative = True


class Coefficient(SpectrumEntry, OverTarget):
    """beta[k], the target's coefficient along that eigenvector."""


def as_spectral_sum(term: sp.Expr, index: sp.Symbol, length: sp.Expr) -> sp.Expr | None:
    """The sum of `term` over `length` eigenvalues, if it is made of traces and quadratic forms.

    >>> k, d = sp.symbols("k d", positive=True)
    >>> as_spectral_sum(Eigenvalue(k) * Coefficient(k) ** 2, k, d)
    TargetForm(_x, d)
    >>> as_spectral_sum(k * Eigenvalue(k), k, d)
    """
    inner = term.atoms(EigenvalueBinder) - term.atoms(SpectrumEntry)
    if any(node.has(index) for node in inner):  # it would take this eigenvalue for its own
        return None
    weight = sp.Dummy(nonnegative=True)
    term = term.xreplace({Eigenvalue(index): EIGENVALUE, Coefficient(index) ** 2: weight})
    if term.has(index):
        return None
    if term.has(SpectrumEntry) and term.is_polynomial(EIGENVALUE):
        term = sp.expand(term)  # so that an outer sum's entries come out
    if not term.has(weight):
        return SpectralTrace.linear(term, length)
    if not term.is_polynomial(weight) or (slope := term.diff(weight)).has(weight):
        return None
    unweighted = term.xreplace({weight: sp.S.Zero})
    return SpectralTrace.linear(unweighted, length) + TargetForm.linear(slope, length)
