"""How an expression scales with n on a power-law spectrum: derived, measured and simulated."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import sympy as sp

from numeric.fast.evaluation import evaluate_floats
from numeric.progress import Progress
from numeric.simulation.estimates import estimate
from numeric.simulation.experiment import Experiment
from numeric.spectra.spectrum import Array, Setting, Spectrum
from proofs_checks.methods.power_laws.asymptotics import describe, expansion_of, sums_of
from symbolic.asymptotics.cases import Case
from symbolic.core.errors import OutOfReach
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import n
from symbolic.printing.from_sympy import expression_text
from symbolic.spectral.power_laws.cases import essential, in_every_case, merged
from symbolic.spectral.power_laws.leading import eventual_sign

SIMULATED_SIZES = (32, 64, 128, 256)


@dataclass(frozen=True, kw_only=True)
class Regime:
    """The `order` of an expression as n -> oo, `where` these conditions hold.

    `exponent` is the power of n in it. If it is None, `order` says why none was derived.
    """

    where: tuple[str, ...]
    order: str
    exponent: str | None


@dataclass(frozen=True, kw_only=True)
class SimulatedSlope:
    """The slope of log(mean) against log(n) over `SIMULATED_SIZES`, with its standard error.

    Sizes so small, on a truncated spectrum, are not yet in the limit: `predicted` is the slope
    that the equivalents have there.
    """

    measured: float
    stderr: float
    predicted: float


def regimes_of(expression: sp.Expr, spectrum: Spectrum, domain: Case) -> tuple[Regime, ...]:
    """The order of an expression in the theory's formulas, in every case of the exponents."""

    def derive(case: Case) -> tuple[str, str | None]:
        if expression == 0:
            return "0", None
        sums = sums_of(spectrum, case)
        term = expansion_of(spectrum, sums, n, sp.oo).leading(expression)
        eventual_sign(term, case)
        return describe(term, sums, n, sp.oo, constant=False), expression_text(
            sp.factor(term.power)
        )

    parts = merged(
        (
            tuple(case.readable_splits),
            (str(found), None) if isinstance(found, OutOfReach) else found,
        )
        for case, found in in_every_case(derive, domain)
    )
    return tuple(
        Regime(
            where=tuple(map(expression_text, essential(conditions, domain))),
            order=order,
            exponent=exponent,
        )
        for conditions, (order, exponent) in parts
    )


def simulated_slopes(
    model: Model,
    experiment: Experiment,
    setting: Setting,
    *,
    trials: int,
    seed: int,
    progress: Progress | None = None,
) -> tuple[Mapping[str, SimulatedSlope], tuple[str, ...]]:
    """The slope of each observable, and the simulation's warnings. Values may depend on n."""
    moving = {symbol: value for symbol, value in setting.values.items() if value.has(n)}
    sweep = {
        symbol: np.array([float(value.xreplace({n: sp.S(size)})) for size in SIMULATED_SIZES])
        for symbol, value in {n: n, **moving}.items()
    }
    for parameter in model.parameters:
        if parameter.is_size and parameter.symbol in sweep:
            sweep[parameter.symbol] = np.ceil(sweep[parameter.symbol])
    still = {symbol: value for symbol, value in setting.values.items() if symbol not in moving}
    start = Setting(values=still, spectrum=setting.spectrum, design=setting.design)
    found = estimate(
        model, experiment, start, trials=trials, seed=seed, sweep=sweep, progress=progress
    )
    formulas = [model.quantities[name] for name in model.observables]
    theory = evaluate_floats(formulas, found.setting, sweep)
    slopes = {
        name: _slope(found.mean[name], found.stderr[name], predicted)
        for name, predicted in zip(model.observables, theory, strict=True)
        if (found.mean[name] > 0).all() and (predicted > 0).all()
    }
    return slopes, found.warnings


def _slope(means: Array, errors: Array, predicted: Array) -> SimulatedSlope:
    logs = np.log(SIMULATED_SIZES) - np.log(SIMULATED_SIZES).mean()
    weights = logs / (logs @ logs)
    return SimulatedSlope(
        measured=float(weights @ np.log(means)),
        stderr=float(np.linalg.norm(weights * errors / means)),
        predicted=float(weights @ np.log(predicted)),
    )
