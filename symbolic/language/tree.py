"""The syntax tree that both grammars produce.

It keeps what the user wrote: unlike sympy, it does not turn `x/x` into 1. So it is the source
of `read_as`, of typeset statements, of the conditions for being defined, and of planted slips.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction


@dataclass(frozen=True)
class Number:
    """An exact literal, never negative: a whole number or a terminating decimal."""

    value: Fraction


@dataclass(frozen=True)
class Name:
    """A symbol, an abbreviation, a model's name, `pi` or `oo`."""

    name: str


@dataclass(frozen=True)
class Call:
    """A function of `FUNCTIONS` applied to its arguments."""

    function: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True)
class Negate:
    operand: "Node"


@dataclass(frozen=True)
class Transpose:
    operand: "Node"


@dataclass(frozen=True)
class Power:
    base: "Node"
    exponent: "Node"


@dataclass(frozen=True)
class Infix:
    """Operands joined left to right by operators of one level: `+ -`, or `* /`.

    It is flat so that a long polynomial is not a deep tree.
    """

    operands: tuple["Node", ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Chain:
    """Operands joined by `== != < <= > >= ~`, as in `0 < g < 1`."""

    operands: tuple["Node", ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Logic:
    """Conditions joined by `and` or by `or`."""

    operator: str
    operands: tuple["Node", ...]


@dataclass(frozen=True)
class Asymptotic:
    """`relation as variable -> point`. Rates such as `O(g)` are calls inside the relation."""

    relation: Chain
    variable: str
    point: "Node"


Node = Number | Name | Call | Negate | Transpose | Power | Infix | Chain | Logic | Asymptotic

RATE_FUNCTIONS = ("O", "o", "Omega", "Theta", "Otilde")
_ONE_ARGUMENT = (
    *("sqrt", "exp", "log", "abs", "sign", "floor", "ceil"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("erf", "erfc", "gamma", "factorial", "digamma", "Phi"),
    *("tr", "opnorm", "det", "eigmin", "eigmax", "pinv", "prob", "mean", "var", "std", "measured"),
    *RATE_FUNCTIONS,
)

# The least and the greatest number of arguments (None: any number).
FUNCTIONS: dict[str, tuple[int, int | None]] = {
    "real_root": (2, 2),
    **dict.fromkeys(_ONE_ARGUMENT, (1, 1)),
    "min": (2, None),
    "max": (2, None),
    "binomial": (2, 2),
    "zeta": (1, 2),  # zeta(s), or Hurwitz's zeta(s, a)
    "dot": (2, 2),
    "norm": (1, 2),  # norm(v), or norm(v, p)
    "cov": (2, 2),
    "independent": (2, None),
    "grad": (2, 2),  # grad(f, x): of the function f at x, or of the expression f in the name x
    **dict.fromkeys(("sup", "inf", "argmin", "argmax"), (2, 3)),  # sup(f, x[, condition])
    "cases": (2, None),  # cases(value, condition, value, condition, ..., [otherwise])
    "diff": (2, 3),  # diff(f, x[, order])
    "limit": (3, 3),  # limit(f, x, a), from the right
    "at": (3, 3),  # at(f, x, a): f with x replaced by a
    "sum": (4, 4),  # sum(f, k, lo, hi)
    "product": (4, 4),
    "integrate": (4, 4),
}

# Functions whose second argument is the name of a variable.
BINDERS = ("diff", "limit", "at", "sum", "product", "integrate")
MEAN_WORDS = ("mean", "var", "std", "cov", "prob")
EXTREMA = ("sup", "inf", "argmin", "argmax")
# Words that a claim may also use as names, or spell as a product of letters.
UNRESERVED = (
    *("det", "eigmin", "eigmax", "pinv", "prob", "cov", "independent", "grad", "digamma", "Phi"),
    *(*EXTREMA, "Otilde", "Cov"),
)
# These two give a claim its assumptions and declarations, and are gone once it is read.
IMPLIES = "implies"  # the premise, then the conclusion
OF_SORT = "of sort"  # a name, then its traits as calls
# Calls that have a notation of their own, and no name that a user can write.
INDEX = "[]"  # a[i] and A[i, j]: the indexed value, then the indices
APPLY = "()"  # f(x, ...) for a user's function: its `Name`, then the arguments
FOR_ALL = "for all"  # a condition, the `Name` of the variable, and perhaps a condition on that
# What a let keeps for a function or a sequence: its formula, then the `Name` of each parameter.
FORMULAS = {APPLY: "formula of a function", INDEX: "formula of a sequence"}


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Call():
            return node.arguments
        case Negate() | Transpose():
            return (node.operand,)
        case Power():
            return (node.base, node.exponent)
        case Infix() | Chain() | Logic():
            return node.operands
        case Asymptotic():
            return (node.relation, node.point)
    return ()


def with_children(node: Node, parts: tuple[Node, ...]) -> Node:
    """The node with `parts` in place of its children."""
    match node:
        case Call():
            return replace(node, arguments=parts)
        case Negate() | Transpose():
            return replace(node, operand=parts[0])
        case Power():
            return Power(parts[0], parts[1])
        case Infix() | Chain() | Logic():
            return replace(node, operands=parts)
        case Asymptotic() if isinstance(parts[0], Chain):
            return Asymptotic(parts[0], node.variable, parts[1])
    return node


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def transform(node: Node, rewrite: Callable[[Node], Node]) -> Node:
    """Apply `rewrite` to every node, children first."""
    return rewrite(with_children(node, tuple(transform(c, rewrite) for c in children(node))))


def names(node: Node) -> set[str]:
    return {part.name for part in walk(node) if isinstance(part, Name)}


def free_names(node: Node) -> set[str]:
    """The names on whose values the node depends: not the k of `sum(k, k, 1, n)`."""
    found: set[str] = set()
    pending = [(node, frozenset[str]())]
    while pending:
        part, bound = pending.pop()
        if isinstance(part, Name) and part.name not in bound:
            found.add(part.name)
        elif isinstance(part, Call) and part.function in BINDERS and part.function != "diff":
            body, variable, *ends = part.arguments
            pending += [(body, bound | names(variable)), *((end, bound) for end in ends)]
        elif isinstance(part, Call) and part.function in (*EXTREMA, FOR_ALL):
            pending += [(child, bound | names(part.arguments[1])) for child in part.arguments]
        elif isinstance(part, Call) and part.function == "real_root":
            pending.append((part.arguments[1], bound))
        elif isinstance(part, Call) and part.function in FORMULAS.values():
            pending.append((part.arguments[0], bound.union(*map(names, part.arguments[1:]))))
        else:
            pending += [(child, bound) for child in children(part)]
    return found


def depth(node: Node) -> int:
    """The number of levels in the tree. Safe on a tree too deep for recursion."""
    level, count = [node], 0
    while level:
        level, count = [child for part in level for child in children(part)], count + 1
    return count


def is_condition(node: Node) -> bool:
    """Whether the node is true or false, as opposed to having a value."""
    if isinstance(node, Call):
        return node.function in (FOR_ALL, IMPLIES, OF_SORT, "independent")
    return isinstance(node, Chain | Logic | Asymptotic)


def quantified(node: Node) -> tuple[Node, list[Node]]:
    """The statement under every `for all`, and each variable's range, or else its name."""
    ranges: list[Node] = []
    while isinstance(node, Call) and node.function == FOR_ALL:
        ranges.append(node.arguments[-1])
        node = node.arguments[0]
    return node, ranges


def is_sum(node: Node) -> bool:
    return isinstance(node, Infix) and node.operators[0] in "+-"


def is_product(node: Node) -> bool:
    return isinstance(node, Infix) and node.operators[0] in "*/"


def whole(value: int) -> Node:
    return Negate(whole(-value)) if value < 0 else Number(Fraction(value))


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments)


def infix(operands: Sequence[Node], operators: Sequence[str]) -> Node:
    """Join operands of one level. `(a*b)/c` and `a*b/c` are the same tree."""
    first, *rest = operands
    if not rest:
        return first
    if isinstance(first, Infix) and is_sum(first) == (operators[0] in "+-"):
        return Infix((*first.operands, *rest), (*first.operators, *operators))
    return Infix(tuple(operands), tuple(operators))


def join(operator: str, *operands: Node) -> Node:
    return infix(operands, [operator] * (len(operands) - 1))
