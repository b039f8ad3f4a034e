"""Numbers as spreadsheets, other languages and other countries spell them."""

import re
from collections.abc import Iterable

# Spellings of a missing value. A row that holds one is a row of data, not a header.
MISSING = frozenset(
    {"na", "n/a", "nan", "null", "none", "missing", "#n/a", "?", "-", "inf", "-inf"}
)

_SPELLING = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_NUMBER = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?P<whole>[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:[eEdD](?P<exponent>[-+]?\d+))?"
    )
    for mark, other in (".,", ",.")
}


def number(text: str, mark: str) -> float | None:
    """The value of `text` where `mark` is the decimal mark, or None if it is not a number.

    >>> number("1.234,5", ","), number("−1.5D-3", "."), number("0,5", ".")
    (1234.5, -0.0015, None)
    """
    parts = _NUMBER[mark].fullmatch(text.translate(_SPELLING).strip())
    if parts is None or not (parts["whole"] or parts["fraction"]):
        return None
    whole = "".join(filter(str.isdecimal, parts["whole"]))
    return float(f"{parts['sign']}{whole}.{parts['fraction'] or ''}e{parts['exponent'] or 0}")


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of most of the cells that can be read in only one way.

    >>> evident_mark(["1,234", "0,5"]), evident_mark(["1,234", "7"])
    (',', None)
    """
    lead = sum((number(cell, ".") is None) - (number(cell, ",") is None) for cell in cells)
    return None if lead == 0 else "," if lead > 0 else "."
