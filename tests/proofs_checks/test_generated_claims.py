"""A seeded sample of benchmarks/generated_claims.py, and checks of its oracle and its grading."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

from generated.examples import Truth, enumerated
from generated.families import FAMILIES
from generated.judging import Grade, batches, grade_digits, grade_result, mark_batch
from generated.piecewise import Piecewise, integral, linear
from generated.terms import call, combine, compare, number, symbol

SEED = 0


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_no_answer_is_wrong_and_enough_are_given(family):
    marks = [mark for batch in batches(family.tested) for mark in mark_batch(family, SEED, batch)]
    failures = [str(mark) for mark in marks if mark.fails]
    assert not failures, "\n".join(failures)
    for is_eval in (False, True):
        asked = [mark for mark in marks if mark.is_eval == is_eval]
        left = [str(mark) for mark in asked if mark.grade is not Grade.RIGHT]
        assert len(asked) - len(left) >= family.least_decided * len(asked), "\n".join(left)


def test_the_oracle_integrates_across_a_moving_kink():
    difference = linear(0, y=1, x=-1)
    distance = Piecewise(call("abs", difference.term), 1, frozenset({difference.form}))
    inner = integral(distance, "y", linear(0), linear(1))
    assert integral(inner, "x", linear(0), linear(1)).term.at({}) == Fraction(1, 3)
    assert integral(inner, "x", linear(2), linear(0)).term.at({}) == Fraction(-4, 3)


@pytest.mark.parametrize(
    ("bound", "verdict", "witness", "grade"),
    [
        (1, "refuted", {"n": "1"}, Grade.RIGHT),
        (1, "refuted", {"n": "2"}, Grade.WRONG),
        (1, "refuted", {"n": "0"}, Grade.WRONG),
        (1, "proved", None, Grade.WRONG),
        (1, "supported", None, Grade.MISSED),
        (2, "proved", None, Grade.WRONG),
        (2, "refuted", {"n": "0"}, Grade.WRONG),
    ],
)
def test_neither_a_pole_nor_a_true_point_is_a_witness(bound, verdict, witness, grade):
    statement = compare(combine(number(1), "/", symbol("n")), "<", number(bound))
    claim = enumerated(statement, [{"n": Fraction(n)} for n in range(3)], ["0 <= n <= 2"])
    assert claim.truth is (Truth.FALSE if bound == 1 else Truth.NO_VALUE)
    result = SimpleNamespace(verdict=verdict, witness=witness, detail="", notes=(), checks=())
    assert grade_result(claim, result)[0] is grade


def test_digits_must_be_rounded_correctly_with_ties_to_even():
    assert grade_digits(Fraction(9, 8), "1.12", 3)[0] is Grade.RIGHT
    assert grade_digits(Fraction(9, 8), "1.13", 3)[0] is Grade.WRONG
    assert grade_digits(None, "0", 3)[0] is Grade.WRONG
