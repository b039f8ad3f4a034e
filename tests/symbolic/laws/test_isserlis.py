"""Isserlis' theorem on words, against the moments of single entries."""

import random

import pytest
import sympy as sp

from symbolic.laws.isserlis import Gaussian, Isserlis
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, transpose

SHAPES = {"G": (2, 3), "x": (2, 1), "A": (2, 2), "B": (3, 2), "u": (3, 1), "m": (2, 1)}
ATOMS = {name: MatrixAtom(name, "declared", *shape) for name, shape in SHAPES.items()}
R, C = MatrixAtom("R", "given", 2, 2), MatrixAtom("C", "given", 3, 3)
LETTERS = [*ATOMS.values(), *map(transpose, ATOMS.values())]
LEFT, RIGHT = sp.Matrix([[1, 0], [2, 1]]), sp.Matrix([[1, 0, 0], [1, 2, 0], [0, -1, 1]])
STANDARD = sp.symbols("z:8")
VALUES = {
    "A": sp.Matrix([[1, 2], [-3, 5]]),
    "B": sp.Matrix([[1, 2], [0, -1], [4, 3]]),
    "u": sp.Matrix([1, -2, 3]),
    "m": sp.Matrix([2, -1]),
    "R": LEFT * LEFT.T,
    "C": RIGHT * RIGHT.T,
    "G": LEFT * sp.Matrix(2, 3, STANDARD[:6]) * RIGHT.T,
    "x": sp.Matrix([2, -1]) + LEFT * sp.Matrix(STANDARD[6:]),
}


def written_out(node, size=None):
    if isinstance(node, MatrixAtom):
        return VALUES[node.name].T if node.transposed else VALUES[node.name]
    if isinstance(node, MatrixTrace):
        return written_out(node.args[0]).trace()
    if node.is_Add and size:
        terms = map(written_out, node.args)
        return sum((t if t.is_Matrix else t * sp.eye(size[0]) for t in terms), sp.zeros(*size))
    if node.is_Mul:
        return sp.prod(map(written_out, node.args))
    return node.func(*map(written_out, node.args)).doit() if node.args else node


def by_entries(polynomial):
    terms = sp.Poly(polynomial, *STANDARD).terms()
    return sum(c * sp.prod(0 if k % 2 else sp.factorial2(k - 1) for k in ks) for ks, c in terms)


def random_word(rng, degree, *, closed):
    while True:
        word = [rng.choice(LETTERS)]
        for _ in range(rng.randint(1, 4)):
            word.append(rng.choice([x for x in LETTERS if x.shape[0] == word[-1].shape[1]]))
        fits = not closed or word[0].shape[0] == word[-1].shape[1]
        if fits and sum(letter.name in "Gx" for letter in word) == degree:
            return sp.Mul(*word), (word[0].shape[0], word[-1].shape[1])


@pytest.mark.parametrize("seed", range(24))
def test_a_trace_times_a_word_has_the_mean_of_its_entries(seed):
    rng, degree = random.Random(seed), 1 + seed % 3
    (cycle, (side, _)), (word, size) = (
        random_word(rng, degree, closed=True),
        random_word(rng, 4 - degree, closed=False),
    )
    laws = {ATOMS["G"]: Gaussian(sp.S.Zero, R, C), ATOMS["x"]: Gaussian(ATOMS["m"], R, sp.S.One)}
    polynomial = MatrixTrace(cycle, side) * word
    mean = written_out(Isserlis(laws).mean(polynomial), size)
    mean = mean if mean.is_Matrix else mean * sp.eye(*size)
    assert mean == written_out(polynomial).applyfunc(by_entries)
