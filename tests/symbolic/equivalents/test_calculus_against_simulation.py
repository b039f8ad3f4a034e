"""Derived equivalents against plain NumPy, which evaluates the same text on dense draws."""

from random import Random

import numpy as np
import pytest
import sympy as sp

from numeric.equivalents.floats import EquivalentEvaluator
from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.models.ridge.theory import ridge
from proofs_checks.studies.extensions import declare
from symbolic.equivalents.equivalent import equivalent
from symbolic.language.parser import parse
from symbolic.language.tree import Call, Infix, Name, Number, Power, Transpose
from symbolic.meaning.reading import read_expression

GROWTH, TRIALS = 20, 10
# The mean differs from its equivalent by a few times 1/n, and n is 140 or more.
FINITE_SIZE = 0.025
EIGENVALUES = np.array([3, 2, 1.5, 1, 0.7, 0.5, 0.3, 0.2])
TARGET = np.array([1, -0.5, 0.8, 0.3, 1, -1, 0.4, 0.6])
GIVEN = 0.6 ** np.abs(np.subtract.outer(np.arange(8), np.arange(8)))
VALUES = {"d": 8, "n2": 10, "lam": 3, "mu": 6, "nu": 2, "rho": 9}
LET = {"S": "X.T*X", "S2": "X2.T*X2", "G": "(S + lam)^-1", "H": "(S + mu)^-1"}


def dense(node, scope):
    match node:
        case Number(value):
            return float(value)
        case Name(name):
            return dense(parse(LET[name]), scope) if name in LET else scope[name]
        case Transpose(operand):
            return dense(operand, scope).T
        case Power(base, exponent):
            power = int(exponent.value) if isinstance(exponent, Number) else -1
            return np.linalg.matrix_power(dense(base, scope), power)
        case Call("tr", (matrix,)):
            return np.trace(dense(matrix, scope))
        case Call("dot", (left, right)):
            return np.vdot(dense(left, scope), dense(right, scope))
        case Infix(operands, operators):
            result, *others = (dense(operand, scope) for operand in operands)
            for operator, other in zip(operators, others, strict=True):
                result = combine(result, operator, other)
            return result
    raise NotImplementedError(node)


def combine(left, operator, right):
    if operator == "*":
        return left @ right if np.ndim(left) and np.ndim(right) else left * right
    if operator == "/":
        return left / right
    if np.ndim(left) and not np.ndim(right):
        right = right * np.eye(len(left))
    return left + right if operator == "+" else left - right


def draws(text, samples):
    rng, m = np.random.default_rng(7), GROWTH
    scope = {name: value * m for name, value in {**VALUES, "n": samples}.items()}
    scope["Sigma"], scope["A"] = np.diag(EIGENVALUES.repeat(m)), np.kron(GIVEN, np.eye(m))
    # A form has the same law along each of the m copies, so its mean over them scatters less.
    copies = np.ones((m, 1)) if "beta.T" in text else np.eye(m)
    scope["beta"], columns = np.kron(TARGET[:, None], copies) / np.sqrt(m), copies.shape[1]
    roots = {"": np.sqrt(scope["Sigma"]), "2": np.linalg.cholesky(scope["A"]).T, "3": np.eye(8 * m)}
    for _ in range(TRIALS):
        for suffix, root in roots.items():
            rows = scope["n2" if suffix else "n"]
            design = scope[f"X{suffix}"] = rng.standard_normal((rows, 8 * m)) @ root
            noise = rng.standard_normal((rows, columns)) / np.sqrt(4 * columns)
            scope[f"y{suffix}"] = design @ scope["beta"] + noise
        yield dense(parse(text), scope)


def predicted(text, samples):
    designs = {"X2": "n2, A", "X3": "n2, 1"}
    model = declare(ridge(), [text], designs=designs, matrices={"A": ""}, let=LET).model
    formula = equivalent(read_expression(text, model=model, let=LET), model).guarded
    values = {**VALUES, "n": samples, "s2": sp.Rational(1, 4)}
    setting = Setting(
        values={symbol: sp.S(values[symbol.name]) for symbol in model.symbols},
        spectrum=Spectrum(eigenvalues=EIGENVALUES, target=TARGET, label="test"),
        matrices={"A": GIVEN},
    )
    return EquivalentEvaluator(setting.grown(model, GROWTH)).evaluate([formula], {})[0][0]


def assert_agrees(text, samples):
    sample, value = np.array(list(draws(text, samples))), predicted(text, samples)
    allowed = FINITE_SIZE * abs(value) + 4 * sample.std(ddof=1) / np.sqrt(TRIALS)
    assert abs(sample.mean() - value) < allowed
    assert allowed < 0.3 * abs(value), "the comparison is too loose to tell anything"


def random_word(seed):
    rng = Random(seed)
    factors = []
    for _ in range(1 + seed % 4):
        ridge = rng.choice(["lam", "mu", "nu", "rho"])
        resolvents = [f"(S + {ridge})^-1"] * 3 + [
            f"X.T*(X*X.T + {ridge})^-1*X",
            f"(S + {ridge}*Sigma^2)^-1",
        ]
        between = ["Sigma", "A", "(Sigma + 1)^-1", "S", "Sigma^2", "1"]
        factors += [rng.choice(resolvents), rng.choice(between)]
    word = "*".join(factors)
    return rng.choice([f"tr({word})", f"tr({word})", f"dot(beta, {word}*beta)"]), rng.choice(
        [7, 12]
    )


@pytest.mark.parametrize("seed", range(20))
def test_random_words_of_up_to_four_resolvents(seed):
    assert_agrees(*random_word(seed))


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        ("tr(S*A*S*Sigma)", 7),
        ("tr(S^4)", 12),
        ("tr(S^-1*A*S^-1)", 20),
        ("tr((X*X.T)^-1*X*A*X.T)", 4),
        ("tr((S + lam*A)^-1*Sigma*(S + mu*Sigma + lam)^-1)", 7),
        ("tr((Sigma*S + lam)^-1*A*G)", 7),
        ("tr((X*A*X.T + lam)^-1*X*Sigma*X.T*(X*X.T + mu)^-1)", 7),
        ("tr((S^2 + (lam + mu)*S + lam*mu)^-1)", 7),
        ("dot(y, (X*X.T + lam)^-1*y)", 7),
        ("tr(G*beta*beta.T*H*A*beta*beta.T)", 12),
        ("tr(G*S2*H*(S2 + lam)^-1)", 7),
        ("tr(X*X2.T*X2*X.T)", 7),
        ("tr((S + S2 + lam)^-1*S*(S + S2 + lam)^-1*Sigma)", 7),
        ("tr((X3*S*X3.T/n + lam)^-1*X3*A*X3.T)", 7),
        ("dot(y2, X2*(S + S2 + lam)^-1*(X.T*y + X2.T*y2))", 7),
        ("tr((S + tr(S)/d)^-1)*tr(G)/tr(H)", 7),
    ],
)
def test_further_kinds_of_words(text, samples):
    assert_agrees(text, samples)
