"""Steps that hold under one reading of their context and not under the one that is meant."""

import pytest

from phicurve import check_paper

# Each text ends in a step. It is proved with the first filling, and has the status with the second.
LETTERS = [
    (r"Let $a_j \le 1$ for ? $j$. So \[ a_1 + a_2 \le 2. \]", "all", "some", "open"),
    (r"Let $X \sim N(0, 1)$. So \[ \mathbb{E}[X ?] = 0. \]", "", r"\mid X > 0", "open"),
    (r"\[ \mathbb{E}[? X] = ? \mathbb{E}[X] \]", r"\mu", r"\hat\mu", "conditional"),
    (r"\[ \mathbb{E}_{?}[a X] = a \mathbb{E}_{?}[X] \]", "t", "s,a", "conditional"),
    (r"Let $w \in \mathbb{R}?$. So \[ |w \cdot x| = |w| |x|. \]", "", "^d", "open"),
    (r"Let $w, x \in \mathbb{R}?$. So \[ (w \cdot x) x = (x \cdot x) w. \]", "", "^d", "open"),
    (r"Let $x, b \in \mathbb{R}?$. So \[ x x' b = x' x b. \]", "", "^d", "open"),
    (r"Let $t, ? > 0$. So \[ \Pr(X \ge t) \le E[X]/t. \]", "X", "s", "conditional"),
    (r"Let $? > 0$. \[ \sup_{\|w\| \le B} w^\top v = B \|v\| \]", "B", "s", "conditional"),
    (r"\[ \frac{d}{dt} (t ?) = ? \]", "c", "w", "open"),
    (r"Let $E[f(h)] \le 1$ for all $h$. \[ E[f(?)] \le 1 \]", "h^*", r"\hat h", "conditional"),
    (r"Let $m = E[X ?]$. So \[ E[m X] = m E[X]. \]", "", r"\mid Y", "conditional"),
    (r"\[ E[\sum_{s=1}^{?} X_s] = \sum_{s=1}^{?} E[X_s] \]", "n", "N_t", "open"),
]
SWAP, TWICE = r" So \[ AB = BA. \]", r" So \[ 2a \le 2b. \]"
WORDS = [
    (r"Let $A, B \in \mathbb{?$." + SWAP, "R}", "S}^d_+", "open"),
    (r"Let $A$ and $B$ be ?." + SWAP, "reals", r"$n \times n$ matrices", "open"),
    (r"\[ (? + A)(? + B) = (? + B)(? + A) \]", "1", "I", "open"),
    (r"Let $\|\cdot\|$ be ? norm. So \[ \|x\|^2 = x^\top x. \]", "the Euclidean", "any", "open"),
    (r"Logarithms are ?. So \[ \log 3 \le 1.2. \]", "natural", "in base 2", "refuted"),
    (r"Let $R$ be ?. So \[ R(u - v) + R(v - u) = 0. \]", "a radius", "the loss", "open"),
    (r"\[ V^? V^? = V^{2?} \]", "n", r"\pi ", "open"),
    (r"\[ ?^0 y = y \]", r"\gamma", "x", "open"),
    (r"Let $? \in (0, 1)$. So \[ \pi + 1 \ge 2 + 2. \]", "p", r"\pi", "suspect"),
    (r"Let $r$ be the ?. \[ \mathbb{E}[rX] = r \mathbb{E}[X] \]", "rank", "reward", "conditional"),
]
SUM, MEAN = r" So \[ \sum_{i=1}^n a_i \le n. \]", r" So \[ \mathbb{E}[X] \le 1. \]"
SCOPES = [
    (r"\begin{proof} If $a \le b$ we ?." + TWICE, "go on", "are done", "open"),
    (r"\begin{proof} Suppose $a \le b$. This is ?." + TWICE, "fine", "absurd", "conditional"),
    (r"\begin{proof} \item Suppose $a \le b$. ?" + TWICE, "", r"\item", "conditional"),
    (
        "\\begin{proof} ? $a \\le b$. Then $a - b \\le 0$.\n\n" + TWICE,
        "Assume",
        "First assume",
        "conditional",
    ),
    (
        r"\begin{lemma} ? if $a \le b$, then $c \le d$. \end{lemma} \begin{proof}" + TWICE,
        "",
        r"We have $u \le v$. Moreover,",
        "conditional",
    ),
    (r"\begin{proof} We ? $a \le b$." + TWICE, "have", "would like", "open"),
    ("? $v = u + 1$.\n\n" + r"So \[ v - u = 1. \]", "Set", "If it errs, set", "open"),
    (
        "Let $A$ be psd. Let $A$ be ? matrix. " + r"So \[ A^\top x = A x. \]",
        "a",
        "an arbitrary",
        "open",
    ),
    (r"Suppose $a_i \le 1$ for all $i$ ?." + SUM, "", "after the first", "open"),
    (r"Let $?$ be the best. Then $a_i \le 1$." + SUM, "u", "i", "open"),
    (r"\subsection{?} Assume $a \le b$. \subsection{B}" + TWICE, "A", "Easy case", "conditional"),
    (r"We have $a = b$ ?." + TWICE, "again", "in distribution", "open"),
    (r"Let $X \sim N(0, 1)$. Let $? \sim P$. So \[ E[X^2] = 1. \]", "Y", "X", "open"),
    (r"Let $a \in \{?, \dots, 1\}$. So \[ a^2 \ge a. \]", "0", "1/n", "conditional"),
    ("Let $a \\le b$.\n\nFor ?," + TWICE, "now", "all $a$", "conditional"),
    (r"In this ?, assume $a \le b$. \subsection{B}" + TWICE, "section", "subsection", "open"),
    (r"Let $a_i = 1 - i$ for $i > ?$." + SUM, "0", "k", "open"),
    (r"On the ?, $X \le 1$." + MEAN, "whole", "good event", "open"),
]
REASONS = [
    (r"Here $C$ ?. So \[ C n + C n = C n. \]", "is fixed", "may change from line to line"),
    (r"?, \[ (1 - h)^2 = 1 - 2h. \]", "Expanding", "Roughly"),
    (r"Let $Q = ?(2(a + b), 1)$. So \[ Q = ?(2a + b, 1). \]", "G", "N"),
]


