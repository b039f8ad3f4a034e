"""Risk and norm of any estimator that filters the spectrum of S = X'X, as ridge regression does.

The estimator is f(S) S^-1 X'y for an entire f with f(0) = 0. Risk excludes the noise s2, and N is
the squared norm. The derivation is this project's.
"""

import sympy as sp

from proofs_checks.models.ridge.theory import OBSERVABLES, regression_matrices
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.filters import FilteredForm, FilteredTrace
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, Role, transpose
from symbolic.modelling.model import DerivationStep, Model, Parameter
from symbolic.modelling.parameters import DIMENSION, NOISE, SAMPLES, d, n, s2

_CAUCHY = (
    "Cauchy's formula writes a function of S with (S + lam)^-1 ~ (kappa/lam)*g, where"
    " g = (Sigma + kappa)^-1 and lam = kappa*(n - df1). Let [h] be the integral of"
    " h*(kappa/lam)*(n - df2)/(2*pi*i) over a loop in kappa on which s = -lam goes once round 0 and"
    " the spectrum of S. Then u(S) ~ [u(s)*g] for every entire u."
)
_REASONS = {
    "B_R": "The error without noise is (1 - f(S))*beta, so B_R = [[(1 - f(s1))*(1 - f(s2))*"
    "dot(beta, Sigma*g1*g2*beta)/(1 - tr(Sigma^2*g1*g2)/n)]], with one loop for each factor.",
    "V_R": "The noise gives s2*tr(Sigma*f(S)^2*S^-1), so V_R = s2*[f(s)^2/s*df1].",
    "B_N": "The fit without noise is f(S)*beta, so B_N = [f(s)^2*dot(beta, g*beta)].",
    "V_N": "The noise gives s2*tr(f(S)^2*S^-1), so V_N = s2*[f(s)^2/s*tr(g)].",
}
_TOTALS = {"R": ("B_R", "V_R"), "N": ("B_N", "V_N")}


def filter_model(name: str, summary: str, own: tuple[Parameter, ...], lost: sp.Expr) -> Model:
    """The model of the estimator that leaves out the share `lost` = 1 - f of each direction."""
    x, sizes = EIGENVALUE, (n, d, EIGENVALUE)
    quantities = {
        "B_R": FilteredForm(*sizes, 1, lost, x, lost),
        "V_R": s2 * FilteredTrace(*sizes, x, (1 - lost) ** 2 / x),
        "B_N": FilteredForm(*sizes, 1, (1 - lost) ** 2),
        "V_N": s2 * FilteredTrace(*sizes, 1, (1 - lost) ** 2 / x),
    }
    quantities |= {total: sum(quantities[p] for p in parts) for total, parts in _TOTALS.items()}
    covariance = MatrixAtom("Sigma", Role.COVARIANCE, d, d)
    matrices = regression_matrices(covariance)
    kept = MatrixFunction(1 - lost, transpose(matrices["X"]) * matrices["X"])

    def derivation(quantity: str) -> tuple[DerivationStep, ...]:
        return (
            DerivationStep("With S = X.T*X, the estimator is f(S)*S^-1*X.T*y, for f(S) =", kept),
            DerivationStep(_CAUCHY),
            *(DerivationStep(_REASONS[part]) for part in _TOTALS.get(quantity, (quantity,))),
        )

    return Model(
        name=name,
        summary=summary,
        parameters=(SAMPLES, DIMENSION, *own, NOISE),
        quantities={quantity: quantities[quantity] for quantity in OBSERVABLES},
        observables=OBSERVABLES,
        matrices=matrices,
        covariances={"X": covariance},
        has_spectrum=True,
        derivation=derivation,
    )
