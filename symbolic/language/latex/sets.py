r"""What follows \in and \sim: intervals, [n], spaces such as \mathbb{R}^d, and laws."""

import re
from typing import TYPE_CHECKING

from symbolic.language.latex.symbols import take_glyph
from symbolic.language.latex.tokens import Tokens, spelling, split
from symbolic.language.tree import (
    OF_SORT,
    Chain,
    Logic,
    Name,
    Negate,
    Node,
    call,
    names,
    whole,
)

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_SIGNS = {"+": ">=", r"\ge0": ">=", "++": ">", ">0": ">"}
_CONES = {"+": "psd", "++": "pd"}
_LAWS = {
    "normal": "N|N_cal|Normal",
    "uniform": "U|U_cal|Unif|Uniform",
    "bernoulli": "Ber|Bern|Bernoulli",
    "rademacher": "Rad|Rademacher",
    "binomial": "Bin|Binom|Binomial",
    "poisson": "Poi|Pois|Poisson",
    "exponential": "Exp|Exponential",
    "laplace": "Lap|Laplace",
}
_DOTS = re.compile(r"\\[lc]?dots[cb]?|\.\.\.")


def membership(reader: "ValueCursor", member: Node) -> Node:
    r"""The condition that the set after \in puts on the member."""
    if not reader.peek().closing or reader.at("{"):
        return _in_space(reader, member)
    group = reader.take()
    parts = split(group.inside, ",")
    if group.text + group.closing == "[]" and len(parts) == 1:
        return _counted(reader, member, whole(1), reader.value(parts[0]))
    if group.text == r"\{" and len(parts) > 2 and _DOTS.fullmatch(spelling(parts[-2])):
        *first, last = (reader.value(part) for part in (*parts[:-2], parts[-1]))
        is_whole = not {"/", ".", r"\frac"} & {token.text for token in parts[0]}
        if (len(first) == 1 and is_whole) or first in ([whole(0), whole(1)], [whole(1), whole(2)]):
            return _counted(reader, member, first[0], last)
    ends = reader.values(group.inside) if group.text in ("(", "[", r"\{") else []
    if group.text == r"\{":
        equations = tuple(Chain((member, value), ("==",)) for value in ends)
        return Logic("or", equations) if len(equations) > 1 else equations[0]
    if len(ends) != 2 or ends == [Negate(Name("oo")), Name("oo")]:
        raise reader.place(group).error(
            r"After \in, give an interval such as (0, 1].",
            "Symbols are real unless they are listed as integers.",
        )
    left, right = "<" + "=" * (group.text == "["), "<" + "=" * (group.closing == "]")
    if ends[1] == Name("oo"):
        return Chain((ends[0], member), (left,))
    if ends[0] == Negate(Name("oo")):
        return Chain((member, ends[1]), (right,))
    return Chain((ends[0], member, ends[1]), (left, right))


def _counted(reader: "ValueCursor", member: Node, first: Node, last: Node) -> Node:
    bounds = Chain((first, member, last), ("<=", "<="))
    if clues := reader.notation.clues:
        clues.counted.append(bounds)
        clues.integers |= names(member)
        clues.lengths += [last] if first == whole(1) else []
    return bounds


def _in_space(reader: "ValueCursor", member: Node) -> Node:
    place, glyph = reader.place(), take_glyph(reader)
    below, above = reader.scripts()
    space, mark = glyph.name if glyph else "", spelling(below or ())
    if space == "R_bb" and spelling(above or ()) == "+":
        mark, above = "+", None
    if space == "R_bb" and above is None and mark in _SIGNS:
        return Chain((member, whole(0)), (_SIGNS[mark],))
    sizes = [reader.value(size) for size in split(above, r"\times")] if above else []
    if space == "R_bb" and not mark and len(sizes) < 3:
        return call(OF_SORT, member, call(("real", "vector", "matrix")[len(sizes)], *sizes))
    if space == "Z_bb" and not mark and not sizes:
        return call(OF_SORT, member, call("integer"))
    # Without a + the same letter may be a sphere.
    if space in ("S_bb", "S_cal", "S") and mark in ("+", "++") and len(sizes) == 1:
        return call(OF_SORT, member, call("matrix", *sizes, *sizes), call(_CONES[mark]))
    raise place.error(
        "This set is not read.",
        r"Give an interval, [n], \mathbb{Z}, \mathbb{R}^d or \mathbb{R}^{n \times d}.",
    )


def law(reader: "ValueCursor", subject: Node) -> Node | None:
    r"""The sort that `\sim` and a law give the subject. None, not moving, if no law follows."""
    start = reader.index
    glyph = take_glyph(reader) if reader.accept(r"\sim") else None
    word = glyph.name if glyph else ""
    name = next((name for name, spelled in _LAWS.items() if re.fullmatch(spelled, word)), "")
    parts: list[Tokens] = split(reader.take().inside, ",") if reader.at("(", "[") else []
    if word == "chi":
        below, above = reader.scripts()
        parts = [below] if below else split(reader.take().inside, ",")
        name = "chi2" if spelling(above or ()) == "2" and parts[0] else ""
    is_letter = len(word.removesuffix("_cal")) == 1
    if not name or not reader.at("") or (is_letter and len(parts) != 2):
        reader.index = start
        return None
    return call(OF_SORT, subject, call(name, *map(reader.value, parts)))
