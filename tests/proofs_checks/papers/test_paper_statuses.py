"""The status of each step of a paper that has each habit, beside its near miss."""

import re
from pathlib import Path

import pytest

from phicurve import check_paper

PATH = Path(__file__).parents[2] / "cases" / "habits.tex"


def expected(path):
    lines = enumerate(path.read_text().splitlines(), start=1)
    return {n: found[1] for n, line in lines if (found := re.search(r"% is (\w+)$", line))}


@pytest.fixture(scope="module")
def steps():
    return {step.line: step for step in check_paper(PATH, jobs=1).steps}


def test_each_step_has_its_status(steps):
    assert {line: steps[line].status for line in expected(PATH)} == expected(PATH)


@pytest.mark.parametrize("name", ["reach.tex", "operators.tex"])
def test_a_fact_or_a_rule_reaches_no_further_than_its_words(name):
    path = PATH.with_name(name)
    found = {step.line: step.status for step in check_paper(path, jobs=1).steps}
    assert {line: found[line] for line in expected(path)} == expected(path)


def test_a_suspect_step_has_a_witness_and_a_repair(steps):
    assert steps[5].repair == "(a + b)^2 == a^2 + b^2 + 2*a*b"
    assert steps[5].witness.keys() == {"a", "b"}


def test_a_step_lists_what_it_uses_and_never_a_suspect_step(steps):
    assert [(use.line, use.read_as) for use in steps[29].uses] == [(26, "mu == mean(Z)")]
    alarms = {line for line, step in steps.items() if step.status.is_alarm}
    used = {(u.line, u.read_as) for step in steps.values() for u in step.uses}
    assert used.isdisjoint((line, steps[line].read_as) for line in alarms)
