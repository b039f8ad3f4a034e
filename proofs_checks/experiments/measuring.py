"""From a user's texts and options to draws, with the theory's values beside them."""

import math
from collections.abc import Sequence

import sympy as sp

from numeric.progress import Progress
from numeric.simulation.estimates import Estimates, estimate_expressions
from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.settings import Theory
from numeric.simulation.skeleton import needs_draws, with_observables_measured
from proofs_checks.claims.setup import Setup
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.core.errors import InputError
from symbolic.core.rewriting import rewrite_nodes
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.matrices.spectral import TargetForm
from symbolic.modelling.model import Measured, Quantity
from symbolic.modelling.parameters import d


def measure(
    texts: Sequence[str], setup: Setup, trials: int, seed: int, jobs: int | None, progress: Progress
) -> tuple[Estimates, dict[str, float | None], tuple[str, ...]]:
    """The estimates, the theory's value for each, and the notes on the setup."""
    study = open_study(texts, setup, place="expression", seed=seed, progress=progress)
    model = study.require_model()
    if study.experiment is None:
        raise InputError(f"Model {model.name} has no simulator.", "Use eval for its values.")
    read = {
        t: study.context.expression(tree)[0] for t, tree in zip(texts, study.trees, strict=True)
    }
    stated = read or {name: model.quantity(name) for name in model.observables}
    drawn = {
        name: value if needs_draws(value) else with_observables_measured(value, model)
        for name, value in stated.items()
    }
    setting = study.setting([*model.symbols, *(_needs(value, study) for value in drawn.values())])
    found = estimate_expressions(
        model,
        study.experiment,
        drawn,
        setting,
        trials=trials,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
    theory = Theory(model, found.setting)
    return found, {name: _predicted(value, theory) for name, value in drawn.items()}, study.notes


def _as_named(expression: sp.Expr) -> sp.Expr:
    return rewrite_nodes(expression, Measured, lambda node: Quantity(*node.args))


def _needs(expression: sp.Expr, study: Study) -> sp.Basic:
    """What a setting must provide for the expression: its symbols, and perhaps the target."""
    try:
        formula = study.require_model().expand(_as_named(expression))
    except OutsideCalculus:  # it can still be simulated
        formula = sp.Tuple(expression, TargetForm(1, d))
    targets = [atom for atom in expression.atoms(MatrixAtom) if atom.role is Role.TARGET]
    return sp.Tuple(formula, *(TargetForm(1, atom.args[2]) for atom in targets))


def _predicted(expression: sp.Expr, theory: Theory) -> float | None:
    if expression.has(MatrixAtom):
        return None
    try:
        value = theory(_as_named(expression))
    except (Unmeasurable, OutsideCalculus):
        return None
    return value if math.isfinite(value) else None
