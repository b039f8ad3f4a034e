"""`scaling`: how a model's quantities scale with n on a power-law spectrum."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Unpack

import sympy as sp

from numeric.precision_lock import sole_use_of_flint
from numeric.progress import Progress
from numeric.sampling.points import feasible_points
from numeric.spectra.spectrum import Spectrum
from proofs_checks.claims.claim import Run
from proofs_checks.claims.setup import Setup, SetupOptions, texts
from proofs_checks.curves.exponents import Regime, SimulatedSlope, regimes_of, simulated_slopes
from proofs_checks.formulas.values import in_theory
from proofs_checks.methods.power_laws.slopes import trends
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.asymptotics.cases import Case
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import InputError, OutOfReach
from symbolic.core.statements import Point
from symbolic.matrices.spectral import OverTarget
from symbolic.modelling.parameters import d, n
from symbolic.spectral.power_laws.cases import whole_case


@dataclass(frozen=True, kw_only=True)
class Scaling:
    """By expression: its derived `regimes` and, to check them, slopes against n on a log scale.

    `slopes` come from certified values at n = 10^20 and 10^30, and are measured only if the
    exponents are numbers. `simulated` is empty unless a simulation was asked for.
    """

    regimes: Mapping[str, tuple[Regime, ...]]
    slopes: Mapping[str, float]
    simulated: Mapping[str, SimulatedSlope]
    notes: tuple[str, ...] = ()


@sole_use_of_flint()
def scaling(
    *expressions: object,
    simulate: bool = False,
    trials: int = 20,
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress | None = None,
    **setup: Unpack[SetupOptions],
) -> Scaling:
    """Derive the order of each expression as n -> oo at d = oo; by default, of the observables.

    Give the ridge, and the width, as functions of n. Exponents may be symbols.

    >>> found = scaling("kappa", model="ridge", spectrum="k^-a", assume="a > 1", let={"lam": 0})
    >>> found.regimes["kappa"][0].exponent
    '-a'
    """
    run = Run.of(seed=seed, effort=Effort.THOROUGH, timeout=timeout)
    options = Setup.of(setup)
    options = replace(options, let={"d": "oo", **options.let})
    asked = texts(expressions, "expression") or open_study((), options).require_model().observables
    study = open_study(asked, options, place="expression", swept=["n"])
    formulas = {
        text: in_theory(study.context.expression(tree)[0], study).xreplace(study.context.fixed)
        for text, tree in zip(asked, study.trees, strict=True)
    }
    spectrum = _infinite_spectrum(study, sp.Tuple(*formulas.values()))
    conditions = (c.xreplace(study.context.fixed) for c in study.context.conditions())
    standing = [c for c in conditions if not c.has(n) and c is not sp.true]
    mentions = sp.Tuple(*formulas.values(), *spectrum.symbols, *standing)
    domain = whole_case(Budget.of(run.timeout, seed=seed), standing, mentions.free_symbols - {n})
    simulated, warnings = _simulate(study, trials, seed, progress) if simulate else ({}, ())
    point = _some_point(domain)
    regimes = {text: regimes_of(formula, spectrum, domain) for text, formula in formulas.items()}
    measurable = {
        text: formula.xreplace(point)
        for text, formula in formulas.items()
        if formula != 0 and not spectrum.symbols and len(regimes[text]) == 1
        if not any(power.exp.free_symbols for power in formula.atoms(sp.Pow))
    }
    slopes, notes = _slopes(measurable, spectrum, domain.budget)
    return Scaling(
        regimes=regimes,
        slopes=slopes,
        simulated={text: simulated[text] for text in asked if text in simulated},
        notes=(*notes, *warnings),
    )


def _infinite_spectrum(study: Study, formulas: sp.Tuple) -> Spectrum:
    fixed, spectrum = study.context.fixed, study.spectrum
    if spectrum is None or "spectrum" in study.open_parts or spectrum.length is not None:
        fix = "Give model ridge or features and a formula, as in --spectrum 'k^-alpha'."
        raise InputError("Exponents need a power-law spectrum.", fix)
    if "target" in study.open_parts and formulas.has(OverTarget):
        raise InputError("This depends on the target.", "Give one, as in --target 'k^-1.1'.")
    if fixed.get(d) is not sp.oo or n in fixed:
        raise InputError("Exponents are those of d = oo and n -> oo.", "Give n and d no value.")
    return spectrum.at(fixed)


def _some_point(domain: Case) -> Point:
    for point in feasible_points(domain.conditions, domain.parameters, domain.budget.at_most(2)):
        return point
    raise InputError("No point that meets the assumptions was found.", "Correct or remove one.")


def _slopes(
    formulas: Mapping[str, sp.Expr], spectrum: Spectrum, budget: Budget
) -> tuple[dict[str, float], tuple[str, ...]]:
    try:
        found = trends(list(formulas.values()), spectrum, n, sp.oo, budget)
    except OutOfReach as reason:
        return {}, (str(reason),)
    return {text: trend.slopes[-1] for text, trend in zip(formulas, found, strict=True)}, ()


def _simulate(
    study: Study, trials: int, seed: int, progress: Progress | None
) -> tuple[Mapping[str, SimulatedSlope], tuple[str, ...]]:
    model = study.require_model()
    if study.experiment is None:
        raise InputError(f"Model {model.name} has no simulator.", "Leave the simulation out.")
    setting = study.setting(model.quantities.values(), moving=[n])
    return simulated_slopes(
        model, study.experiment, setting, trials=trials, seed=seed, progress=progress
    )
