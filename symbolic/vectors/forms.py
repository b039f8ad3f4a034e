"""The matrices that are known to be positive semi-definite, each of which is an inner product."""

from collections.abc import Iterable, Iterator

import sympy as sp

from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, Constraint
from symbolic.algebra.domain import Domain
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.declared import DeclaredMatrix, LeastEigenvalue
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, OperatorNorm, transpose
from symbolic.vectors.combinations import Word, combination, reversed_word


def is_evidently_psd(matrix: sp.Expr, numbers: Domain) -> bool:
    terms = combination(matrix).items()
    return all(numbers.signs(c) <= NONNEGATIVE and _is_square(word, numbers) for word, c in terms)


def _is_square(word: Word, numbers: Domain) -> bool:
    if word != reversed_word(word) or len(word) % 2 == 0:
        return word == reversed_word(word)
    middle = word[len(word) // 2]
    if isinstance(middle, MatrixInverse):
        return is_evidently_psd(middle.args[0], numbers)
    if isinstance(middle, MatrixFunction):
        value = middle.args[0].xreplace({EIGENVALUE: sp.Dummy(real=True)})
        return numbers.signs(value) <= NONNEGATIVE
    return isinstance(middle, DeclaredMatrix) and middle.is_any("psd", "pd", "projection")


def psd_forms(
    letters: Iterable[sp.Expr],
    measures: Iterable[sp.Expr],
    assumptions: Iterable[sp.Basic],
    numbers: Domain,
    *,
    strict: bool,
) -> Iterator[sp.Expr]:
    """From the traits of `letters`, from eigenvalues and operator norms, and from assumptions.

    If `strict`, a positive definite matrix is said to exceed some positive number.
    """
    for letter in letters:
        inverted = letter.args[0] if isinstance(letter, MatrixInverse) else letter
        if strict and isinstance(inverted, DeclaredMatrix) and inverted.is_any("pd"):
            yield letter - sp.Dummy("least", positive=True)
        elif is_evidently_psd(letter, numbers):
            yield letter
        if isinstance(letter, DeclaredMatrix) and letter.is_any("projection"):
            yield 1 - letter
    bounds = [Constraint.of(each) for each in assumptions if each.is_Relational]
    ordered = [b.expr for b in bounds if b.signs in (POSITIVE, NONNEGATIVE)]
    for measure in measures:
        if isinstance(measure, LeastEigenvalue):
            yield measure.args[0] - (0 if measure in ordered else measure)
        elif isinstance(measure, OperatorNorm):
            matrix = measure.args[0]
            yield from (measure**2 - transpose(m) * m for m in (matrix, transpose(matrix)))
