"""What a step changes, without the sums, means and functions that stand around it on both sides.

The step follows from what is left. It may hold even if that fails.
"""

import re
from dataclasses import dataclass, replace

from proofs_checks.papers.canonical import factors, key, shifted, summands, total, without_common
from proofs_checks.papers.judging.extremes import at_each_point
from symbolic.documents.nodes import (
    bound_by,
    free,
    head,
    is_labelled,
    is_opaque,
    kind_of,
    label_of,
    operands,
    shown,
    substituted,
)
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Negate,
    Node,
    Power,
    Transpose,
    call,
    children,
    is_product,
    is_sum,
    join,
    transform,
    walk,
    whole,
    with_children,
)

_LINEAR = ("mean", "sum", "integrate")
_INCREASING = (*_LINEAR, "sup", "inf", "max", "min", "limsup", "liminf", "exp", "log", "sqrt")
_CONSTANT_LETTERS = re.compile(
    r"(alpha|beta|gamma|delta|eta|kappa|lambda|mu|nu|rho|tau|sigma$|epsilon$|[a-dkmnp-t]$|[BCDGKLMNRT]$)"
)


@dataclass(frozen=True)
class Core:
    """`ranges` hold for the indices that were set free.

    `fixed` terms were taken as not random, and `weights` as not negative.
    """

    tree: Chain
    ranges: tuple[Node, ...] = ()
    fixed: tuple[str, ...] = ()
    weights: tuple[Node, ...] = ()
    opened: tuple[str, ...] = ()


def core_of(tree: Chain, random: frozenset[str]) -> Core | None:
    """None if nothing stands around both sides."""
    core = Core(tree)
    while smaller := _opened(core, random):
        core = smaller
    is_of_values = not any(isinstance(side, Chain) for side in core.tree.operands)
    return core if core.opened and is_of_values else None


def with_indicators(tree: Chain) -> Chain:
    """A probability is the mean of an indicator."""
    return Chain(tuple(transform(side, _as_mean) for side in tree.operands), tree.operators)


def _as_mean(node: Node) -> Node:
    if kind_of(node) != "prob" or not isinstance(event := children(node)[0], Chain):
        return node
    indicator = call("cases", whole(1), event, whole(0))
    return call(f"mean_{{{label_of(node)}}}", indicator, *children(node)[1:])


def is_constant(term: Node, random: frozenset[str]) -> bool:
    """Whether it is a parameter by its letter."""
    is_plain = isinstance(term, Name) or kind_of(term) == INDEX
    letter = head(term) + "[]" * (kind_of(term) == INDEX and head(term) not in tuple("cBCL"))
    is_plain &= "_hat" not in letter  # an estimate
    return is_plain and head(term) not in random and bool(_CONSTANT_LETTERS.match(letter))


def _opened(core: Core, random: frozenset[str]) -> Core | None:
    (sign,) = core.tree.operators
    left, right = without_common(*map(summands, core.tree.operands))
    if sign == "!=" or not (left or right) or _has_the_same_atoms(core.tree):
        return None
    sides = total(left), total(right)
    core = replace(core, tree=Chain(sides, (sign,)))
    if len(left) == len(right) == 1 and (inner := _inside(*sides, sign)):
        name = getattr(sides[0], "function", "term")
        ranges = (*core.ranges, *_range(sides[0]))
        is_scaled = is_product(sides[0]) and sign != "=="
        weights = [p for p in children(sides[0]) if is_scaled and p not in inner.operands]
        return _narrowed(replace(core, ranges=ranges), inner, name, weights)
    for operator in (part for part in walk(core.tree) if kind_of(part) in _LINEAR):
        if isinstance(operator, Call) and (found := _by_linearity(core, operator, random)):
            return found
    pointwise = at_each_point(core.tree)
    return pointwise and _narrowed(core, pointwise[0], "sup", pointwise[1])


def _narrowed(core: Core, tree: Chain, opened: str, weights: list[Node]) -> Core:
    parts = (part for weight in weights for _, part in factors(weight))
    return replace(core, tree=tree, weights=(*core.weights, *parts), opened=(*core.opened, opened))


def _has_the_same_atoms(tree: Chain) -> bool:
    """Then nothing is hidden from the engine, and |a - b| need not be taken for a - b."""

    def hides(part: Node) -> bool:
        return is_labelled(part) or kind_of(part) in (APPLY, "grad", "product", *_LINEAR)

    left, right = ({key(part) for part in walk(side) if hides(part)} for side in tree.operands)
    return left == right


def _range(operator: Node) -> list[Node]:
    if not isinstance(operator, Call) or operator.function not in ("sum", "integrate"):
        return []
    _, variable, low, high = operator.arguments
    ends = (Chain(pair, ("<=",)) for pair in ((low, variable), (variable, high)))
    return [end for end in ends if Name("oo") not in walk(end)]


