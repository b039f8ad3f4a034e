"""Exact vectors at which a linear Gram problem probably fails. They are only leads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import sympy as sp
from sympy.solvers.diophantine.diophantine import sum_of_four_squares

from numeric.sampling.points import points_of
from numeric.sampling.region import Region
from numeric.semidefinite.rounding import TIGHT, rational_points
from numeric.semidefinite.solving import Solution, deepest
from proofs_checks.sorts.vectors.guessing import at_point, generic_points
from symbolic.algebra.polynomials import Intractable
from symbolic.core.budget import Budget
from symbolic.core.statements import Point
from symbolic.vectors.combinations import Word
from symbolic.vectors.equations import replaced
from symbolic.vectors.gram import Vectors
from symbolic.vectors.linear import Form, Program
from symbolic.vectors.psd import Square, symmetric_symbols

_SIMPLE_POINTS, _MOST_ROUNDINGS = 8, 6
_LARGEST_TRACES = (30, 10_000)
_DENOMINATORS = (1, 2, 10, 100, 10**3, 10**4, 10**6, 10**8)


@dataclass(frozen=True)
class WorstCase:
    """At `point` the goal fails in floats. The first of the `cones` is by how much."""

    point: Point
    equations: Sequence[Form]
    cones: Sequence[Square]
    solution: Solution


def worst_cases(program: Program, budget: Budget) -> Iterator[WorstCase]:
    region = Region(
        program.domain, list(sp.ordered({*program.parameters, *program.domain.symbols}))
    )
    simple = islice(points_of(region, budget, wildness=0), _SIMPLE_POINTS)
    generic = (point for _ in region.symbols[:1] for point in generic_points(program, budget))
    blocks = [(({x: -c for x, c in program.goal.items()},),), *program.blocks[1:]]
    cones = [symmetric_symbols(len(block)) for block in blocks]
    ties = [
        {**block[i][j], cone[i][j]: sp.S.NegativeOne}
        for block, cone in zip(blocks, cones, strict=True)
        for i in range(len(cone))
        for j in range(i + 1)
    ]
    room = sp.Dummy("room")
    diagonal = [room, *(row[k] for cone in cones if len(cone) > 1 for k, row in enumerate(cone))]
    for point in chain(simple, generic):
        for largest in _LARGEST_TRACES if not budget.spent else ():
            forms = [
                *ties,
                *program.equations,
                {**dict.fromkeys(diagonal, sp.S.One), 1: -sp.S(largest)},
            ]
            floats, closed = at_point(forms, point), [[[room]], *(c for c in cones if len(c) > 1)]
            found = deepest(floats, [cone for cone in cones if len(cone) == 1], closed)
            if found is not None and abs(found.depth) < TIGHT:
                found = deepest(floats, cones[:1], [[[room]], *cones[1:]])
            if found is not None and found.depth > 10 * TIGHT * largest**0.5:
                # Half of the failure is given up, for room in the other inequalities.
                forms.append({cones[0][0][0]: sp.S.One, 1: -sp.Rational(f"{found.depth / 2:.0e}")})
                exact = [{x: c.xreplace(point) for x, c in form.items()} for form in forms]
                yield WorstCase(point, exact, [*cones, [[room]]], found)
                break


@dataclass(frozen=True)
class Placement:
    """Rational `numbers` for the symbols, and a column of `coordinates` for each basis vector."""

    vectors: Vectors
    numbers: Mapping[sp.Symbol, sp.Expr]
    coordinates: Mapping[Word, sp.Matrix]
    dimension: int

    def number(self, value: sp.Expr) -> sp.Expr:
        return self._exact(self.vectors.scalars.of(replaced(value, self.vectors.solved)))

    def vector(self, column: sp.Expr) -> sp.Matrix:
        zero = sp.zeros(self.dimension, 1)
        terms = self.vectors.scalars.vector(replaced(column, self.vectors.solved)).items()
        return sum((self._exact(c) * self.coordinates.get(word, zero) for word, c in terms), zero)

    def _exact(self, scalar: sp.Expr) -> sp.Expr:
        """What the problem leaves open is 0."""
        value = scalar.xreplace({x: self.numbers.get(x, sp.S.Zero) for x in scalar.free_symbols})
        if not value.is_Rational:
            raise Intractable
        return value


def placements(vectors: Vectors, case: WorstCase) -> Iterator[Placement]:
    """Rounded coordinates in few dimensions; then, for equations, a factor of an exact matrix."""
    if len(vectors.blocks) > 1:
        return
    words, gram = vectors.blocks[0] if vectors.blocks else ([], [])

    def placed(values: Mapping[sp.Symbol, sp.Expr], factor: sp.Matrix) -> Placement:
        products = factor.T * factor
        entries = {x: products[i, j] for i, row in enumerate(gram) for j, x in enumerate(row)}
        numbers = {**values, **case.point, **entries}
        columns = {word: factor[:, k] for k, word in enumerate(words)}
        return Placement(vectors, numbers, columns, factor.rows)

    floats = case.solution.values
    matrix = np.array([[floats.get(x, 0.0) for x in row] for row in gram]).reshape(
        len(gram), -1 if gram else 0
    )
    sizes, directions = np.linalg.eigh(matrix)
    root = np.linalg.qr((directions * np.sqrt(sizes.clip(0))).T[sizes > TIGHT], mode="r")
    for below in _DENOMINATORS:
        rows = [row for row in np.rint(root * below).astype(int).tolist() if any(row)]
        factor = sp.Matrix(rows) / below if rows else sp.zeros(1, len(gram))
        yield placed({x: sp.Rational(round(v * below), below) for x, v in floats.items()}, factor)
    if all(c.is_Rational for form in case.equations for c in form.values()):
        for values in islice(rational_points(case.equations, case.cones), _MOST_ROUNDINGS):
            rows = _rational_root(sp.Matrix(gram).xreplace(values))
            yield placed(values, sp.Matrix(rows) if rows else sp.zeros(1, len(gram)))


def _rational_root(matrix: sp.Matrix) -> list[sp.Matrix]:
    """Rows V with V'V equal to a psd matrix. Each positive pivot is a sum of four squares."""
    rows = []
    for k in range(matrix.rows):
        pivot, row = matrix[k, k], matrix[k, :]
        if pivot.is_Rational and pivot > 0:
            whole = pivot.p * pivot.q
            parts = [sp.sqrt(whole)] if sp.sqrt(whole).is_Integer else sum_of_four_squares(whole)
            rows += [part * row / pivot.p for part in parts if part]
            matrix = matrix - row.T * row / pivot
    return rows
