"""Names and norms to which a convention about matrices may give another meaning.

Taken as they stand, x_i would have nothing to do with X, and a true claim would be refuted.
"""

import re
from collections.abc import Iterator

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
    Power,
    Transpose,
    call,
    is_sum,
    names,
    walk,
    whole,
)

_SPECTRAL = re.compile(r"(lambda|sigma)_(max|min|[0-9dnijkr])")
_BASIS = re.compile(r"e_[0-9ij]")


def conventions(
    trees: Trees, clues: Clues, notation: Notation, given: set[str]
) -> Iterator[InputError]:
    """`given` are the names that the user has declared or defined."""
    claimed = set().union(*map(names, trees.subjects))
    tied = set().union(*map(names, (*trees.assumed, *trees.guards, *trees.definitions.values())))
    matrices = (claimed & notation.matrices) - {"I"}
    for name in sorted(claimed - given - tied):
        if meaning := _other_meaning(name, trees, notation, matrices):
            yield InputError(
                f"{name.removesuffix(APART)} may be {meaning}, or a name of its own.",
                r"Write that out, as in A^\top, A_{ij} or \lambda_{\max}(A). For a name of its"
                " own, declare it or assume something of it.",
            )
    if not clues.unnamed_norms:
        return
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


def _other_meaning(name: str, trees: Trees, notation: Notation, matrices: set[str]) -> str:
    stem, _, mark = name.rpartition("_")
    uses = [part for part in trees.parts() if part == Name(name)]
    with_it = [p for p in trees.parts() if isinstance(p, Infix) and name in names(p)]
    is_compared = any(is_sum(part) and stem in names(part) for part in with_it)
    is_sequence = name in notation.sequences
    if name in notation.vectors and (_BASIS.fullmatch(name) or _is_basis(name, trees)):
        return "a vector of the standard basis"
    if matrices and (_SPECTRAL.fullmatch(name) or (is_sequence and name in ("lambda", "sigma"))):
        is_coefficient = any(form(part, notation) is not Form.NUMBER for part in with_it)
        return "" if is_coefficient else "an eigenvalue or a singular value"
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
    return any(Power(norm, whole(2)) in walk(p) for p in (*identities, *trees.calls("mean")))