def _inside(left: Node, right: Node, sign: str) -> Chain | None:
    """The relation between the one pair of parts in which two like terms differ."""
    shells = [with_children(n, tuple(whole(0) for _ in children(n))) for n in (left, right)]
    if shells[0] != shells[1] or is_opaque(left) or kind_of(left) in (INDEX, "diff", "at"):
        return None
    pairs = list(zip(children(left), children(right), strict=True))
    differing = [index for index, (a, b) in enumerate(pairs) if key(a) != key(b)]
    if len(differing) != 1:
        return None
    (index,) = differing
    if (bound_by(left) or is_labelled(left)) and index:
        return None
    if sign == "==":
        is_head = kind_of(left) in ("()", "grad") and index == 0
        return None if is_head else Chain(pairs[index], (sign,))
    if sign not in ("<=", ">="):
        return None
    if isinstance(left, Negate):
        return Chain(pairs[index][::-1], (sign,))
    is_root = isinstance(left, Power) and index == 0 and key(left.exponent) == "(1/2 )"
    others = [a for i, (a, _) in enumerate(pairs) if i != index]
    is_above = isinstance(left, Infix) and ("*", *left.operators)[index] == "*"
    is_scaled = is_above and is_product(left) and all(map(_is_coefficient, others))
    is_increasing = is_root or is_scaled or kind_of(left) in _INCREASING
    return Chain(pairs[index], (sign,)) if is_increasing else None


def _is_coefficient(node: Node) -> bool:
    has_transpose = any(isinstance(part, Transpose) for part in walk(node))
    return not has_transpose and all(is_constant(term, frozenset()) for term in operands(node))


def _by_linearity(core: Core, operator: Call, random: frozenset[str]) -> Core | None:
    is_mean = kind_of(operator) == "mean"
    if (is_mean and operator.function in core.opened) or core.tree.operators[0] in "<>":
        return None
    stripping = _Stripping(operator)
    sides = [stripping.side(side) for side in core.tree.operands]
    if sides[0] is None or sides[1] is None:
        return None
    outside = [term for part in stripping.outside for term in operands(part)]
    if any(bound_by(operator) & free(part) for part in stripping.outside):
        return None
    fixed: list[str] = []
    if is_mean:
        if any(kind_of(part) == "mean" for kept in stripping.outside for part in walk(kept)):
            return None
        inside = {key(term) for body in stripping.bodies for term in operands(body)}
        if inside <= set(map(key, outside)):  # then nothing would be random
            return None
        fixed = [shown(term) for term in outside if not is_constant(term, random)]
    core = replace(core, ranges=(*core.ranges, *_range(operator)), fixed=(*core.fixed, *fixed))
    return _narrowed(core, Chain((sides[0], sides[1]), core.tree.operators), operator.function, [])


class _Stripping:
    """Takes one linear operator off every term. `outside` collects what it was not applied to."""

    def __init__(self, operator: Call) -> None:
        self._operator = operator
        self.outside: list[Node] = []
        self.bodies: list[Node] = []

    def _is_same(self, node: Node) -> bool:
        own = self._operator
        if not isinstance(node, Call) or node.function != own.function:
            return False
        return list(map(key, node.arguments[2:])) == list(map(key, own.arguments[2:]))

    def _has(self, node: Node) -> bool:
        return any(map(self._is_same, walk(node)))

    def side(self, node: Node) -> Node | None:
        own, parts = self._operator, children(node)
        if not self._has(node):
            self.outside.append(node)
            if own.function == "sum" and node != whole(0) and Name("oo") not in walk(own):
                count = shifted(shifted(own.arguments[3], own.arguments[2], -1), whole(1))
                return join("/", node, count)
            return node if kind_of(own) == "mean" or node == whole(0) else None
        if self._is_same(node):
            self.bodies.append(parts[0])
            if is_labelled(node) or parts[1] == own.arguments[1]:
                return parts[0]
            is_captured = free(own.arguments[1]) & free(parts[0])
            return (
                None if is_captured else substituted(parts[0], {head(parts[1]): own.arguments[1]})
            )
        holding = [index for index, part in enumerate(parts) if self._has(part)]
        if is_sum(node):
            holding = list(range(len(parts)))
        elif is_product(node) or kind_of(node) == "dot":
            is_divisor = isinstance(node, Infix) and ("*", *node.operators)[holding[0]] == "/"
            if len(holding) > 1 or is_divisor:
                return None
            self.outside += [part for index, part in enumerate(parts) if index not in holding]
        elif (
            not (isinstance(node, Negate | Transpose) or kind_of(node) in ("tr", *_LINEAR))
            or holding != [0]
            or bound_by(node) & free(own)
            or (bound_by(node) & bound_by(own))
        ):
            return None
        stripped = [self.side(p) if i in holding else p for i, p in enumerate(parts)]
        kept = tuple(part for part in stripped if part is not None)
        return with_children(node, kept) if len(kept) == len(parts) else None