def status(tmp_path, text):
    (tmp_path / "main.tex").write_text(text)
    return check_paper(tmp_path / "main.tex", jobs=1, cache=False).steps[-1].status


@pytest.mark.parametrize(("text", "sound", "other", "expected"), [*LETTERS, *WORDS, *SCOPES])
def test_a_step_is_proved_only_as_it_is_meant(tmp_path, text, sound, other, expected):
    assert status(tmp_path, text.replace("?", sound)) == "proved"
    assert status(tmp_path, text.replace("?", other)) == expected


@pytest.mark.parametrize(("text", "plain", "reason"), REASONS)
def test_words_that_explain_a_step_keep_it_from_an_alarm(tmp_path, text, plain, reason):
    assert status(tmp_path, text.replace("?", plain)) == "suspect"
    assert status(tmp_path, text.replace("?", reason)) == "open"


TIMED = r"Let $w \ge 0$, and take $w(t) \ge 0$. "
HABIT = r"Let $T > 0$. Take $a^T b$, $b^T c$, $c^T d$ and $d^T a$. "


@pytest.mark.parametrize(
    ("text", "right", "slip"),
    [
        (r"Let $x \in \mathbb{R}^d$. \[ \langle x, 2x \rangle = 2 \|x\|? \]", "^2", ""),
        (r"\[ 2 e^{p - 2p} = ? e^{-p} \]", "2", "3"),
        (r"\[ \sum_{i=1}^n 2(a_i - b_i) = \sum_{i=1}^n 2a_i ? 2b_i \]", "-", "+"),
        (HABIT + r"\[ x^T (y + z) = ? (y + z)^T x \]", "", "2"),
        (TIMED + r"\[ w(t+1) (a + b)^2 = w(t+1) (a^2 + ?ab + b^2) \]", "2", "3"),
    ],
)
def test_a_slip_raises_an_alarm_where_habit_settles_the_reading(tmp_path, text, right, slip):
    assert status(tmp_path, text.replace("?", right)) == "proved"
    assert status(tmp_path, text.replace("?", slip)) == "suspect"


def test_what_a_fact_ties_to_a_random_term_is_random_too(tmp_path):
    text = r"Suppose $2X = u + 1$ and $u > 0$. Then \[ E[X^2] ? (E[X])^2 \]"
    assert status(tmp_path, text.replace("?", r"\ge")) == "proved"
    assert status(tmp_path, text.replace("?", r"\le")) == "suspect"


def test_no_other_base_is_tried_for_the_logarithm_of_a_random_term(tmp_path):
    assert status(tmp_path, r"\[ E[2X] + X^2 \log 4 = 2E[X] + 3 X^2 \log 2 \]") == "suspect"


def test_a_matrix_is_as_positive_as_its_root_needs(tmp_path):
    text = r"Let $D \in \mathbb{R}^{n \times n}$. \[ \|D^{1/2} x\|^2 = ? x^\top D x \]"
    assert status(tmp_path, text.replace("?", "")) == "proved"
    assert status(tmp_path, text.replace("?", "2")) == "suspect"


def test_a_matrix_without_a_root_is_not_taken_as_positive(tmp_path):
    text = r"Let $D \in \mathbb{R}^{n \times n}$. \[ x^\top D x + ? \ge 0 \]"
    assert status(tmp_path, text.replace("?", r"\|D^{1/2} x\|")) == "proved"
    assert status(tmp_path, text.replace("?", r"\|D x\|")) == "open"
