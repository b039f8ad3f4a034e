"""Comparisons of named quantities at infinite size, and of means at the given size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.sampler import Sampler
from numeric.simulation.settings import Theory
from numeric.simulation.skeleton import Skeleton, as_means
from numeric.spectra.spectrum import Array
from proofs_checks.kernel.checks import Measurement, Rung
from proofs_checks.methods.simulation.gaps import Gap, limit_of, linearised, measure_gap, stderr_of
from proofs_checks.methods.simulation.ladder import Sample, SizeLadder
from proofs_checks.methods.simulation.probabilities import Draws, probabilities_probe
from proofs_checks.methods.simulation.stages import Agreement, Look, Probe, Stage
from proofs_checks.methods.simulation.subject import Simulated, Subject
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Comparison, Operator
from symbolic.laws.variables import is_probability
from symbolic.matrices.nodes import Mean
from symbolic.modelling.model import Measured, Quantity

# Draws on the top rung, and the ratio of the top to the lowest, when a limit is extrapolated.
TOP_TRIALS = 20
SPAN = 9
# The rounding error of putting measured values into a claim, and a value that may be nothing else.
_ARITHMETIC = 1e-12
_NEGLIGIBLE = 1e-9
_NOT_EXACT = "It seems false, but no exact bound covers a probability beside other means."


def with_limits_taken(expression: sp.Expr) -> sp.Expr:
    """Put a finite point into a polynomial in quantities, which are continuous from the right.

    Any other limit stays, so that the claim is not simulated.
    """

    def take(limit: sp.Limit) -> sp.Expr:
        body, variable, point = limit.args[:3]
        quantities = body.atoms(Quantity)
        names = {quantity: sp.Dummy() for quantity in quantities}
        plain = all(v == variable or not v.has(variable) for q in quantities for v in q.values)
        if (
            plain
            and point.is_finite
            and body.xreplace(names).is_polynomial(variable, *names.values())
        ):
            return body.xreplace({variable: point})
        return limit

    return rewrite_nodes(expression, sp.Limit, take)


def quantities_probe(statement: Comparison, subject: Simulated) -> Probe:
    """Measure the observables on the grown problem, and put them into the base relation."""
    skeleton = Skeleton([statement.left, statement.right], (Measured,))
    base = Theory(subject.model, subject.setting)
    stated = Theory(subject.model, subject.stated) if subject.truncated else base
    grows = any(parameter.growth for parameter in subject.model.parameters)

    def build(growth: int) -> Sampler:
        grown = subject.grown(growth)
        means = [_grown(leaf, growth, base, grown, subject) for leaf in skeleton.leaves]
        if subject.truncated:  # the theory supplies what the missing tail adds
            tails = (stated(_named(leaf)) - base(_named(leaf)) for leaf in skeleton.leaves)
            means = [mean + sp.Rational(tail) for mean, tail in zip(means, tails, strict=True)]
        return Sampler(subject.experiment, grown, means)

    ladder = SizeLadder(build, subject.stream, opaque=subject.opaque)

    def probe(stage: Stage) -> Look:
        constants = [stated(constant) for constant in skeleton.constants]
        samples = (
            ladder.climb(stage, trials=TOP_TRIALS, span=SPAN) if grows else [ladder.at_base(stage)]
        )
        natural = [_natural_size(leaf, base) for leaf in skeleton.leaves]
        sizes = np.maximum(np.abs(samples[-1].mean), natural)
        relation = _Relation(skeleton, constants, statement)
        gap = relation.gap(samples, sizes, subject, stage)
        if gap.wants_trials:
            ladder.prefer_trials()
        return relation.finding(gap, samples, sizes, subject, stage)

    return probe


def means_probe(statement: Comparison, subject: Simulated) -> Probe:
    theory = subject.grown(1)

    def draws(bodies: Sequence[sp.Expr]) -> Callable[[Stage], Sample]:
        def build(_: int) -> Sampler:
            return Sampler(subject.experiment, theory, bodies)

        return SizeLadder(build, subject.stream, opaque=subject.opaque).at_base

    return at_given_size(statement.map(as_means), subject, theory, draws)


def at_given_size(
    statement: Comparison, subject: Subject, value: Callable[[sp.Expr], float], draws: Draws
) -> Probe:
    """Plain averages, where no finite-size gap is excused. `value` gives all that is not drawn."""
    skeleton = Skeleton([statement.left, statement.right], (Mean,))
    chances = sum(map(is_probability, skeleton.leaves))
    if chances and chances == len(skeleton.leaves):
        return probabilities_probe(statement, skeleton, subject, value, draws)
    draw = draws([leaf.args[0] for leaf in skeleton.leaves])

    def probe(stage: Stage) -> Look:
        constants, sample = list(map(value, skeleton.constants)), draw(stage)
        sizes = np.sqrt((sample.values**2).mean(axis=0))
        relation = _Relation(skeleton, constants, statement)
        gap = relation.gap([sample], sizes, subject, stage)
        look = relation.finding(gap, [sample], sizes, subject, stage)
        if chances and look.outcome > Agreement.UNCLEAR:
            return replace(look, outcome=Agreement.UNCLEAR, remark=_NOT_EXACT, lasting=True)
        return look

    return probe


def _named(leaf: Measured) -> Quantity:
    return Quantity(*leaf.args)


def _grown(leaf: Measured, growth: int, base: Theory, grown: Theory, subject: Simulated) -> sp.Expr:
    """What to measure on the grown problem so as to estimate `leaf` on the base problem."""
    scales = [sp.Integer(growth) ** parameter.growth for parameter in base.model.parameters]
    values = [_exact(base(value)) * scale for value, scale in zip(leaf.values, scales, strict=True)]
    moved = Measured(*leaf.args[:2], *values)
    if subject.opaque and (predicted := grown(_named(moved))):
        # A user's observable may scale with the problem, as its formula does.
        return moved * sp.Rational(base(_named(leaf)) / predicted)
    return moved * sp.Mul(*(scale**order for scale, order in zip(scales, leaf.orders, strict=True)))


def _exact(value: float) -> sp.Expr:
    return sp.Rational(value) if math.isfinite(value) else sp.oo


def _natural_size(leaf: Measured, theory: Theory) -> float:
    """A derivative may vanish; its natural size is the quantity over the parameter."""
    if not any(leaf.orders):
        return 0.0
    plain = Quantity(leaf.args[0], sp.Tuple(*[0] * len(leaf.orders)), *leaf.values)
    steps = [theory(v) ** order for v, order in zip(leaf.values, leaf.orders, strict=True) if order]
    return abs(theory(plain) / math.prod(steps))


@dataclass(frozen=True)
class _Relation:
    skeleton: Skeleton
    constants: Sequence[float]
    statement: Comparison

    def sides(self, means: Array) -> Array:
        return self.skeleton(means, self.constants)

    def difference(self, means: Array) -> Array:
        left, right = self.sides(means)
        return np.asarray(left - right)

    def gap(self, samples: list[Sample], sizes: Array, subject: Subject, stage: Stage) -> Gap:
        if not self.skeleton.leaves:
            raise Unmeasurable("Nothing random is left to measure.")
        gap = measure_gap(self.difference, samples, sizes, stage.risk, rough=subject.opaque)
        terms = [*np.nan_to_num(self.sides(samples[-1].mean)), *self.constants]
        return replace(gap, bias=gap.bias + _ARITHMETIC * float(np.abs(terms).max()))

    def finding(
        self, gap: Gap, samples: list[Sample], sizes: Array, subject: Subject, stage: Stage
    ) -> Look:
        centre = limit_of(samples)
        left, right = map(float, self.sides(centre))
        scale = abs(right)
        if scale <= gap.decisive * gap.stderr + gap.bias or self.statement.left == 0:
            scale = max(self._sensitivity(centre, sizes), abs(left), scale)
            # If all is rounding error there is nothing to be relative to.
            scale = scale if scale > gap.bias or scale > _NEGLIGIBLE else 1.0
        rungs = tuple(self._rung(sample) for sample in samples)
        operator = self.statement.operator
        return finding_of(gap, operator, scale, rungs, (left, right), samples, subject, stage)

    def _sensitivity(self, centre: Array, sizes: Array) -> float:
        """Where a side is 0, an error counts as relative to the measured value it most affects."""
        moved = self.difference(centre[:, None] + 0.1 * np.diag(sizes))
        changes = np.nan_to_num(np.abs(moved - self.difference(centre)), posinf=0)
        return float(changes.max() / 0.1)

    def _rung(self, sample: Sample) -> Rung:
        left, right = map(float, self.sides(sample.mean))
        defined = math.isfinite(left - right)
        stderr = stderr_of(linearised(self.difference, sample).values[:, 0]) if defined else 0.0
        return Rung(
            growth=sample.growth,
            trials=sample.trials,
            measured=left,
            stderr=stderr,
            predicted=right,
        )


def finding_of(
    gap: Gap,
    operator: Operator,
    scale: float,
    rungs: tuple[Rung, ...],
    sides: tuple[float, float],
    samples: Sequence[Sample],
    subject: Subject,
    stage: Stage,
) -> Look:
    """The finding of a gap, in units of `scale`."""
    seconds = sum(sample.seconds for sample in samples)
    resolution = gap.resolution(stage.reserve(seconds)) / scale
    room = max(0.0, -gap.violation(operator)) / scale
    blur = math.inf if operator == "!=" else max(resolution, _ARITHMETIC)
    return Look(
        outcome=gap.outcome(operator),
        measurement=Measurement(
            setting=subject.label,
            seed=subject.seed,
            gap=gap.value / scale,
            stderr=gap.stderr / scale,
            resolution=resolution + room,
            rungs=tuple(rung for rung in rungs if math.isfinite(rung.measured - rung.predicted)),
        ),
        blur=0.0 if gap.has_room(operator) else blur,
        seconds=seconds,
        left=sides[0],
        right=sides[1],
        remark="" if gap.settled else "The measured values have not settled at these sizes.",
        telling=gap.settled,
    )
