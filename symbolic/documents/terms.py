"""The LaTeX grammar as a paper needs it: an unknown term is kept whole, and not refused."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from symbolic.core.errors import InputError
from symbolic.documents import letters, operators
from symbolic.documents.habits import Habits
from symbolic.documents.nodes import labelled, opaque
from symbolic.documents.tidying import BLOCK, RELATIONS, typed
from symbolic.language.latex.cursor import Formula
from symbolic.language.latex.tokens import Tokens, spelling, split
from symbolic.language.latex.values import Reach, ValueCursor
from symbolic.language.latex.vocabulary import SIGNS
from symbolic.language.limits import MAX_DEPTH, MAX_LATEX_DEPTH
from symbolic.language.notation import STANDARD
from symbolic.language.tree import Negate, Node, Power, Transpose, call, depth, whole

# These bind more loosely than a sum, so no term beside one of them is known to be whole.
_LOOSE = frozenset(
    {*RELATIONS, ",", ";", ":", "|", r"\|", r"\mid", r"\dots", r"\pm", r"\mp", r"\cup", r"\cap"}
    | {r"\setminus", r"\mod", r"\bmod", r"\pmod", r"\oplus", r"\perp", r"\if", r"\and", r"\or"}
)
_EUCLIDEAN = ("2", r"\ell_2", r"\ell^2", r"\ell_{2}")
_NORMS = {"F": "frobenius", "Fro": "frobenius", "HS": "frobenius", "op": "opnorm", "sp": "opnorm"}


@dataclass
class Reading(Formula):
    """`doubts` say where another reading is possible. A step with one raises no alarm."""

    habits: Habits = field(default_factory=Habits)
    doubts: list[str] = field(default_factory=list)
    bold: set[str] = field(default_factory=set)
    variables: list[str] = field(default_factory=list)


def read_side(tokens: Tokens, habits: Habits) -> tuple[Node, Reading]:
    """The tree of grouped tokens. Raises `InputError` if not even its terms can be told apart."""
    reading = Reading("", STANDARD, habits=habits)
    tree = PaperCursor(tokens, reading, 0).value(tokens)
    if depth(tree) > MAX_DEPTH:
        raise InputError(f"It is nested more than {MAX_DEPTH} levels deep.")
    return tree, reading


class PaperCursor(ValueCursor):
    formula: Reading

    def unexpected(self) -> InputError:
        text = self.peek().text
        return InputError(f"'{text}' is not read here." if text else "An operand is missing.")

    def check_indices(self, since: int, variable: str) -> None:
        """Here an index is no part of a name."""

    def whole_term(self, tokens: Tokens) -> Node:
        return opaque(typed(tokens), letters.mentioned(self, tokens))

    def anything(self, tokens: Tokens) -> Node:
        """The value of the tokens, or else one opaque term."""
        with suppress(InputError):
            return self.value(tokens)
        return self.whole_term(tokens)

    def term(self, reach: Reach = Reach.TERM) -> Node:
        start, level, bound = self.index, self.formula.depth, len(self.formula.variables)
        try:
            return super().term(reach)
        except InputError as error:
            self.formula.depth, self.index = level, start
            del self.formula.variables[bound:]
            is_negated = self.accept(*SIGNS) == "-"
            start = self.index
            while not self.at("") and not (self.at(*SIGNS) and self._ends_an_operand()):
                if self.at(*_LOOSE) and self.peek(-1).text not in ("^", "_"):
                    raise self.unexpected() from None
                self.take()
            if self.index == start:
                raise error from None
            node = self.whole_term(self.tokens[start : self.index])
            return Negate(node) if is_negated else node

    def _ends_an_operand(self) -> bool:
        return self.peek(-1).text not in ("^", "_", r"\cdot", r"\times", "/", r"\otimes")

    def factor(self) -> Node:
        self._open_braces()
        if self.formula.depth >= MAX_LATEX_DEPTH:
            raise InputError("It is nested too deeply.")
        self.formula.depth += 1
        node = operators.operator(self) or self._enclosed() or letters.term(self)
        self.formula.depth -= 1
        if node is None:
            return super().factor()
        return self.scripted(call("factorial", node)) if self.accept("!") else node

    def _open_braces(self) -> None:
        r"""Braces that only protect a macro, as in {\nabla f}(x), are not on the page."""
        while self.at("{") and self.peek().inside:
            texts = {token.text for token in self.peek().inside}
            marks = {self.peek(1).text, self.peek(3).text if self.peek(1).text in "^_" else ""}
            if texts & {*SIGNS, r"\over", r"\choose", "/", *({"^", "_"} & marks)}:
                return
            inside = self.peek().inside
            opened = (replace(inside[0], gap=self.peek().gap), *inside[1:])
            self.tokens = (*self.tokens[: self.index], *opened, *self.tokens[self.index + 1 :])

    def _enclosed(self) -> Node | None:
        group = self.peek()
        if self.accept(BLOCK):
            return self.scripted(self.whole_term((group, self.take())))
        if group.text in ("(", "[", r"\{") and self.peek(1).text != "_":
            with suppress(InputError):
                if group.text + group.closing not in ("(]", "[)"):
                    inner = self.value(group.inside)
                    self.take()
                    return self.scripted(inner)
            return self.scripted(self.whole_term((self.take(),)))
        if group.text == r"\lvert":
            return self.scripted(call("abs", self.anything(self.take().inside)))
        if group.text == r"\lVert":
            return self._norm(self.anything(self.take().inside))
        if group.text == r"\langle" and len(split(group.inside, ",")) == 2:
            pair = [self.anything(part) for part in split(self.take().inside, ",")]
            subscript, superscript = self.scripts()
            node = call("dot", *pair)
            return self.raised(self._labelled("dot", subscript, node) or node, superscript)
        return None

    def _labelled(self, kind: str, label: Tokens | None, body: Node) -> Node | None:
        if not label or spelling(label) in _EUCLIDEAN:
            return None
        return labelled(kind, letters.plain(label), body, (), letters.mentioned(self, label))

    def _norm(self, operand: Node) -> Node:
        subscript, superscript = self.scripts()
        kind = letters.plain(subscript or ())
        if kind in _NORMS:
            node: Node = call(_NORMS[kind], operand)
        elif subscript and kind in ("1", r"\infty"):
            node = call("norm", operand, self.value(subscript))
        elif not subscript and self.formula.habits.has_other_norm:
            node = labelled("norm", "", operand)
        else:
            node = self._labelled("norm", subscript, operand) or call("norm", operand)
        return self.raised(node, superscript)

    def scripted(self, node: Node) -> Node:
        if self.at("'"):
            raise self.unexpected()
        subscript, superscript = self.scripts()
        if subscript and spelling(subscript) == "+":
            node = call("max", node, whole(0))
        elif subscript:
            node = self._labelled("entry", subscript, node) or labelled("entry", "2", node)
        return self.raised(node, superscript)

    def raised(self, base: Node, superscript: Tokens | None) -> Node:
        if superscript is None:
            return base
        text = letters.plain(superscript)
        if text.lstrip("-") == r"\top" or letters.is_transposed(self, base, superscript):
            return Transpose(Power(base, whole(-1)) if text[0] == "-" else base)
        if text in letters.MARKS or (superscript[0].text == "(" and len(superscript) == 1):
            if len(superscript[0].inside) < 2:
                return labelled("marked", text, base, (), letters.mentioned(self, superscript))
            self.formula.doubts.append(f"^{{{text}}} may be an index.")
        return Power(base, self.value(superscript))
