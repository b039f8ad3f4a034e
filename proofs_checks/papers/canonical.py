"""One spelling for terms that differ only in order or brackets, so that they are one atom."""

import re
from collections import Counter
from fractions import Fraction
from functools import lru_cache

from symbolic.documents.nodes import bound_by, is_labelled, substituted
from symbolic.language.tree import (
    Call,
    Infix,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    children,
    infix,
    is_product,
    is_sum,
    whole,
)

Signed = tuple[int, Node]


def summands(node: Node, sign: int = 1) -> list[Signed]:
    if isinstance(node, Negate):
        return summands(node.operand, -sign)
    if not (isinstance(node, Infix) and is_sum(node)):
        return [(sign, node)]
    signs = (sign if operator == "+" else -sign for operator in ("+", *node.operators))
    return [
        term for s, part in zip(signs, node.operands, strict=True) for term in summands(part, s)
    ]


def total(terms: list[Signed]) -> Node:
    if not terms:
        return whole(0)
    (sign, first), *rest = terms
    operands = [first if sign > 0 else Negate(first), *(term for _, term in rest)]
    return infix(operands, ["+" if s > 0 else "-" for s, _ in rest])


def factors(node: Node, power: int = 1) -> list[Signed]:
    """In order; a divisor has the power -1."""
    if not (isinstance(node, Infix) and is_product(node)):
        return [(power, node)]
    if power < 0 and any(isinstance(part, Transpose) for part in node.operands):
        return [(power, node)]  # only as a whole is x'Ax a number
    powers = (power if operator == "*" else -power for operator in ("*", *node.operators))
    return [f for p, part in zip(powers, node.operands, strict=True) for f in factors(part, p)]


def shifted(node: Node, by: Node, sign: int = 1) -> Node:
    """An index plus or minus another, with its numbers added up."""
    terms = [*summands(node), *summands(by, sign)]
    number = sum((s * t.value for s, t in terms if isinstance(t, Number)), Fraction())
    rest = [(s, t) for s, t in terms if not isinstance(t, Number)]
    return total(rest + [(1 if number > 0 else -1, Number(abs(number)))] * bool(number))


@lru_cache(maxsize=20_000)
def key(node: Node, depth: int = 0) -> str:
    """Equal keys mean equal values, whatever the shapes: only numbers and divisors commute."""
    match node:
        case Name(name):
            return name
        case Power(base, exponent):
            return f"({key(base, depth)})^({key(exponent, depth)})"
        case Transpose(operand):
            return f"({key(operand, depth)})'"
        case Number() | Negate() | Infix():
            terms: Counter[str] = Counter()
            for sign, term in summands(node):
                coefficient, rest = _monomial(term, depth)
                terms[rest] += sign * coefficient  # type: ignore[assignment]
            kept = sorted(t if c == 1 and t else f"{c} {t}" for t, c in terms.items() if c)
            is_single = len(kept) == 1 and terms[kept[0]] == 1 and not re.search("[*/]", kept[0])
            return kept[0] if is_single else f"({'+'.join(kept)})"
    parts = children(node)
    if isinstance(node, Call) and not is_labelled(node) and (bound := bound_by(node)):
        renamed = dict.fromkeys(bound, Name(f"#{depth}"))
        parts, depth = (substituted(parts[0], renamed), *parts[2:]), depth + 1
    keys = [key(part, depth) for part in parts]
    function = getattr(node, "function", None) or str(getattr(node, "operators", "or"))
    return f"{function}({','.join(sorted(keys) if function in ('dot', 'min', 'max') else keys)})"


def without_common(left: list[Signed], right: list[Signed]) -> tuple[list[Signed], list[Signed]]:
    kept, rest = [], list(right)
    for sign, term in left:
        same = next((t for t in rest if t[0] == sign and key(t[1]) == key(term)), None)
        rest.remove(same) if same else kept.append((sign, term))
    return kept, rest


def _monomial(term: Node, depth: int) -> tuple[Fraction, str]:
    coefficient, above, below = Fraction(1), list[str](), list[str]()
    for power, factor in factors(term):
        if isinstance(factor, Number) and (factor.value or power > 0):
            coefficient *= factor.value**power
        else:
            (above if power > 0 else below).append(key(factor, depth))
    return coefficient, "*".join(above) + "".join(f"/{part}" for part in sorted(below))
