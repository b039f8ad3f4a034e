"""Exact means of polynomials in a model's Gaussian designs."""

from functools import partial

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.core.rewriting import rewrite_nodes
from symbolic.laws.isserlis import Gaussian, Isserlis
from symbolic.matrices.nodes import MatrixAtom, Mean, Role, transpose
from symbolic.matrices.reduction import trace
from symbolic.modelling.model import Measured, Model, is_random
from symbolic.modelling.parameters import s2


def with_exact_means(part: sp.Basic, model: Model) -> sp.Basic:
    """The means of other things stay. Of the noise, only the mean and the variance are used."""
    atoms = sp.Tuple(*model.matrices.values()).atoms(MatrixAtom)
    laws = {}
    for atom in (transpose(atom) if atom.transposed else atom for atom in atoms):
        if atom.role is Role.NOISE:
            laws[atom] = Gaussian(sp.S.Zero, s2, sp.S.One, degree=2)
        elif atom.is_random and not is_random(covariance := model.covariances.get(atom.name, atom)):
            laws[atom] = Gaussian(sp.S.Zero, sp.S.One, covariance)
    isserlis = Isserlis(laws, partial(trace, target_norm=model.target_norm))

    def exact(mean: sp.Expr) -> sp.Expr:
        if mean.has(Measured) or mean.args[0].has(Mean):
            return mean
        try:
            value = isserlis.mean(mean.args[0])
        except OutOfReach:
            return mean
        return mean if is_random(value) else value

    return rewrite_nodes(part, Mean, exact)
