"""Sorts come from notation, and what has two readings is refused."""

import tomllib
from pathlib import Path

import pytest
import sympy as sp

from phicurve import check
from symbolic.core.errors import InputError
from symbolic.language.declarations import read_declarations
from symbolic.language.parser import parse
from symbolic.meaning.reading import Context
from symbolic.meaning.slips import slips
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text

MISREAD = tomllib.loads((Path(__file__).parents[2] / "cases" / "misread.toml").read_text())["claim"]


@pytest.mark.parametrize(
    ("latex", "plain", "sorts"),
    [
        (r"x^T y \le \|x\|\|y\|", "x.T*y <= norm(x)*norm(y)", "x, y: vector"),
        (r"<u, v> = u \cdot v", "dot(u, v) == dot(u, v)", "u, v: vector"),
        (r"\|t x + (1-t) y\| \ge 0", "norm(t*x + (1 - t)*y) >= 0", "x, y: vector"),
        (r"\|x\|_1 \le \sqrt{d}", "norm(x, 1) <= sqrt(d)", "x: vector(d)"),
        (r"\sum_i x_i = \|x\|", "sum(x[i], i, 1, d) == norm(x)", "x: vector(d)"),
        (r"\|Ax\| = \|A\|_2", "norm(A*x) == opnorm(A)", "A: matrix(n, d); x: vector(d)"),
        (r"\det(A + uv^\top) = 1", "det(A + u*v.T) == 1", "A: matrix; u, v: vector"),
        (
            r"X^\top(Xw - y) - w = 0",
            "X.T*(X*w - y) - w == 0",
            "X: matrix(n, d); w: vector(d); y: vector(n)",
        ),
        (r"A \preceq L I", "A <= L*I", "A: symmetric"),
        (r"\mathbf{x}^2 \ge 0", "x^2 >= 0", ""),
        (r"x_{t+1} = x_t - g_t", "x[t + 1] == x[t] - g[t]", "x, g: sequence"),
        (r"\sum_{i<j} a_j = 0", "sum(sum(a[j], j, i + 1, n), i, 1, n) == 0", "a: sequence"),
        (r"\Pr(X \ge M) \le \mathbb{E} X/M", "prob(X >= M) <= mean(X)/M", "X: random"),
        (r"\max_{1 \le i \le n} a_i > 0", "sup(a[i], i, 1 <= i <= n) > 0", "a: sequence"),
        (r"\psi(x+1) = \psi x", "psi*(x + 1) == psi*x", ""),
        (r"\mathrm{cov} > \mathrm{det}", "cov > det", ""),
    ],
)
def test_the_notation_gives_the_sorts(latex, plain, sorts):
    context = Context.of([f"${latex}$"])
    (tree,) = context.subjects
    assert to_text(tree) == plain
    wanted = read_declarations(filter(None, sorts.split("; ")))
    found = context.scope.declarations
    assert {n: d.traits for n, d in found.items()} == {n: d.traits for n, d in wanted.items()}
    assert (
        parse(f"${to_latex(tree, notation=context.notation)}$", notation=context.notation) == tree
    )


def test_a_premise_is_assumed_at_every_index_that_the_claim_lacks():
    context = Context.of([r"$t \ge 0, a_{t+1} \le a_t \implies a_T \le a_0$"])
    assert [to_text(tree) for tree in context.assumed] == ["a[t + 1] <= a[t] for all t >= 0"]


@pytest.mark.parametrize(
    ("latex", "fix"),
    [
        (r"(AB)^T = A^T B^T", "A: matrix"),
        (r"\mathbb{E}[x^2] = \mathbb{E}[x]^2", "x: random"),
        (r"w^{LS} \ge 0", "subscript"),
        (r"a_{t+1} \le c a_t \implies a_t \le c^t a_0", "forall t"),
        (r"\|A\|_F \le \sqrt{n} \|A\|_2", "A: matrix"),
        (r"\langle X, Y\rangle \le \|X\|_2 \|Y\|_2", "X: vector"),
        (r"\|W\|^2 = \operatorname{tr}(W^\top W)", "Euclidean"),
        (r"e_i^\top A e_j = A_{ij}", "basis"),
        (r"X^\top X = \sum_i x_i x_i^\top", "rows"),
        (r"\operatorname{tr} A = \sum_i \lambda_i", "eigenvalue"),
        (r"\langle Ax, y\rangle = \langle x, A^* y\rangle", "transpose"),
        (r"\operatorname{tr}(A^H A) \ge 0", "transpose"),
        (r"\|Lx\|^2 = L^2 \|x\|^2", "a matrix and a number"),
        (r"\|x\|_1 \le \sqrt{k} \|x\|_2", "a size"),
        (r"\|x_S\|_1 \le \|x\|_1", "a part of x"),
        (r"\|x\|_n \le \|x\|", "not read"),
    ],
)
def test_two_readings_are_refused_with_what_to_add(latex, fix):
    with pytest.raises(InputError, match=fix):
        Context.of([f"${latex}$"])


@pytest.mark.parametrize("case", MISREAD, ids=lambda case: case["name"])
def test_no_misleading_notation_gets_a_wrong_verdict(case):
    options = {key: case[key] for key in ("model", "let", "assume") if key in case}
    try:
        verdict = str(check(case["claim"], effort="quick", **options).verdict)
    except InputError:
        verdict = "invalid"
    assert verdict not in (("proved", "supported") if "expect" in case else ("refuted",))


def test_the_identity_has_the_size_of_its_neighbours():
    assert check(r"$\operatorname{tr}(A + I_d) = \operatorname{tr} A + d$").verdict == "proved"
    assert check(r"$\operatorname{tr}(A + I_d) = \operatorname{tr} A + 1$").verdict == "refuted"


def test_sympys_matrices_and_terms_keep_their_meaning():
    n = sp.Symbol("n", integer=True, positive=True)
    A, B, a = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("B", n, n), sp.IndexedBase("a")
    P, Q = sp.symbols("P Q", commutative=False)
    assert check(sp.Eq(sp.Trace(A * B), sp.Trace(B * A), evaluate=False)).verdict == "proved"
    for sides in ((A * B.T, B.T * A), (P * Q, Q * P), (a[n], a[n + 1])):
        assert check(sp.Eq(*sides, evaluate=False)).verdict == "refuted"


def test_the_slips_of_sorts_are_made():
    context = Context.of(["A.T*B == C[t]"], declare=["A, B: matrix", "C: sequence, matrix"])
    made = {(s.kind, to_text(s.tree)) for s in slips(*context.subjects, context.notation)}
    assert made >= {
        ("transpose", "A*B == C[t]"),
        ("order", "B*A.T == C[t]"),
        ("index", "A.T*B == C[t + 1]"),
    }
