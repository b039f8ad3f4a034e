r"""What stands under \sum, \max and \mathbb{E}, or after \forall: variables and their ranges."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from symbolic.language.latex import conditions
from symbolic.language.latex.tokens import Tokens, split
from symbolic.language.tree import (
    INDEX,
    OF_SORT,
    Call,
    Chain,
    Logic,
    Name,
    Node,
    Number,
    call,
    children,
    free_names,
    walk,
    whole,
)

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor


@dataclass(frozen=True)
class Range:
    variable: Name
    conditions: tuple[Node, ...] = ()

    @property
    def counts(self) -> bool:
        r"""Whether it is an index by habit, as in 1 \le k \le n."""
        match self.variable.name, self.conditions:
            case "i" | "j" | "k", [Chain((Number(first), _, last), ("<=", "<=" | "<"))]:
                return first in (0, 1) and last != Number(Fraction(1))
        return False

    def binding(self, function: str, body: Node) -> Call:
        """The call that binds the variable in the body, under the conditions."""
        guard = self.conditions if len(self.conditions) < 2 else (Logic("and", self.conditions),)
        return call(function, body, self.variable, *guard)


def ranges(reader: "ValueCursor", tokens: Tokens) -> list[Range]:
    r"""Read `x, y`, `t \ge 0`, `1 \le i < j \le n`, `x \in \mathbb{R}^d` or `w : \|w\| \le 1`."""
    head, *such_that = split(tokens, ":")
    found: dict[Name, list[Node]] = {}
    earlier: list[Node] = []
    for part in conditions.listed(head):
        if not conditions.has_relation(part):
            found |= {reader.place(head[0]).variable(v): [] for v in reader.values(part)}
            continue
        stated = conditions.statement_of(reader, part)
        earlier.append(stated)
        reader.place(part[0]).apart(earlier)
        is_list = isinstance(stated, Logic) and stated.operator == "and"
        for condition in children(stated) if is_list else (stated,):
            variables = variables_of(condition)
            if not variables:
                raise reader.place(part[0]).error(
                    "It is unclear which name is the variable.", r"Write, say, x : x + y \le 1."
                )
            for variable in variables:
                found.setdefault(variable, [])
            _attach(reader, found, condition)
    for part in (part for more in such_that for part in conditions.listed(more)):
        _attach(reader, found, conditions.condition_of(reader, part))
    return [Range(variable, tuple(stated)) for variable, stated in found.items()]


def _attach(reader: "ValueCursor", found: dict[Name, list[Node]], condition: Node) -> None:
    """A condition goes with the last of its variables. A sort is no condition, but a clue."""
    if not (isinstance(condition, Call) and condition.function == OF_SORT):
        used = [variable for variable in found if variable.name in free_names(condition)]
        found[(used or list(found))[-1]].append(condition)
    elif reader.notation.clues is not None:
        reader.notation.clues.sorts.append(condition)


def variables_of(condition: Node) -> list[Name]:
    r"""The names between the ends of a chain, or the one on its left, as in \|w\| \le B."""
    match condition:
        case Chain(operands, _) if len(operands) > 2:
            inner = operands[1:-1]
        case Chain((left, right), _):
            inner = (left if free_names(left) else right,)
        case Logic("or", (first, *_)):
            return variables_of(first)
        case _:
            inner = children(condition)[:1]
    inner = tuple(p.arguments[0] if isinstance(p, Call) else p for p in inner)
    variables = [part for side in inner for part in walk(side) if isinstance(part, Name)]
    return variables if len(variables) == len(inner) else []


def extremum(reader: "ValueCursor", function: str, below: Tokens) -> Node:
    r"""\sup_{x \ge 0} and its operand."""
    place, over = reader.place(below[0]), ranges(reader, below)
    if function.startswith("arg") and len(over) > 1:
        raise place.error(f"{function} takes one variable.", "Gather them in a vector.")
    if clues := reader.notation.clues:
        clues.integers |= {stated.variable.name for stated in over if stated.counts}
    variables, outer = [stated.variable for stated in over], reader.formula.bound
    reader.formula.bound = (*outer, *(v for v in variables if v.name in set("ijkl")))
    is_bracketed = reader.at("(", "[", r"\{") and reader.peek(1).text in ("+", "-")
    node = reader.bound_term(variables)
    reader.formula.bound = outer
    if function.startswith("arg") and reader.at("+", "-") and not is_bracketed:
        raise reader.place().error(
            f"It is unclear whether {function} reaches past this sign.", "Add brackets."
        )
    for stated in reversed(over):
        is_index = any(stated.variable in walk(place) for place in _indices_of(node))
        counted = _from_one(stated) if is_index else stated
        node = binder = counted.binding(function, node)
        if clues:
            clues.compared.append(binder)
            clues.from_one += [binder] * (is_index and (counted != stated or not stated.conditions))
            clues.lengths += children(stated.conditions[0])[1:] if counted != stated else ()
    return node


def _indices_of(body: Node) -> list[Node]:
    """Those of its terms, and the ends of its sums."""
    calls = (p for p in walk(body) if isinstance(p, Call) and p.function in (INDEX, "sum"))
    return [place for each in calls for place in each.arguments[1 + (each.function == "sum") :]]


def _from_one(index: Range) -> Range:
    r"""As under a sum, t \le T starts at 1."""
    match index.conditions:
        case [Chain((index.variable, last), ("<=" | "<" as sign,))]:
            return Range(index.variable, (Chain((whole(1), index.variable, last), ("<=", sign)),))
    return index
