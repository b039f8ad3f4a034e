"""Names and norms to which a convention about matrices may give another meaning.

Taken as they stand, x_i would have nothing to do with X, and a true claim would be refuted.
"""

import re
from collections.abc import Iterator
from itertools import permutations

from symbolic.core.errors import InputError
from symbolic.inference.texts import Trees
from symbolic.language.clues import Clues
from symbolic.language.notation import Notation
from symbolic.language.shapes import Form, form
from symbolic.language.terms import APART
from symbolic.language.tree import (
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Node,
    Power,
    Transpose,
    call,
    children,
    is_product,
    is_sum,
    names,
    walk,
    whole,
)

_SPECTRAL = re.compile(r"(lambda|sigma)_(max|min|[0-9dnijkr])")
_PART = re.compile(r"S|plus|minus.?|k")
_SIZES = ("k", "r", "s", "D", "K", "N")
_MEASURES = ("dot", "norm", "opnorm", "tr")
_BASIS = re.compile(r"e_[0-9ij]")


def conventions(
    trees: Trees, clues: Clues, notation: Notation, given: set[str]
) -> Iterator[InputError]:
    """`given` are the names that the user has declared or defined."""
    claimed = set().union(*map(names, trees.subjects))
    tied = set().union(*map(names, (*trees.assumed, *trees.guards, *trees.definitions.values())))
    for name in sorted(claimed - given - tied):
        if meaning := _other_meaning(name, trees, notation, claimed):
            yield InputError(
                f"{name.removesuffix(APART)} may be {meaning}, or a name of its own.",
                r"Write that out, as in A^\top, A_{ij} or \lambda_{\max}(A). For a name of its"
                " own, declare it or assume something of it.",
            )
    yield from _of_norms(trees, clues, notation, given)
    for claim in (s for s in trees.subjects if isinstance(s, Chain) and s.operators == ("==",)):
        for matrix, number in permutations(claim.operands):
            is_measure = any(getattr(p, "function", "") in _MEASURES for p in walk(number))
            guessed = min((names(matrix) & notation.matrices) - given - {"I"}, default="")
            forms = form(matrix, notation), form(number, notation)
            if guessed and is_measure and forms == (Form.MATRIX, Form.NUMBER):
                yield InputError(
                    f"With {guessed} a matrix, this equates a matrix and a number.",
                    f"Declare '{guessed}: vector', or assume a range for a number. Write I for the"
                    " identity.",
                )


def _of_norms(
    trees: Trees, clues: Clues, notation: Notation, given: set[str]
) -> Iterator[InputError]:
    has_evidence = any(trees.calls("tr", "det")) or any(
        form(c.arguments[0], notation) is Form.MATRIX for c in trees.calls("norm")
    )
    for operand, is_bare in clues.unnamed_norms:
        may_be_vector = not (has_evidence or names(operand) & given)
        is_open = form(operand, notation) is Form.MATRIX and (is_bare or may_be_vector)
        if is_open and _looks_euclidean(call("opnorm", operand), trees, notation):
            yield InputError(
                "This norm of a capital could be the operator norm or the Euclidean one.",
                r"Write \|A\|_{op} or \|A\|_F, or declare a vector, as in 'X: vector'.",
            )


def _other_meaning(name: str, trees: Trees, notation: Notation, claimed: set[str]) -> str:
    matrices = (claimed & notation.matrices) - {"I"}
    stem, _, mark = name.rpartition("_")
    uses = [part for part in trees.parts() if part == Name(name)]
    with_it = [p for p in trees.parts() if isinstance(p, Infix) and name in names(p)]
    shaped = [part for part in with_it if form(part, notation) is not Form.NUMBER]
    is_compared = any(is_sum(part) and stem in names(part) for part in shaped)
    is_sequence = name in notation.sequences
    if name in notation.vectors and (_BASIS.fullmatch(name) or _is_basis(name, trees)):
        return "a vector of the standard basis"
    if matrices and (_SPECTRAL.fullmatch(name) or (is_sequence and name in ("lambda", "sigma"))):
        return "" if shaped else "an eigenvalue or a singular value"
    if _PART.fullmatch(mark) and stem in claimed & {*notation.vectors, *matrices}:
        return "" if is_compared else f"a part of {stem}"
    if name in _SIZES and len(uses) == 1 and _may_be_size(name, trees, notation):
        return "a size or a rank"
    if is_sequence and (
        (name != name.upper() and name.upper() in matrices - notation.sequences)
        or (name.endswith(APART) and stem in matrices and not is_compared)
    ):
        return "the rows, columns or entries of a matrix"
    if any(isinstance(part, Transpose) for part in trees.parts()):
        return ""
    if mark in ("prime", "star") and stem in matrices and not is_compared:
        return f"the transpose of {stem}"
    if mark == "prime" and stem in notation.vectors and name not in notation.vectors:
        return f"the transpose of {stem}"
    powers = (p for p in trees.parts() if isinstance(p, Power) and p.exponent == Name(name))
    raised = [power for power in powers if form(power.base, notation) is Form.MATRIX]
    return "the sign of a transpose" if name in ("t", "H") and len(raised) == len(uses) else ""


def _may_be_size(name: str, trees: Trees, notation: Notation) -> bool:
    """Whether it is a factor in a claim that compares unlike norms, or traces."""
    measures = trees.calls("tr", "det", "norm")
    feels_size = any(
        c.arguments[1:] or form(c.arguments[0], notation) is Form.MATRIX for c in measures
    )
    factors = (factor for part in trees.parts() if is_product(part) for factor in children(part))
    is_factor = not {Name(name), call("sqrt", Name(name))}.isdisjoint(factors)
    return feels_size and is_factor and form(Name(name), notation) is Form.NUMBER


def _is_basis(name: str, trees: Trees) -> bool:
    terms = (c for c in trees.calls(INDEX) if c.arguments[0] == Name(name))
    return name == "e" and all(c.arguments[1] in (Name("i"), Name("j")) for c in terms)


def _looks_euclidean(norm: Call, trees: Trees, notation: Notation) -> bool:
    """Beside an inner product of matrices, or squared in an identity or a mean."""
    if any(form(c.arguments[0], notation) is Form.MATRIX for c in trees.calls("dot")):
        return True
    inside = (part for c in trees.calls("opnorm") for part in walk(c))
    if any(trees.calls("eigmax")) or any(isinstance(part, Transpose) for part in inside):
        return False
    identities = (s for s in trees.subjects if isinstance(s, Chain) and "==" in s.operators)
    places: list[Node] = [*identities, *trees.calls("mean")]
    return any(Power(norm, whole(2)) in walk(place) for place in places)
