"""The compiled program and the ball evaluator against NumPy written by hand."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from scipy.linalg import logm

from numeric.balls.enclosure import enclose
from numeric.simulation.estimates import estimate_expressions
from numeric.simulation.experiment import UndefinedOnDraw
from numeric.simulation.matrices.enclosures import draw_rules
from numeric.simulation.matrices.program import DrawProgram
from numeric.simulation.sampler import Sampler
from numeric.simulation.settings import Theory
from numeric.simulation.streams import Stream
from proofs_checks.models.ridge.experiment import RIDGE_EXPERIMENT
from proofs_checks.models.ridge.theory import ridge
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, Role
from symbolic.meaning.reading import read_expression
from symbolic.modelling.parameters import d, n

LET = {"S": "X.T*X", "G": "(X.T*X + lam)^-1"}
INDICES = np.arange(1.0, 7)
SIGMA, BETA, EYE = np.diag(4 / INDICES), 1 / INDICES, np.eye(6)
inv, tr = np.linalg.inv, np.trace

BY_HAND = {
    "tr(S*G)": lambda x, g, e: tr(x.T @ x @ g),
    "tr(Sigma*G*Sigma^2*G^3)": lambda x, g, e: tr(SIGMA @ g @ SIGMA @ SIGMA @ g @ g @ g),
    "tr((X*X.T + 3)^-2)": lambda x, g, e: (inv(x @ x.T + 3 * np.eye(4)) ** 2).sum(),
    "tr((Sigma*S + 1)^-1*S)": lambda x, g, e: tr(inv(SIGMA @ x.T @ x + EYE) @ x.T @ x),
    "tr((S/tr(S) + Sigma)^-1)": lambda x, g, e: tr(inv(x.T @ x / (x**2).sum() + SIGMA)),
    "tr((2*S*G)^2 - 3)": lambda x, g, e: 4 * tr(np.linalg.matrix_power(x.T @ x @ g, 2)) - 18,
    "norm(G*X.T*y - beta)^2": lambda x, g, e: ((g @ x.T @ (x @ BETA + e) - BETA) ** 2).sum(),
    "tr(beta*beta.T*G)/tr(G)": lambda x, g, e: BETA @ g @ BETA / tr(g),
    "opnorm(S/n - Sigma)": lambda x, g, e: np.linalg.norm(x.T @ x / 4 - SIGMA, 2),
    "opnorm(X*G)": lambda x, g, e: np.linalg.norm(x @ g, 2),
    "tr(log(S + lam)*Sigma)": lambda x, g, e: tr(logm(inv(g)) @ SIGMA),
    "tr(sqrt(S))": lambda x, g, e: np.linalg.norm(x, "nuc"),
    "diff(tr(G), lam)": lambda x, g, e: -tr(g @ g),
    "erf(tr(G)/9) + max(tr(G), 1)": lambda x, g, e: float(sp.erf(tr(g) / 9)) + max(tr(g), 1),
}


def read(text):
    return read_expression(text, model=ridge(), let=LET)


@pytest.fixture
def theory(setting_of):
    return Theory(ridge(), setting_of(ridge(), n=4, d=6))


@pytest.mark.parametrize("text", BY_HAND)
def test_both_evaluators_match_numpy(theory, text):
    rng = np.random.default_rng(0)
    entries = {
        ridge().matrices[k]: rng.normal(size=s) for k, s in [("X", (4, 6)), ("noise", (4, 1))]
    }
    white, noise = entries.values()
    design = white @ SIGMA**0.5
    expected = BY_HAND[text](design, inv(design.T @ design + 2 * EYE), noise[:, 0] * 0.5**0.5)
    expression = read(text)
    assert DrawProgram([expression], theory).evaluate(entries)[0] == pytest.approx(expected, 1e-10)
    ball = enclose(expression, theory.setting.values, bits=200, rules=draw_rules(theory, entries))
    assert float(ball) == pytest.approx(expected, 1e-6)
    assert float(ball.rad()) < 1e-3


def test_a_singular_inverse_is_undefined(theory):
    with pytest.raises(UndefinedOnDraw):
        DrawProgram([read("tr(S^-1)")], theory).prepare()(np.random.default_rng(0))


def test_vectors_keep_a_product_cheap(setting_of):
    large = Theory(ridge(), setting_of(ridge(), n=3000, d=3000))
    form, trace = (DrawProgram([read(t)], large).cost for t in ("dot(beta, S^3*beta)", "tr(S^3)"))
    assert form.seconds < trace.seconds / 10


@pytest.mark.parametrize(
    ("text", "reduced"),
    [
        ("dot(beta, G*Sigma*G*beta)", True),
        ("norm(G*X.T*y)^2", True),
        ("dot(noise, noise) + dot(y, X*beta)", True),
        ("dot(beta, G*beta)^2", False),
        ("tr(beta*beta.T*G*beta*beta.T*G)", False),
    ],
)
def test_averaging_keeps_the_mean(theory, text, reduced):
    sampler = Sampler(None, theory, [read(text)], [read(text)])
    averaged, single = sampler.columns(np.concatenate(list(sampler.batches(Stream("t"), 1500)))).T
    difference = averaged - single
    assert abs(difference.mean()) <= 4 * difference.std() / 1500**0.5
    assert (averaged.std() < single.std()) == reduced


def test_a_given_matrix_stops_the_averaging_over_signs(theory):
    matrix, target = MatrixAtom("A", Role.GIVEN, d, d), ridge().matrices["beta"]
    form = read("dot(beta, S*beta)").args[0].subs(target, matrix * target)
    setting = replace(theory.setting, matrices={"A": EYE + 1})
    found = estimate_expressions(
        ridge(), None, {"f": MatrixTrace(form, sp.S.One)}, setting, trials=2000
    )
    assert abs(found.mean["f"] - 4 * BETA @ SIGMA @ (EYE + 1) @ BETA) < 4 * found.stderr["f"]


def test_two_designs_are_independent_with_their_own_covariance(theory):
    first, second = ridge().matrices["X"], MatrixAtom("W", Role.DESIGN, n, d)
    covariances = {**ridge().covariances, "W": ridge().matrices["Sigma"] ** 2}
    gram = read("tr(S)").args[0]
    other = gram.xreplace({atom: second.func("W", *atom.args[1:]) for atom in gram.args})
    assert other.has(second) and not other.has(first)
    model, trace = replace(ridge(), covariances=covariances), MatrixTrace(gram * other, d)
    found = estimate_expressions(model, None, {"t": trace}, theory.setting, trials=2000)
    assert abs(found.mean["t"] - 16 * tr(SIGMA**3)) < 4 * found.stderr["t"]


@pytest.mark.parametrize("sizes", [{"n": 4, "d": 6}, {"n": 6, "d": 4}])
@pytest.mark.parametrize("lam", [0, 2])
def test_the_definitions_in_matrices_match_the_experiment(setting_of, sizes, lam):
    setting = setting_of(ridge(), lam=lam, **sizes)
    texts = [f"measured({name})" for name in ridge().observables]
    texts += ["diff(measured(R), lam)", "diff(measured(N), lam, 2)"] if lam else []
    observed = [read(text) for text in texts]
    rows = []
    for singles in (observed, [*observed, read("tr(S)")]):
        sampler = Sampler(RIDGE_EXPERIMENT, Theory(ridge(), setting), [], singles)
        rows.append(sampler.columns(next(sampler.batches(Stream("t"), 1)))[0, : len(texts)])
    assert rows[0] == pytest.approx(rows[1], rel=1e-6, abs=1e-20)
