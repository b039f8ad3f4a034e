import pytest

from proofs_checks.engine.repairs import Repair, regions, repairs
from symbolic.core.budget import Budget
from symbolic.language.parser import parse
from symbolic.meaning.reading import read_problem
from symbolic.meaning.slips import slips
from symbolic.printing.text import to_text


@pytest.mark.parametrize(
    ("claim", "assume", "condition"),
    [
        ("(g - 1 + sqrt((g - 1)^2))/2 == g - 1", ["g > 0"], "g >= 1"),
        ("log(1 + x) >= x - x^2/2", ["x > -1"], "x >= 0"),
        ("1 - x >= exp(-2*x)", ["0 <= x <= 4/5"], "x <= 0.7968"),
        ("2^n >= n^2", ["n >= 1"], "n >= 4"),
    ],
)
def test_a_region_is_found(claim, assume, condition):
    problem = read_problem(claim, assume=assume, integers=["n"])
    assert regions(problem, Budget.of(20)) == (f"It is proved for {condition}.",)


def test_a_claim_that_fails_everywhere_has_no_region():
    assert regions(read_problem("exp(x) < x"), Budget.of(5)) == ()


def repaired(text, *assume):
    texts = (to_text(slip.tree) for slip in slips(parse(text)))
    candidates = ((variant, read_problem(variant, assume=assume)) for variant in texts)
    return repairs(read_problem(text, assume=assume), candidates, Budget.of(20), most=1)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("(a - b)^2 == a^2 + 2*a*b + b^2", "(a + b)^2 == a^2 + 2*a*b + b^2"),
        ("diff(1/(1 + a), a) == -1/(1 + a)", "diff(1/(1 + a), a) == -1/(1 + a)^2"),
        ("(a + b)^2 <= a^2 + 2*b^2 + a^2/2", "(a + b)^2 <= a^2 + 2*b^2 + a^2"),
    ],
)
def test_a_single_slip_is_repaired(wrong, right):
    assert repaired(wrong, "a > 0", "b > 0") == (Repair(right, is_proved=True),)


def test_no_repair_is_offered_when_none_is_true():
    assert repaired("exp(a) == 7*sin(a) + 5") == ()
