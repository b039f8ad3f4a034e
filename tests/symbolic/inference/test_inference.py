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


@pytest.mark.parametrize(
    ("unclear", "reason", "clear"),
    [
        (r"\sum_{i \le k} i = k", "over both", r"\sum_{1 \le i \le k} i = k"),
        (r"\sum_{j \ne i} a_j = 0", "over both", r"\sum_{j \ne i} a_i a_j = 0"),
        (r"\sum_{i > j} a_i a_j = 0", "over both", r"\sum_{i > j} a_i = 0"),
        (r"\sup_{x < y} (x - y) = 0", "over both", r"\sup_{x < y} (x + y) = 2y"),
        (r"\max_{k \ge 1} k(3 - k) = 2", "whole or real", r"\max_{x \ge 1} x(3 - x) = 2"),
        (r"\sum_{k < n} 2^k = 1", "start at 0", r"\sum_{k < n} 1/k = 1"),
        (r"\sum_t (a_{t+1} - a_t) = a_0", "start at 0", r"\sum_t (a_t - a_{t-1}) = a_0"),
        (r"\min_{t < T} a_t \le a_0", "start at 0", r"\min_{t < T} a_t \le a_1"),
        (r"\sum_t a_t^2 < \infty", "how far", r"\sum_t a_t^2 < 1"),
        (r"\max_{j \ne i} a_j = 1", "how far", r"\max_i \sum_{j \ne i} a_i a_j = 1"),
        (r"\max_k \sum_{j=1}^k a_j = 1", "how far", r"\max_{k \le n} \sum_{j=1}^k a_j = 1"),
        (r"\sum_l a_l = L", "how far", r"\sum_l a_l = T"),
        (r"\log \frac1n \sum_i a_i = 0", "argument", r"\log \sum_i a_i = 0"),
        (r"\sum_{i,j} \delta_{ij} = n", "Kronecker", r"\sum_i \delta_i = n"),
        (r"\sum_i g_{t,i} = g_t", "entry of a term", r"\sum_i g_{t,i} = h_t"),
        (r"\|A\|_\infty \le \|A\|_F", "norm of A", r"\|a\|_\infty \le \|a\|_2"),
        (r"\mathbb{E}|X| \le \|X\|_2", "norm of X", r"\mathbb{E} X \le \|x\|_2"),
        (r"A \succ 0 \implies x' A x \ge 0", "transpose", r"A \succ 0 \implies x^\top A x \ge 0"),
        (r"A > 0 \implies x^\top A x \ge 0", "as a number", r"A > 0 \implies A x^\top x \ge 0"),
        (r"\sum_k k^{-2} = 1", "how far", r"\sum_k k^{-2} = n"),
        (r"\prod_{t=1}^T b_t a_0 = 1", "reaches", r"\prod_{t=1}^T b_t \cdot a_t = 1"),
        (r"a_i \le \sum_j a_j", "any whole number", r"i \in [n] \implies a_i \le \sum_j a_j"),
        (r"a_i > 0 \implies a_i \le \sum_j a_j", "every i", r"a_i > 0 \implies 0 \le \sum_j a_j"),
        (r"a_N > 0 \implies a_1 < a_{n+1}", "every index", r"a_k > 0 \implies a_1 < a_{n+1}"),
        (r"\sum_i (x_i - \bar x) = 0", "the mean", r"\sum_i (x_i - \bar y) = 0"),
    ],
)
def test_notation_with_two_readings_is_refused(unclear, reason, clear):
    with pytest.raises(InputError, match=reason):
        Context.of([f"${unclear}$"])
    Context.of([f"${clear}$"])


def test_an_extremum_of_terms_starts_where_a_sum_does():
    context = Context.of([r"$\max_{t \le T} a_t \ge a_1$"])
    assert to_text(*context.subjects) == "sup(a[t], t, 1 <= t <= T) >= a[1]"
    assert to_text(*context.assumed) == "T >= 1"


