"""Small settings, and a way to put a claim in text to the judge."""

import pytest
import sympy as sp

from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from proofs_checks.kernel.checks import Layer
from proofs_checks.methods.simulation.judging import judge
from proofs_checks.models.isotropic.experiment import ISOTROPIC_EXPERIMENT
from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.experiment import RIDGE_EXPERIMENT
from proofs_checks.models.ridge.theory import ridge
from symbolic.core.budget import Budget, Effort
from symbolic.meaning.reading import read_question
from tests.deciding import as_check

ABBREVIATIONS = {"S": "X.T*X", "G": "(X.T*X + lam)^-1", "g": "(Sigma + kappa)^-1"}
VALUES = {"n": 14, "d": 26, "lam": 2, "s2": "1/2", "b": 2}


def _setting(model, *, design="gaussian", eigenvalues=4 / INDEX, target=INDEX**-1, **values):
    named = {name: sp.S(value) for name, value in (VALUES | values).items()}
    spectrum = Spectrum(eigenvalues=eigenvalues, target=target, label="test")
    return Setting(
        values={symbol: named[symbol.name] for symbol in model.symbols},
        spectrum=spectrum if model.has_spectrum else None,
        design=design,
    )


def _ask(name, claim, *, assume=(), seed=0, effort="quick", seconds=60, **options):
    model, experiment = {
        "ridge": (ridge(), RIDGE_EXPERIMENT),
        "isotropic": (isotropic(), ISOTROPIC_EXPERIMENT),
    }[name]
    question = read_question(claim, model, let=ABBREVIATIONS, assume=assume)
    budget = Budget.of(seconds, seed=seed, effort=Effort(effort))
    found = judge(question, experiment, [_setting(model, **options)], budget)
    return as_check(found, Layer.SIMULATION)


@pytest.fixture
def setting_of():
    return _setting


@pytest.fixture
def ask():
    return _ask
