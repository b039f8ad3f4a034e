"""Places in the user's text, and the rules that both grammars apply as they build a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from symbolic.core.errors import InputError, suggest
from symbolic.language.limits import MAX_DEPTH, MAX_LITERAL_DIGITS
from symbolic.language.tree import (
    BINDERS,
    EXTREMA,
    FOR_ALL,
    FUNCTIONS,
    Asymptotic,
    Call,
    Chain,
    Logic,
    Name,
    Negate,
    Node,
    Number,
    Power,
    call,
    is_condition,
    join,
    names,
    whole,
)

_EXCERPT = 24  # characters shown on each side of a fault

ALIASES = {
    "realroot": "real_root",
    "ln": "log",
    "Abs": "abs",
    "sgn": "sign",
    "ceiling": "ceil",
    "Gamma": "gamma",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "binom": "binomial",
    "trace": "tr",
    "Tr": "tr",
    "Var": "var",
    "Cov": "cov",
    "Min": "min",
    "Max": "max",
    "Sum": "sum",
    "prod": "product",
    "Product": "product",
    "Limit": "limit",
    "lim": "limit",
    "Integral": "integrate",
    "integral": "integrate",
}
_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh"}
_LOGARITHM_BASES = {"log2": 2, "log10": 10}
# Functions of one argument that are read as an expression in the others.
SHORTHANDS = frozenset({*_RECIPROCALS, *_LOGARITHM_BASES, "log1p", "expm1", "inv"})

_USAGE = {
    "diff": "diff(f, x) or diff(f, x, order)",
    "limit": "limit(f, x, a)",
    "at": "at(f, x, a)",
    "sum": "sum(f, k, lo, hi)",
    "product": "product(f, k, lo, hi)",
    "integrate": "integrate(f, x, lo, hi)",
    "cases": "cases(value, condition, ..., otherwise)",
    "zeta": "zeta(s) or zeta(s, a)",
    "log": "log(x) or log(x, base)",
    "binomial": "binomial(n, k)",
    "dot": "dot(u, v)",
    "grad": "grad(f, x)",
    "cov": "cov(X, Y)",
    "independent": "independent(X, Y)",
    **{name: f"{name}(f, x) or {name}(f, x, condition)" for name in EXTREMA},
    "min": "min(a, b, ...)",
    "max": "max(a, b, ...)",
}


def is_function(name: str) -> bool:
    return name in FUNCTIONS or name in ALIASES or name in SHORTHANDS


@dataclass(frozen=True)
class Place:
    """An offset in a text. Its methods build a node, or refuse it and say where."""

    text: str
    offset: int

    def __str__(self) -> str:
        line = self.text.count("\n", 0, self.offset) + 1
        column = self.offset - self.text.rfind("\n", 0, self.offset)
        position = f"line {line}, column {column}" if "\n" in self.text else f"column {column}"
        start, end = max(self.offset - _EXCERPT, 0), self.offset + _EXCERPT
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start:end])
        before, after = "..." * (start > 0), "..." * (end < len(self.text))
        return f"{position} of '{before}{excerpt}{after}'"

    def error(self, rule: str, fix: str = "") -> InputError:
        return InputError(rule, fix, str(self))

    def too_deep(self) -> InputError:
        return self.error(
            f"The formula is nested more than {MAX_DEPTH} levels deep.",
            "Name its inner parts with let.",
        )

    def number(self, literal: str) -> Number:
        mantissa, _, exponent = literal.lower().partition("e")
        if len(exponent) > 9 or len(mantissa) + abs(int(exponent or 0)) > MAX_LITERAL_DIGITS:
            raise self.error(
                f"Written out, this number has more than {MAX_LITERAL_DIGITS:,} digits.",
                "Use a symbol and an assumption in its place.",
            )
        return Number(Fraction(literal))

    def value(self, node: Node) -> Node:
        if is_condition(node):
            raise self.error(
                "A relation stands where a value is needed.",
                "To branch on it, write cases(value, condition, otherwise).",
            )
        return node

    def condition(self, node: Node) -> Node:
        if not is_condition(node) or isinstance(node, Asymptotic):
            raise self.error("A condition is needed here.", "Write a relation such as x > 0.")
        return node

    def asymptotic(self, relation: Node, variable: Node, point: Node) -> Asymptotic:
        if not isinstance(relation, Chain):
            raise self.error(
                "'as' must follow a relation.", "Write, say, f ~ g as x -> 0, or limit(f, x, 0)."
            )
        return Asymptotic(relation, self.variable(variable).name, self.value(point))

    def for_all(self, statement: Node, ranges: Sequence[Node]) -> Node:
        """Each range is a name, or a relation such as `t >= 0` or `1 <= t <= T` on a name."""
        for bare, bounded in pairwise(ranges):
            is_bounded = isinstance(bounded, Chain) and len(bounded.operators) == 1
            if isinstance(bare, Name) and is_bounded and bare.name not in names(bounded):
                raise self.error(
                    f"The bound after the comma may be on {bare.name} too.",
                    f"Give {bare.name} its own bound, or list it last.",
                )
        for stated in reversed(self.apart(ranges)):
            operands = stated.operands if isinstance(stated, Chain) else (stated,)
            candidates = operands[1:-1] or sorted(operands, key=lambda o: not isinstance(o, Name))
            guard = [stated] if isinstance(stated, Chain) else []
            statement = call(
                FOR_ALL, self.condition(statement), self.variable(candidates[0]), *guard
            )
        return statement

    def apart(self, listed: Sequence[Node]) -> Sequence[Node]:
        """Conditions with commas between them, unless they may be one, as 0 < a, b < 1 may."""
        flat = [p for c in listed for p in (c.operands if isinstance(c, Logic) else (c,))]
        for pair in pairwise(c for c in flat if isinstance(c, Chain)):
            match pair:
                case Chain((first, one), (sign,)), Chain((other, last), (again,)) if (
                    sign[0] == again[0] in "<>" and one != other and names(one) and names(other)
                ):
                    is_pair = _are_kin(one, other) and not _are_kin(first, one)
                    if is_pair or first == Negate(last) or not names(first):
                        raise self.error(
                            "The bounds around this comma may be on both names, or on one each.",
                            "Give each name its own bounds, or put both names on the left.",
                        )
        return listed

    def variable(self, node: Node) -> Name:
        if not isinstance(node, Name) or node.name in ("pi", "oo"):
            raise self.error("The variable must be a name.", "Write, say, x or k.")
        return node

    def call(self, name: str, arguments: Sequence[Node]) -> Node:
        """The call under the function's own name, with its arguments checked."""
        function = ALIASES.get(name, name)
        if function == "log" and len(arguments) == 2:
            return join("/", *(self.call("log", [argument]) for argument in arguments))
        if not is_function(function):
            hint = suggest(name, FUNCTIONS) if len(name) > 2 else ""
            raise self.error(
                f"'{name}' is not a function.",
                f"{hint} For a product, write {name}*(...). For an unknown function, declare"
                f" '{name}: function'.".strip(),
            )
        least, most = FUNCTIONS.get(function, (1, 1))
        if not least <= len(arguments) <= (most or len(arguments)):
            raise self.error(
                f"{name} cannot take {len(arguments)} argument{'s' * (len(arguments) != 1)}.",
                f"Write {_USAGE.get(function, f'{name}(x)')}.",
            )
        for index, argument in enumerate(arguments):
            is_test = (function == "cases" and index % 2) or (function in EXTREMA and index == 2)
            (self.condition if is_test or function == "prob" else self.value)(argument)
        if function in (*BINDERS, *EXTREMA):
            self.variable(arguments[1])
        if function in SHORTHANDS:
            return _spell_out(function, arguments[0])
        return Call(function, tuple(arguments))


def _are_kin(first: Node, second: Node) -> bool:
    """As x and y are, or a_1 and a_2."""
    one, other = (min(names(node), default="?").partition("_")[0] for node in (first, second))
    return one == other or (len(one + other) == 2 and ord(other) - ord(one) == 1)


def _spell_out(function: str, argument: Node) -> Node:
    if function in _LOGARITHM_BASES:
        return join("/", call("log", argument), call("log", whole(_LOGARITHM_BASES[function])))
    match function:
        case "log1p":
            return call("log", join("+", whole(1), argument))
        case "expm1":
            return join("-", call("exp", argument), whole(1))
        case "inv":
            return Power(argument, whole(-1))
        case "cot":  # 1/tan would be undefined at pi/2
            return join("/", call("cos", argument), call("sin", argument))
    return join("/", whole(1), call(_RECIPROCALS[function], argument))
