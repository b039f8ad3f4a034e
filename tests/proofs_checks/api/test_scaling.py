import pytest
import sympy as sp

from proofs_checks.api.scaling import scaling
from symbolic.core.errors import InputError


def test_symbolic_exponents_give_one_row_a_regime():
    found = scaling(
        "kappa", model="ridge", spectrum="k^-a", let={"lam": "n^(1-c)"}, assume=["a > 1", "c > 0"]
    )
    assert {r.exponent for r in found.regimes["kappa"]} == {"-a", "-c"}
    assert len(found.regimes["kappa"]) == 2
    assert not found.slopes


def test_derived_exponents_meet_certified_and_simulated_slopes():
    let = {"lam": "n^(-1/2)", "s2": 1}
    found = scaling(
        model="ridge", spectrum="k^-2", target="k^-0.3", let=let, simulate=True, trials=4
    )
    for name, (regime,) in found.regimes.items():
        assert found.slopes[name] == pytest.approx(float(sp.Rational(regime.exponent)), abs=1e-4)
        simulated = found.simulated[name]
        # The means' gap of order 1/n tilts the slope by about 1/32.
        assert abs(simulated.measured - simulated.predicted) < 4 * simulated.stderr + 0.03


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "ridge"}, "power-law spectrum"),
        ({"model": "ridge", "spectrum": "k^-2"}, "target"),
        ({"model": "ridge", "spectrum": "k^-2", "target": "1/k", "let": {"d": 9}}, "d = oo"),
    ],
)
def test_an_incomplete_setup_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        scaling(**options)
