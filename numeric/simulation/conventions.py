"""An experiment in the per-sample convention, where the ridge stands beside X'X/n."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

import sympy as sp

from numeric.simulation.experiment import Experiment, Request
from numeric.spectra.spectrum import Setting
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import lam, n

T = TypeVar("T")
Definitions = Mapping[str, sp.Expr]


def per_sample_experiment(experiment: Experiment) -> Experiment:
    """The same draws, measured at the ridge n*lam."""
    return replace(
        experiment,
        prepare=partial(_at_total_ridge, experiment.prepare),
        cost=partial(_at_total_ridge, experiment.cost),
        caution=partial(_at_total_ridge, experiment.caution),
        define=partial(_defined, experiment.define) if experiment.define else None,
    )


def _at_total_ridge(function: Callable[[Request], T], request: Request) -> T:
    variants = request.variants
    return function(replace(request, variants={**variants, "lam": variants["n"] * variants["lam"]}))


def _defined(
    define: Callable[[Model, Setting], Definitions], model: Model, setting: Setting
) -> Definitions:
    return {name: f.xreplace({lam: n * lam}) for name, f in define(model, setting).items()}
