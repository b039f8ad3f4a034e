"""Matrix expressions as sums of words, with scalar coefficients.

A letter is a design or a vector, a function of a matrix, or the inverse of a sum of words.
Neighbouring functions of one named matrix commute, so they are always joined into one letter.
"""

from collections.abc import Iterable
from functools import lru_cache

import sympy as sp

from symbolic.algebra.polynomials import factorise
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.matrices.declared import PseudoInverse
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    Role,
    has_random_matrix,
    transpose,
)
from symbolic.matrices.spectral import at_eigenvalue
from symbolic.matrices.traits import reverse
from symbolic.matrices.words import Word, WordSum
from symbolic.spectral.basis import split_constant

MOST_WORDS = 5_000
MOST_LETTERS = 64
# The ridge, per sample, that stands in for a pseudo-inverse.
VANISHING = sp.Dummy("vanishing", positive=True)


class Words(WordSum):
    """A sum of words in the letters that the calculus of equivalents knows.

    >>> A, B = (MatrixAtom(name, Role.GIVEN, 3, 3) for name in "AB")
    >>> len(Words.of(A + B) * Words.of(A - B))
    4
    """

    @staticmethod
    def of(matrix: sp.Expr) -> "Words":
        return _expand(sp.S(matrix))

    @property
    def matrix(self) -> sp.Expr:
        return sp.Add(*(coefficient * as_matrix(word) for word, coefficient in self))

    @property
    def is_diagonal(self) -> bool:
        return all(is_diagonal(letter) for word in self.terms for letter in word)

    @property
    def bases(self) -> set[MatrixAtom | None]:
        """The named matrices of which the letters are functions; None for any other letter."""
        return {base_of(letter) for word in self.terms for letter in word}

    @property
    def entry(self) -> sp.Expr:
        """A sum of functions of one matrix, as a function of the eigenvalue."""
        return sp.Add(*(c * (word[0].args[0] if word else 1) for word, c in self))

    def __mul__(self, other: "Words") -> "Words":
        if len(self) * len(other) > MOST_WORDS:
            raise OutsideCalculus.because(
                self.matrix, f"its product has more than {MOST_WORDS} terms"
            )
        return Words(_join(u, v, a * b) for u, a in self for v, b in other)

    def inverse(self) -> "Words":
        if len(self.bases) <= 1 and None not in self.bases:
            return _of_function(self, 1 / EIGENVALUE)
        if len(self) == 1:
            ((word, coefficient),) = self
            if len(word) == 1 and isinstance(word[0], MatrixInverse):
                return inverted(word[0]).times(1 / coefficient)
            return Words.word((MatrixInverse(as_matrix(word)),), 1 / coefficient)
        return _inverse_by_factors(self) or Words.word((MatrixInverse(self.matrix),))


def total(parts: Iterable[Words]) -> Words:
    return Words(term for part in parts for term in part)


def as_matrix(word: Word) -> sp.Expr:
    """The product of the letters, with a named matrix under its own name."""
    return sp.Mul(*(x.args[1] if base_of(x) and x.args[0] == EIGENVALUE else x for x in word))


def inverted(letter: MatrixInverse) -> Words:
    """The sum whose inverse the letter is."""
    return Words.of(letter.args[0])


def has_role(letter: sp.Expr, *roles: Role) -> bool:
    return isinstance(letter, MatrixAtom) and letter.role in roles


def base_of(letter: sp.Expr) -> MatrixAtom | None:
    """The named matrix of which the letter is a function."""
    is_named = isinstance(letter, MatrixFunction) and isinstance(letter.args[1], MatrixAtom)
    return letter.args[1] if is_named else None


def commute(first: sp.Expr, second: sp.Expr) -> bool:
    return base_of(first) is not None and base_of(first) == base_of(second)


def is_diagonal(letter: sp.Expr) -> bool:
    return isinstance(letter, MatrixFunction) and has_role(letter.args[1], Role.COVARIANCE)


def is_vector(letter: sp.Expr) -> bool:
    return has_role(letter, Role.TARGET, Role.NOISE)


@lru_cache(maxsize=4096)
def designs_in(letter: sp.Expr) -> frozenset[str]:
    return frozenset(a.name for a in letter.atoms(MatrixAtom) if a.role is Role.DESIGN)


def function_of(function: sp.Expr, matrix: MatrixAtom) -> Words:
    """A function of a named matrix, with its constant factors taken out."""
    constant, varying = split_constant(function)
    return Words.word(() if varying == 1 else (MatrixFunction(varying, matrix),), constant)


def gram_function(matrix: sp.Expr, gram: sp.Expr) -> sp.Expr | None:
    """f if the matrix is f(gram), for the Gram matrix X'X or XX' of a design."""
    if matrix.is_commutative:
        return None if has_random_matrix(matrix) else matrix
    if matrix.is_Mul:
        pair, factors, functions = gram.args, list(matrix.args), []
        while factors:
            is_pair = tuple(factors[:2]) == pair
            functions.append(EIGENVALUE if is_pair else gram_function(factors[0], gram))
            del factors[: 1 + is_pair]
        return None if None in functions else sp.Mul(*functions)
    if isinstance(matrix, MatrixFunction):
        inner = gram_function(matrix.args[1], gram)
        return None if inner is None else at_eigenvalue(matrix.args[0], inner)
    if not (matrix.is_Add or matrix.is_Pow or isinstance(matrix, MatrixInverse)):
        return None
    parts = [gram_function(part, gram) for part in matrix.args]
    if None in parts:
        return None
    return sp.Pow(parts[0], -1) if isinstance(matrix, MatrixInverse) else matrix.func(*parts)


