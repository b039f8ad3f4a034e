"""What follows from a symmetric matrix of scalars being positive semi-definite, and the reverse."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import sympy as sp

from symbolic.algebra.polynomials import Intractable, expanded, factored
from symbolic.core.relations import relation

Square = Sequence[Sequence[sp.Expr]]

_LARGEST_BY_MINORS = 5


def _determinant(rows: Square) -> sp.Expr:
    if not rows:
        return sp.S.One
    return sp.Add(
        *(
            (-1) ** k * entry * _determinant([[*row[:k], *row[k + 1 :]] for row in rows[1:]])
            for k, entry in enumerate(rows[0])
            if entry != 0
        )
    )


def principal_minors(matrix: Square, order: int) -> Iterator[sp.Expr]:
    """Those of each size up to `order`, the smallest first."""
    for size in range(1, order + 1):
        for chosen in combinations(range(len(matrix)), size):
            yield _determinant([[matrix[i][j] for j in chosen] for i in chosen])


def psd_facts(matrix: Square, order: int = 2) -> list[sp.Basic]:
    """The minors up to `order` are not negative. Those of order 2 are Cauchy-Schwarz.

    >>> a, b, c = sp.symbols("a b c", real=True)
    >>> psd_facts([[a, b], [b, c]])
    [a >= 0, c >= 0, a*c - b**2 >= 0]
    """
    facts = (relation(minor, ">=", 0) for minor in principal_minors(matrix, order))
    return [fact for fact in facts if fact is not sp.true]


def schur_complement(matrix: Square, k: int) -> Square:
    others, pivot = [i for i in range(len(matrix)) if i != k], matrix[k]
    lower = {
        (i, j): simplified(matrix[i][j] - pivot[i] * pivot[j] / pivot[k])
        for i in others
        for j in others
        if j <= i
    }
    return [[lower[max(i, j), min(i, j)] for j in others] for i in others]


def simplified(value: sp.Expr) -> sp.Expr:
    """A form in which a rational function that vanishes is 0."""
    return expanded(value) if value.has(sp.Add) else value


def without_zero_rows(matrix: Square) -> Square:
    kept = [i for i, row in enumerate(matrix) if any(entry != 0 for entry in row)]
    return [[matrix[i][j] for j in kept] for i in kept]


def psd_conditions(matrix: Square, is_positive: Callable[[sp.Expr], bool]) -> list[sp.Expr]:
    """Scalars that are all non-negative exactly when the matrix is positive semi-definite.

    Pivots that are known to be positive are eliminated, and the minors of the rest remain.

    >>> c, t = sp.Symbol("c", positive=True), sp.Symbol("t", real=True)
    >>> psd_conditions([[c, t], [t, 1 / c]], lambda pivot: bool(pivot.is_positive))
    [-(t - 1)*(t + 1)/c]
    """
    while matrix := without_zero_rows(matrix):
        order = sorted(range(len(matrix)), key=lambda i: sp.count_ops(matrix[i][i]))
        if (pivot := next((i for i in order if is_positive(matrix[i][i])), None)) is None:
            break
        matrix = schur_complement(matrix, pivot)
    if len(matrix) > _LARGEST_BY_MINORS:
        raise Intractable
    minors = map(factored, principal_minors(matrix, len(matrix)))
    return [minor for minor in dict.fromkeys(minors) if minor != 0]


def symmetric_symbols(size: int) -> Square:
    lower = {(i, j): sp.Dummy("m", real=True) for i in range(size) for j in range(i + 1)}
    return [[lower[max(i, j), min(i, j)] for j in range(size)] for i in range(size)]
