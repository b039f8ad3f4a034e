"""Claims files as people save them, and the mistakes that they make in them."""

from pathlib import Path

import pytest

from phicurve import InputError, Verdict, verify
from proofs_checks.claims.files import read_claims

FORMAT_1 = Path(__file__).parents[1] / "cases" / "format-1.claims.toml"
GOOD = '[[claim]]\nname = "good"\nclaim = "x^2 >= 0"\n'


def saved(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "paper.claims.toml"
    path.write_bytes(content.encode(encoding))
    return path


def test_format_1_opens_whole():
    claims = {claim.name: claim for claim in read_claims(FORMAT_1)}
    assert [claim.fault for claim in claims.values()] == [""] * 4
    assert claims["numbers"].setup.let == {"shared": "2", "t": "0.1", "m": "3"}
    assert verify(FORMAT_1, effort="quick").exit_status == 0


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")]
)
def test_line_endings_and_marks_do_not_matter(tmp_path, newline, encoding):
    text = FORMAT_1.read_text(encoding="utf-8")
    clean = read_claims(saved(tmp_path, text))
    assert read_claims(saved(tmp_path, text.replace("\n", newline), encoding)) == clean


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('claim = "x > 0"\nasume = ["x > 1"]', "Did you mean 'assume'"),
        ('claim = "R > 0"\nmodel = "isotropc"', "Did you mean 'isotropic'"),
        ('claim = "x > 0"\nexpect = "refutd"', "Did you mean 'refuted'"),
        ('claim = "x > "', "claim"),
        ('claim = "$\\beta > 0$"', "single quotes"),
        ('claim = "x > 0"\nsteps = ["x > 0"]', "either"),
        ('name = "good"\nclaim = "x > 0"', "used twice"),
        ('claim = "R > 0"\nmodel = "run.py:model"', "no model"),
        ('claim = "x > 0"\nlet = ["x = 1"]', "must be a table"),
    ],
)
def test_one_bad_claim_is_invalid_and_the_others_run(tmp_path, entry, cause):
    results = verify(saved(tmp_path, f"{GOOD}\n[[claim]]\n{entry}\n"), jobs=1)
    assert [result.verdict for result in results] == [Verdict.PROVED, Verdict.INVALID]
    assert cause in results[1].detail
    assert "line 5" in results[1].detail
    assert results.exit_status == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no claims"),
        ("[[claims]]\nclaim = 'x > 0'", "Did you mean 'claim'"),
        (f"format = 99\n{GOOD}", "Upgrade"),
        (f'format = "1"\n{GOOD}', "without quotes"),
        (f'let = {{ t = "$\\nu$" }}\n{GOOD}', "single quotes"),
        (f'macros = "missing.tex"\n{GOOD}', "missing.tex: Cannot read"),
        ("[[claim]]\nclaim = x", "line 2"),
        ("[[claim]]\nclaim =\u00a0'x > 0'", "no-break space"),
        ("[[claim]]\nclaim = “x > 0”", "left double quotation mark"),
        (f"```toml\n{GOOD}```", "Markdown fence"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_claims(saved(tmp_path, content))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="line 4: The file is not UTF-8"):
        read_claims(saved(tmp_path, f'{GOOD}source = "Erdős"', "cp1250"))


def test_a_spectrum_file_is_found_beside_the_claims(tmp_path):
    (tmp_path / "eigenvalues.csv").write_text("3\n2\n1\n")
    claim = '[[claim]]\nmodel = "ridge"\nspectrum = "eigenvalues.csv"\nclaim = "tr(Sigma) == 2*d"'
    saved(tmp_path, claim)
    assert verify(tmp_path)[0].verdict is Verdict.PROVED


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="larger than 20 MB"):
        read_claims(saved(tmp_path, GOOD + "#" * 21_000_000))


@pytest.mark.parametrize(
    "entry",
    [
        *(
            rf'claim = "$x \{word} y$"'
            for word in ("nu", "ne", "neq", "to", "rVert", "tanh", "bar")
        ),
        'claim = """\n$a\n+ \\nu > 0$"""',
        r'claim = "$\\alpha \nu_1 > 0$"',
        r'steps = ["x", "$= \nabla$"]',
        "claim = 'x > 0'\n" r'assume = ["$x \ne 0$"]',
        "claim = 'x > 0'\n" r'note = "Here $\nu$ is small."',
        r"macros = '\def\noise{s}'" "\n" r'claim = "$\noise > 0$"',
        "claim = 'x > 0'\n" r'macros = "\newcommand{\\a}{1}"',
    ],
)
def test_a_swallowed_command_is_refused(tmp_path, entry):
    good, bad = read_claims(saved(tmp_path, f"{GOOD}[[claim]]\n{entry}"))
    assert (good.fault, "single quotes" in bad.fault) == ("", True)


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        (r"claim = '$\nu \ne \tau$'", r"$\nu \ne \tau$"),
        (r'claim = "$\\nu \\ne 1$"', r"$\nu \ne 1$"),
        ('claim = """$a +\nu >\te$"""', "$a +\nu >\te$"),
        (r'claim = "a +\nb >\tx"' "\n" r'note = "One line,\ne.g. this." # \nu', "a +\nb >\tx"),
    ],
)
def test_real_line_breaks_and_quoted_commands_are_kept(tmp_path, entry, text):
    (claim,) = read_claims(saved(tmp_path, f"[[claim]]\n{entry}"))
    assert (claim.fault, claim.text) == ("", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_macros_are_read_from_a_file_beside_the_claims(tmp_path, encoding):
    (tmp_path / "pre.TXT").write_bytes("% é\r\\def\\sq#1{#1^2}".encode(encoding))
    (tmp_path / "paper").mkdir()
    path = saved(tmp_path / "paper", "macros = '../pre.TXT'\n[[claim]]\nclaim = '$\\sq{3} = 9$'")
    assert verify(path)[0].verdict is Verdict.PROVED


def test_a_folder_is_searched_in_any_case(tmp_path):
    saved(tmp_path, GOOD)
    (tmp_path / "Second.Claims.TOML").write_text("[[claim]]\nclaim = '1 == 2'")
    assert verify(tmp_path, jobs=1).exit_status == 1


TOP = """
expect = "refuted"
assume = ["x > 1"]
integers = "k"
let = { a = 1, b = 2 }

[[claim]]
claim = "x > 2"

[[claim]]
claim = "x*y > b - a and k^2 >= k"
assume = "y > 2"
let = { b = 3 }
expect = "proved"
"""


def test_keys_at_the_top_are_merged_or_are_defaults(tmp_path):
    results = verify(saved(tmp_path, TOP), jobs=1)
    assert [result.verdict for result in results] == [Verdict.REFUTED, Verdict.PROVED]
    assert results.as_expected
    assert results[1].claim.setup.let == {"a": "1", "b": "3"}


def test_a_list_of_eigenvalues_is_replaced_and_not_merged(tmp_path):
    top = "model = 'ridge'\nspectrum = [3, 1]\n"
    claim = "[[claim]]\nclaim = 'tr(Sigma) == 4'\n"
    results = verify(saved(tmp_path, f"{top}{claim}{claim}spectrum = [5]"), jobs=1)
    assert [result.verdict for result in results] == [Verdict.PROVED, Verdict.REFUTED]
    assert results[1].refutation.left.startswith("5")
