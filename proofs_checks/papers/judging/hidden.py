"""A bound up to a constant, as a plain bound that implies it, whatever the constant may hide."""

from proofs_checks.papers.canonical import Signed, factors, summands, total, without_common
from symbolic.documents.letters import RATE
from symbolic.documents.nodes import head, kind_of
from symbolic.language.tree import Chain, Node, call, children, join, transform, walk, whole

CONSTANT = 1000
_PLAIN, _WITH_LOGARITHMS = {"O", "O_cal"}, {"O_tilde", "O_cal_tilde"}


def has_rate(node: Node) -> bool:
    return any(kind_of(part) == RATE for part in walk(node))


def with_constant(tree: Chain) -> Chain | None:
    """None unless each O(...) is a term or a factor of one, and the larger side has one."""
    (sign,) = tree.operators
    sides = tree.operands[:: -1 if sign[0] == ">" else 1]
    low, high = without_common(*map(summands, sides))
    (low_rates, low), (high_rates, high) = _parted(low), _parted(high)
    small, large = ({head(children(r)[0]) for r in _rates(*s)} for s in (low_rates, high_rates))
    allowed = _PLAIN | (_WITH_LOGARITHMS if large <= _WITH_LOGARITHMS else set())
    is_known = large <= _PLAIN | _WITH_LOGARITHMS and small <= allowed
    if (
        sign == "!="
        or not large
        or not is_known
        or not all(map(_is_linear, low_rates + high_rates))
    ):
        return None
    gap = [*low, *((-s, term) for s, term in high)]
    terms: list[Node] = [call("abs", _bare(term)) for term in low_rates]
    if gap and sign == "==":
        terms.append(call("abs", total(gap)))
    elif gap:
        terms.append(call("max", total(gap), whole(0)) if terms else total(gap))
    if not terms:
        return None
    bound = join("*", whole(CONSTANT), join("+", *map(_bare, high_rates)))
    return Chain((join("+", *terms), bound), ("<=",))


def _parted(terms: list[Signed]) -> tuple[list[Node], list[Signed]]:
    """The terms with an O, whose signs say nothing, and the others."""
    return [t for _, t in terms if has_rate(t)], [(s, t) for s, t in terms if not has_rate(t)]


def _rates(*terms: Node) -> list[Node]:
    return [part for term in terms for part in walk(term) if kind_of(part) == RATE]


def _is_linear(term: Node) -> bool:
    first, *others = _rates(term)
    return not others and (1, first) in factors(term)


def _bare(term: Node) -> Node:
    return transform(term, lambda part: children(part)[1] if kind_of(part) == RATE else part)