def test_a_verdict_that_rests_on_a_guessed_sort_says_so():
    claim = r"$X^\top Y = Y^\top X$"
    assert "declare 'X, Y: vector'" in Context.of([claim]).guesses[0]
    assert not Context.of([claim], declare=["X, Y: matrix"]).guesses
    assert "A and B are numbers here" in check("$AB = BA$").notes[0]
    refuted = check("f(y) >= f(x_star)", declare="f: convex", assume="f(x) >= 0")
    assert refuted.verdict == "refuted"
    assert "add 'for all x'" in refuted.cautions[0]
    assert "x_star is any point" in refuted.cautions[1]


@pytest.mark.parametrize(
    ("claim", "assumed"),
    [
        (r"a_i < a_j \forall i < j \implies a_1 < a_2", "a[i] < a[j] for all j, i < j"),
        (r"a_i < a_j \forall i < j \implies a_1 < a_j", "a[i] < a[j] for all i < j"),
        (r"\forall t: a_t > 1 \implies \forall t: a_t > a_0", "a[t] > 1 for all t"),
    ],
)
def test_what_a_premise_for_all_covers(claim, assumed):
    assert [to_text(tree) for tree in Context.of([f"${claim}$"]).assumed] == [assumed]


def test_a_sum_up_to_a_real_number_leaves_it_real():
    assert check(r"$\sum_{k \le x} 1 = x$", assume="x >= 1").verdict == "refuted"