def _grams(matrix: sp.Expr) -> set[sp.Expr]:
    return {x * transpose(x) for x in matrix.atoms(MatrixAtom) if x.role is Role.DESIGN}


@lru_cache(maxsize=4096)
def _join(first: Word, second: Word, coefficient: sp.Expr) -> tuple[Word, sp.Expr]:
    if len(first) + len(second) > MOST_LETTERS:
        raise OutsideCalculus.because(
            as_matrix(first + second), f"it has more than {MOST_LETTERS} factors"
        )
    if not (first and second and commute(first[-1], second[0])):
        return first + second, coefficient
    ((joined, constant),) = function_of(first[-1].args[0] * second[0].args[0], second[0].args[1])
    return _join(first[:-1] + joined, second[1:], coefficient * constant)


@lru_cache(maxsize=4096)
def _expand(matrix: sp.Expr) -> Words:
    if matrix.is_commutative:
        return Words.word((), matrix)
    if isinstance(matrix, MatrixAtom):
        is_symmetric = has_role(matrix, Role.COVARIANCE, Role.GIVEN)
        return function_of(EIGENVALUE, matrix) if is_symmetric else Words.word((matrix,))
    # Split into terms, a filter such as 1 - exp(-X'X) would lose the zero that cancels a pole.
    for gram in _grams(matrix) if matrix.has(MatrixFunction) else ():
        if (function := gram_function(matrix, gram)) is not None:
            return Words.word((MatrixFunction(function, gram),))
    if matrix.is_Add:
        return total(map(_expand, matrix.args))
    if matrix.is_Mul:
        return _product(map(_expand, matrix.args))
    if isinstance(matrix, MatrixInverse):
        base, exponent = matrix.args[0].as_base_exp()
        return _power(base, -exponent)
    if isinstance(matrix, PseudoInverse):
        return _expand(_barely_ridged(matrix.args[0]))
    if matrix.is_Pow:
        return _power(*matrix.args)
    if isinstance(matrix, MatrixFunction):
        return _function(*matrix.args)
    raise OutsideCalculus.because(matrix, "it is not a sum, product or inverse of matrices")


def _barely_ridged(matrix: sp.Expr) -> sp.Expr:
    """What tends to the pseudo-inverse of a design or a Gram matrix as `VANISHING` falls to 0."""
    numbers, word = matrix.args_cnc()
    if not sp.Mul(*numbers).is_nonzero:
        raise OutsideCalculus.because(PseudoInverse(matrix), "it jumps where its factor is 0")
    if len(word) == 1 and has_role(word[0], Role.DESIGN):
        design = transpose(word[0]) if word[0].transposed else word[0]
        ridged = MatrixInverse(transpose(design) * design + VANISHING * design.shape[0])
        gain = ridged * transpose(design) / sp.Mul(*numbers)
        return transpose(gain) if word[0].transposed else gain
    if len(word) == 2 and has_role(word[0], Role.DESIGN) and word[0] == transpose(word[1]):
        return _barely_ridged(word[1]) * _barely_ridged(word[0]) / sp.Mul(*numbers)
    reason = "the pseudo-inverse is known only of a design and of its Gram matrices"
    raise OutsideCalculus.because(PseudoInverse(matrix), reason)


def _product(factors: Iterable[Words]) -> Words:
    product = Words.word()
    for factor in factors:
        product = product * factor
    return product


def _power(base: sp.Expr, exponent: sp.Expr) -> Words:
    if not exponent.is_Integer or abs(exponent) > MOST_LETTERS:
        return _function(EIGENVALUE**exponent, base)
    words = _expand(base) if exponent > 0 else _expand(base).inverse()
    return _product([words] * abs(int(exponent)))


def _function(function: sp.Expr, matrix: sp.Expr) -> Words:
    words = _expand(matrix)
    if len(words.bases) <= 1 and None not in words.bases:
        return _of_function(words, function)
    letter = MatrixFunction(function, words.matrix)
    for gram in _grams(matrix):
        if (composed := gram_function(letter, gram)) is not None:
            return Words.word((MatrixFunction(composed, gram),))
    if has_random_matrix(matrix):
        reason = "of a random matrix other than X.T*X, only inverses and low powers are known"
        raise OutsideCalculus.because(letter, reason)
    return Words.word((letter,))


def _of_function(words: Words, function: sp.Expr) -> Words:
    """A function of a sum of functions of one matrix."""
    value, base = at_eigenvalue(function, words.entry), next(iter(words.bases), None)
    return function_of(value, base) if base else Words.word((), value)


def _inverse_by_factors(words: Words) -> Words:
    """The inverse of a polynomial in one Gram matrix, factor by factor; zero for anything else."""
    gram = max(words.terms, key=len)[:2]
    degrees = {word: len(word) // 2 for word, _ in words}
    is_gram = len(gram) == 2 and has_role(gram[0], Role.DESIGN) and gram == reverse(gram)
    if not is_gram or max(degrees.values()) < 2 or any(w != gram * k for w, k in degrees.items()):
        return Words()
    variable = sp.Dummy("gram")
    constant, factors = factorise(sp.Add(*(c * variable ** degrees[w] for w, c in words)))
    if any(sp.degree(factor, variable) > 1 for factor, _ in factors):
        return Words()
    matrix = {variable: as_matrix(gram)}
    return _product(_power(f.xreplace(matrix), sp.S(-k)) for f, k in factors).times(1 / constant)
