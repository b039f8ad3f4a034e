"""The simulation layer: compare a claim with the random experiment that it describes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from numeric.simulation.designs import require_design
from numeric.simulation.experiment import Experiment, Unmeasurable
from numeric.simulation.settings import drawable
from numeric.simulation.skeleton import (
    DRAWN,
    needs_draws,
    unrolled,
    varies_by_draw,
    with_observables_measured,
)
from numeric.spectra.spectrum import Setting
from proofs_checks.kernel.evidence import Evidence, Exclusion, Stuck
from proofs_checks.methods.simulation.conclusions import Yardstick, conclude
from proofs_checks.methods.simulation.equivalence import EquivalenceProbe
from proofs_checks.methods.simulation.every_draw import judge_every_draw
from proofs_checks.methods.simulation.paths import parameter_path
from proofs_checks.methods.simulation.probabilities import with_reach
from proofs_checks.methods.simulation.rates import RateProbe
from proofs_checks.methods.simulation.relations import (
    means_probe,
    quantities_probe,
    with_limits_taken,
)
from proofs_checks.methods.simulation.stages import Campaign, HeavyTails, Probe, investigate
from proofs_checks.methods.simulation.subject import Simulated
from symbolic.core.budget import Budget
from symbolic.core.statements import SIZE, Comparison, Rate, Statement
from symbolic.laws.variables import is_probability
from symbolic.matrices.nodes import MatrixAtom, Mean
from symbolic.modelling.model import Measured, Model
from symbolic.modelling.parameters import d
from symbolic.modelling.question import Question

_LADDER = Yardstick(name="size ladder", targets=(0.05,), weakest=0.25)
_MEANS = Yardstick(name="means at the given size", targets=(0.02,), weakest=0.25)
_EVENTS = Yardstick(name="counts of events", targets=(0.05,), weakest=0.25)
_SLOPE = Yardstick(name="slope along a ladder", targets=(0.5,), weakest=1.0, in_exponents=True)
_DIMENSION_PER_SIZE = 3
_LONGEST_PER_SIZE = 20


def judge(
    question: Question, experiment: Experiment | None, settings: Sequence[Setting], budget: Budget
) -> Evidence | None:
    """Simulate the claim in each setting. None if it mentions nothing that can be measured."""
    model, statement = question.model, question.problem.statement.map(unrolled)
    if not settings:
        return None
    if needs_draws(sp.Tuple(statement.left, statement.right)):
        subjects = [_subject(model, experiment, s, budget.seed, math.inf) for s in settings]
        try:
            found = _judge_draws(question, statement, subjects, budget)
        except Unmeasurable as error:
            return _undecided("none", str(error))
        truncated = any(subject.truncated for subject in subjects)
        return _spare_closed_forms(found, statement) if truncated else found
    statement = statement.map(
        lambda side: with_observables_measured(with_limits_taken(side), model)
    )
    if experiment is None or not isinstance(statement, Comparison) or not statement.has(Measured):
        return None
    # The theory makes up for a truncated tail, so a long one need not be drawn.
    subjects = [_subject(model, experiment, s, budget.seed, _LONGEST_PER_SIZE) for s in settings]
    return _judge_observables(statement, experiment, subjects, budget)


def _subject(
    model: Model, experiment: Experiment | None, setting: Setting, seed: int, longest: float
) -> Simulated:
    require_design(setting.design)
    drawn = drawable(
        model, setting, dimension_per_size=_DIMENSION_PER_SIZE, longest_per_size=longest
    )
    return Simulated(model=model, experiment=experiment, stated=setting, setting=drawn, seed=seed)


def _undecided(method: str, detail: str) -> Evidence:
    return Stuck(method=method, detail=detail)


def _judge_observables(
    statement: Comparison,
    experiment: Experiment,
    subjects: Sequence[Simulated],
    budget: Budget,
) -> Evidence | None:
    """A claim about named quantities, which the other layers decide even if this one cannot."""
    grows = any(parameter.growth for parameter in subjects[0].model.parameters)
    method = _aiming(_LADDER, experiment) if grows else _MEANS
    try:
        campaigns = [Campaign(subject=s, probe=quantities_probe(statement, s)) for s in subjects]
    except Unmeasurable:
        return None
    found = conclude(
        campaigns, investigate(campaigns, method.targets, method.weakest, budget), method
    )
    tried = any(i.findings or isinstance(i.obstacle, HeavyTails) for i in campaigns)
    return found if tried else None


def _judge_draws(
    question: Question, statement: Statement, subjects: Sequence[Simulated], budget: Budget
) -> Evidence:
    given = [condition for condition in question.problem.assumptions if needs_draws(condition)]
    both = sp.Tuple(statement.left, statement.right)
    if isinstance(statement, Comparison) and not both.has(Mean):
        return judge_every_draw(statement, given, subjects, budget)
    if given:
        raise Unmeasurable("Only a claim about every draw can assume something of the draw.")
    if isinstance(statement, Comparison) and varies_by_draw(both):
        raise Unmeasurable(
            "A single draw cannot be compared exactly with a mean. "
            "Put the whole side into mean(...), or state a rate."
        )
    method = _LADDER if both.has(MatrixAtom) else _aiming(_LADDER, subjects[0].experiment)
    if isinstance(statement, Rate) and statement.kind != "~":
        method = _SLOPE
    campaigns = [Campaign(subject=s, probe=_probe(question, statement, s)) for s in subjects]
    if isinstance(statement, Comparison):
        return judge_means(statement, campaigns, budget)
    return conclude(
        campaigns, investigate(campaigns, method.targets, method.weakest, budget), method
    )


def judge_means(statement: Comparison, campaigns: Sequence[Campaign], budget: Budget) -> Evidence:
    has_events = any(map(is_probability, sp.Tuple(statement.left, statement.right).atoms(Mean)))
    method = _EVENTS if has_events else _MEANS
    refuting = investigate(campaigns, method.targets, method.weakest, budget)
    found = conclude(campaigns, refuting, method)
    return with_reach(found) if has_events else found


def _probe(question: Question, statement: Statement, subject: Simulated) -> Probe:
    if isinstance(statement, Comparison):
        return means_probe(statement, subject)
    path = None
    if isinstance(statement, Rate):
        if statement.variable != SIZE:
            path = parameter_path(question, statement, subject)
        elif statement.point is not sp.oo:
            raise Unmeasurable("The size of a problem can only tend to oo.")
        if statement.kind != "~":
            return RateProbe(statement, subject, path)
    return EquivalenceProbe(statement.left, statement.right, subject, path)


def _aiming(method: Yardstick, experiment: Experiment | None) -> Yardstick:
    """The method with the experiment's own resolution among its targets."""
    finer = (experiment.resolution,) if experiment else ()
    return replace(method, targets=(*finer, *method.targets))


def _spare_closed_forms(found: Evidence, statement: Statement) -> Evidence:
    """A side that ignores d cannot be truncated with the other, so their gap says nothing."""
    is_order = isinstance(statement, Rate) and statement.kind != "~"
    both_follow = all(s == 0 or s.has(d, *DRAWN) for s in (statement.left, statement.right))
    if is_order or both_follow or not (found.measurements or isinstance(found, Exclusion)):
        return found
    detail = "A simulation must truncate d = oo, but only one side depends on d. Try a finite d."
    return _undecided(found.method, detail)
