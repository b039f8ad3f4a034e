"""Equations as the content of one display, in aligned lines that fit a column of two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from symbolic.language.notation import Notation
from symbolic.language.tree import (
    Call,
    Infix,
    Negate,
    Node,
    Power,
    children,
    infix,
    is_product,
    is_sum,
    join,
    names,
    whole,
)
from symbolic.printing.latex import Typesetter
from symbolic.printing.text import Level, level
from symbolic.printing.widths import width

# In points. The column of a two-column article has 229.
_COLUMN = 222.0
_INDENT = 24.0
_HEADS = {
    "exp": r"\exp",
    "log": r"\log",
    **{f: rf"\operatorname{{{f}}}" for f in ("tr", "equivalent")},
}


@dataclass(frozen=True)
class Row:
    """`left` = `right`, or either side alone. `heading` is LaTeX for a line of its own above."""

    left: Node | None
    right: Node
    heading: str = ""


@dataclass(frozen=True)
class _Piece:
    """LaTeX that stays on one line. If that line begins with it, it takes the `joint`."""

    latex: str
    joint: str = ""
    starts_line: bool = False


def to_display(rows: Sequence[Row], notation: Notation, notes: Sequence[str] = ()) -> str:
    """The rows, then the `notes`, which are LaTeX. One line alone needs no environment."""
    sides = (side for row in rows for side in (row.left, row.right) if side is not None)
    setter = Typesetter(notation, frozenset().union(*map(names, sides)), is_displayed=True)
    lefts = [setter.latex(row.left) if row.left else "" for row in rows]
    margin = max((w for w in map(width, lefts) if w <= _COLUMN / 4), default=0)
    breaker, lines = _Breaker(setter, _COLUMN - margin), []
    for row, left in zip(rows, lefts, strict=True):
        lines += [f"& {row.heading}"] * bool(row.heading)
        for pieces in breaker.alternatives(row.right):
            if row.left is None:
                lines += breaker.lines("&", pieces)
            elif width(left) <= margin:
                lines += breaker.lines(f"{left} &", _after("= ", pieces))
            else:
                lines += breaker.lines("&", [*breaker.pieces(row.left), *_after("= ", pieces)])
    lines += (f"& {note}" for note in notes)
    if len(lines) == 1:
        return lines[0].replace("&", "", 1).strip()
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"


def _after(prefix: str, pieces: list[_Piece]) -> list[_Piece]:
    return [replace(pieces[0], latex=prefix + pieces[0].latex), *pieces[1:]]


def _before(pieces: list[_Piece], suffix: str) -> list[_Piece]:
    return [*pieces[:-1], replace(pieces[-1], latex=pieces[-1].latex + suffix)]


@dataclass(frozen=True)
class _Breaker:
    setter: Typesetter
    room: float

    def lines(self, start: str, pieces: list[_Piece]) -> list[str]:
        lines = [pieces[0].latex]
        for piece in pieces[1:]:
            longer = f"{lines[-1]} {piece.latex}"
            if piece.starts_line or width(longer) > self.room:
                lines.append(rf"\quad {piece.joint}{piece.latex}")
            else:
                lines[-1] = longer
        return [start + (" " if start == "&" else "") + lines[0], *("&" + x for x in lines[1:])]

    def alternatives(self, node: Node) -> Iterator[list[_Piece]]:
        """The node, or each of its cases with its condition if they do not fit side by side."""
        is_cases = isinstance(node, Call) and node.function == "cases"
        parts = children(node)
        if not is_cases or (len(parts) > 2 and self._fits(self.setter.latex(node))):
            yield self.pieces(node)
            return
        conditions = [rf"\text{{if }} {self.setter.latex(c)}" for c in parts[1::2]]
        for value, condition in zip(parts[::2], [*conditions, r"\text{otherwise}"], strict=False):
            yield [*self.pieces(value), _Piece(rf"\quad {condition}")]

    def _fits(self, latex: str) -> bool:
        return width(latex) <= self.room - _INDENT

    def pieces(self, node: Node) -> list[_Piece]:
        latex = self.setter.latex(node)
        if self._fits(latex):
            return [_Piece(latex)]
        match node:
            case Infix() if is_sum(node):
                return self._terms(node)
            case Infix() if node.operators[-1] == "/":
                return self._quotient(
                    infix(node.operands[:-1], node.operators[:-1]), node.operands[-1]
                )
            case Infix() if "/" not in node.operators:
                return self._factors(node.operands)
            case Negate():
                return _after("-", self._at_least(Level.PRODUCT, node.operand))
            case Power():
                return _before(
                    self._bracketed(node.base), f"^{{{self.setter.latex(node.exponent)}}}"
                )
            case Call("sqrt", (radicand,)):
                return _before(self._bracketed(radicand), "^{1/2}")
            case Call(function, (argument,)) if function in _HEADS:
                inner = replace(self, room=self.room - width(_HEADS[function] + "()"))
                return _after(_HEADS[function], inner._bracketed(argument))
            case Call("dot", (first, second)):
                both = [*_before(self.pieces(first), ","), *self.pieces(second)]
                return _before(_after(r"\Bigl\langle ", both), r"\Bigr\rangle")
        return [_Piece(latex)]

    def _terms(self, total: Infix) -> list[_Piece]:
        pieces = self._at_least(Level.SIGNED, total.operands[0])
        for sign, term in zip(total.operators, total.operands[1:], strict=True):
            first, *rest = _after(f"{sign} ", self._at_least(Level.PRODUCT, term))
            pieces += [replace(first, starts_line=bool(rest)), *rest]
        return pieces

    def _quotient(self, top: Node, bottom: Node) -> list[_Piece]:
        """The short factors over the bottom, and then the others."""
        is_plain = is_product(top) and isinstance(top, Infix) and "/" not in top.operators
        factors = children(top) if is_plain else (top,)
        short = list(takewhile(lambda f: width(self.setter.latex(f)) < _INDENT, factors[:-1]))
        front = infix([join("*", *short or [whole(1)]), bottom], ["/"])
        if not self._fits(self.setter.latex(front)):
            below = _after(r"\Big/ ", self._bracketed(bottom))
            return [*self._at_least(Level.PRODUCT, top), *below]
        return self._factors(factors[len(short) :], _Piece(self.setter.latex(front)))

    def _factors(self, factors: Sequence[Node], *front: _Piece) -> list[_Piece]:
        pieces = list(front)
        for factor in factors:
            first, *rest = self._at_least(Level.POWER, factor)
            if pieces and first.latex[0].isdigit():
                pieces += _after(r"\cdot ", [first, *rest])
            else:
                pieces += [replace(first, joint=r"\times " * bool(pieces)), *rest]
        return pieces

    def _at_least(self, least: Level, node: Node) -> list[_Piece]:
        is_open = isinstance(node, Call) and node.function in ("sum", "product", "limit")
        return self.pieces(node) if level(node) >= least and not is_open else self._bracketed(node)

    def _bracketed(self, node: Node) -> list[_Piece]:
        r"""\left and \right cannot reach across lines, so a broken bracket has a fixed size."""
        if len(pieces := self.pieces(node)) == 1:
            return [_Piece(self.setter.listed(node))]
        return _before(_after(r"\Bigl(", pieces), r"\Bigr)")
