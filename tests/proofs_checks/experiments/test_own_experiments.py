import numpy as np
import pytest

from proofs_checks.api.checking import check
from proofs_checks.api.experiments import check_experiment
from proofs_checks.api.simulate import simulate
from proofs_checks.experiments.definition import define_model
from proofs_checks.experiments.loading import load_model
from symbolic.core.errors import InputError

MODEL_FILE = """
from proofs_checks.experiments.definition import define_model

print("loading")
model = define_model("coin", parameters=["n"], sizes=["n"], formulas={"heads": "n/2"},
                     experiment=lambda rng, n: rng.binomial(n, 0.5))
if __name__ == "__main__":
    raise SystemExit("run as a program")
"""


@pytest.fixture
def inverse_trace():
    def draw(rng, n, d):
        design = rng.standard_normal((n, d))
        return np.trace(np.linalg.inv(design.T @ design))

    return draw


@pytest.mark.parametrize(
    ("formula", "growth", "verdict"),
    [
        ("d/(n - d - 1)", (), "supported"),
        ("d/(n - d)", (), "refuted"),
        ("d/(n - d)", ("n", "d"), "supported"),
        ("d/n", {"n": 1, "d": 1}, "refuted"),
    ],
)
def test_an_experiment_against_a_formula(inverse_trace, formula, growth, verdict):
    parameters = {"n": 20, "d": 10}
    result = check_experiment(inverse_trace, formula, parameters=parameters, growth=growth, seed=7)
    assert result.verdict == verdict
    measurement = result.checks[-1].measurements[0]
    assert measurement.seed == 7 and 0 < measurement.stderr < measurement.resolution


def test_heavy_tails_are_found_from_the_sample(inverse_trace):
    result = check_experiment(inverse_trace, "d/(n - d - 1)", parameters={"n": 20, "d": 18})
    assert (result.verdict, result.checks[-1].measurements) == ("undecided", ())
    assert "heavy tails" in result.detail


def test_other_arguments_are_passed_on():
    def draw(rng, shift, weights, scale):
        return shift + scale * rng.normal(size=2) @ weights

    parameters = {"shift": -3.0, "weights": np.ones(2), "scale": 0.1}
    assert check_experiment(draw, "shift", parameters=parameters).verdict == "supported"


def test_an_event_too_rare_to_see_is_not_refuted():
    result = check_experiment(
        lambda rng, p: rng.random() < p, "p", parameters={"p": 1e-7}, effort="quick"
    )
    assert result.verdict == "undecided"


def test_a_whole_model_is_proved_and_simulated():
    def draw(rng, n, s2):
        sample = s2**0.5 * rng.standard_normal(n)
        return {"energy": sample @ sample, "spread": sample.var()}

    def model(spread):
        formulas = {"spread": spread, "energy": "n*spread"}
        options = {"sizes": ["n"], "growth": ["n"], "experiment": draw}
        return define_model("noise", parameters=["n", "s2"], formulas=formulas, **options)

    right = check("energy == n*s2", model=model("s2"))
    assert (right.verdict, right.checks[-1].verdict) == ("proved", "supported")
    assert check("measured(spread) ~ spread", model=model("2*s2")).verdict == "refuted"
    assert simulate(model=model("s2"), let={"n": 50, "s2": 2})["energy"].theory == 100


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"formulas": {"T": "1/m"}}, "'m' is not defined"),
        ({"formulas": {"n": "1"}}, "defined twice"),
        ({"formulas": {"a b": "1"}}, "cannot be a name"),
        ({"growth": {"n": 0.5}}, "cannot grow"),
        ({"sizes": ["N"]}, "Did you mean 'n'"),
        ({"experiment": lambda rng: 0}, "does not fit"),
        ({"experiment": lambda rng, n: 1 / 0}, "ZeroDivisionError"),
        ({"experiment": lambda rng, n: np.ones(3)}, "one real number"),
        ({"experiment": lambda rng, n: {"t": 1}}, "keys T"),
        ({"experiment": lambda rng, n: np.nan}, "no finite value"),
        ({"experiment": None}, "no simulator"),
    ],
)
def test_mistakes_get_a_message(changes, complaint):
    options = {"parameters": ["n"], "formulas": {"T": "1/n"}, "experiment": lambda rng, n: 1.0}
    with pytest.raises(InputError, match=complaint):
        simulate(model=define_model("m", **options | changes), let={"n": 3})


def test_a_model_is_loaded_from_a_named_file(tmp_path, capsys, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    path = tmp_path / "coin.py"
    path.write_text(MODEL_FILE)
    model = load_model(f"{path}:model")
    assert capsys.readouterr().out == ""
    assert check("mean(measured(heads)) == n/2", model=model).verdict == "supported"
    with pytest.raises(InputError, match="Did you mean 'model'"):
        load_model(f"{path}:modle")
    path.write_text("\nundefined_name")
    with pytest.raises(InputError, match="line 2: NameError"):
        load_model(f"{path}:model")
    with pytest.raises(InputError, match="no file"):
        load_model(f"{tmp_path}/absent.py:model")
