"""Ridge regression with a general covariance: risk and norm, derived from the first order.

Convention: the estimator is (X'X + lam)^-1 X'y, so lam is not multiplied by n. Risk excludes
the noise s2, and N is the squared norm. Source: Wang, Chen, Rosasco, Liu (2025), as presented
in Fanghui Liu's talk on model capacity; the derivation is this project's.
"""

from collections.abc import Mapping
from functools import cache

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, SpectralTrace, TargetForm
from symbolic.modelling.model import DerivationStep, Model
from symbolic.modelling.parameters import (
    NOISE,
    SAMPLES,
    SIGNED_RIDGE,
    SPECTRUM_LENGTH,
    d,
    lam,
    n,
    s2,
)
from symbolic.spectral.basis import in_common_basis

OBSERVABLES = ("R", "N", "B_R", "V_R", "B_N", "V_N")
KAPPA = sp.Symbol("kappa", positive=True)

_x = EIGENVALUE
_DF1 = SpectralTrace(_x / (_x + KAPPA), d)
_DF2 = SpectralTrace(_x**2 / (_x + KAPPA) ** 2, d)
_eta = sp.Symbol("eta", real=True)
_NAMES = {_DF1: sp.Symbol("df1", positive=True), _DF2: sp.Symbol("df2", positive=True)}


def regression_matrices(covariance: sp.Expr) -> dict[str, sp.Expr]:
    design = MatrixAtom("X", Role.DESIGN, n, d)
    target = MatrixAtom("beta", Role.TARGET, d, 1)
    noise = MatrixAtom("noise", Role.NOISE, n, 1)
    labels = design * target + noise
    return {
        "X": design,
        "y": labels,
        "noise": noise,
        "Sigma": covariance,
        "beta": target,
        "I": sp.S.One,
    }


def _step(text: str, result: sp.Basic) -> DerivationStep:
    if isinstance(result, sp.Eq):
        return DerivationStep(text, sp.Eq(*sp.Tuple(*result.args).xreplace(_NAMES), evaluate=False))
    return DerivationStep(text, result.xreplace(_NAMES))


def _tidy(expression: sp.Expr) -> sp.Expr:
    """Eliminate lam by the fixed point, and collect the sums over (Sigma + kappa)^-2."""
    expression = expression.xreplace({_eta: sp.S.Zero, lam: KAPPA * (n - _DF1)})
    basis = in_common_basis(expression.atoms(SpectralSum) | {_DF2})
    combined = expression.xreplace(basis)
    letters = {node: sp.Dummy(positive=True) for node in combined.atoms(SpectralSum)}
    fraction = sp.factor(combined.xreplace(letters))
    tidy = fraction.xreplace({letter: node for node, letter in letters.items()})
    # `factor` may choose df2 - n, where a reader expects the positive n - df2.
    return tidy.xreplace({1 / (_DF2 - n): -1 / (n - _DF2)})


def _along(expression: sp.Expr, variable: sp.Symbol, fixed_point: sp.Expr) -> sp.Expr:
    """The total derivative, with kappa moving so that `fixed_point` stays 0."""
    slope = -fixed_point.diff(variable) / fixed_point.diff(KAPPA)
    return expression.diff(variable) + slope * expression.diff(KAPPA)


