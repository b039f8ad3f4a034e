"""A formula as clauses: chains of sides and relations, with the words that stand between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from symbolic.documents.tidying import BLOCK, RELATIONS, tidied
from symbolic.language.latex.tokens import Token, Tokens, spelling
from symbolic.language.limits import MAX_LATEX_DEPTH

_OPENING = re.compile(r"[{(\[]|\\\{|\\l(angle|floor|ceil)|\\begin\{.*")
_CLOSING = re.compile(r"[})\]]|\\\}|\\r(angle|floor|ceil)|\\end\{.*")
_JOINING = frozenset({"+", "-", r"\cdot", r"\times", "/", r"\pm", r"\otimes", r"\circ"})
_AS_WORDS = {
    r"\forall": ("for", "all"),
    r"\exists": ("exists",),
    r"\implies": ("implies",),
    r"\iff": ("iff",),
    r"\and": ("and",),
    r"\or": ("or",),
    r"\because": ("since",),
    **{mark: (mark,) for mark in ",;:"},
}
_PROSE = re.compile(
    r"(and|or|for|if|iff|where|with|when|by|since|because|as|so|then|s\.?t\.?|otherwise|a\.s\.?"
    r"|i\.e\.|w\.h\.p\.?|w\.p\.|[(,.].*|subjectto)",
    re.IGNORECASE,
)


@dataclass
class Clause:
    """`relations` part the `sides`. `words` stand before it in its formula.

    `others` share its relation, as `a` in `a, b > 0`. One that `enumerates` is `i = 1, ..., n`.
    """

    words: tuple[str, ...] = ()
    sides: list[Tokens] = field(default_factory=lambda: [()])
    relations: list[Token] = field(default_factory=list)
    others: list[Tokens] = field(default_factory=list)
    enumerates: bool = False
    last: Tokens = ()  # the n of that
    skips: bool = False  # as t = 2, 4, ..., T does
    is_beside: bool = False  # it follows another clause in its row

    def extend(self, units: list[Tokens]) -> None:
        for unit in units:
            if unit[0].text in RELATIONS:
                self.relations.append(unit[0])
                self.sides.append(())
            else:
                self.sides[-1] += unit


def clauses(tokens: Tokens) -> list[Clause]:
    """Brackets that do not match cost only the sides that hold them."""
    found: list[Clause] = []
    main: Clause | None = None
    words: tuple[str, ...] = ()
    for row in _rows(list(_units(tidied(tokens)))):
        is_beside = False
        for part in _parts([unit for unit in row if unit[0].text != r"\vdots"]):
            if isinstance(part, str):
                words += (part,)
                continue
            is_free = not is_beside and not any(word.isalpha() for word in words[-1:])
            if main and (part[0][0].text in RELATIONS or (is_free and _continues(main, part, row))):
                main.extend(part)
            else:
                found.append(Clause(words, is_beside=is_beside))
                found[-1].extend(part)
                if not is_beside or main is None or not main.relations or "implies" in words:
                    main = found[-1]
            words, is_beside = (), True
        words = words[-1:] if words[-1:] in ((",",), ("and",), ("where",)) else ()
    return _with_lists(found)


def _units(tokens: Tokens) -> Iterator[Tokens]:
    """Single tokens, whole brackets, and scripts with their arguments."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for index, token in enumerate(tokens):
        text = token.text
        if text == r"\left" or (_OPENING.fullmatch(text) and not _is_sized(tokens, index)):
            opened = [*opened[-MAX_LATEX_DEPTH:], index]
        elif text == r"\right" or (_CLOSING.fullmatch(text) and not _is_sized(tokens, index)):
            partner = {"}": "{", r"\right": r"\left"}.get(text)
            kinds = [t if (t := tokens[i].text) in ("{", r"\left") else None for i in opened]
            if partner in kinds and (partner or kinds[-1] is None):
                while kinds.pop() != partner:
                    opened.pop()
                ends[opened.pop()] = index + (text == r"\right")
    index = 0
    while index < len(tokens):
        start = index + (tokens[index].text in ("^", "_", r"\text"))
        end = ends.get(start, start)
        yield tokens[index : end + 1]
        index = end + 1


def _is_sized(tokens: Tokens, index: int) -> bool:
    return index > 0 and tokens[index - 1].text in (r"\left", r"\right")


def _rows(units: list[Tokens]) -> list[list[Tokens]]:
    rows: list[list[Tokens]] = [[]]
    pending = units[::-1]
    while pending:
        unit = pending.pop()
        is_whole = unit[0].text == "{" and len(unit) > 2 and _stands_alone(rows[-1], pending)
        inner = list(_units(unit[1:-1])) if is_whole else []
        if unit[0].text == BLOCK and pending and (rows_inside := _of_array(pending[-1])):
            pending[-1:] = reversed(rows_inside)
        elif any(part[0].text in RELATIONS for part in inner):  # as from \boxed{a = b}
            pending += reversed(inner)
        elif unit[0].text == "\\\\":
            rows.append([])
        else:
            rows[-1].append(unit)
    return rows


