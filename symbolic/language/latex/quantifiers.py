r"""Statements with \forall, before or after, and with \implies."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from symbolic.language.latex import conditions
from symbolic.language.latex.ranges import Range, ranges
from symbolic.language.latex.rows import without_punctuation
from symbolic.language.latex.tokens import Spacing, Tokens, split
from symbolic.language.latex.vocabulary import ENDS_A_TERM
from symbolic.language.tree import FOR_ALL, IMPLIES, Node, call, free_names

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor


def quantified(reader: "ValueCursor", tokens: Tokens, read: Callable[[Tokens], Node]) -> Node:
    """The statement, of which `read` reads the part that is left without these words."""
    *premises, conclusion = split(tokens, r"\implies")
    if len(premises) > 1:
        raise reader.place(tokens[len(premises[0]) + len(premises[1]) + 1]).error(
            r"A chain of \implies is several claims.", "State each step as its own claim."
        )
    before, body, after = _parts(reader, conclusion)
    node = read(body)
    if not premises:
        return _for_all(reader, [*before, *after], node)
    leading, given, trailing = _parts(reader, premises[0])
    premise = conditions.all_of(reader, given)
    # At either end of the whole, a variable that both sides use ranges over both.
    shared = free_names(_for_all(reader, trailing, premise)) & free_names(node)
    shared -= {over.variable.name for over in before}
    outer = [over for over in (*leading, *after) if over.variable.name in shared]
    premise = _for_all(reader, [r for r in (*leading, *trailing) if r not in outer], premise)
    node = _for_all(reader, [r for r in (*before, *after) if r not in outer], node)
    return _for_all(reader, outer, call(IMPLIES, premise, node))


def _for_all(reader: "ValueCursor", over: list[Range], node: Node) -> Node:
    for stated in reversed(over):
        reader.check_indices(0, stated.variable.name)
        node = stated.binding(FOR_ALL, reader.place().condition(node))
    return node


def _parts(reader: "ValueCursor", tokens: Tokens) -> tuple[list[Range], Tokens, list[Range]]:
    """The ranges in front, the statement, and the ranges behind."""
    tokens = without_punctuation(tokens)
    if tokens and tokens[-1].text == "(" and tokens[-1].inside[:1]:
        is_remark = tokens[-1].inside[0].text == r"\forall"
        tokens = (*tokens[:-1], *tokens[-1].inside) if is_remark else tokens
    before: list[Range] = []
    while tokens and tokens[0].text == r"\forall":
        end = _end_of_range(reader, tokens)
        before += ranges(reader, without_punctuation(tokens[1:end]))
        tokens = tokens[end + (tokens[end].text in (":", ",", ".")) :]
    body, *behind = map(without_punctuation, split(tokens, r"\forall"))
    if not all(behind):
        raise reader.place(tokens[-1]).error(r"\forall lacks its variable.", r"Write \forall t.")
    return before, body, [stated for part in behind for stated in ranges(reader, part)]


def _end_of_range(reader: "ValueCursor", tokens: Tokens) -> int:
    """It ends at a colon, or else at the last comma or visible space before the statement."""
    texts = [token.text for token in tokens]
    marks = [i for i, text in enumerate(texts) if i > 1 and text in (":", r"\forall")]
    if marks and (texts[marks[0]] == ":" or not conditions.has_relation(tokens[: marks[0]])):
        return marks[0]
    commas = [i for i, text in enumerate(texts) if text == ","]
    spaces = [
        i
        for i in range(2, len(tokens))
        if tokens[i].gap is Spacing.SPACE and not {texts[i - 1], texts[i]} & ENDS_A_TERM
    ]
    ends = [i for i in commas[::-1] or spaces[:1] if conditions.has_relation(tokens[i:])]
    if not ends:
        raise reader.place(tokens[0]).error(
            r"It is unclear where the range of \forall ends.", "Put a colon after it."
        )
    return ends[0]
