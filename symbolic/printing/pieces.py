"""What the writers of syntax trees share."""

from itertools import count

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.language.notation import is_name
from symbolic.language.tree import (
    Name,
)


def fresh_name(wanted: str, taken: set[str]) -> Name:
    stem = wanted.strip("_") if is_name(wanted.strip("_")) else "t"
    candidates = (f"{stem}_{index}" if index else stem for index in count())
    return Name(next(name for name in candidates if name not in taken))


def cannot_say(what: str) -> InputError:
    return InputError(
        f"The claim language cannot say {what}.", "Write it with the language's own functions."
    )


def is_matrix(expression: sp.Expr) -> bool:
    return not expression.is_commutative or EIGENVALUE in expression.free_symbols
