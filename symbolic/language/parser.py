"""Reading text into a syntax tree. The text is only ever matched against a grammar."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from symbolic.core.errors import InputError
from symbolic.language.limits import MAX_BRACKETS, MAX_DEPTH, MAX_LENGTH
from symbolic.language.notation import LATEX_SPAN, SPELLINGS, STANDARD, Notation
from symbolic.language.pasted import respell
from symbolic.language.source import Place
from symbolic.language.terms import plain_subscript, term
from symbolic.language.tree import (
    APPLY,
    IMPLIES,
    INDEX,
    Chain,
    Logic,
    Name,
    Negate,
    Node,
    Power,
    Transpose,
    call,
    depth,
    infix,
)
from symbolic.language.usual import IDENTITIES, primed, usual_name, usual_power

if TYPE_CHECKING:
    from symbolic.language.latex.formulas import LatexReader

__all__ = ["Notation", "parse"]

_NOISE_LEVEL = call("sqrt", Name("s2"))
_OPERAND_STARTS = ("NAME", "NUMBER", "LATEX", "ROOT", "_OPEN", "LSQB")
_CHARACTER_FIXES = {
    "\\": "Put LaTeX between $ signs.",
    "{": "Use round brackets, or put LaTeX between $ signs.",
    "$": "Close the LaTeX with a second $.",
    "|": "Write abs(x) for |x|, and 'or' between conditions.",
    "&": "Write 'and' between conditions.",
    "'": "Write A.T for a transpose and diff(f, x) for a derivative.",
    ".": "A dot may only be a decimal point, or start .T.",
    "≈": "Write f ~ g as x -> a, or bound abs(f - g).",
}


def parse(text: str, *, notation: Notation = STANDARD) -> Node:
    """The tree of an expression, a chain of relations, a condition or an asymptotic statement.

    >>> parse("-x^2") == parse("−x²") == Negate(Power(Name("x"), parse("2")))
    True
    """
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"The text has {len(text):,} characters; the limit is {MAX_LENGTH:,}.",
            "Name its repeated parts with let.",
        )
    if not text.strip():
        raise InputError("The text is empty.", "Write a formula, such as x^2 >= 0.")
    node = _TreeBuilder(text, notation).read()
    if depth(node) > MAX_DEPTH:
        raise Place(text, 0).too_deep()
    return node


@cache
def _grammar() -> Lark:
    grammar = files(__package__).joinpath("plain.lark").read_text(encoding="utf-8")
    return Lark(f"{grammar}\nLATEX: /{LATEX_SPAN}/s", parser="lalr", lexer="basic")


class _TreeBuilder(Transformer_NonRecursive[Token, Node]):
    """Builds the tree of one text: a method for each rule of the grammar."""

    def __init__(self, text: str, notation: Notation) -> None:
        super().__init__(visit_tokens=False)
        self._typed, self._respelled, self._notation = text, respell(text), notation

    def read(self) -> Node:
        try:
            self._check_brackets()
            return self.transform(_grammar().parse(self._respelled.text))
        except UnexpectedCharacters as fault:
            place = self._place(fault.pos_in_stream or 0)
            character = self._typed[place.offset]
            fix = _CHARACTER_FIXES.get(character, "Remove it.")
            raise place.error(f"The character {character!r} has no meaning here.", fix) from None
        except UnexpectedToken as fault:
            raise self._misplaced(fault.token) from None
        except VisitError as fault:
            raise fault.orig_exc from None

    def _place(self, at: Token | int) -> Place:
        offset = at if isinstance(at, int) else at.start_pos or 0
        return Place(self._typed, self._respelled.offsets[offset])

    def _span(self, token: Token) -> tuple[int, int]:
        return self._place(token).offset, self._place((token.end_pos or 0) - 1).offset + 1

    @cached_property
    def _latex(self) -> "LatexReader":
        # Most texts hold no LaTeX, and need not wait for its grammar to load.
        from symbolic.language.latex.formulas import LatexReader

        if self._notation.clues:
            self._notation.clues.has_latex = True
        return LatexReader(self._typed, self._notation)

    def _check_brackets(self) -> None:
        opened: list[Token] = []
        for token in _grammar().lex(self._respelled.text):
            if token in ("(", "["):
                opened.append(token)
                if len(opened) > MAX_BRACKETS:
                    raise self._place(token).error(
                        f"Brackets are nested more than {MAX_BRACKETS} deep.",
                        "Name the inner parts with let.",
                    )
            elif token in (")", "]") and (not opened or opened.pop() + token not in ("()", "[]")):
                raise self._place(token).error(
                    f"This '{token}' closes no bracket of its kind.", "Remove it, or open one."
                )
        if opened:
            raise self._place(opened[-1]).error(
                f"This '{opened[-1]}' is never closed.", "Add the closing bracket."
            )

    def _misplaced(self, token: Token) -> InputError:
        if token.type in ("$END", "_FROM_RIGHT"):
            end = Place(self._typed, len(self._typed.rstrip()))
            return end.error("The text ends too early.", "Complete the formula.")
        place = self._place(token)
        before = self._respelled.text[: token.start_pos].rstrip()
        if token.type in _OPERAND_STARTS and not re.search(r"\bas( +\w+)?$", before):
            return place.error(
                "An operator is missing.", "Write a product with *, as in 2*x or (a + b)*(a - b)."
            )
        fixes = {
            "_COMMA": "Join conditions with 'and'; a decimal takes a point.",
            "_ARROW": "Write limit(f, x, a) == value, or f ~ g as x -> a.",
            "POWER": "Give the power a base, in brackets if it is a root.",
        }
        fix = fixes.get(token.type, "Look for a missing operand or a doubled operator.")
        return place.error(f"'{token[:20]}' cannot stand here.", fix)

    def _alternating(
        self, parts: Sequence[Any], check: Callable[[Place, Node], Node] = Place.value
    ) -> tuple[tuple[Node, ...], tuple[str, ...]]:
        """Operands and the operators between them. A fault is placed at the nearest operator."""
        operators = parts[1::2]
        places = map(self._place, [operators[0], *operators])
        operands = map(check, places, parts[::2])
        return tuple(operands), tuple({"=": "==", "@": "*"}.get(o, str(o)) for o in operators)

    def asymptotic(self, parts: list[Any]) -> Node:
        relation, keyword, variable, point = parts
        return self._place(keyword).asymptotic(relation, variable, point)

    def latex_asymptotic(self, parts: list[Any]) -> Node:
        return self._latex.tending(parts[0], *self._span(parts[2]))

    def for_all(self, parts: list[Any]) -> Node:
        return self._place(parts[1]).for_all(parts[0], parts[2:])

    def implication(self, parts: list[Any]) -> Node:
        return call(IMPLIES, self._place(parts[1]).condition(parts[0]), parts[2])

    def index(self, parts: list[Any]) -> Node:
        return call(INDEX, *map(Place(self._typed, 0).value, parts))

    def disjunction(self, parts: list[Any]) -> Node:
        operands, operators = self._alternating(parts, Place.condition)
        return Logic(operators[0], operands)

    conjunction = disjunction

    def chain(self, parts: list[Any]) -> Node:
        text = self._respelled.text
        for sign in (s for s in parts[1::2] if self._typed.startswith("!=", self._place(s).offset)):
            if re.search(r"!(?!=)", text) and not text[: sign.start_pos][-1].isspace():
                raise self._place(sign).error(
                    "This != may be a factorial and then =.", "Write n! == m, or n != m."
                )
        return Chain(*self._alternating(parts))

    def sum(self, parts: list[Any]) -> Node:
        return infix(*self._alternating(parts))

    product = sum

    def signed(self, parts: list[Any]) -> Node:
        sign, operand = parts
        value = self._place(sign).value(operand)
        return Negate(value) if sign == "-" else value

    def power(self, parts: list[Any]) -> Node:
        base, exponent = self._alternating(parts)[0]
        if base == _NOISE_LEVEL:
            return usual_power(base, exponent, self._notation)
        return Power(base, exponent)

    def root(self, parts: list[Any]) -> Node:
        return call("sqrt", self._place(parts[0]).value(parts[1]))

    def transpose(self, parts: list[Any]) -> Node:
        return Transpose(self._place(parts[1]).value(parts[0]))

    def factorial(self, parts: list[Any]) -> Node:
        return call("factorial", self._place(parts[1]).value(parts[0]))

    def number(self, parts: list[Token]) -> Node:
        return self._place(parts[0]).number(parts[0])

    def name(self, parts: list[Token]) -> Node:
        name = str(parts[0])
        if name.startswith("_") or not name.isidentifier():
            raise self._place(parts[0]).error(
                f"'{name[:20]}' is not a name.",
                "Start a name with a letter, and go on with letters, digits and _.",
            )
        # Pasted from a page, a name means what it would in LaTeX: in a model, λ_* is kappa.
        start, end = self._span(parts[0])
        is_pasted = self._typed[start:end] != name
        is_pasted |= name in IDENTITIES and not self._notation.model_names
        node = usual_name(name, self._notation) if is_pasted else Name(SPELLINGS.get(name, name))
        if node != Name(name):
            return node
        if self._notation.clues:
            self._notation.clues.bare.add(name)
        return term(name, plain_subscript(name), self._notation) or node

    def call(self, parts: list[Any]) -> Node:
        if parts[0] in self._notation.functions:
            return call(APPLY, Name(str(parts[0])), *map(self._place(parts[0]).value, parts[1:]))
        if len(parts) == 2 and (slope := primed(parts[0], parts[1], self._notation)):
            self._place(parts[0]).value(parts[1])
            return slope
        return self._place(parts[0]).call(str(parts[0]), parts[1:])

    def latex(self, parts: list[Token]) -> Node:
        return self._latex.read(*self._span(parts[0]))
