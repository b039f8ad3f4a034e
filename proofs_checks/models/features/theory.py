"""Ridge regression on random features: the deterministic equivalents of its risk and norm.

Convention: Z_ij = phi(x_i, w_j)/sqrt(p) and a = (Z'Z + lam)^-1 Z'y, with lam not multiplied by n.
The risk excludes s2 and N is the squared norm of a. Lambda holds the eigenvalues of the features'
kernel, and theta the target's coefficients in its eigenfunctions.
Source: Wang, Chen, Rosasco, Liu (2025), as presented in a talk by Fanghui Liu.

The formulas are worked out in plain symbols for the sums, which are put in at the end. Each is
a ratio of sums of positive terms, with p only ever a divisor, so that it can be evaluated as it
stands at lam = 0 and at p = oo.
"""

from functools import cache

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.nodes import MatrixAtom, Role, transpose
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace, TargetForm
from symbolic.modelling.model import DerivationStep, Model
from symbolic.modelling.parameters import (
    NOISE,
    RIDGE,
    SAMPLES,
    SPECTRUM_LENGTH,
    WIDTH,
    d,
    lam,
    n,
    p,
    s2,
)

nu2, df1, df2, t, q0, q1, m0, m1 = sp.symbols("nu2 df1 df2 t q0 q1 m0 m1", positive=True)

# The shares of the width that df1 and df2 leave unused.
_UNUSED_1, _UNUSED_2 = 1 - df1 / p, 1 - df2 / p
_PENALTY = nu2 * (n - df1) * _UNUSED_1
# (lam/nu1)(s2 + nu2 <theta, g theta>), with lam/nu1 = n - df1 by the fixed point.
_OBJECTIVE = (n - df1) * (s2 + m1)


def _sums(root: sp.Expr) -> dict[sp.Symbol, sp.Expr]:
    """What the plain symbols stand for, at nu2 = `root`."""
    x = EIGENVALUE
    # The powers of nu2 stay inside m0 and m1, so a zero eigenvalue has a limit as nu2 -> 0.
    return {
        nu2: root,
        df1: SpectralTrace(x / (x + root), d),
        df2: SpectralTrace(x**2 / (x + root) ** 2, d),
        t: SpectralTrace(x / (x + root) ** 2, d),
        q0: TargetForm(1 / (x + root) ** 2, d),
        q1: TargetForm(x / (x + root) ** 2, d),
        m0: TargetForm(root**2 / (x + root) ** 2, d),
        m1: TargetForm(root / (x + root), d),
    }


def _along_nu2(expression: sp.Expr) -> sp.Expr:
    """The derivative in nu2, through the sums that move with it."""
    return expression.diff(nu2) + t * (-expression).diff(df1) + q1 * expression.diff(m1)


@cache
def _formulas() -> dict[str, sp.Expr]:
    slope, objective_slope = _along_nu2(_PENALTY), _along_nu2(_OBJECTIVE)
    # n Upsilon and n (1 - Upsilon), each times 1 - df2/p, are `explained` and `slope`.
    explained = _UNUSED_2 * df2 + (nu2 * t) ** 2 / p
    risk_bias = n * (_UNUSED_2 * m0 + nu2**2 * t * q1 / p)
    norm_bias, norm_variance = objective_slope.xreplace({s2: 0}), s2 * objective_slope.diff(s2)
    return {
        "R": (risk_bias + s2 * explained) / slope,
        "N": objective_slope / slope,
        "B_R": risk_bias / slope,
        "V_R": s2 * explained / slope,
        "B_N": norm_bias / slope,
        "V_N": norm_variance / slope,
        "nu1": nu2 * _UNUSED_1,
        "nu2": nu2,
        "df1": df1,
        "df2": df2,
        "Upsilon": explained / (n * _UNUSED_2),
        "chi": t / (p * _UNUSED_2),
    }


