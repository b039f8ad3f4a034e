"""Means of polynomials in Gaussian vectors and matrices of any size, by Isserlis' theorem.

A product of traces is a list of cycles. The mean is the sum over all ways to pair the Gaussian
letters, and each pair splits a cycle or joins two. A matrix is a cycle with a mark where it opens.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Cases
from symbolic.core.relations import relation
from symbolic.matrices.declared import DeclaredMatrix, Entry, traits_node
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, transpose
from symbolic.matrices.traits import reverse
from symbolic.matrices.words import Word, columns, rotations, rows, shape_of

_MOST_LETTERS = 12
_MOST_TERMS = 4096
_OPENING, _UNIT = "#opening", "#unit"


@dataclass(frozen=True)
class Gaussian:
    """A random matrix G whose entries have cov(G[i, a], G[j, b]) = rows[i, j] columns[a, b].

    One with another law has the moments of a Gaussian up to `degree`.
    """

    mean: sp.Expr
    rows: sp.Expr
    columns: sp.Expr
    degree: int = _MOST_LETTERS


@dataclass(frozen=True)
class _Term:
    """A coefficient, the traces of some cycles, and a word, which is empty in a number."""

    coefficient: sp.Expr = sp.S.One
    cycles: tuple[Word, ...] = ()
    word: Word = ()

    def __mul__(self, other: "_Term") -> "_Term":
        coefficient = self.coefficient * other.coefficient
        return _Term(coefficient, self.cycles + other.cycles, self.word + other.word)


@dataclass(frozen=True)
class Isserlis:
    """`laws` has the independent random matrices, none transposed. Other letters are constant."""

    laws: dict[sp.Expr, Gaussian]
    trace: Callable[[sp.Expr, sp.Expr], sp.Expr] = MatrixTrace

    def mean(self, polynomial: sp.Expr) -> sp.Expr:
        """Of a number or a matrix.

        >>> n, d = sp.symbols("n d", positive=True)
        >>> G, one = MatrixAtom("G", "design", n, d), sp.S.One
        >>> square = MatrixTrace((transpose(G) * G) ** 2, d)
        >>> Isserlis({G: Gaussian(sp.S.Zero, one, one)}).mean(square)
        d**2*n + d*n**2 + d*n
        """
        shifts = {g: g + law.mean for g, law in self.laws.items()}
        shifts |= {transpose(g): transpose(shifted) for g, shifted in shifts.items()}
        parts: list[sp.Expr] = []
        for term in self._terms(polynomial.xreplace(shifts)):
            cycles = term.cycles
            if term.word:
                mark = MatrixAtom(_OPENING, "declared", columns(term.word[-1]), rows(term.word[0]))
                cycles += ((*term.word, mark),)
            if self._has_pairings(cycles):
                parts += (term.coefficient * value for value in self._paired(cycles))
        return sp.Add(*parts)

    def normal(self, number: sp.Expr) -> sp.Expr:
        """A polynomial in traces, multiplied out, with one way to write each trace."""
        terms = self._terms(number)
        return sp.Add(*(t.coefficient * sp.Mul(*map(self._closed, t.cycles)) for t in terms))

    def _name(self, letter: sp.Expr) -> sp.Expr | None:
        if not isinstance(letter, MatrixAtom):
            return None
        upright = transpose(letter) if letter.transposed else letter
        return upright if upright in self.laws else None

    def _is_random(self, part: sp.Expr) -> bool:
        """Or marked, so that it must be taken apart too."""
        atoms = part.atoms(MatrixAtom)
        return any(self._name(a) is not None or a.name in (_OPENING, _UNIT) for a in atoms)

    def _terms(self, part: sp.Expr) -> list[_Term]:
        is_traces = part.is_Mul or isinstance(part, MatrixTrace)
        if part.is_commutative and not (is_traces or self._is_random(part)):
            return [_Term(part)]
        if part.is_Add:
            return [term for inner in part.args for term in self._terms(inner)]
        if part.is_Mul or (part.is_Pow and part.exp.is_Integer and 0 < part.exp <= _MOST_LETTERS):
            terms = [_Term()]
            for factor in part.args if part.is_Mul else [part.base] * int(part.exp):
                terms = [first * second for first, second in product(terms, self._terms(factor))]
                if len(terms) > _MOST_TERMS:
                    raise OutOfReach
            return terms
        if isinstance(part, Entry):
            matrix, i, j = part.args
            height, width = shape_of(matrix)
            return self._terms(
                MatrixTrace(transpose(_unit(height, i)) * matrix * _unit(width, j), 1)
            )
        if isinstance(part, MatrixTrace):
            return [
                _Term(t.coefficient, (*t.cycles, t.word))
                if t.word
                else _Term(t.coefficient * part.args[1], t.cycles)
                for t in self._terms(part.args[0])
            ]
        if self._is_random(part) and not isinstance(part, MatrixAtom):
            raise OutOfReach
        return [_Term(word=(part,))]

    def _has_pairings(self, cycles: tuple[Word, ...]) -> bool:
        names = [name for c in cycles for name in map(self._name, c) if name is not None]
        if len(names) > _MOST_LETTERS or any(names.count(g) > self.laws[g].degree for g in names):
            raise OutOfReach
        return not any(names.count(name) % 2 for name in names)

    def _paired(self, cycles: tuple[Word, ...]) -> Iterator[sp.Expr]:
        places = [
            (c, k, name)
            for c, cycle in enumerate(cycles)
            for k, name in enumerate(map(self._name, cycle))
            if name is not None
        ]
        if not places:
            yield sp.Mul(*map(self._closed, cycles))
            return
        c, k, g = places[0]
        law, (height, width), rest = self.laws[g], g.shape, cycles[:c] + cycles[c + 1 :]
        after = _after(cycles[c], k)
        for place, letter in enumerate(after):
            a, b = sp.Mul(*after[:place]), sp.Mul(*after[place + 1 :])
            if letter == g:  # tr(G A G B)
                joined = a * law.rows * transpose(b) * law.columns
                yield from self._continued(MatrixTrace(joined, width), rest)
            elif letter == transpose(g):  # tr(G A G' B)
                split = MatrixTrace(a * law.columns, width) * MatrixTrace(b * law.rows, height)
                yield from self._continued(split, rest)
        for other, place in ((o, p) for o, p, name in places if o != c and name == g):
            b = sp.Mul(*reverse(_after(cycles[other], place)))  # tr(G A) tr(G B)
            others = tuple(cycle for o, cycle in enumerate(cycles) if o not in (c, other))
            joined = sp.Mul(*after) * law.rows * b * law.columns
            yield from self._continued(MatrixTrace(joined, width), others)

    def _continued(self, traces: sp.Expr, rest: tuple[Word, ...]) -> Iterator[sp.Expr]:
        for term in self._terms(traces):
            yield from (term.coefficient * value for value in self._paired(term.cycles + rest))

    def _closed(self, cycle: Word) -> sp.Expr:
        """The value of a cycle, with a factor for each stretch between two sizes of 1."""
        for k, letter in enumerate(cycle):
            if getattr(letter, "name", None) == _OPENING:
                return self._opened(_after(cycle, k))
        turned = next((word for word in rotations(cycle) if rows(word[0]) == 1), None)
        if turned is None:
            first = min(*rotations(cycle), *rotations(reverse(cycle)), key=sp.default_sort_key)
            return self.trace(sp.Mul(*first), rows(first[0]))
        return sp.Mul(*map(self._form, _stretches(turned)))

    def _opened(self, word: Word) -> sp.Expr:
        factors = [
            self._form(part) if rows(part[0]) == columns(part[-1]) == 1 else sp.Mul(*part)
            for part in _stretches(word)
        ]
        if any(_is_unit(atom) for atom in sp.Tuple(*factors).atoms(MatrixAtom)):
            raise OutOfReach
        return sp.Mul(*factors)

    def _form(self, word: Word) -> sp.Expr:
        """A word with one row and one column."""
        word = min(word, reverse(word), key=lambda w: (not _is_unit(w[0]), sp.default_sort_key(w)))
        if not _is_unit(word[0]):
            return self.trace(sp.Mul(*word), sp.S.One)
        (i,) = word[0].arguments
        if not _is_unit(word[-1]):
            return Entry(sp.Mul(*word[1:]), i, sp.S.One)
        (j,) = word[-1].arguments
        return (
            Entry(sp.Mul(*word[1:-1]), i, j)
            if word[2:]
            else Cases((1, relation(i, "==", j)), (0, True))
        )


def _after(cycle: Word, place: int) -> Word:
    """What follows a letter in a cycle, read in the direction in which it is not transposed."""
    word = cycle[place + 1 :] + cycle[:place]
    return reverse(word) if cycle[place].transposed else word


def _stretches(word: Word) -> list[Word]:
    ends = [k + 1 for k, letter in enumerate(word) if columns(letter) == 1 or k + 1 == len(word)]
    return [word[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _unit(size: sp.Expr, index: sp.Expr) -> sp.Expr:
    return sp.S.One if size == 1 else DeclaredMatrix.of(_UNIT, (size, 1), traits_node([]), index)


def _is_unit(letter: sp.Expr) -> bool:
    return getattr(letter, "name", None) == _UNIT
