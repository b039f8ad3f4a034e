"""Relations in LaTeX: chains, intervals, `and` and `or`, cases, and what a variable tends to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from symbolic.language.latex import sets
from symbolic.language.latex.rows import without_punctuation
from symbolic.language.latex.tokens import Token, Tokens, spelling, split
from symbolic.language.latex.vocabulary import (
    ANY_RELATION,
    ARROWS,
    ENDS_A_TERM,
    LATTICE,
    LOEWNER,
    RATE_RELATIONS,
    RELATIONS,
)
from symbolic.language.tree import Chain, Logic, Name, Negate, Node, call, is_condition, whole

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_INFINITE = (Name("oo"), Negate(Name("oo")))


@dataclass(frozen=True)
class Approach:
    variable: Name
    point: Node
    from_left: bool

    def limit_of(self, body: Node) -> Node:
        """The language's limits are from the right, so one from the left is reflected."""
        if not self.from_left:
            return call("limit", body, self.variable, self.point)
        reflected = call("at", body, self.variable, Negate(self.variable))
        point = self.point if self.point == whole(0) else Negate(self.point)
        return call("limit", reflected, self.variable, point)


def is_approach(tokens: Tokens) -> bool:
    return any(token.text in ARROWS for token in tokens)


def approach(reader: "ValueCursor", tokens: Tokens) -> Approach:
    r"""Read x \to a, where a may be marked with the side it is approached from."""
    inner = reader.over(tokens)
    variable = inner.place().variable(inner.sum())
    arrow = inner.accept(*ARROWS)
    if not arrow:
        raise inner.place().error("An arrow is missing.", r"Write, say, n \to \infty.")
    rest, side = tokens[inner.index :], ""
    if rest and spelling(rest[-1:]).strip("{}") in ("+", "-"):
        side, rest = spelling(rest[-1:]).strip("{}"), rest[:-1]
        rest = rest[:-1] if rest and rest[-1].text in ("^", "_") else rest
    point = reader.value(rest)
    from_left = (side == "-" or arrow == r"\uparrow") and point not in _INFINITE
    return Approach(variable, point, from_left)


def has_relation(tokens: Tokens) -> bool:
    return any(
        token.text in ANY_RELATION
        or spelling(token.inside) == "independent"
        or (_is_lone(index, tokens) and has_relation(token.inside))
        for index, token in enumerate(tokens)
    )


def _is_lone(index: int, tokens: Tokens) -> bool:
    """Whether this group may be a relation in brackets, and not a subscript or an event."""
    if tokens[index].text == "(":
        return index == 0 or tokens[index - 1].text in ENDS_A_TERM
    return tokens[index].text == "{" and len(tokens) == 1


def listed(tokens: Tokens) -> list[Tokens]:
    """The conditions of a list. Names that share one, as in `a, b > 0`, stay together."""
    parts: list[Tokens] = []
    start = item = 0
    for index, token in enumerate(tokens):
        if token.text in (",", "\\\\"):
            if has_relation(tokens[item:index]):
                parts.append(tokens[start:index])
                start = index + 1
            item = index + 1
    return [*parts, tokens[start:]]


def condition_of(reader: "ValueCursor", tokens: Tokens) -> Node:
    return reader.place(tokens[0] if tokens else None).condition(statement_of(reader, tokens))


def all_of(reader: "ValueCursor", tokens: Tokens) -> Node:
    """The conditions of a list, as one."""
    parts = [condition_of(reader, part) for part in listed(tokens)]
    return Logic("and", tuple(reader.place(tokens[0]).apart(parts))) if parts[1:] else parts[0]


def statement_of(reader: "ValueCursor", tokens: Tokens) -> Node:
    """The tokens as a condition if they hold a relation, and else as a value."""
    if not has_relation(tokens):
        return reader.value(tokens)
    return _joined(reader, tokens, "or", r"\vee", _conjunction)


def _conjunction(reader: "ValueCursor", tokens: Tokens) -> Node:
    return _joined(reader, tokens, "and", r"\wedge", _relation)


def _joined(
    reader: "ValueCursor",
    tokens: Tokens,
    operator: str,
    sign: str,
    read: Callable[["ValueCursor", Tokens], Node],
) -> Node:
    parts = []
    for part in split(tokens, "\\" + operator):
        # Between values the same sign is a minimum or a maximum.
        pieces = split(part, sign)
        parts += pieces if all(map(has_relation, pieces)) else [part]
    operands = [read(reader, without_punctuation(part)) for part in parts]
    return Logic(operator, tuple(operands)) if len(operands) > 1 else operands[0]


def _relation(reader: "ValueCursor", tokens: Tokens) -> Node:
    if len(tokens) == 1 and tokens[0].text + tokens[0].closing in ("()", "{}"):
        return condition_of(reader, tokens[0].inside)
    inner = reader.over(tokens)
    subjects = [inner.sum()]
    while isinstance(subjects[-1], Name) and inner.accept(","):
        subjects.append(inner.place().variable(inner.sum()))  # a, b > 0
    start, relations = inner.index, []
    for subject in subjects:
        inner.index = start
        relations.append(_chain(inner, subject))
        inner.finish()
    return Logic("and", tuple(relations)) if len(relations) > 1 else relations[0]


def _chain(reader: "ValueCursor", first: Node) -> Node:
    if reader.accept(r"\in"):
        return sets.membership(reader, first)
    if law := sets.law(reader, first):
        return law
    operands, operators = [first], []
    while relation := reader.accept(*RELATIONS, *LOEWNER):
        operators.append({**RELATIONS, **LOEWNER}[relation])
        operands.append(reader.sum())
        if relation in LOEWNER and reader.notation.clues:
            reader.notation.clues.symmetric += operands[-2:]
    if relation := reader.accept(*RATE_RELATIONS):
        operator, rate = RATE_RELATIONS[relation]
        operators.append(operator)
        operands.append(call(rate, reader.sum()))
        if reader.at(*ANY_RELATION):
            raise reader.place().error(
                f"A chain cannot go on after {relation}.", "State the next step as its own claim."
            )
    if not operators:
        reader.finish()
        if is_condition(first):
            return first
        raise reader.place().error("A relation is missing.", "Write a condition such as x > 0.")
    if len(operators) > 1 and any(token.text in LATTICE for token in reader.tokens):
        raise reader.place().error(
            r"In a chain, \wedge and \vee could join values or conditions.", "Add brackets."
        )
    return Chain(tuple(operands), tuple(operators))


def cases(reader: "ValueCursor", group: Token) -> Node:
    rows = [row for row in map(without_punctuation, split(group.inside, "\\\\")) if row]
    arguments: list[Node] = []
    for row in rows:
        cells = [without_punctuation(cell) for cell in split(row, "&") if cell]
        if len(cells) != 2 or len(arguments) % 2:
            raise reader.place(row[0]).error(
                "A row of cases is a value, & and a condition.", "Put 'otherwise' in the last row."
            )
        value, condition = cells
        arguments.append(reader.value(value))
        if spelling(condition) != r"\otherwise":
            is_worded = spelling(condition[:1]) == r"\if"
            arguments.append(condition_of(reader, condition[is_worded:]))
    return reader.place(group).call("cases", arguments)
