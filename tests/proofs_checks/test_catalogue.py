"""The built-in catalogue, and a set of claims from appendices, through the users' own path."""

from pathlib import Path

import pytest

from phicurve import Verdict
from proofs_checks.claims.claim import Run
from proofs_checks.claims.selection import select
from proofs_checks.engine.examination import examine
from proofs_checks.running.runner import run_claim

CATALOGUE = select([])
CASES = Path(__file__).parents[1] / "cases"
APPENDIX = select(
    CASES / f"{name}.toml"
    for name in (
        "claims",
        "literature",
        "public",
        "random",
        "sequences",
        "vectors",
        "wrong_verdicts",
    )
)
FALSE_VARIANTS = [claim for claim in (*CATALOGUE, *APPENDIX) if claim.expect == "refuted"]
# Where the honest verdict is weaker than the truth.
WEAKER = {
    "alternating-enclosure-10": Verdict.UNDECIDED,
    # Each has no value somewhere.
    **dict.fromkeys(
        ("sympy-assumptions-11", "singular-sigma-1", "singular-sigma-2"), Verdict.UNDECIDED
    ),
    # The sides differ in their 110th digit.
    **dict.fromkeys(("borrowed-value-1", "borrowed-value-2"), Verdict.SUPPORTED),
}
RUN = Run(claims=len(CATALOGUE), hints=False)


# `.ci/run` verifies the whole catalogue from the built wheel, so a sample serves here.
@pytest.mark.parametrize("claim", [*CATALOGUE[::8], *APPENDIX], ids=lambda claim: claim.name)
def test_each_claim_comes_out_as_expected(claim):
    result = run_claim(claim, RUN)
    is_right = result.verdict is WEAKER[claim.name] if claim.name in WEAKER else result.as_expected
    assert is_right, result.detail


def test_the_second_term_is_told_from_its_variant_by_simulation():
    right, variant = (
        run_claim(c, RUN) for c in select(["second-term-equivalent", "*sigma-squared"])
    )
    assert right.checks[-1].layer == variant.checks[-1].layer == "simulation"
    assert (right.verdict, right.checks[-1].verdict) == (Verdict.SUPPORTED, Verdict.SUPPORTED)
    assert variant.checks[-1].verdict is Verdict.REFUTED


def test_every_built_in_claim_says_where_it_comes_from():
    assert [claim.name for claim in CATALOGUE if not claim.source] == []


@pytest.mark.parametrize("claim", FALSE_VARIANTS, ids=lambda claim: claim.name)
def test_no_prover_proves_a_false_variant_that_no_search_stops(claim):
    *_, result = examine(claim, Run(timeout=0.6, searching=False, hints=False))
    assert result["verdict"] is not Verdict.PROVED
    assert "CONFLICT" not in result["detail"]