def _of_array(block: Tokens) -> list[Tokens]:
    """The contents of an array that lays out relations, and is no matrix."""
    if len(block) < 5 or block[1].text != r"\begin{array}":
        return []
    _, *inside = _units(block[2:-2])
    return inside if any(unit[0].text in RELATIONS for unit in inside) else []


def _stands_alone(before: list[Tokens], after: list[Tokens]) -> bool:
    ends = ("\\\\", ".", ",", "&")
    return all(u[0].text == "&" for u in before) and all(u[0].text in ends for u in after[-1:])


def _parts(row: list[Tokens]) -> Iterator[str | list[Tokens]]:
    """The row's words, and the runs of mathematics between them."""
    run: list[Tokens] = []
    for index, unit in enumerate(row):
        text, later = unit[0].text, (u[0].text for u in row[index + 1 : index + 20])
        following = next((t for t in later if t not in ("&", r"\quad")), "")
        said = _said(unit, is_apart=bool(index) and row[index - 1][0].text in ("&", r"\quad"))
        is_name = text == r"\text" and not run and following in RELATIONS and said and len(said) < 5
        if is_name and said and not _PROSE.fullmatch(str(said[0])):  # as \text{the regret} = ...
            said = None
        if text in ("&", r"\quad"):
            neighbours = {run[-1][0].text if run else "=", following}
            has_relation = any(u[0].text in RELATIONS for u in run)
            if neighbours & (RELATIONS | _JOINING) or (text == "&" and not has_relation):
                continue
            said = []
        elif text == "." and not (following.isdigit() and not row[index + 1][0].gap):
            said = []
        if said is None:
            run.append(unit)
            continue
        if run:
            yield run
        run = []
        yield from said
    if run:
        yield run


def _said(unit: Tokens, *, is_apart: bool) -> list[str | list[Tokens]] | None:
    """The words and formulas of a unit that is prose. None if it is mathematics."""
    first = unit[0].text
    if first in _AS_WORDS:
        return list(_AS_WORDS[first])
    if first in ("(", "[", r"\left") and (is_apart or unit[0].gap > 1):
        is_remark = any(token.text in (r"\text", r"\because") for token in unit[1:3])
        if is_remark or (
            is_apart and any(part[0].text in RELATIONS for part in _units(unit[1:-1]))
        ):
            return ["since", *_parts(list(_units(unit[1:-1])))]
    inside = unit[2:-1]
    has_blank = any(token.gap for token in unit[2:])
    if first != r"\text" or not (has_blank or is_apart or _PROSE.fullmatch(spelling(inside))):
        return None
    if is_apart and not has_blank and not _PROSE.fullmatch(spelling(inside)) and len(inside) < 7:
        return None
    said: list[str | list[Tokens]] = []
    pieces: list[list[Token]] = [[]]
    for token in inside:
        pieces.append([]) if token.text == "$" else pieces[-1].append(token)
    for index, piece in enumerate(pieces):
        prose = "".join(" " * bool(t.gap) + t.text for t in piece).lower().replace("s.t", "such")
        said += _parts(list(_units(tuple(piece)))) if index % 2 else re.findall("[a-z]+", prose)
    return said


def _continues(main: Clause, part: list[Tokens], row: list[Tokens]) -> bool:
    """Whether the first run of a row carries on the last side."""
    last = main.sides[-1]
    has_relation = any(unit[0].text in RELATIONS for unit in part)
    if not last or last[-1].text in _JOINING:
        return True
    if part[0][0].text in _JOINING:
        # "-c &= d" is a new equation, but "&- c" carries on the right side of the last.
        return not (has_relation and main.relations and row[0][0].text != "&")
    return not (has_relation and main.relations)


def _with_lists(found: list[Clause]) -> list[Clause]:
    """Join the parts of `a, b > 0` and of `i = 1, ..., n`."""
    joined: list[Clause] = []
    for clause in found:
        last = joined[-1] if joined else None
        if last is None or clause.words != (",",):
            joined.append(clause)
        elif not last.relations:
            others = [*last.others, last.sides[0]]
            joined[-1] = replace(clause, words=last.words, others=others, is_beside=last.is_beside)
        elif not clause.relations:
            last.enumerates = last.relations[-1].text == "="
            pair = spelling(last.last or last.sides[-1]), spelling(clause.sides[0])
            last.skips |= (
                all(map(str.isdecimal, pair)) and abs(int(pair[0][:9]) - int(pair[1][:9])) > 1
            )
            last.last = clause.sides[0]
        else:
            joined.append(clause)
    return joined
