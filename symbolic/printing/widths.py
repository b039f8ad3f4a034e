"""An estimate of how wide the printer's own LaTeX is, in points at a size of 10."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_SCRIPT = 0.75
_UNSEEN = (
    *("left", "right", "mathrm", "mathit", "mathcal", "operatorname", "text"),
    *("hat", "bar", "tilde", "bigl", "bigr", "Bigl", "Bigr"),
)
_WIDTHS = {
    **{"\\" + name: 0.6 for name in _UNSEEN},
    **{"\\" + name: 16.0 for name in ("exp", "log", "sin", "cos", "tan", "det", "lim", "sum")},
    **{"\\" + name: 20.0 for name in ("min", "max", "sinh", "cosh", "tanh", "sup")},
    **dict.fromkeys(("+", "-", r"\times"), 12.3),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\to"), 13.5),
    **dict.fromkeys(("(", ")", ",", r"\langle", r"\rangle"), 4.5),
    r"\sqrt": 10.0,
    r"\quad": 10.0,
    r"\,": 1.7,
}


def width(latex: str) -> float:
    r"""
    >>> width(r"\frac{a + b}{c}") < width("a + b + c")
    True
    """
    if latex.count(r"\begin{cases}") == 1:
        before, body, after = re.split(r"\\(?:begin|end)\{cases\}", latex)
        rows = (row.split("&") for row in body.split(r"\\"))
        columns = sum(max(map(width, column)) for column in zip(*rows, strict=True))
        return width(before) + 22 + columns + width(after)
    return _group(iter(_TOKEN.findall(latex)))


def _group(tokens: Iterator[str]) -> float:
    total = 0.0
    for token in tokens:
        if token == "}":
            break
        total += _item(token, tokens)
    return total


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group(tokens)
    if token in ("^", "_"):
        return _SCRIPT * _item(next(tokens), tokens) + 0.5
    if token in (r"\frac", r"\binom"):
        parts = [_item(next(tokens), tokens) for _ in range(2)]
        return max(parts) + (3 if token == r"\frac" else 15)
    return _WIDTHS.get(token, 7.8 if token[-1].isupper() or token[1:2].isupper() else 5.6)
