"""How checks add up, and how chains and proofs are judged."""

import pytest

from phicurve import InputError, Verdict, check
from proofs_checks.kernel.checks import Check, Layer
from proofs_checks.kernel.verdicts import finding_of, including

P, S, R, U = Verdict.PROVED, Verdict.SUPPORTED, Verdict.REFUTED, Verdict.UNDECIDED


def checks(*verdicts):
    return [
        Check(layer=layer, verdict=v, method="m") for layer, v in zip(Layer, verdicts, strict=False)
    ]


@pytest.mark.parametrize(
    ("verdicts", "overall"),
    [((P, S, S), P), ((U, R, S), R), ((U, S, U), S), ((U, U), U), ((), U), ((P, S, R), U)],
)
def test_the_overall_verdict(verdicts, overall):
    assert finding_of("", checks(*verdicts)).verdict is overall


def test_a_conflict_is_loud_even_within_one_layer():
    (proof,), (witness,) = checks(P), checks(R)
    finding = finding_of("", including([proof], witness))
    assert (finding.verdict, finding.witness) == (U, None)
    assert "CONFLICT" in finding.detail


def test_a_later_doubt_does_not_replace_a_refutation():
    assert [c.verdict for c in including(checks(R), *checks(U))] == [R]
    assert [c.verdict for c in including(checks(S), *checks(R))] == [R]


def test_an_equivalent_is_at_most_supported():
    assert finding_of("", checks(P, S, S), is_limit_law=True).verdict is S


def test_a_result_is_not_a_boolean():
    with pytest.raises(TypeError):
        bool(check("1 < 2"))


def test_a_claim_that_is_undefined_somewhere_names_the_point():
    result = check("0*(1/x) == 0")
    assert (result.verdict, result.undefined_at) == (U, {"x": "0"})
    assert check("0*(1/x) == 0", assume="x != 0").verdict is P


def test_a_chain_names_the_first_step_that_fails():
    result = check("(a + b)^2 == a^2 + 2*a*b + b^2 <= a^2 + b^2 == 0", expect="refuted")
    assert (result.verdict, result.failing_step) == (R, 2)
    assert [step.verdict for step in result.steps] == [P, R, R]


def test_steps_may_continue_the_line_before():
    steps = ["(a + b)^2", "== a^2 + 2*a*b + b^2", r"$\le 2 a^2 + 2 b^2$"]
    result = check(steps)
    assert (result.verdict, len(result.steps)) == (P, 2)
    assert check([*steps, "<= 2*a^2"], expect="refuted").failing_step == 3


def test_alternatives():
    assert check("x <= 0 or x^3 > 0").verdict is P
    assert check("x < 0 or x^3 > 0", expect="refuted").witness == {"x": "0"}


def test_constants_are_not_settled_by_floats_while_reading():
    assert check("floor(tanh(1000)) == 0").verdict is P
    assert check("floor(tanh(1000)) == 1", expect="refuted").verdict is R


def test_a_symbol_in_the_spectrum_cannot_move():
    with pytest.raises(InputError, match="cannot move"):
        check("diff(df1, a) == 0", model="ridge", spectrum="k^-a")


def test_a_function_of_a_matrix_sees_negative_eigenvalues():
    options = {"model": "ridge", "spectrum": [2, 0.5], "effort": "quick"}
    assert check("tr(abs(Sigma - 1)) > 1.4", **options).verdict is P
    assert check("tr(Sigma - 1) > 1.4", **options).verdict is R


def test_a_second_ridge_is_shown_to_be_positive():
    result = check("tr((X.T*X + t)^-1) > 0", model="ridge", effort="quick")
    assert [str(condition) for condition in result.conditions] == ["assume t > 0"]
