"""The mutation audit tells caught, true and surviving mutants apart."""

from phicurve import audit
from proofs_checks.claims.claim import Claim


def test_a_looser_bound_is_left_out_and_a_false_claim_is_not_audited():
    bound, false = Claim(name="bound", steps=("x^2 + 1 >= 0",)), Claim(name="no", steps=("x > 0",))
    found = audit(bound, false, mutants=20)
    fates = {mutant.result.read_as: mutant.fate for mutant in found.mutants}
    assert (fates["x^2 - 1 >= 0"], fates["x^2 >= 0"]) == ("caught", "true")
    assert [result.name for result in found.left_out] == ["no"]
    assert all(mutant.result.undefined_at for mutant in found.with_fate("survived"))


def test_a_mutant_that_is_not_decided_survives():
    found = audit(Claim(name="zero", steps=("0*sqrt(x^2 + 1) == 0",)), mutants=30)
    assert "0*sqrt(x^2 - 1) == 0" in [m.result.read_as for m in found.with_fate("survived")]
    assert found.caught_share < 1


def test_scaling_a_side_of_a_rate_is_no_slip():
    found = audit(Claim(name="rate", steps=("2*n == Theta(n) as n -> oo",)), mutants=30)
    assert [m.result.read_as for m in found.mutants if m.kind == "sign"] == []
    assert "2*n == Theta(n)/2 as n -> oo" not in [m.result.read_as for m in found.mutants]
    assert found.with_fate("caught")
