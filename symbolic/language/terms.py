"""A name with a subscript as a term of a sequence, or an entry of a vector or a matrix."""

import re

from symbolic.language.clues import Subscript
from symbolic.language.notation import Notation
from symbolic.language.tree import INDEX, Name, Node, Number, call, whole

# In `a_i <= a`, the sequence needs a name other than the number's.
APART = "_seq"
_PLAIN = re.compile(r"(.+?)((?:_[A-Za-z]|_[0-9]{1,9}){1,2}|_[ijkl]{2})")


def plain_subscript(name: str) -> Subscript | None:
    """The subscript that a name in plain text may have.

    >>> plain_subscript("A_ij"), plain_subscript("x_max")
    (Subscript(family='A', indices=(Name(name='i'), Name(name='j'))), None)
    """
    if not (match := _PLAIN.fullmatch(name)):
        return None
    parts = re.findall(r"[0-9]+|[A-Za-z]", match[2])
    return Subscript(match[1], tuple(whole(int(p)) if p.isdigit() else Name(p) for p in parts))


def term(name: str, subscript: Subscript | None, notation: Notation) -> Node | None:
    """What the subscripted `name` stands for; None if it is a name of its own."""
    if subscript is None or name in notation.model_names:
        return None
    family, indices = subscript.family, subscript.indices
    if name not in notation.abbreviations:
        if family in notation.model_entries and (entry := model_entry(subscript, notation)):
            return entry
        if family in notation.formulas and len(indices) == 1:
            return call(
                "at", Name(notation.formulas[family]), _index_of(family, notation), *indices
            )
        sequence = family + APART if family + APART in notation.sequences else family
        if sequence in notation.sequences:
            if sequence in notation.vectors and len(indices) == 2:
                return call(INDEX, call(INDEX, Name(sequence), indices[0]), indices[1])
            return call(INDEX, Name(sequence), *indices)
        if family in notation.with_entries:
            indices = _by_digits(indices) if family in notation.matrices else indices
            return call(INDEX, Name(family), *indices)
    if notation.clues is not None:
        notation.clues.subscripts[name] = subscript
    return None


def model_entry(subscript: Subscript, notation: Notation) -> Node | None:
    """lambda_i or Sigma_ii as Sigma[i, i], and beta_i as beta[i], if the model has those."""
    family, indices = subscript.family.removesuffix("_star"), subscript.indices
    known = notation.model_names
    covariance = next((name for name in ("Sigma", "Lambda") if name in known), None)
    if covariance and subscript.family in ("lambda", "lam") and len(indices) == 1:
        return call(INDEX, Name(covariance), *indices, *indices)
    is_target = family in ("beta", "theta") and family in known and len(indices) == 1
    if is_target or (subscript.family == covariance and len(indices) == 2):
        return call(INDEX, Name(family), *indices)
    return None


def _index_of(family: str, notation: Notation) -> Name:
    return Name(notation.formulas[family].removeprefix(family + "_"))


def _by_digits(indices: tuple[Node, ...]) -> tuple[Node, ...]:
    """A_{12} is in the first row and the second column."""
    match indices:
        case (Number(value),) if 10 < value < 100:
            return tuple(map(whole, divmod(int(value), 10)))
    return indices
