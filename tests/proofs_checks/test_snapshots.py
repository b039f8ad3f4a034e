"""Snapshots: what passes, what fails, and that nothing is written unasked."""

import os
import shutil
from pathlib import Path

import pytest

from phicurve import InputError, assert_snapshot, snapshot

CASES = Path(__file__).parents[1] / "cases"
PAPER = """
[[formula]]
name = "root"
formula = "(a + sqrt(a^2 + 4*lam))/2"
let = { a = "lam + g - 1" }
assume = ["g > 0", "lam > 0"]

[[claim]]
name = "bound"
claim = "x/x == 1"
assume = ["x > 0"]
"""


@pytest.fixture
def paper(tmp_path):
    path = tmp_path / "paper.claims.toml"
    path.write_text(PAPER)
    snapshot(path, update=True)
    return path


def after(paper, old, new):
    recorded = paper.with_name("paper.snapshot.toml").read_bytes()
    paper.write_text(PAPER.replace(old, new))
    comparison = snapshot(paper)
    assert paper.with_name("paper.snapshot.toml").read_bytes() == recorded
    return comparison


def test_format_1_is_read_whole(tmp_path):
    for name in ("format-1.claims.toml", "format-1.snapshot.toml"):
        shutil.copy(CASES / name, tmp_path)
    comparison = snapshot(tmp_path / "format-1.snapshot.toml", effort="quick")
    assert [entry.detail for entry in comparison.entries] == [
        *("unchanged", "still proved", "still proved", "still refuted", "still proved")
    ]


def test_an_equivalent_rewrite_passes(paper):
    comparison = after(paper, "(a + sqrt(a^2 + 4*lam))/2", "2*lam/(sqrt(a^2 + 4*lam) - a)")
    assert comparison.unchanged
    assert comparison.entries[0].detail == "rewritten; equality is proved"


@pytest.mark.parametrize(
    ("old", "new"),
    [("4*lam", "2*lam"), ("g - 1", "g + 1"), ("))/2", "))/2 + max(0, 1/10^6 - g)")],
    ids=["formula", "let", "far from the recorded points"],
)
def test_a_change_of_meaning_fails_with_a_witness(paper, old, new):
    entry = after(paper, old, new).entries[0]
    assert not entry.passed
    assert set(entry.witness) == {"g", "lam"}


@pytest.mark.parametrize(
    ("old", "new", "detail"),
    [("x > 0", "x >= 0", "was proved, now undecided"), ('"bound"', '"other"', "no longer there")],
)
def test_a_weaker_or_lost_verdict_fails(paper, old, new, detail):
    entry = after(paper, old, new).entries[1]
    assert not entry.passed
    assert detail in entry.detail


def test_a_failed_write_keeps_the_old_file(paper, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    before = {path: path.read_bytes() for path in paper.parent.iterdir()}
    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(InputError, match="No space"):
        snapshot(paper, update=True, formulas={"more": "1"})
    assert {path: path.read_bytes() for path in paper.parent.iterdir()} == before


def test_formulas_from_python(tmp_path):
    path, options = tmp_path / "risk.snapshot.toml", {"model": "ridge", "effort": "quick"}
    with pytest.raises(InputError, match="--update"):
        assert_snapshot(path, {"risk": "R"}, model="ridge")
    assert_snapshot(path, {"risk": "R"}, update=True, model="ridge")
    assert snapshot(path=path, formulas={"risk": "B_R + V_R"}, **options).unchanged
    with pytest.raises(AssertionError, match="spectrum = "):
        assert_snapshot(path, {"risk": "B_R + V_N"}, model="ridge")


@pytest.mark.parametrize(
    ("old", "new", "rule"), [("format = 1", "format = 2", "Upgrade"), ("meaning", "x", "damaged")]
)
def test_a_snapshot_that_cannot_be_read_says_why(paper, old, new, rule):
    path = paper.with_name("paper.snapshot.toml")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=rule):
        snapshot(paper)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('name = "bound"', "", "has no 'name'"),
        ('name = "bound"', "name = 3", "'name' is not in quotes"),
        ("format = 1", 'format = "1"', "without quotes"),
    ],
)
def test_damage_is_named(paper, old, new, cause):
    recorded = paper.with_name("paper.snapshot.toml")
    recorded.write_text(recorded.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        snapshot(paper)
