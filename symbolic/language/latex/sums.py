"""Sums and products in LaTeX, with each way of writing their range."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from symbolic.language.clues import open_end
from symbolic.language.latex import conditions
from symbolic.language.latex.tokens import Tokens, split
from symbolic.language.latex.vocabulary import FUNCTION_COMMANDS, TIMES
from symbolic.language.source import Place
from symbolic.language.tree import (
    INDEX,
    Call,
    Chain,
    Infix,
    Logic,
    Name,
    Negate,
    Node,
    Number,
    call,
    free_names,
    join,
    names,
    walk,
    whole,
)

if TYPE_CHECKING:
    from symbolic.language.latex.values import ValueCursor

_COUNTING_LETTERS, _REAL_LETTERS = frozenset("dijklmnpKMNT"), frozenset("xyz")


@dataclass(frozen=True)
class _Index:
    """It runs from `first` to `last`, and leaves out the value `skipped`."""

    variable: Name
    first: Node
    last: Node
    skipped: Node | None = None
    lacks_start: bool = False
    is_paired: bool = False  # with the next, in one condition such as i < j
    is_compared: bool = False  # with its start, as in j > i


def over_range(reader: "ValueCursor", function: str, place: Place) -> Node:
    is_operand = reader.peek(-2).text in ("/", *FUNCTION_COMMANDS)
    below, above = reader.scripts()
    indices = _indices(reader, below, reader.value(above) if above else None) if below else []
    if not indices:
        raise place.error(
            "The range is missing or unclear.", r"Write _{k=1}^{n}, _{k \ge 1} or _{1 \le k \le n}."
        )
    start, variables = reader.index, [index.variable for index in indices]
    outer, reader.formula.bound = reader.formula.bound, (*reader.formula.bound, *variables)
    node = reader.bound_term(variables)
    reader.formula.bound = outer
    # A constant factor can be taken out of a sum, unless that is a divisor or an argument.
    tokens, clues = reader.tokens[start : reader.index], reader.notation.clues
    # Until the sorts are known, a_i is one name that does not vary.
    if (function == "product" or is_operand) and isinstance(node, Infix) and clues is None:
        signs = [token for token in tokens if token.text in (*TIMES, "/")]
        is_loose = signs or (function == "product" and node.operators[-1] == "*" and tokens[1:])
        if is_loose and free_names(node.operands[-1]).isdisjoint(v.name for v in variables):
            reach = "past this sign" if signs else "this far"
            raise reader.place((signs or tokens)[-1]).error(
                f"It is unclear whether the {function} reaches {reach}.", "Add brackets."
            )
    for index in reversed(indices):
        is_open = index.last in (Name("oo"), open_end(index.variable.name))
        last = Name("d") if is_open and _picks_entries(reader, node, index.variable) else index.last
        if last == open_end(index.variable.name) and reader.notation.clues is None:
            raise place.error("The range is missing or unclear.", r"Write _{k=1}^{n}.")
        if index.skipped is not None:
            kept = Chain((index.variable, index.skipped), ("!=",))
            node = (
                join("*", call("cases", whole(1), kept, whole(0)), node)
                if function == "sum"
                else call("cases", node, kept, whole(1))
            )
        node = total = call(function, node, index.variable, index.first, last)
        if clues:
            clues.from_one += [total] * index.lacks_start
            clues.pairs += [total] * index.is_paired
            clues.compared += [total] * index.is_compared
    return node


def _picks_entries(reader: "ValueCursor", term: Node, variable: Name) -> bool:
    """Whether the index runs over a model's eigenvalues, and so ends at d."""
    entries = (p.arguments for p in walk(term) if isinstance(p, Call) and p.function == INDEX)
    known = reader.notation.model_names & {"Sigma", "Lambda", "beta", "theta"}
    return any(names(base) <= known and variable in indices for base, *indices in entries)


def _indices(reader: "ValueCursor", below: Tokens, last: Node | None) -> list[_Index]:
    """The indices, the outermost first. There are none if the range is not understood."""
    if not conditions.has_relation(below):
        return _whole(reader, reader.values(below), last)
    indices: list[_Index] = []
    for part in conditions.listed(below):
        if last and len(sides := split(part, "=")) == 2:
            variables = map(reader.place(part[0]).variable, reader.values(sides[0]))
            indices += [_Index(variable, reader.value(sides[1]), last) for variable in variables]
            continue
        stated = conditions.condition_of(reader, part)
        is_list = isinstance(stated, Logic) and stated.operator == "and"
        for condition in stated.operands if isinstance(stated, Logic) and is_list else (stated,):
            if not (indices := _narrowed(reader, indices, condition, last)):
                return []
    return indices


