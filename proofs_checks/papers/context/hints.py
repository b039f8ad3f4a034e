"""The shapes that a paper's notation suggests for its letters, wherever they then occur."""

from proofs_checks.papers.canonical import factors, summands
from proofs_checks.papers.tasks import Shape
from symbolic.documents.nodes import head, is_term, kind_of
from symbolic.documents.sentences import Side
from symbolic.language.tree import APPLY, Call, Name, Node, Power, Transpose, children, walk

_OF_MATRICES = ("tr", "det", "frobenius", "opnorm")


def symbol_of(term: Node) -> str:
    """x, x[] and x() may have three shapes: a vector, its entry and its value."""
    return head(term) + kind_of(term)


def by_case(name: str) -> Shape:
    return Shape.MATRIX if name[:1].isupper() else Shape.VECTOR


def _note_capitals(node: Node, hints: dict[str, Shape]) -> None:
    for _, term in summands(node):
        for _, factor in factors(term):
            factor = factor.base if isinstance(factor, Power) else factor
            if is_term(factor) and head(factor)[:1].isupper():
                hints[symbol_of(factor)] = Shape.MATRIX


def note_shapes(side: Side, hints: dict[str, Shape], *, is_ordered: bool) -> None:
    """A side that `is_ordered` stands beside a sign of the Loewner order."""
    if is_ordered and side.tree and is_term(side.tree):
        _note_capitals(side.tree, hints)
    for part in walk(side.tree) if side.tree else ():
        if (
            is_term(part)
            and head(part) in side.bold
            and (kind_of(part) != APPLY or head(part)[0].isupper())
        ):
            hints[symbol_of(part)] = by_case(head(part))
        elif isinstance(part, Transpose) or kind_of(part) in ("dot", "norm", "grad"):
            if kind_of(part) == "grad":
                hints[head(children(part)[0]) + APPLY] = Shape.NUMBER
            inside = children(part)[kind_of(part) == "grad" :][: 1 + (kind_of(part) == "dot")]
            for _, term in (term for argument in inside for term in summands(argument)):
                if is_term(term):
                    shape = by_case(head(term)) if kind_of(part) != "grad" else Shape.VECTOR
                    hints.setdefault(symbol_of(term), shape)
        elif isinstance(part, Call) and part.function in _OF_MATRICES:
            _note_capitals(part.arguments[0], hints)
        elif len(terms := summands(part)) == 2 and (1, Name("I")) in terms:
            other = factors(terms[terms[0][1] == Name("I")][1])[-1][1]  # the A of I - c A
            _note_capitals(other, hints)
        elif isinstance(part, Name) and part.name.endswith("_dagger"):
            hints[part.name] = hints[part.name.removesuffix("_dagger")] = Shape.MATRIX