@pytest.mark.parametrize(
    ("unclear", "reason", "clear"),
    [
        (r"\E(X - a)^2 = 0", "inside the mean", r"\E[(X - a)^2] = \E(X)^2"),
        (r"\E[\frac1n \sum_{i=1}^n X_i]^2 = 0", "inside the mean", r"\E[XY]^2 = 0"),
        (r"\E(X - a)(Y - b) = 0", "inside the mean", r"\E(X - a)\E(Y - b) = 0"),
        (r"\def\p#1{(#1)} \E\p{X-1}^2 = 0", "inside", r"\def\m#1{\E[#1]} \m{X-1}^2 = 0"),
        (r"\E X \cdot \mathbb{1}\{X > 0\} \ge 0", "random factor", r"\E X \cdot c \ge 0"),
        (r"\E X \wedge Y = 0", "argument of mean", r"\E[X] \wedge Y = 0"),
        (r"\tr(A + I)^{-1} \le 1", "inside the tr", r"\tr(AB)^2 \le 1"),
        (r"\log(n + 1)! = 0", "inside the log", r"\log n! = 0"),
        (r"\log n \langle x, x\rangle = 0", "argument", r"\log n \, \langle x, x\rangle = 0"),
        (r"\exp -x/s = 1", "argument", r"\exp -x = 1"),
        (r"E X^2 \ge (E X)^2", "operator", r"E X^2 \ge E"),
        (r"\operatorname{rank} A \ge 0", "operator", r"2\operatorname{snr} \ge 0"),
        (r"\mathbb{V}[X] \ge 0", "variance", r"V[t] \ge 0"),
        (r"\Var(X + \epsilon) = \Var X", "may be random", r"\Var(X + \epsilon) = \epsilon"),
        (r"\Cov(X, y) = 0", "may be random", r"\Cov(X, Y + y) = 0"),
        (
            r"X_i \sim N(i, 1) \implies \sum_i X_i = 0",
            "alike",
            r"X_n \sim N(n, 1) \implies X_n = 0",
        ),
        (r"X_i \sim N(0, 1) \implies \E X_1 = \bar X", "the mean", r"\E X_1 = \bar Y"),
        (r"|x^{k+1} - x^*| \le |x^k - x^*|", "iterate", r"x^{k+1} = x \cdot x^k"),
        (r"w^{t+1} = w^t/2 \implies w^1 = 0", "iterate", r"w^t = 1 \implies w^{t+1} = 0"),
        (r"|e^{i\theta}| = 1", "imaginary", r"e^{-i/n} \le 1"),
        (r"e = y - x \implies y > x", "Euler", r"e \le y \implies y > 1"),
        (r"\pi > 0 \implies \pi p \ge p", "constant", r"\pi > p \implies p < 4"),
        (r"0 \le \{x\} < 1", "fractional", r"0 \le [x]_+"),
        (r"0 < a, b < 1 \implies ab < 1", "both names", r"0 < a, 0 < b \implies ab > 0"),
        (r"m \le x, y \le M \implies x \le M", "both names", r"a \le b, c \le d \implies a < d"),
        (r"\max_{0 \le x, y \le 1} xy = 1", "both names", r"\max_{x, y \in [0, 1]} xy = 1"),
        (
            r"x^3 \ge 0 \quad \text{(if $x > 0$)}",
            "assumptions",
            r"x \ge 0 \quad \text{(formula 2)}",
        ),
        (r"X \overset{d}{=} -X", "laws", r"X \overset{(d)}{=} -X"),
        (r"x != 0", "factorial", r"x! = 1"),
        (r"\sum_{k=1}^3 k \wedge 2 = 5", "reaches", r"(\sum_{k=1}^3 k) \wedge 2 = 5"),
        (r"1/\sum_{k=1}^2 k \cdot 3 = 1", "reaches", r"3/\sum_{k=1}^2 1/k = 2"),
        (r"x > 0 \implies \inf_x x < 0", "not restrict", r"x > 0 \implies \inf_x x < x"),
        (r"1 \le x \le n \implies x \in [n]", "whole", r"x \in [n] \implies x + 1 \in [2n]"),
        (r"k^2 \ge k - \sum_{k \in [3]} k", "free in", r"m^2 \ge m - \sum_{k \in [3]} k"),
        (
            r"k < d \implies \sum_{i=1}^k x_i^2 = \|x\|^2",
            "all entries",
            r"d < n \implies \sum_{i=1}^d x_i^2 = \|x\|^2",
        ),
        (r"\E_{x \sim P} x = \E_{x \sim Q} x", "law", r"\E_{x \sim P} x = \E_{x \sim P} x^2"),
        (r"\E_{x \sim P} x = \E_{y \sim P} y", "law", r"\E_{x \sim P} x = \E_{y \sim Q} y"),
        (r"x \sim N(m, I) \implies \E x_1 = \E x_2", "shape", r"x \sim N(m, I) \implies \E x = m"),
        (r"\sum_{k < 0} 1/k^2 = 0", "range", r"\sum_{k < 2} 1/k^2 = 1"),
        (r"\sum_{i=1}^n \sum_{j>i} 2^{-j} = 1", "how far", r"\sum_{i=1}^n \sum_{j>i} a_j = 1"),
        (r"\sum_{i=2}^3 \sum_{j \ne i} 1 = 2", "how far", r"\sum_{i=1}^3 \sum_{j \ne i} 1 = 6"),
        (r"\argmin_x x^{2} + c = 0", "reaches", r"\argmin_x (x^{2}) + c = 0"),
        (r"x < 0 \implies \lim_{x \to 0} x = 0", "right", r"x < 0 \implies \lim_{x \to 0^-} x = 0"),
        (r"a_{t_0} \le \sum_t a_t", "a term", r"a^* \le \sum_t a_t"),
        (r"A_{mn} \le \tr A", "an entry", r"A_{ij} \le \tr A"),
        (r"U^\top U = I_k \implies \tr U^\top U = k", "size", r"U^\top U = I_k \implies U = U"),
        (
            r"X_1 \sim N(0, 1) \implies \sum_i X_i = 0",
            "one of",
            r"X_1 \sim N(0, 1) \implies X_2 = 0",
        ),
        (r"A_{ij} \sim N(0, 1) \implies \tr A = 0", "entry", r"A \sim N(0, 1) \implies \tr A = 0"),
        (
            r"a_i \in \mathbb{Z} \implies \sum_i a_i = 0",
            "whole",
            r"a \in \mathbb{Z} \implies a = 0",
        ),
        (r"x + y \in [3] \implies x^2 \ge x", "whole", r"x + 1 \in [3] \implies x^2 \ge x"),
        (
            r"x \in \{0.5, \dots, n\} \implies x > 0",
            "dots",
            r"x \in \{m, \dots, n\} \implies x > 0",
        ),
        (r"\log n/\delta = 0", "argument", r"\log n/\epsilon = 0"),
        (r"\log x_1/x_2 = 0", "argument", r"\log x_1/x_1 = 0"),
        (r"\frac{d}{dt} \|w\|^2 = 0", "function of", r"\frac{d}{dt} t\|w\|^2 = 0"),
        (r"\int_1^2 dx/x = 1", "outside", r"\int_1^2 dx/y = 1"),
        (r"\int_0^1 x \, dF(x) = 1", "measure", r"\int_0^1 \mu \, d\mu = 1"),
        (r"\frac{d x^2}{dx}(a) = 2a", "point", r"\frac{d x^2}{dx}(a + 1) = 2a"),
    ],
)
def test_a_usual_meaning_that_is_not_the_reading_is_refused(unclear, reason, clear):
    with pytest.raises(InputError, match=reason):
        Context.of([f"${unclear}$"])
    Context.of([f"${clear}$"])


