"""Final verdicts on divergent totals, the tables, side conditions and nested exponentials."""

import tomllib
from pathlib import Path

import pytest

import phicurve
from tests.deciding import decided

CASES = Path(__file__).parents[3] / "cases"
CLAIMS = [
    claim
    for name in ("totals.toml", "towers.toml")
    for claim in tomllib.loads((CASES / name).read_text())["claim"]
]


@pytest.mark.parametrize("case", CLAIMS, ids=lambda case: case.get("name", case["claim"][:60]))
def test_a_true_claim_is_proved_and_its_near_miss_refuted(case):
    domain = {key: case[key] for key in ("assume", "integers") if key in case}
    slipped = case["slip"][1].join(case["claim"].rsplit(case["slip"][0], 1))
    assert phicurve.check(case["claim"], **domain).verdict == "proved"
    assert decided(slipped, **domain).verdict == "refuted"
