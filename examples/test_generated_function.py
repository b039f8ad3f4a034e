"""A regression test of a generated function, and of a hand-written one, against their formulas."""

import runpy

import numpy as np
import pytest

import phicurve

FIXED_POINT = "(a + sqrt(a^2 + 4*lam))/2"
DOMAIN = {"a": (-1e3, 1e3), "lam": (1e-14, 1)}


def test_the_generated_risk(tmp_path):
    module = tmp_path / "risk.py"
    module.write_text(str(phicurve.derive("V_R", model="isotropic", to="numpy")))
    variance = runpy.run_path(str(module))["V_R"]
    phicurve.assert_matches(
        variance, "V_R", model="isotropic", domain={"lam": (1e-3, 1e3)}, digits=10
    )


def as_in_the_paper(a, lam):
    return (a + np.sqrt(a * a + 4 * lam)) / 2


def without_cancellation(a, lam):
    root = np.sqrt(a * a + 4 * lam)
    return (a + root) / 2 if a >= 0 else 2 * lam / (root - a)


def test_the_printed_form_cancels():
    with pytest.raises(AssertionError, match="as_in_the_paper loses"):
        phicurve.assert_matches(as_in_the_paper, FIXED_POINT, domain=DOMAIN)


def test_the_rearranged_form_does_not():
    accuracy = phicurve.assert_matches(without_cancellation, FIXED_POINT, domain=DOMAIN)
    assert accuracy.digits_lost < 1