@cache
def _notation() -> dict[str, sp.Expr]:
    """The source's forms. They read well, but cancel at a tiny ridge and fail at p = oo."""
    upsilon, chi = sp.symbols("Upsilon chi", nonnegative=True)
    bias = nu2**2 * (q0 + chi * q1)
    signal, gain = p * q1 / (p - df2), p * chi / (n * (1 - upsilon))
    return {
        "R": (bias + s2 * upsilon) / (1 - upsilon),
        "N": signal + gain * (bias + s2),
        "B_R": bias / (1 - upsilon),
        "V_R": s2 * upsilon / (1 - upsilon),
        "B_N": signal + gain * bias,
        "V_N": gain * s2,
        "Upsilon": df2 / n + (df1 - df2) ** 2 / (n * (p - df2)),
        "chi": t / (p - df2),
    }


def _derivation(name: str) -> tuple[DerivationStep, ...]:
    def equation(text: str, left: str, right: sp.Expr) -> DerivationStep:
        return DerivationStep(text, sp.Eq(sp.Symbol(left), right, evaluate=False))

    sums = _sums(nu2)
    steps = [
        equation("With the degrees of freedom", "df1", sums[df1]),
        equation("the effective ridge nu2 is the root with df1 <= min(n, p) of", "lam", _PENALTY),
    ]
    if name in ("N", "B_N", "V_N"):
        steps += [
            equation("The signal enters the least training objective through", "m1", sums[m1]),
            equation("That objective has the equivalent", "F", _OBJECTIVE),
            equation("As nu2 grows, df1 falls at the rate", "t", sums[t]),
            equation("and m1 grows at the rate", "q1", sums[q1]),
            DerivationStep("So by the chain rule, dF/d(nu2) =", _along_nu2(_OBJECTIVE)),
            DerivationStep("and from the fixed point, d(lam)/d(nu2) =", _along_nu2(_PENALTY)),
            DerivationStep(
                "The penalty is lam*N, so N = dF/d(lam), which is their ratio."
                " V_N is its part in s2, and B_N the rest."
            ),
        ]
    elif name in ("R", "B_R", "V_R"):
        steps.append(
            DerivationStep(
                "The bias and the variance of the risk are the source's, and are not derived here."
            )
        )
    return tuple(steps)


def _gaussian_form() -> dict[str, sp.Expr]:
    """Z = U F'/sqrt(p) and y = U theta + noise; U has white rows, F rows of covariance Lambda."""
    inputs, weights = MatrixAtom("U", Role.DESIGN, n, d), MatrixAtom("F", Role.DESIGN, p, d)
    theta, noise = MatrixAtom("theta", Role.TARGET, d, 1), MatrixAtom("noise", Role.NOISE, n, 1)
    return {
        "Lambda": MatrixAtom("Lambda", Role.COVARIANCE, d, d),
        "theta": theta,
        "noise": noise,
        "U": inputs,
        "F": weights,
        "Z": inputs * transpose(weights) / sp.sqrt(p),
        "y": inputs * theta + noise,
    }


@cache
def features() -> Model:
    """The model `features`.

    Domain: n, p, d > 0, lam >= 0, s2 >= 0; p and d may be infinite. At lam = 0 the quantities
    are the limits from above, and the variances are infinite at p = n.

    >>> model = features()
    >>> model.quantities["nu2"].args[:4]
    (lam, n, p, d)
    >>> model.quantities["chi"].xreplace({p: sp.oo})
    0
    """
    sums = _sums(EffectiveRidge(lam, n, p, d))
    matrices = _gaussian_form()
    return Model(
        name="features",
        summary="ridge regression on p random features whose kernel has the spectrum Lambda",
        parameters=(SAMPLES, WIDTH, SPECTRUM_LENGTH, RIDGE, NOISE),
        quantities={name: formula.xreplace(sums) for name, formula in _formulas().items()},
        observables=("R", "N", "B_R", "V_R", "B_N", "V_N"),
        matrices=matrices,
        covariances={"U": sp.S.One, "F": matrices["Lambda"]},
        has_spectrum=True,
        derivation=_derivation,
        notation={name: form.xreplace(sums) for name, form in _notation().items()},
    )
