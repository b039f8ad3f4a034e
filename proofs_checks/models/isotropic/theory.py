"""Ridge regression with Sigma = I, where the target enters only through b = |beta|^2."""

from functools import cache

import sympy as sp

from proofs_checks.models.ridge.theory import (
    KAPPA,
    OBSERVABLES,
    derive_ridge,
    regression_matrices,
    ridge,
)
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.modelling.model import DerivationStep, Model
from symbolic.modelling.parameters import (
    DIMENSION,
    NOISE,
    SAMPLES,
    SIGNAL,
    SIGNED_RIDGE,
    b,
    d,
    lam,
    n,
)
from symbolic.spectral.lowering import on_flat_spectrum


def _at_identity(formula: sp.Expr) -> sp.Expr:
    """A formula of the ridge model with every eigenvalue 1.

    >>> _at_identity(derive_ridge()[0]["V_R"])
    d*s2/(-d + n*(kappa + 1)**2)
    """
    collapsed = on_flat_spectrum(formula, sp.S.One, b)
    return sp.Add(*map(sp.together, sp.Add.make_args(collapsed)))


def _derivation(name: str) -> tuple[DerivationStep, ...]:
    formulas, steps = derive_ridge()
    last = DerivationStep(
        f"With Sigma = I and b = |beta|^2, {name} =", _at_identity(formulas[name])
    )
    return (*steps[name], last)


@cache
def isotropic() -> Model:
    formulas, _ = derive_ridge()
    root = {KAPPA: EffectiveRidge(lam, n, sp.oo, d, 1)}
    return Model(
        name="isotropic",
        summary="ridge regression with Sigma = I",
        parameters=(SAMPLES, DIMENSION, SIGNED_RIDGE, SIGNAL, NOISE),
        quantities={key: _at_identity(formulas[key]).xreplace(root) for key in ridge().quantities},
        observables=OBSERVABLES,
        matrices=regression_matrices(sp.S.One),
        covariances={"X": sp.S.One},
        target_norm=b,
        derivation=_derivation,
        conventions=ridge().conventions,
    )