def _whole(reader: "ValueCursor", variables: list[Node], last: Node | None) -> list[_Index]:
    r"""\sum_i runs from 1 to an end that the rest of the claim tells."""
    indices = []
    for variable in map(reader.place().variable, variables):
        end = last or reader.notation.last_indices.get(variable.name)
        if end is None and reader.notation.clues is None and not reader.notation.model_entries:
            return []
        indices.append(_Index(variable, whole(1), end or open_end(variable.name), lacks_start=True))
    return indices


def _narrowed(
    reader: "ValueCursor", indices: list[_Index], condition: Node, last: Node | None
) -> list[_Index]:
    """The indices with those that the condition brings in, or as it restricts them."""
    known = [*reader.formula.bound, *(index.variable for index in indices)]
    match condition:
        case Chain((Name(name), _), _) if name.endswith(("_i", "_j")):
            return []  # a_i > 0 picks some of the i
        case Chain((Name() as one, other), ("!=",)) if indices:
            if one == indices[-1].variable or other == indices[-1].variable:
                skipped = other if one == indices[-1].variable else one
                return [*indices[:-1], replace(indices[-1], skipped=skipped)]
        case _ if indices and indices[-1].variable.name in free_names(condition):
            return []
        case Chain((Name() as one, Name() as other), ("!=" | "<" | "<=" as sign,)) if (
            other not in known
            and {one.name, other.name} <= set("ijkl")
            # Beside a model, k is where the spectrum is cut.
            and not (other.name == "k" and reader.notation.model_names)
        ):
            pair = _whole(reader, [other] if one in known else [one, other], last)
            pair[:-1] = (replace(index, is_paired=True) for index in pair[:-1])
            if pair and sign == "!=":
                return [*pair[:-1], replace(pair[-1], skipped=one)]
            if pair:
                first = _shifted(reader, one, sign == "<")
                return [*pair[:-1], replace(pair[-1], first=first, lacks_start=False)]
        case Chain((Name() as variable, other), ("!=",)):
            return [replace(index, skipped=other) for index in _whole(reader, [variable], last)]
        case Chain((Name() as variable, first), (">=" | ">" as sign,)):
            end = last or Name("oo")
            if first in known and last is None:
                end = next((i.last for i in _whole(reader, [variable], None)), end)
            first = _shifted(reader, first, sign == ">")
            return [*indices, _Index(variable, first, end, is_compared=True)]
        case Chain((Name() as variable, end), ("<=" | "<" as sign,)) if last is None:
            is_negative = end == whole(0) or isinstance(end, Negate)  # so it cannot start at 1
            end = _shifted(reader, end, -(sign == "<"), "floor")
            index = _Index(variable, whole(1), end, lacks_start=True)
            return [] if is_negative else [*indices, index]
        case Chain((first, *between, end), signs) if between and set(signs) <= {"<", "<="}:
            end = _shifted(reader, end, -(signs[-1] == "<"), "floor")
            for variable, order in zip(map(reader.place().variable, between), signs, strict=False):
                indices = [*indices, _Index(variable, _shifted(reader, first, order == "<"), end)]
                first = variable
            return indices if last is None else []
    return []


def _shifted(reader: "ValueCursor", bound: Node, step: int, rounding: str = "ceil") -> Node:
    """The first whole number within a bound, which need not be whole itself."""
    if not step:
        return call(rounding, bound) if names(bound) & _REAL_LETTERS else bound
    if isinstance(bound, Number) and bound.value.denominator == 1:
        return whole(int(bound.value) + step)
    is_count = _is_a_count(bound) or bound in reader.formula.bound
    if not is_count or names(bound) & reader.notation.abbreviations:
        bound = call("floor" if step > 0 else "ceil", bound)
    return join("+" if step > 0 else "-", bound, whole(1))


def _is_a_count(bound: Node) -> bool:
    """Whether it is like n or 2d + 1, in the letters that stand for whole numbers by habit."""
    match bound:
        case Name(name):
            return name.partition("_")[0] in _COUNTING_LETTERS
        case Number(value):
            return value.denominator == 1
        case Infix(operands, operators):
            return "/" not in operators and all(map(_is_a_count, operands))
    return False
