"""Sampling under named laws: the cross-check of a proof, and the only judge where none is found."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported, enclose
from numeric.candidates.layout import Subject
from numeric.candidates.moves import length_of
from numeric.sampling.points import feasible_points
from numeric.sampling.trial import Truth
from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.laws import LawSampler
from numeric.simulation.skeleton import unrolled
from numeric.simulation.streams import Stream
from numeric.simulation.tails import HEAVY_TAILS
from numeric.spectra.spectrum import Array
from proofs_checks.kernel.evidence import Evidence, Hole, Sample, Witness
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.simulation import ladder
from proofs_checks.methods.simulation.judging import judge_means
from proofs_checks.methods.simulation.relations import at_given_size
from proofs_checks.methods.simulation.stages import Campaign, HeavySample, OutOfTime, Stage
from proofs_checks.sorts.laws.reduction import Reduction
from proofs_checks.sorts.witnesses.search import InstanceSearch
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs, Cases
from symbolic.core.statements import Comparison, Problem
from symbolic.laws.variables import (
    DISCRETE,
    MEANS,
    has_named_laws,
    is_probability,
    is_tame,
    variables,
)
from symbolic.matrices.declared import (
    Declared,
    Entry,
    Expectation,
    MatrixExpectation,
    SortNode,
    has_sorts,
)
from symbolic.matrices.nodes import MatrixTrace, Mean, OperatorNorm
from symbolic.matrices.words import shape_of
from symbolic.totals.breakpoints import switches

_SETTINGS = 5
_SIZES = tuple(map(sp.S, (4, 9, 2, 1, 6)))
_VALUES = tuple(map(sp.Rational, ("1/2", 2, "1/5", 1, "3/2", 3, "3/4")))
_FEWEST_TRIALS = 2000
# A side of a kink, or a value of a discrete law, that is seen less often may hide a rare event.
_FEWEST_SEEN = 100
# No few draws may carry the variance of any part: this bounds their share of its fourth moment.
_MOST_WEIGHT = 0.02
_ROUNDING = 1e-9
_JUMPS = (sp.Piecewise, sp.sign, sp.floor, sp.ceiling)


@dataclass(frozen=True)
class Drawn:
    """Exact values of all that is not random."""

    sample: Sample
    seed: int
    opaque: bool = False

    @property
    def witness(self) -> dict[str, str]:
        return self.sample.described

    @property
    def label(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.witness.items()) or "the laws"

    def concrete(self, part: sp.Basic) -> sp.Basic:
        return unrolled(part.xreplace(self.sample.point), has_sorts)

    def value(self, part: sp.Expr) -> Any:
        if not part.is_commutative:
            height, width = (range(1, int(size) + 1) for size in shape_of(part))
            return np.array(
                [[self.value(Entry(part, *map(sp.S, (i, j)))) for j in width] for i in height]
            )
        with suppress(Undefined, Unsupported):
            ball = enclose(part, self.sample.point, bits=128, rules=self.sample.rules)
            if ball.rad() <= _ROUNDING**2 * abs(ball.mid()) + 1e-30:
                return float(ball)
        raise Unmeasurable("A part of the claim that is not random has no value to simulate with.")

    def draws(
        self, bodies: Sequence[sp.Expr], needed: sp.Basic
    ) -> Callable[[Stage], ladder.Sample]:
        """`needed` must hold on every draw."""
        means = sp.Tuple(*(body for body in bodies if not is_probability(Mean(body))))
        kinds = (sp.Pow, sp.Function, sp.Mul, SortNode, MatrixTrace, OperatorNorm)
        parts = [p for p in means.atoms(*kinds) if p.is_commutative]
        parts = [*filter(variables, sp.ordered(parts)), *means]
        atoms = [
            v for v in sp.ordered(variables(means)) if v.is_any(*DISCRETE) and v.is_commutative
        ]
        kinks = [kink for kink in switches(means) if variables(kink)]
        if means.has(*_JUMPS) and any(v.is_any(*DISCRETE) for v in variables(means)):
            raise Unmeasurable("Rounding may put a discrete variable on the wrong side of a jump.")
        groups = (bodies, parts, atoms, kinks, [Cases((1, needed), (0, True))])
        sampler = LawSampler([column for group in groups for column in group], self.value)

        def draw(stage: Stage) -> ladder.Sample:
            trials = max(_FEWEST_TRIALS, int(stage.seconds / sampler.seconds))
            rng = Stream(f"{self.seed}:{self.label}").generator(stage.number)
            if (
                table := attempt(lambda: sampler.draw(rng, trials), stage.budget.remaining)
            ) is None:
                raise OutOfTime("Time ran out during the simulation. Try a longer timeout.")
            ends = np.cumsum([len(group) for group in groups[:-1]])
            values, of_parts, of_atoms, of_kinks, is_defined = np.split(table, ends, axis=1)
            if not is_defined.all():
                raise Unmeasurable("A part of the claim has no value on some draws.")
            _require_light(of_parts, of_atoms, of_kinks)
            sizes = np.abs(table[:, : ends[1]]).mean(axis=0).max()
            slack = np.full(len(bodies), _ROUNDING * sizes)
            seconds = trials * sampler.seconds
            return ladder.Sample(growth=1, values=values, slack=slack, seconds=seconds)

        return draw


def _require_light(parts: Array, atoms: Array, kinks: Array) -> None:
    squares = (parts - parts.mean(axis=0)) ** 2
    with np.errstate(all="ignore"):
        if not ((squares**2).sum(axis=0) <= _MOST_WEIGHT * squares.sum(axis=0) ** 2).all():
            raise HeavySample(HEAVY_TAILS)
    # A part that never moves may do so rarely, or may have been rounded to a constant.
    moving = np.c_[atoms, parts]
    seen = [(moving != np.median(moving, axis=0)), kinks > 0, kinks <= 0]
    if any((events.sum(axis=0) < _FEWEST_SEEN).any() for events in seen):
        raise HeavySample("A mean depends on an event that the draws hardly show.")


def by_sampling(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    problem = (inquiry.theory or inquiry).problem
    if any(isinstance(found, Witness | Hole) for found in inquiry.found):
        return
    statement = attempt(lambda: _in_averages(inquiry, budget), budget.remaining / 4)
    if statement is None:
        return
    needed = sp.And(*(o.outright for o in problem.obligations if variables(o.outright)))
    if inquiry.is_decided:
        budget = replace(budget, effort=Effort.QUICK)
    samples = list(islice(_samples(problem, budget), 2 if inquiry.is_decided else _SETTINGS))
    campaigns, obstacle = [], None
    for subject in (Drawn(sample, budget.seed) for sample in samples):
        try:
            campaigns.append(_campaign(statement, needed, subject))
        except Unmeasurable as error:
            obstacle = error
    if campaigns:
        yield judge_means(statement, campaigns, budget)
    elif obstacle and not inquiry.is_decided:
        raise OutOfReach(str(obstacle))


def _campaign(statement: Comparison, needed: sp.Basic, subject: Drawn) -> Campaign:
    concrete, needed = statement.map(subject.concrete), subject.concrete(needed)
    means = sp.Tuple(concrete.left, concrete.right).atoms(Mean)
    concrete = concrete.map(
        lambda side: side.xreplace({m: m.args[0] for m in means if not variables(m)})
    )
    if not concrete.has(Mean) or not all(is_tame(mean.args[0]) for mean in means):
        raise Unmeasurable(
            "A mean may not exist, or may have no variance, so draws cannot judge it."
        )
    probe = at_given_size(concrete, subject, subject.value, lambda b: subject.draws(b, needed))
    return Campaign(subject=subject, probe=probe)


def _in_averages(inquiry: Inquiry, budget: Budget) -> Comparison | None:
    """The statement with a `Mean` for each outermost mean. Those inside it are taken exactly."""
    reduction = Reduction(inquiry, budget)
    statement = reduction.stated.statement
    sides = sp.Tuple(statement.left, statement.right)
    if not isinstance(statement, Comparison) or variables(sides) or sides.has(MatrixExpectation):
        return None
    if not all(has_named_laws(mean.args[0]) for mean in sides.atoms(Expectation)):
        return None

    def outermost(part: sp.Basic) -> sp.Basic:
        if isinstance(part, Expectation):
            return Mean(reduction.without_means(part.args[0]))
        return part.func(*map(outermost, part.args)) if part.has(Expectation) else part

    with suppress(OutOfReach):
        averages = statement.map(outermost)
        return averages if averages.has(Mean) and not reduction.needed else None
    return None


def _samples(problem: Problem, budget: Budget) -> Iterator[Sample]:
    """Points of moderate size at which the assumptions hold and the fixed parts have values."""
    if any(variables(condition) or condition.has(*MEANS) for condition in problem.assumptions):
        return
    if not all(name.is_chance for name in problem.parts.atoms(Declared)):
        yield from _instances(problem, budget.at_most(budget.remaining / 5))
        return
    wishes = {x: _SIZES if x.is_integer else _VALUES for x in problem.symbols}
    fixed = [o.outright for o in problem.obligations if not has_sorts(o.outright)]
    share = budget.at_most(budget.remaining / 10)
    for point in feasible_points(problem.assumptions, problem.symbols, share, prefer=wishes):
        with suppress(Undefined, Unsupported):
            if all(truth(condition, point) for condition in fixed):
                yield Sample(point)


def _instances(problem: Problem, budget: Budget) -> Iterator[Sample]:
    """Values for the declared names that are not random, from the search for witnesses."""
    sizes = [Abs(x) if x.is_commutative else OperatorNorm(x) for x in _fixed_parts(problem.parts)]
    always = Comparison(sp.Add(*sizes, *map(Abs, problem.symbols)), sp.S.NegativeOne, ">=")
    fixed = (o for o in problem.obligations if not sp.Tuple(o.condition, *o.given).has(*MEANS))
    obligations = tuple(o for o in fixed if not variables(sp.Tuple(o.condition, *o.given)))
    subject = Subject(replace(problem, statement=always, obligations=obligations))
    search = InstanceSearch(subject, budget)
    for size in _SIZES:
        stage = search.stages.near(dict.fromkeys(subject.whole_symbols, int(size)), 2)
        if stage and (scores := search.screen(stage)) is not None and scores.is_inside.any():
            rows = scores.coordinates[scores.is_inside]
            row = rows[length_of(rows).argsort()[len(rows) // 2]]
            found, sample = search.exact_at(stage, row) or (Truth.UNKNOWN, None)
            if sample is not None and found is Truth.HOLDS:
                yield sample


def _fixed_parts(part: sp.Basic) -> set[sp.Expr]:
    """The declared names that are not random. A term with a bound index stands for the first."""
    names = (name for name in part.atoms(Declared) if not name.is_chance)
    return {x.xreplace(dict.fromkeys(x.free_symbols - part.free_symbols, sp.S.One)) for x in names}