@pytest.mark.parametrize(
    ("unclear", "options", "reason", "clear"),
    [
        ("n!=n*(n - 1)!", {}, "factorial", "n!=0"),
        ("x < 1 for all 0 < x, y < 1", {}, "both names", "x < 1 for all 0 < x < 1, y < 1"),
        ("x*y > 0 for all x, y > 0", {}, "on x too", "x*y > 0 for all y > 0, x"),
        ("sum(a_ell, ell, 1, 3) == 0", {}, "not vary", "sum(a_ell, k, 1, 3) == 0"),
        ("$KL > 0$", {"let": {"KL": "1"}}, "product of letters", r"$\mathrm{KL} > K L$"),
        ("$e > 2$", {"assume": ["e > 0"]}, "Euler", r"$\mathit{e} > 2$"),
        (r"$\nabla_w f(w_t) = 0$", {"declare": ["f: convex"]}, "point", r"$\nabla_w f(2w) = 0$"),
    ],
)
def test_two_readings_are_refused_in_their_setting(unclear, options, reason, clear):
    with pytest.raises(InputError, match=reason):
        Context.of([unclear], **options)
    Context.of([clear], **options)


def test_a_law_does_not_vary_along_a_sequence():
    for text in (r"$X_i \sim \mathrm{Ber}(p_i)$", "X: sequence, bernoulli(p_i)"):
        with pytest.raises(InputError, match="alike"):
            read_declarations([text])
    read_declarations([r"$X_i \sim \mathrm{Ber}(p_0)$"])


@pytest.mark.parametrize(
    ("claim", "options", "caution", "plain"),
    [
        (r"$x_+ \ge x$", {}, "positive part", r"$x_+ \ge y$"),
        ("$y' = 2x$", {"let": {"y": "x^2"}}, "derivative", "$z' = 2x$"),
        (r"$\eta_T = 1$", {"let": {"eta_t": "1"}}, "another index", r"$\eta = 1$"),
        ("$g(x + 1) = 1$", {"let": {"g": "x^2"}}, "product", r"$g \cdot (x + 1) = 1$"),
        (r"$\lambda < 1$", {"assume": ["lam < 1"]}, "no such name", "lam < 0"),
        ("x^T*y == y^T*x", {}, "transpose", "x^T == T"),
        (r"$\log(1 + x)^n = 0$", {}, "whole argument", r"$\log(1 + x)^2 = 0$"),
    ],
)
def test_a_refutation_points_out_the_other_reading(claim, options, caution, plain):
    assert caution in Context.of([claim], **options).guesses[0]
    assert not Context.of([plain], **options).guesses


@pytest.mark.parametrize(
    ("claim", "false", "options"),
    [
        (r"\begin{gather} 1 + 1 = 2 \\ -1 - 1 = -2 \end{gather}", "-3 ", {}),
        (r"$\mathrm{sign}(-1) = -2 $", "-1 ", {"let": {"sign(w)": "2*w"}}),
        (r"$X_i \sim N(-2, 1) \implies \E X_1 = -2 $", "-1 ", {}),
    ],
)
def test_what_has_one_usual_meaning_gets_it(claim, false, options):
    assert check(claim, effort="quick", **options).verdict == "proved"
    assert check(claim.replace("-2 ", false), effort="quick", **options).verdict == "refuted"
