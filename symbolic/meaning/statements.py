"""A claim's tree as its links: the statements that must all hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import sympy as sp

from symbolic.core import definedness
from symbolic.core.divergence import keeping_cancelled
from symbolic.core.errors import InputError
from symbolic.core.evident import BINDERS
from symbolic.core.nodes import Abs, Cases, Max, Sign
from symbolic.core.relations import relation
from symbolic.core.statements import (
    SIZE,
    Comparison,
    Equivalence,
    Obligation,
    Operator,
    Problem,
    Rate,
    RateKind,
    Statement,
)
from symbolic.extrema.nodes import HasConstant
from symbolic.language.tree import (
    RATE_FUNCTIONS,
    Asymptotic,
    Call,
    Chain,
    Infix,
    Logic,
    Name,
    Negate,
    Node,
    transform,
    walk,
    whole,
)
from symbolic.meaning.binders import approaching, require_movable
from symbolic.meaning.extrema import allow_infinite, require_finite
from symbolic.meaning.reader import Reader
from symbolic.meaning.values import as_numbers
from symbolic.modelling.model import is_random

_SIDES = {"<": 1, "<=": 1, ">": -1, ">=": -1}


@dataclass(frozen=True)
class Link:
    """One relation of a claim, as written and as a problem."""

    tree: Node
    problem: Problem


def split(claim: Node) -> Iterator[Node]:
    """The single relations of a chain or a conjunction, in order."""
    match claim:
        case Logic("and", operands):
            for operand in operands:
                yield from split(operand)
        case Chain(operands, operators):
            for index, operator in enumerate(operators):
                yield from _with_plain_left(Chain(operands[index : index + 2], (operator,)))
        case Asymptotic(chain, _, _):
            links = [cast(Chain, link) for link in split(chain)]
            if not any(map(_is_rate, links)):
                raise InputError(
                    "'as' goes with ~, O, o, Omega or Theta.", "For a limit write limit(f, x, a)."
                )
            for link in (part for written in links for part in _with_plain_left(written)):
                yield replace(claim, relation=link) if _is_rate(link) else link
        case Logic():
            yield claim
        case _:
            raise InputError("A claim needs a relation.", "Compare two sides with ==, <= or ~.")


def read_link(reader: Reader, tree: Node) -> Problem:
    """One relation from `split`, with its own obligations and no domain yet."""
    if isinstance(tree, Logic):
        return _alternatives(reader, tree)
    statement = _rate(reader, tree) if isinstance(tree, Asymptotic) else _relation(reader, tree)
    return Problem(statement=statement, obligations=tuple(reader.obligations))


def _alternatives(reader: Reader, tree: Logic) -> Problem:
    """The last relation where the others fail; in general, that the whole has the truth value 1."""
    *others, last = tree.operands
    if isinstance(last, Chain) and len(last.operators) == 1:
        first = reader.binding({})
        otherwise = tuple(~first.condition(other) for other in others)
        problem = read_link(reader.binding({}), last)
        # Provers of limits, sums and models need the relation itself.
        sides = sp.Tuple(problem.statement.left, problem.statement.right)
        if not first.obligations and (reader.scope.model or sides.has(*BINDERS)):
            return replace(problem, assumptions=otherwise)
    truth = Cases((1, reader.condition(tree)), (0, True))
    return Problem(
        statement=Comparison(truth, sp.S.One, "=="), obligations=tuple(reader.obligations)
    )


def _is_rate(link: Chain) -> bool:
    return link.operators == ("~",) or any(map(_is_rate_call, walk(link)))


def _hides_a_constant(link: Chain) -> bool:
    return any(map(_is_rate_call, walk(link.operands[1])))


def _is_rate_call(node: Node) -> bool:
    return isinstance(node, Call) and node.function in RATE_FUNCTIONS


def _with_plain_left(link: Chain) -> list[Chain]:
    """In a chain, `h + O(g) == r` says that every such function is an r: so are h and h + g."""
    left, right = link.operands
    calls = [cast(Call, part) for part in walk(left) if _is_rate_call(part)]
    kinds = {cast(Call, part).function for part in walk(right) if _is_rate_call(part)}
    if len(calls) != 1 or link.operators != ("==",) or not _is_linear_in(left, calls[0]):
        return [link]
    (rate,) = calls

    def with_rate_as(value: Node, other: Node) -> Chain:
        return Chain((transform(left, lambda p: value if p == rate else p), other), ("==",))

    if left == rate and _is_rate_call(right) and rate.function in {"Theta", *kinds} - {"o"}:
        return [with_rate_as(rate.arguments[0], right)]
    if not kinds or not kinds | {rate.function} <= {"O", "o"}:
        return [link]
    # Every o(g) is an o(k), or an O(k), just when g is an O(k).
    wide = transform(right, _big_o) if rate.function == "o" else right
    centre = [] if left == rate and _is_rate_call(right) else [with_rate_as(whole(0), right)]
    return [*centre, with_rate_as(rate.arguments[0], wide)]


def _big_o(node: Node) -> Node:
    return Call("O", node.arguments) if isinstance(node, Call) and node.function == "o" else node


def _is_linear_in(node: Node, rate: Call) -> bool:
    if isinstance(node, Infix):
        factors = zip(("*", *node.operators), node.operands, strict=True)
        return any(sign != "/" and _is_linear_in(part, rate) for sign, part in factors)
    return _is_linear_in(node.operand, rate) if isinstance(node, Negate) else node == rate


def _relation(reader: Reader, tree: Node) -> Statement:
    chain = cast(Chain, tree)
    (operator,) = chain.operators
    if _hides_a_constant(chain):
        return _with_one_constant(reader, chain)
    values = [reader.value(operand) for operand in chain.operands]
    allow_infinite(reader, *(value.expression for value in values))
    if operator == "~":
        left, right = map(reader.scalar, chain.operands)
    else:
        left, operator, right = as_numbers(values[0], operator, values[1])
    if not is_random(sp.Tuple(left, right)):
        reader.require_cancelled(sp.Tuple(left, right))
    if operator != "~":
        return Comparison(left, right, cast(Operator, operator))
    if not (is_random(left) or is_random(right)):
        raise InputError(
            "Neither side of ~ is random, so it needs a variable that moves.",
            "Write f ~ g as n -> oo, or put X or measured(R) on one side.",
        )
    return Equivalence(*((left, right) if is_random(left) else (right, left)))


def _with_one_constant(reader: Reader, chain: Chain) -> Statement:
    """A rate without `as`: its constant serves on the whole domain."""
    kind, left, right = _bound(reader, reader.scalar(chain.operands[0]), chain)
    if kind == "o" or _hides_logarithms(chain):
        name = "o" if kind == "o" else "Otilde"
        raise InputError(
            f"{name}(...) needs a variable that moves.",
            f"Write f == {name}(g) as n -> oo, or put the factor that you mean into O(...).",
        )
    for side in (left, right):
        require_finite(reader, side, "a hidden constant beside an infinite value")
    above = 1 if kind == "Omega" else HasConstant(left, right)
    below = 1 if kind == "O" else HasConstant(right, left)
    return Comparison(above * below, sp.S.One, "==")


def _rate(reader: Reader, tree: Asymptotic) -> Statement:
    name, point = tree.variable, reader.scalar(tree.point)
    require_movable(reader, name)
    approaching(reader, name, point)
    along_ladder = reader.scope.model is not None and name == SIZE.name
    if along_ladder and point is not sp.oo:
        raise InputError("The size of a problem can only grow.", "Write: as size -> oo.")
    variable = SIZE if along_ladder else reader.scope.symbol(name)
    inner = reader.binding({name: variable})
    left = inner.scalar(tree.relation.operands[0])
    if tree.relation.operators == ("~",) and not _hides_a_constant(tree.relation):
        kind: RateKind = "~"
        right = inner.scalar(tree.relation.operands[1])
    else:
        kind, left, right = _bound(inner, left, tree.relation)
        if _hides_logarithms(tree):
            left, right = _in_logarithms(inner, left, right, variable, point)
    for obligation in inner.obligations:
        reader.require(definedness.near(obligation, variable, point))
    if along_ladder and kind == "~" and is_random(left):
        return Equivalence(left, right)
    return Rate(left, right, kind, variable, point)


def _hides_logarithms(tree: Node) -> bool:
    return any(isinstance(part, Call) and part.function == "Otilde" for part in walk(tree))


def _in_logarithms(
    reader: Reader, left: sp.Expr, right: sp.Expr, variable: sp.Symbol, point: sp.Expr
) -> tuple[sp.Expr, sp.Expr]:
    """A ratio is below a power of log(x) just when its logarithm is O(log(log(x)))."""
    reader.require(definedness.of_power(right, sp.S.NegativeOne))
    large = sp.sign(point) * variable if point.is_infinite else 1 / (variable - point)
    return sp.log(1 + Abs(left / right)), sp.log(sp.log(large))


def _require_sign(reader: Reader, value: sp.Expr, reason: str) -> None:
    reader.require(Obligation(condition=relation(value, ">=", 0), reason=reason))


def _bound(reader: Reader, left: sp.Expr, link: Chain) -> tuple[RateKind, sp.Expr, sp.Expr]:
    """`f == h + c*O(g)` as the kind, f - h and c*g. Several O terms add up."""
    calls: dict[str, Call] = {}

    def name_rate(node: Node) -> Node:
        if not _is_rate_call(node):
            return node
        calls[f"_rate{len(calls)}"] = cast(Call, node)
        return Name(f"_rate{len(calls) - 1}")

    skeleton = transform(link.operands[1], name_rate)
    slots = {name: sp.Dummy(real=True) for name in calls}
    inner = reader.binding(slots)
    right = inner.scalar(skeleton)
    weights = [right.diff(slot) for slot in slots.values()]
    scales = [
        w * inner.scalar(c.arguments[0]) for w, c in zip(weights, calls.values(), strict=True)
    ]
    kinds = {call.function for call in calls.values()}
    kind = cast(RateKind, kinds.pop().removesuffix("tilde"))
    if kinds or sp.Tuple(*scales).has(*slots.values()) or (scales[1:] and kind not in "Oo"):
        raise InputError(
            "A rate must be added to the rest, or multiply it, and be of one kind.",
            "Write f == h + O(g); for f == exp(O(g)) write log(f) == O(g).",
        )
    reader.obligations += inner.obligations
    rest = right.xreplace(dict.fromkeys(slots.values(), sp.S.Zero))
    excess = keeping_cancelled(left - rest, (left, rest))
    scale = sp.Add(*map(Abs, scales)) if scales[1:] else scales[0]
    signs = {-1 if weight.as_coeff_Mul()[0] < 0 else 1 for weight in weights}
    (operator,) = link.operators
    if operator == "==" and (kind in "Oo" or signs == {1}):
        return kind, excess, scale
    if operator == "==":  # h - Theta(g) lies below h
        return kind, Max(excess * Sign(scale), 0), scale
    side = _SIDES.get(operator, 0)
    if isinstance(skeleton, Name):
        # Alone, the rate may mean C*g or C*abs(g). These conditions make the two agree.
        if operator == "~" and kind == "Theta":
            _require_sign(reader, left * scale, "a ratio that is negative in f ~ Theta(g)")
            return kind, left, scale
        if side and kind != "o":
            _require_sign(reader, scale, f"a negative g in f {operator} {kind}(g)")
    if (kind == "O" and signs == {side}) or (kind == "o" and side and (side > 0 or rest != 0)):
        return kind, Max(side * excess, 0), scale
    if kind == "Omega" and signs == {-side}:
        return kind, Max(-side * excess, 0), scale
    raise InputError(
        f"'{operator} {kind}(...)' has no agreed meaning.",
        "Use ==, f <= h + O(g), f >= h - O(g), f >= h + Omega(g) or f <= h - Omega(g).",
    )