@cache
def derive_ridge() -> tuple[Mapping[str, sp.Expr], Mapping[str, tuple[DerivationStep, ...]]]:
    """The equivalents in terms of `KAPPA`, and the steps that lead to each.

    The one input is (X'X + M)^-1 ~ (e Sigma + M)^-1, with n/e = 1 + tr(Sigma (e Sigma + M)^-1).
    For M = lam + eta Sigma put kappa = lam/(e + eta).

    >>> derive_ridge()[0]["V_R"] == s2 * _DF2 / (n - _DF2)
    True
    """
    resolvent = KAPPA / lam / (_x + KAPPA)
    e = lam / KAPPA - _eta
    fixed_point = n - e * (1 + SpectralTrace.linear(_x * resolvent, d))
    start = (
        _step(
            "Add eta*Sigma to the penalty, so that a derivative in eta brings out the risk."
            " With G = (X'X + lam + eta*Sigma)^-1, the first-order equivalent is G ~",
            resolvent,
        ),
        DerivationStep("Its degrees of freedom are", sp.Eq(_NAMES[_DF1], _DF1, evaluate=False)),
        _step("and kappa solves", sp.Eq(n, e * (1 + KAPPA * _DF1 / lam), evaluate=False)),
        _step("At eta = 0 that is the fixed point", sp.Eq(lam, KAPPA * (n - _DF1), evaluate=False)),
        DerivationStep(
            "As kappa grows, df1 falls at the rate (df1 - df2)/kappa, with",
            sp.Eq(_NAMES[_DF2], _DF2, evaluate=False),
        ),
    )
    # tr(M (X'X + M)^-1) = d - tr(X'X (X'X + M)^-1), and the last is e tr(Sigma (X'X + M)^-1).
    freedom = e * SpectralTrace.linear(_x * resolvent, d)
    sources = {
        "B_R": (
            "Without noise the error is -lam*G*beta, so B_R = lam^2*<beta, G Sigma G beta>."
            " That is the derivative in eta of -lam^2*<beta, G beta>,"
            " which up to a constant is ~",
            lam * TargetForm(_x / (_x + KAPPA), d),
            _eta,
        ),
        "V_R": (
            "The noise adds G*X'*noise to the error, so V_R = s2*tr(Sigma G X'X G)."
            " That is the derivative in eta of -s2*tr(X'X G) ~",
            -s2 * freedom,
            _eta,
        ),
        "B_N": (
            "The penalty is lam*N, so N is the derivative in lam of the least training objective."
            " That objective's signal part is ~",
            lam * TargetForm(_x / (_x + KAPPA), d),
            lam,
        ),
        "V_N": (
            "V_N is the derivative in lam of the least training objective's noise part, which is ~",
            s2 * lam / KAPPA,
            lam,
        ),
    }
    formulas = {"kappa": KAPPA, "df1": _DF1, "df2": _DF2}
    steps: dict[str, tuple[DerivationStep, ...]] = dict.fromkeys(formulas, start)
    slopes = {variable: _tidy(_along(KAPPA, variable, fixed_point)) for variable in (_eta, lam)}
    unused = {SpectralTrace(_x / (_x + KAPPA) ** 2, d): (_DF1 - _DF2) / KAPPA}
    for name, (reason, source, variable) in sources.items():
        formulas[name] = _by_sums(_tidy(_along(source, variable, fixed_point)))
        steps[name] = (
            *start,
            _step(
                f"Differentiating kappa's equation gives d(kappa)/d({variable}) =",
                slopes[variable].xreplace(unused),
            ),
            _step(reason, source),
            _step(f"By the chain rule and the fixed point, {name} =", formulas[name]),
        )
    for total, parts in {"R": ("B_R", "V_R"), "N": ("B_N", "V_N")}.items():
        formulas[total] = sp.Add(*(formulas[part] for part in parts))
        added = DerivationStep(f"The noise has mean 0, so {total} = {' + '.join(parts)}.")
        steps[total] = (*dict.fromkeys(step for part in parts for step in steps[part]), added)
    return formulas, steps


def _by_sums(formula: sp.Expr) -> sp.Expr:
    """One term for each sum over the target, so that no term subtracts."""
    forms = sorted(formula.atoms(TargetForm), key=sp.default_sort_key)
    if len(forms) < 2:
        return formula
    alone = ({other: sp.S.Zero for other in forms if other != form} for form in forms)
    return sp.Add(*(_tidy(formula.xreplace(others)) for others in alone))


@cache
def ridge() -> Model:
    formulas, steps = derive_ridge()
    root = {KAPPA: EffectiveRidge(lam, n, sp.oo, d)}
    covariance = MatrixAtom("Sigma", Role.COVARIANCE, d, d)
    return Model(
        name="ridge",
        summary="ridge regression with any covariance and target",
        parameters=(SAMPLES, SPECTRUM_LENGTH, SIGNED_RIDGE, NOISE),
        quantities={n: formulas[n].xreplace(root) for n in (*OBSERVABLES, "kappa", "df1", "df2")},
        observables=OBSERVABLES,
        matrices=regression_matrices(covariance),
        covariances={"X": covariance},
        has_spectrum=True,
        derivation=steps.__getitem__,
        conventions=("per-sample",),
    )
