"""How near each candidate is to meeting the assumptions, and then to breaking the statement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import sympy as sp

from numeric.balls.linear_algebra import pseudo_inverse
from numeric.candidates.arrays import (
    TOLERANCE,
    Array,
    Bound,
    flipped,
    in_fractions,
    least_eigenvalue,
    signed_margin,
    size_of,
    whole,
)
from numeric.candidates.building import Builder
from numeric.candidates.layout import Layout, Subject
from numeric.instances.values import exact
from symbolic.core.relations import relation
from symbolic.language.declarations import FUNCTION_CLASSES
from symbolic.matrices.declared import GRADIENT, Declared, DeclaredMatrix, ForAll, traits_node
from symbolic.matrices.nodes import OperatorNorm

_PROBES = 48
_MOST_EQUATIONS = 24
_NEWTON_STEPS = 4
_STEP = 2.0**-12


@dataclass(frozen=True)
class Scores:
    """A negative `margin` breaks the statement. It is nan where the statement has no value."""

    coordinates: Array
    shortfall: Array
    margin: Array
    gap: Array

    @property
    def is_inside(self) -> Array:
        return self.shortfall == 0

    @property
    def fails(self) -> Array:
        return self.is_inside & (self.margin < 0)

    @property
    def fails_clearly(self) -> Array:
        return self.is_inside & (self.margin < -1000 * TOLERANCE)

    @property
    def cost(self) -> Array:
        """A tie is worth little: it is no witness, and a descent would stay there."""
        margin = np.where(self.margin == 0, 0.5, self.margin)
        return np.nan_to_num(np.where(self.is_inside, margin, 2 + self.shortfall), nan=9)


class Stage:
    """The candidates at one choice of whole numbers. It raises `Unsupported` if there are none."""

    def __init__(self, subject: Subject, wholes: Mapping[sp.Symbol, int], points: int) -> None:
        self.subject, self._problem, self._wholes = subject, subject.problem, wholes
        statement, survey = self._problem.statement, Layout(subject, wholes, points)
        with np.errstate(all="ignore"):
            builder = Builder(survey)
            builder.gap(statement.left, statement.right, wholes)
            for assumption in self._problem.assumptions:
                builder.slack(assumption, wholes)
            survey.fix_window()
            self.layout = Layout(subject, wholes, points, window=survey.window)
            self.layout.is_endless_before = survey.is_endless_before
            for symbol in subject.real_symbols:
                self.layout.place((symbol.name, None), 1)
            self._measure(Builder(self.layout))
        self.layout.is_open = False

    def score(self, coordinates: Array) -> Scores:
        with np.errstate(all="ignore"):
            coordinates = self._settled(coordinates)
            found = self._measure(Builder(self.layout, coordinates))
        return Scores(coordinates, *(np.broadcast_to(x, len(coordinates)) for x in found))

    def build(self, builder: Builder) -> None:
        """Always in this order, on which it depends which fence of a circle is left out."""
        for node in self.subject.nodes.values():
            builder.value_of(node)

    def _measure(self, builder: Builder) -> tuple[Array, Array, Array]:
        statement: Any = self._problem.statement
        self.build(builder)
        gap = builder.gap(statement.left, statement.right, self._wholes)
        margin = signed_margin(gap, statement.operator).min(axis=1)
        for obligation in self._problem.obligations:
            is_met = builder.slack(obligation.outright, self._wholes).min(axis=1) >= 0
            margin = np.where(is_met, margin, np.nan)
        slacks = [*(builder.slack(c, bound) for c, bound in self._cases), *self._traits(builder)]
        misses = (np.nan_to_num(-np.minimum(s.min(axis=1), 0), nan=1) for s in slacks)
        return sum(misses, np.zeros(1)), margin, gap[:, 0]

    def _traits(self, builder: Builder) -> Iterator[Array]:
        """Those that a fence or a zero coordinate may have cost a matrix."""
        for node in self.subject.nodes.values():
            for matrix in builder.value_of(node) if node.is_any("psd", "pd", "invertible") else ():
                scale = np.maximum(size_of(matrix), 1e-100)
                if node.is_any("psd", "pd"):
                    yield least_eigenvalue(matrix) / scale + TOLERANCE * (-1) ** node.is_any("pd")
                if node.is_any("invertible"):
                    yield least_eigenvalue(flipped(matrix) @ matrix) / scale**2 - TOLERANCE

    @cached_property
    def _cases(self) -> list[tuple[sp.Basic, Bound]]:
        """The assumptions, those under `for all` at the listed terms or at some points."""
        cases: list[tuple[sp.Basic, Bound]] = []
        layout, rng = self.layout, np.random.default_rng(0)
        window = layout.window or range(1)
        for assumption in self._problem.assumptions:
            variables, guard, body = [], sp.S.true, assumption
            while isinstance(body, ForAll):
                variables.append(body.args[0])
                guard, body = guard & body.args[1], body.args[2]
            indices = [x for x in variables if x.is_integer]
            points = {x: self._probes(x, rng) for x in variables if not x.is_integer}
            if points and any(node.is_chance for node in body.atoms(Declared)):
                continue
            near = range(window[0] - 3, window[-1] + 4)
            for values in product(near, repeat=len(indices)):
                bound = dict(zip(indices, values, strict=True))
                if not indices or (layout.covers(guard, bound) and layout.fits(body, bound)):
                    condition = ~guard | body if points else body
                    parts = sp.And.make_args(condition)
                    cases += [(part, {**self._wholes, **bound, **points}) for part in parts]
            cases += [(each, self._wholes) for each in _stationary(assumption)]
        return cases

    def _probes(self, variable: Any, rng: np.random.Generator) -> Array:
        """They lie along the axis of outcomes."""
        shape = () if variable.is_Symbol else [whole(size, self._wholes) for size in variable.shape]
        scales = 10 ** rng.uniform(-1, 2, (1, _PROBES, *(1 for _ in shape)))
        return rng.normal(size=(1, _PROBES, *shape)) * scales

    @cached_property
    def _equations(self) -> list[tuple[Any, Bound]]:
        """Those that no fence meets."""
        builder = Builder(self.layout, self._anywhere[None])
        self.build(builder)
        return [
            (condition, bound)
            for condition, bound in self._cases
            if isinstance(condition, sp.Eq) and all(isinstance(x, int) for x in bound.values())
            if (builder.slack(condition, bound) < 0).any()
        ]

    @cached_property
    def _anywhere(self) -> Array:
        return np.random.default_rng(0).uniform(0.2, 0.9, self.layout.width)

    def _residuals(self, builder: Builder) -> Iterator[Array]:
        for condition, bound in self._equations:
            left, right = condition.args
            left = left.args[0] if isinstance(left, OperatorNorm) and right == 0 else left
            yield builder.plus(builder(left, bound), -builder(right, bound))

    def _residuals_at(self, coordinates: Array) -> Array:
        parts = self._residuals(Builder(self.layout, coordinates))
        count = len(coordinates)
        return np.hstack(
            [np.broadcast_to(x, (count, *x.shape[1:])).reshape(count, -1) for x in parts]
        )

    def _has_too_many_equations(self) -> bool:
        """Then Newton's method is slow and meets only some. A symmetric matrix has each twice."""
        return len(self._residuals_at(self._anywhere[None])[0]) > 2 * _MOST_EQUATIONS

    @cached_property
    @np.errstate(all="ignore")
    def solved_for(self) -> list[int]:
        """Coordinates that can meet the equations. Affine ones come first, to stay rational."""
        if not self._equations or self._has_too_many_equations():
            return []
        width = self.layout.width
        start, steps = self._anywhere, _STEP * np.eye(width)
        values = np.nan_to_num(self._residuals_at(np.vstack([start, start + steps, start - steps])))
        middle, above, below = values[0], values[1 : width + 1], values[width + 1 :]
        slopes, bends = (above - below) / (2 * _STEP), np.abs(above + below - 2 * middle)
        is_symbol = np.arange(width) < len(self.subject.real_symbols)
        chosen: list[int] = []
        for k in np.lexsort((is_symbol, bends.max(axis=1, initial=0) > 1e-12)):
            is_new = np.abs(slopes[k]).max(initial=0) > 1e-6 and len(chosen) < _MOST_EQUATIONS
            if is_new and np.linalg.matrix_rank(slopes[[*chosen, k]], tol=1e-6) > len(chosen):
                chosen.append(k)
        return chosen

    def _settled(self, coordinates: Array) -> Array:
        """Newton's method on the equations that no fence meets."""
        if not (chosen := self.solved_for):
            return coordinates
        coordinates, open_rows = coordinates.copy(), np.arange(len(coordinates))
        steps = np.vstack([np.zeros(self.layout.width), _STEP * np.eye(self.layout.width)[chosen]])
        for _ in range(_NEWTON_STEPS):
            moved = (coordinates[open_rows, None] + steps).reshape(-1, self.layout.width)
            values = self._residuals_at(moved).reshape(len(open_rows), len(steps), -1)
            values = np.nan_to_num(values, posinf=0, neginf=0).clip(-1e100, 1e100)
            slopes = (values[:, 1:] - values[:, :1]) / _STEP
            change = (values[:, :1] @ np.linalg.pinv(slopes, rcond=1e-9))[:, 0]
            coordinates[open_rows[:, None], chosen] -= change
            if not len(open_rows := open_rows[np.abs(change).max(axis=1) > 1e-14]):
                break
        return coordinates

    def exactly(self, coordinates: Array) -> Array:
        """One candidate in fractions, with a step of Newton's that meets affine equations."""
        fractions, chosen = in_fractions(coordinates), self.solved_for
        if chosen and self._residuals_at(fractions[None]).any():
            step, units = Fraction(1, 2**30), np.identity(len(fractions), int)[chosen]
            moved = fractions + units * np.array(step)
            values = self._residuals_at(np.vstack([fractions, moved]))
            change = exact(values[:1]) * pseudo_inverse(exact((values[1:] - values[0]) / step))
            fractions[chosen] -= [Fraction(int(x.p), int(x.q)) for x in change.entries()]
        return fractions


def _stationary(assumption: sp.Basic) -> Iterator[sp.Basic]:
    """From f(x) >= f(z) for all x: that the gradient at z is 0."""
    if not (isinstance(assumption, ForAll) and assumption.args[2].is_Relational):
        return
    variable, _, body = assumption.args
    if all(isinstance(side, Declared) and side.is_any(*FUNCTION_CLASSES) for side in body.args):
        for side in (side for side in body.args if not side.has(variable)):
            traits = traits_node([*side.traits.items(), (GRADIENT, ())])
            if variable.is_Symbol:
                yield relation(side.func(side.args[0], traits, side.args[2]), "==", 0)
            else:
                gradient = DeclaredMatrix.of(side.name, variable.shape, traits, *side.arguments)
                yield relation(OperatorNorm(gradient), "==", 0)
