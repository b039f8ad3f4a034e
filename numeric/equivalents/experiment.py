"""Measures an estimator from its definition. It shares no formula with the derived theory."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Cost, Draw, Experiment, Request
from numeric.simulation.matrices.averaging import averaged
from numeric.simulation.matrices.program import Program
from numeric.simulation.sampler import Sampler
from numeric.simulation.settings import Theory
from numeric.spectra.spectrum import Array, Setting
from symbolic.equivalents.estimators import Estimator
from symbolic.models.model import Model


def estimator_experiment(estimator: Estimator, model: Model) -> Experiment:
    """The experiment that fits the estimator on random designs, with the noise averaged."""
    measuring = _Measuring(estimator, model)
    return Experiment(
        prepare=measuring.prepare,
        cost=measuring.cost,
        caution=measuring.caution,
        define=measuring.define,
    )


class _Measuring:
    def __init__(self, estimator: Estimator, model: Model) -> None:
        self._estimator, self._model = estimator, model

    def define(self, model: Model, setting: Setting) -> Mapping[str, sp.Expr]:
        return self._estimator.on_smaller_grams(Theory(model, setting)).definitions(model)

    def prepare(self, request: Request) -> Draw:
        programs = list(self._programs(request))
        evaluators, draw_entries = [p.evaluate for p in programs], programs[0].draw
        names = self._model.observables

        def draw(rng: np.random.Generator) -> dict[str, Array]:
            entries = draw_entries(rng)
            table = np.array([evaluate(entries) for evaluate in evaluators])
            return dict(zip(names, table.T, strict=True))

        return draw

    def cost(self, request: Request) -> Cost:
        one = next(self._programs(request)).cost
        return replace(one, seconds=one.seconds * request.count)

    def caution(self, request: Request) -> str | None:
        risk = [self.define(self._model, request.setting)["V_R"]]
        cautions = (Sampler(None, theory, risk).caution for theory in self._theories(request))
        return next(filter(None, cautions), None)

    def _programs(self, request: Request) -> Iterator[Program]:
        definitions = self.define(self._model, request.setting)
        scalars = [definitions[name] for name in self._model.observables]
        if request.averaged:
            scalars = [averaged(scalar, self._model) for scalar in scalars]
        return (Program(scalars, theory) for theory in self._theories(request))

    def _theories(self, request: Request) -> Iterator[Theory]:
        """The setting of each variant."""
        for row in range(request.count):
            values = dict(request.setting.values)
            for parameter in self._model.parameters:
                values[parameter.symbol] = sp.Rational(request.variants[parameter.name][row])
            yield Theory(self._model, replace(request.setting, values=values))
