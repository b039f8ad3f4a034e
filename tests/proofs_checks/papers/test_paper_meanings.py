"""Steps that hold under one reading of their context and not under the one that is meant."""

import pytest

from phicurve import check_paper

# Each text ends in a step. It is proved with the first filling, and has the status with the second.
LETTERS = [
    (r"Let $a_j \le 1$ for ? $j$. So \[ a_1 + a_2 \le 2. \]", "all", "some", "open"),
    (r"Let $X \sim N(0, 1)$. So \[ \mathbb{E}[X ?] = 0. \]", "", r"\mid X > 0", "open"),
    (r"\[ \mathbb{E}[? X] = ? \mathbb{E}[X] \]", r"\mu", r"\hat\mu", "conditional"),
    (r"\[ \mathbb{E}_{?}[a X] = a \mathbb{E}_{?}[X] \]", "t", "s,a", "conditional"),
    (r"Let $w, x \in \mathbb{R}?$. So \[ |w \cdot x| = |w| |x|. \]", "", "^d", "open"),
    (r"Let $w, x \in \mathbb{R}?$. So \[ (w \cdot x) x = (x \cdot x) w. \]", "", "^d", "open"),
    (r"Let $x, b \in \mathbb{R}?$. So \[ x x' b = x' x b. \]", "", "^d", "open"),
    (r"\[ \frac{d}{dt} (t ?) = ? \]", "c", "w", "open"),
]


def status(tmp_path, text):
    (tmp_path / "main.tex").write_text(text)
    return check_paper(tmp_path / "main.tex", jobs=1, cache=False).steps[-1].status


@pytest.mark.parametrize(("text", "sound", "other", "expected"), LETTERS)
def test_a_step_is_proved_only_as_it_is_meant(tmp_path, text, sound, other, expected):
    assert status(tmp_path, text.replace("?", sound)) == "proved"
    assert status(tmp_path, text.replace("?", other)) == expected
