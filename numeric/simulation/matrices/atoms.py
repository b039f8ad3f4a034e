"""What the named matrices of a model stand for in one setting."""

import numpy as np
import sympy as sp

from numeric.simulation.designs import draw_entries
from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.settings import Theory
from numeric.spectra.spectrum import Array
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, Role, transpose
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import s2

# The diagonal matrix of the target's squares, which averaging over signs leaves behind.
TARGET_SQUARES = "_target_squares"


def upright(atom: MatrixAtom) -> MatrixAtom:
    return transpose(atom) if atom.transposed else atom


def shape_of(atom: MatrixAtom, theory: Theory) -> tuple[int, int]:
    rows, columns = map(theory, atom.shape)
    if not all(size >= 1 and size.is_integer() for size in (rows, columns)):
        raise Unmeasurable(f"{atom.name} cannot be drawn with the shape {rows:g} x {columns:g}.")
    return int(rows), int(columns)


def scale_of(atom: MatrixAtom, model: Model) -> sp.Expr:
    """What multiplies a random atom's standard entries from the right."""
    variance = s2 if atom.role is Role.NOISE else model.covariances.get(atom.name, sp.S.One)
    return MatrixFunction(sp.sqrt(EIGENVALUE), sp.S(variance))


def standard_entries(
    atom: MatrixAtom, shape: tuple[int, int], design: str, rng: np.random.Generator
) -> Array:
    return draw_entries(rng, shape, "gaussian" if atom.role is Role.NOISE else design)


def fixed_value(atom: MatrixAtom, theory: Theory) -> Array:
    """A deterministic atom: the diagonal of a covariance, the target as a column, or as given."""
    setting, size = theory.setting, shape_of(atom, theory)[0]
    if atom.role is Role.GIVEN:
        matrix = setting.matrices.get(atom.name)
        if matrix is None or matrix.shape != (size, size):
            raise Unmeasurable(f"The setting has no {size} x {size} matrix {atom.name}.")
        return matrix
    if setting.spectrum is None:
        eigenvalues, target = (
            np.ones(size),
            np.full(size, np.sqrt(theory(theory.model.target_norm) / size)),
        )
    else:
        eigenvalues, target = setting.spectrum.arrays(size)
    if atom.role is Role.TARGET:
        return target[:, None]
    return target**2 if atom.name == TARGET_SQUARES else eigenvalues
