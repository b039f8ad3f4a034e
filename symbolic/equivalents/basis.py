"""A normal form for deterministic traces, which makes the relations between them polynomial.

Every function of the covariance is put over one common denominator. The traces of the resulting
words are independent in general, so two expressions agree if they agree as rational functions.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import prod

import sympy as sp

from symbolic.algebra.polynomials import Intractable
from symbolic.equivalents.traces import plain_form, plain_trace
from symbolic.equivalents.words import Words, is_diagonal, is_vector
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixTrace, Role, transpose
from symbolic.matrices.spectral import ROOTS, SpectralSum, TargetForm
from symbolic.matrices.words import Word, rows
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import d
from symbolic.spectral.basis import over_one_denominator

TRACES = (SpectralSum, MatrixTrace)

_MOST_ELEMENTS = 400


@dataclass(frozen=True)
class Frame:
    """A trace or a quadratic form in `letters`, with a function of the covariance in each gap."""

    letters: Word
    size: sp.Expr
    is_form: bool

    def filled(self, functions: Iterable[sp.Expr], atoms: "Atoms") -> sp.Expr:
        word: list[sp.Expr] = []
        for place, function in enumerate(functions):
            word += [MatrixFunction(function, atoms.covariance)] * (function != 1)
            word += self.letters[place : place + 1]
        if self.is_form:
            return plain_form(transpose(atoms.target), tuple(word), atoms.target)
        return plain_trace(tuple(word), self.size)


@dataclass(frozen=True)
class Atoms:
    """The covariance and the target, under the names that a model gives them."""

    covariance: MatrixAtom
    target: MatrixAtom

    @staticmethod
    def of(model: Model) -> "Atoms":
        named = {m.role: m for m in model.matrices.values() if isinstance(m, MatrixAtom)}
        unused = MatrixAtom("Sigma", Role.COVARIANCE, d, d)
        return Atoms(named.get(Role.COVARIANCE, unused), named[Role.TARGET])


def outermost(expression: sp.Basic, kinds: tuple[type, ...]) -> list[sp.Expr]:
    """The nodes of these kinds that stand inside no trace and no fixed point, in a fixed order."""
    found: dict[sp.Basic, None] = {}
    pending = [expression]
    while pending:
        node = pending.pop()
        if node not in found:
            found[node] = None
            pending += () if isinstance(node, (*TRACES, *ROOTS, *kinds)) else node.args
    return [node for node in found if isinstance(node, kinds)]


def substitute(expression: sp.Expr, values: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    """Put in the values, but not inside traces and fixed points."""
    shields = {node: node for node in outermost(expression, (*TRACES, *ROOTS))}
    return expression.xreplace(shields | values)


@lru_cache(maxsize=4096)
def framed(node: sp.Expr) -> tuple[Frame, tuple[sp.Expr, ...]]:
    """A trace as its frame and the functions in the gaps."""
    if isinstance(node, SpectralSum):
        return Frame((), node.dimension, isinstance(node, TargetForm)), (node.summand,)
    ((word, _),) = Words.of(node.args[0])
    is_form = is_vector(word[0])
    inside = word[1:-1] if is_form else word
    letters: list[sp.Expr] = []
    functions = [sp.S.One]
    for letter in inside:
        if is_diagonal(letter):
            functions[-1] = letter.args[0]
        else:
            letters.append(letter)
            functions.append(sp.S.One)
    if not is_form:
        functions[0] *= functions.pop()
    return Frame(tuple(letters), rows(inside[0]), is_form), tuple(functions)


def in_basis(expression: sp.Expr, nodes: Iterable[sp.Expr], atoms: Atoms) -> sp.Expr:
    """The expression with these traces written in one basis. Raises `Intractable` if too large."""
    frames = {node: framed(node) for node in nodes}
    parts = over_one_denominator({f for _, gaps in frames.values() for f in gaps})
    values = {}
    for node, (frame, gaps) in frames.items():
        if prod(len(parts[gap]) for gap in gaps) > _MOST_ELEMENTS:
            raise Intractable
        values[node] = sp.Add(
            *(
                sp.Mul(*(c for c, _ in choice)) * frame.filled((f for _, f in choice), atoms)
                for choice in product(*(parts[gap] for gap in gaps))
            )
        )
    return substitute(expression, values)
