"""Words with an entire function of a Gram matrix, such as exp(-t X'X/n), as `Filtered` nodes."""

from itertools import groupby

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.words import (
    VANISHING,
    as_matrix,
    designs_in,
    gram_function,
    has_role,
    is_diagonal,
)
from symbolic.matrices.filters import FilteredForm, FilteredTrace, entire_at_zero
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, Role, transpose
from symbolic.matrices.spectral import at_eigenvalue
from symbolic.matrices.words import Word, rotations, rows
from symbolic.modelling.model import Model

_MOST_FILTERS = 2


def has_filter(word: Word) -> bool:
    return any(isinstance(letter, MatrixFunction) and designs_in(letter) for letter in word)


def filtered(word: Word, model: Model, *, at_target: bool) -> sp.Expr:
    """The equivalent of the word's trace, or of its quadratic form at the target."""
    name, *others = {name for letter in word for name in designs_in(letter)}
    design, covariance = model.matrices[name], model.covariances[name]
    if others or not (covariance == 1 or has_role(covariance, Role.COVARIANCE)):
        raise _outside(word, "it needs one design, whose covariance is Sigma")
    (n, d), shape = design.shape, sp.S.One if covariance == 1 else EIGENVALUE
    if not any(has_role(x, Role.DESIGN) for x in word) and rows(word[0]) == n != d:
        # XX' has the eigenvalues of X'X, and n - d more zeros.
        function = sp.Mul(*(_function_of(x, design * transpose(design), word) for x in word))
        function = _entire(function, word)
        return FilteredTrace(n, d, shape, 1, function) + (n - d) * entire_at_zero(function)
    if not at_target:
        word = next(w for w in rotations(word) if rows(w[0]) == d)
    outer, runs = _runs(word, design)
    if not at_target and len(runs) > 1 and len(runs) % 2 and outer == 1:
        runs = [runs[-1] * runs[0], *runs[1:-1]]
        outer, runs = runs[-1], runs[:-1]
    if len(runs) > 2 * _MOST_FILTERS - 1:
        raise _outside(word, "at most two functions of the design may stand apart")
    runs[::2] = [_entire(function, word) for function in runs[::2]]
    if not at_target:
        return FilteredTrace(n, d, shape, outer, *runs)
    if model.target_norm is None:
        return FilteredForm(n, d, shape, outer, *runs)
    return model.target_norm / d * FilteredTrace(n, d, shape, outer, *runs)


def _runs(word: Word, design: MatrixAtom) -> tuple[sp.Expr, list[sp.Expr]]:
    """The functions of Sigma at the two ends, and those of X'X and of Sigma in turn between."""
    factors, is_inside = [], False
    for letter in word:
        if has_role(letter, Role.DESIGN):
            # X' f(XX') X is X'X f(X'X).
            is_inside = letter.transposed
            factors.append((False, EIGENVALUE if is_inside else sp.S.One))
        elif is_diagonal(letter):
            factors.append((True, letter.args[0]))
        else:
            gram = design * transpose(design) if is_inside else transpose(design) * design
            factors.append((False, _function_of(letter, gram, word)))
    runs = [sp.Mul(*(f for _, f in run)) for _, run in groupby(factors, lambda pair: pair[0])]
    ends = [runs.pop(place) for place in (0, -1) if factors[place][0]]
    return sp.Mul(*ends), runs


def _function_of(letter: sp.Expr, gram: sp.Expr, word: Word) -> sp.Expr:
    if (function := gram_function(letter, gram)) is None:
        raise _outside(word, "only functions of Sigma and of one Gram matrix may stand beside it")
    return function


def _entire(function: sp.Expr, word: Word) -> sp.Expr:
    """The function without the ridge of a pseudo-inverse, if it keeps its value at 0."""
    bare = function.xreplace({VANISHING: sp.S.Zero})
    value = entire_at_zero(bare)
    if value is None or (bare != function and at_eigenvalue(function, sp.S.Zero) != value):
        rule = "it must be entire, made of sums, products, exp and whole powers, with no resolvent"
        raise _outside(word, rule)
    return bare


def _outside(word: Word, rule: str) -> OutsideCalculus:
    return OutsideCalculus.because(as_matrix(word), f"for a function of a random matrix, {rule}")
