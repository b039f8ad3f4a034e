"""From sources to steps: files, macros, displays and lines. Nothing here is judged."""

import gzip
import io
import tarfile

import pytest

from proofs_checks.papers.checking import Checking
from symbolic.core.errors import InputError
from symbolic.documents import sources


@pytest.fixture
def read(tmp_path):
    def call(main, **others):
        for name, text in {"main": main, **others}.items():
            suffix = ".sty" if name == "style" else ".tex"
            (tmp_path / f"{name}{suffix}").write_bytes(text.encode("latin-1"))
        return Checking(tmp_path / "main.tex").result()

    return call


def archive(path, files, links=()):
    with tarfile.open(path, "w:gz") as packed:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            packed.addfile(member, io.BytesIO(text.encode()))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            packed.addfile(member)
    return path


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (
            r"\begin{align} a &= b \\ &\quad + c \\ &\le d. \end{align}",
            ["a == b + c", "b + c <= d"],
        ),
        (
            r"\begin{align} a &= b, & c &= d \\ -e_1 &= f \end{align}",
            ["a == b", "c == d", "-e[1] == f"],
        ),
        (r"\begin{eqnarray*} a & = & b \\ & < & c \end{eqnarray*}", ["a == b", "b < c"]),
        (r"$$a \overset{(i)}{\le} b \quad \text{(by Jensen)}$$", ["a <= b"]),
        (r"\[ a = b \quad \text{for all } t \ge 1 \]", ["a == b", "t >= 1"]),
        (r"\[ a = b \] and so \[ \le c \]", ["a == b", "b <= c"]),
        (r"\[ \begin{array}{rl} a &= b \\ &= c \end{array} \]", ["a == b", "b == c"]),
        (r"\[ a = \left( b \right. \\ \left. + c \right) d \]", ["a == (b + c)*d"]),
        (r"\[ \underbrace{a + b}_{= 0} = ||x||_2^2 \]", ["a + b == norm(x)^2"]),
        (r"\[ x^{(t+1)} = A_{ij} f_t(w^*) \]", ["x_at[t + 1] == A[i, j]*f[t](w_star)"]),
        (r"\[ \eta (1 + \eta) = f(1 + \eta) \]", ["eta*(1 + eta) == f(1 + eta)"]),
        (r"\[ y = \sum_{i \in S} a_i + b_i + c \]", [r"y == sum_{i\in S}(a[i] + b[i]) + c"]),
        (r"\[ y = \Delta x_t \]", ["y == x_change[t]"]),
        (r"\[ y = A \otimes B + c \]", [r"y == {A\otimes B} + c"]),
        (r"\[ y = \Pr(X \ge t) \]", ["y == prob(X >= t)"]),
        (r"\def\p(#1,#2){#1+#2} \[ \p(a,b) = c \]", ["a + b == c"]),
        (r"\let\old\sqrt \renewcommand\sqrt[1]{\old{2#1}} \[ \sqrt x = c \]", ["sqrt(2*x) == c"]),
        (r"\NewDocumentCommand\p{o m}{\IfValueTF{#1}{#1}{3}#2} $\p{x} = \p[2]{x}$", ["3*x == 2*x"]),
        (r"\newif\ifa \ifa $a = 1$ \else $a = 2$ \fi \iffalse $b = 1$ \fi", ["a == 2"]),
        (r"\newenvironment{eq}{\[}{\]} \begin{eq} a = b \end{eq}", ["a == b"]),
        (
            r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
            r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}"
            r"\each AB\each \[ \cA = \cB \]",
            ["A_cal == B_cal"],
        ),
        (
            "% $a = b$\n" r"\verb|$c = d$| 5\% \begin{comment} $e = f$ \end{comment} $g = h$",
            ["g == h"],
        ),
    ],
)
def test_how_a_formula_is_read(read, latex, expected):
    assert [step.read_as for step in read(latex).steps] == expected


def test_lines_are_true_through_files_and_macros(read):
    paper = read(
        "\\usepackage{style}\n\\begin{document}\ncaf\xe9\r\n"
        "\\input{part}\n$c = d$\\end{document} $e = f$",
        style=r"\newcommand{\al}[1]{\begin{align}#1\end{align}} \def\my@tikz#1;{\draw #1;}",
        part="\n\\al{a\n &= b \\\\\n\n &\\le \\norm{c}}",
    )
    places = [(step.file, step.line, step.inline) for step in paper.steps]
    assert places == [("part.tex", 3, False), ("part.tex", 5, False), ("main.tex", 5, True)]
    assert paper.steps[1].latex == r"b \le \norm{c}"
    assert paper.problems == ()


@pytest.mark.parametrize(
    "fault",
    [
        r"\input{missing}",
        r"\newcommand{\a}[x]{b}",
        r"\[ \norm{a = b \]",
        "$a = b",
        "% phicurve: asume",
    ],
)
def test_a_fault_costs_only_what_it_touches(read, fault):
    paper = read(f"$x = y$\n{fault}\n\n\\[ u = v \\]")
    assert {problem.line for problem in paper.problems} == {2}
    assert (paper.steps[0].read_as, paper.steps[-1].read_as) == ("x == y", "u == v")


@pytest.mark.parametrize(
    ("main", "message"),
    [
        (r"\input{part}", "circular"),
        (r"\def\a{\a} $\a = 1$", "never ends"),
        (r"\def\a#1{\a{#1#1}} $\a x = 1$", "never ends"),
        (r"\def\a{x\a} $\a = 1$", "never ends"),
        (r"\input{../beside}", "leads out"),
    ],
)
def test_refusals(read, main, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(main, part=r"\input{main}")
    assert refusal.value.where.endswith(".tex:1")


def test_a_link_out_of_the_folder_is_refused(tmp_path):
    (tmp_path / "beside.tex").write_text("$a = b$")
    (folder := tmp_path / "paper").mkdir()
    (folder / "main.tex").write_text(r"\input{link}")
    (folder / "link.tex").symlink_to(tmp_path / "beside.tex")
    with pytest.raises(InputError, match="leads out"):
        Checking(folder / "main.tex")


def test_archives(tmp_path, monkeypatch):
    files = {"a/ms.tex": r"\documentclass{article}\input{s/b}", "a/s/b.tex": "$a = b$"}
    path = archive(tmp_path / "paper.tar.gz", files)
    assert [step.file for step in Checking(path).result().steps] == ["s/b.tex"]
    (tmp_path / "one.gz").write_bytes(gzip.compress(b"$a = b$"))
    assert len(Checking(tmp_path / "one.gz").result().steps) == 1
    for bad in ({"files": {"../b.tex": ""}}, {"files": files, "links": [("c.tex", "../b.tex")]}):
        with pytest.raises(InputError, match="leads out"):
            Checking(archive(tmp_path / "bad.tar.gz", **bad))
    monkeypatch.setattr(sources, "MAX_ARCHIVE_BYTES", 1000)
    with pytest.raises(InputError, match="may unpack to"):
        Checking(path)
