"""Measures an estimator from its definition. It shares no formula with the derived theory."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import sympy as sp

from numeric.equivalents.given import moved_to
from numeric.simulation.experiment import Cost, Draw, Experiment, Request
from numeric.simulation.matrices.averaging import averaged
from numeric.simulation.matrices.program import DrawProgram
from numeric.simulation.sampler import Sampler
from numeric.simulation.settings import Theory
from numeric.spectra.spectrum import Array, Setting
from symbolic.equivalents.estimators import Estimator
from symbolic.matrices.nodes import MatrixAtom, transpose
from symbolic.modelling.model import Model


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
        # A ladder asks for many costs before it draws, and each needs the symbolic work.
        self._scalars: dict[tuple[frozenset[MatrixAtom], bool], list[sp.Expr]] = {}
        self._costs: dict[tuple[int, ...], Cost] = {}

    def define(self, model: Model, setting: Setting) -> Mapping[str, sp.Expr]:
        return self._estimator.on_smaller_grams(self._tall(setting)).definitions(model)

    def _tall(self, setting: Setting) -> frozenset[MatrixAtom]:
        """The designs and transposed designs that have more rows than columns."""
        designs = (self._model.matrices[name] for name in self._model.covariances)
        both = (side for design in designs for side in (design, transpose(design)))
        size = Theory(self._model, setting)
        return frozenset(side for side in both if size(side.shape[0]) > size(side.shape[1]))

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
        key = (
            request.averaged,
            *(request.size(p.name) for p in self._model.parameters if p.is_size),
        )
        if key not in self._costs:
            self._costs[key] = next(self._programs(request)).cost
        return replace(self._costs[key], seconds=self._costs[key].seconds * request.count)

    def caution(self, request: Request) -> str | None:
        risk = [self.define(self._model, request.setting)["V_R"]]
        cautions = (Sampler(None, theory, risk).caution for theory in self._theories(request))
        return next(filter(None, cautions), None)

    def _programs(self, request: Request) -> Iterator[DrawProgram]:
        key = (self._tall(request.setting), request.averaged)
        if key not in self._scalars:
            definitions = self.define(self._model, request.setting)
            scalars = (definitions[name] for name in self._model.observables)
            self._scalars[key] = [
                averaged(s, self._model) if request.averaged else s for s in scalars
            ]
        return (DrawProgram(self._scalars[key], theory) for theory in self._theories(request))

    def _theories(self, request: Request) -> Iterator[Theory]:
        """The setting of each variant."""
        for row in range(request.count):
            values = dict(request.setting.values)
            for parameter in self._model.parameters:
                values[parameter.symbol] = sp.Rational(request.variants[parameter.name][row])
            yield Theory(self._model, moved_to(request.setting, values))
