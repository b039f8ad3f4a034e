"""Measure named observables, at any parameter values and with derivatives, on common draws."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import sympy as sp

from numeric.simulation.experiment import (
    Cost,
    Experiment,
    Request,
    Unmeasurable,
    batch_size,
    tabulate,
)
from numeric.simulation.settings import Theory
from numeric.simulation.streams import Stream
from numeric.simulation.trials import Trials
from numeric.spectra.spectrum import Array, Setting
from symbolic.modelling.model import Model, Quantity
from symbolic.modelling.parameters import d

_HIGHEST_ORDER = 4
# Relative to the parameter.
_STEP = 0.01
# A difference errs by step^4 times a higher derivative. For a quantity like a low power of the
# parameter, that is well below these parts of the difference's terms and of its value.
_DIFFERENCING = 1e-8
_DERIVATIVE_ERROR = 1e-5

_Point = tuple[float, ...]


def requests_at(
    model: Model, setting: Setting, points: Array, *, averaged: bool
) -> list[tuple[list[int], Request]]:
    """One request for each set of sizes among the rows of `points`, with the rows it serves."""
    sized = [index for index, parameter in enumerate(model.parameters) if parameter.is_size]
    groups: dict[_Point, list[int]] = {}
    for row, point in enumerate(points):
        groups.setdefault(tuple(point[sized]), []).append(row)
    requests = []
    for sizes, rows in groups.items():
        values = dict(setting.values)
        for index, size in zip(sized, sizes, strict=True):
            values[model.symbols[index]] = _whole_size(model.symbols[index], size, setting)
        variants = {p.name: points[rows, index] for index, p in enumerate(model.parameters)}
        at_sizes = replace(setting, values=values)
        request = Request(setting=at_sizes, variants=variants, averaged=averaged)
        requests.append((rows, request))
    return requests


def _whole_size(symbol: sp.Symbol, size: float, setting: Setting) -> sp.Expr:
    if size == np.inf and symbol != d:
        return sp.oo
    if not (size >= 1 and float(size).is_integer()):
        raise Unmeasurable(f"A simulation needs a positive whole {symbol}, not {size:g}.")
    spectrum = setting.spectrum
    if symbol == d and spectrum and (size % spectrum.copies or size > (spectrum.length or size)):
        raise Unmeasurable(f"The spectrum does not have {size:g} eigenvalues.")
    return sp.Integer(int(size))


class Observation:
    """Draws of the `quantities`, each a fixed combination of what the experiment returns."""

    def __init__(
        self,
        experiment: Experiment,
        theory: Theory,
        quantities: Sequence[Quantity],
        *,
        averaged: bool,
    ) -> None:
        model = theory.model
        stencils = [_stencil(quantity, theory) for quantity in quantities]
        points = list(dict.fromkeys(point for stencil in stencils for point in stencil))
        self._experiment = experiment
        self._orders = np.array([sum(quantity.orders) for quantity in quantities])
        self._names = list(dict.fromkeys(quantity.name for quantity in quantities))
        self._weights = np.zeros((len(quantities), len(self._names), len(points)))
        for row, (quantity, stencil) in enumerate(zip(quantities, stencils, strict=True)):
            for point, weight in stencil.items():
                self._weights[row, self._names.index(quantity.name), points.index(point)] = weight
        table = np.array(points).reshape(len(points), len(model.parameters))
        if not all(
            p.is_size or _allowed(table[:, i], p.symbol) for i, p in enumerate(model.parameters)
        ):
            raise Unmeasurable("A simulation needs finite parameters within their domain.")
        self._requests = requests_at(model, theory.setting, table, averaged=averaged)

    @property
    def cost(self) -> Cost:
        costs = [self._experiment.cost(request) for _, request in self._requests]
        return Cost(seconds=sum(c.seconds for c in costs), bytes=max(c.bytes for c in costs))

    @property
    def caution(self) -> str | None:
        cautions = (self._experiment.caution(request) for _, request in self._requests)
        return next(filter(None, cautions), None)

    def prepare(self) -> Trials:
        return self._combining(self._weights, np.asarray)

    def rounding(self, stream: Stream, leaves: Array) -> Array:
        """The error of finite differences, which is there even where a derivative is 0."""
        if not self._orders.any():
            return np.zeros(len(self._orders))
        terms = self._combining(np.abs(self._weights), np.abs)(stream.generator(0))
        share = np.where(self._orders > 0, _DIFFERENCING * 0.1**self._orders, 0)
        return np.asarray(share * terms + _DERIVATIVE_ERROR * (share > 0) * np.abs(leaves).mean(0))

    def _combining(self, weights: Array, transform: Callable[[Array], Array]) -> Trials:
        draws = [(rows, self._experiment.prepare(request)) for rows, request in self._requests]
        names, flat = self._names, weights.reshape(len(weights), -1)

        def combine(generators: Sequence[np.random.Generator]) -> Array:
            tables = np.empty((len(generators), *weights.shape[1:]))
            for rows, draw in draws:
                tables[:, :, rows] = tabulate(draw, names, generators)
            # A product for each trial, so that its rounding does not depend on the batch.
            return np.array([flat @ table.ravel() for table in transform(tables)])

        return Trials(combine, max(batch_size(draw) for _, draw in draws))


def _allowed(values: Array, symbol: sp.Symbol) -> bool:
    return bool(np.isfinite(values).all() and not (symbol.is_positive and (values < 0).any()))


def _stencil(quantity: Quantity, theory: Theory) -> dict[_Point, float]:
    """The parameter values at which to measure, and the weights that give the derivative."""
    axes = []
    parts = zip(theory.model.parameters, quantity.values, quantity.orders, strict=True)
    for parameter, expression, order in parts:
        value = theory(expression)
        if order and (parameter.is_size or value == 0 or order > _HIGHEST_ORDER):
            raise Unmeasurable(f"A simulation cannot take this derivative in {parameter.name}.")
        step = _STEP * abs(value) if order else 0.0
        differences = _central_difference(order) if order else [(0, 1.0)]
        axes.append([(value + k * step, weight / step**order) for k, weight in differences])
    return {
        tuple(value for value, _ in corner): float(np.prod([weight for _, weight in corner]))
        for corner in itertools.product(*axes)
    }


@cache
def _central_difference(order: int) -> list[tuple[int, float]]:
    """Offsets and weights of a difference that is accurate to the fourth power of the step."""
    reach = (order + 1) // 2 + 1
    offsets = list(range(-reach, reach + 1))
    weights = sp.finite_diff_weights(order, offsets, 0)[order][-1]
    return [(k, float(weight)) for k, weight in zip(offsets, weights, strict=True) if weight]
