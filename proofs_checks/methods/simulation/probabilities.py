"""Claims about probabilities, judged by exact binomial bounds on how often their events occur."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import sympy as sp
from scipy.special import betaincinv

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.skeleton import Skeleton
from numeric.spectra.spectrum import Array
from proofs_checks.kernel.checks import Measurement, Rung
from proofs_checks.kernel.evidence import Evidence, Exclusion, Hole
from proofs_checks.methods.simulation.gaps import MISS, SUSPICION
from proofs_checks.methods.simulation.ladder import Sample
from proofs_checks.methods.simulation.stages import Agreement, Look, Probe, Stage
from proofs_checks.methods.simulation.subject import Subject
from symbolic.core.nodes import Abs, Cases
from symbolic.core.statements import Comparison

Draws = Callable[[Sequence[sp.Expr]], Callable[[Stage], Sample]]

# Sides this near, against their size, may be equal but for rounding.
_TIE = sp.Rational(1, 10**9)
_MOST_EVENTS = 6


def binomial_bounds(sure: Array, possible: Array, trials: int, risk: float) -> tuple[Array, Array]:
    """Clopper and Pearson's bounds on probabilities. Each fails with a chance of at most `risk`.

    >>> low, high = binomial_bounds(np.zeros(1), np.zeros(1), 1000, 0.05)
    >>> float(low[0]), round(float(high[0]), 4)
    (0.0, 0.003)
    """
    low = np.where(sure > 0, betaincinv(sure, trials - sure + 1, risk), 0)
    high = np.where(possible < trials, 1 - betaincinv(trials - possible, possible + 1, risk), 1)
    return low, high


def _blurred(event: sp.Basic, side: int) -> sp.Basic:
    """The event without its ties (`side` is -1), or with them (1)."""
    if isinstance(event, sp.And | sp.Or):
        return event.func(*(_blurred(part, side) for part in event.args))
    if not event.is_Relational:
        raise Unmeasurable("This event cannot be drawn.")
    gap, slack = event.lhs - event.rhs, side * _TIE * (1 + Abs(event.lhs) + Abs(event.rhs))
    margin = {"==": -Abs(gap), "!=": Abs(gap)}.get(
        event.rel_op, gap if ">" in event.rel_op else -gap
    )
    return sp.Ge(margin + slack, 0, evaluate=False)


def probabilities_probe(
    statement: Comparison,
    skeleton: Skeleton,
    subject: Subject,
    value: Callable[[sp.Expr], float],
    draws: Draws,
) -> Probe:
    """Each leaf of the `skeleton` of the two sides is a probability."""
    events = [leaf.args[0].args[0].cond for leaf in skeleton.leaves]
    if len(events) > _MOST_EVENTS:
        raise Unmeasurable(f"A simulation takes at most {_MOST_EVENTS} probabilities.")
    draw = draws([Cases((1, _blurred(e, side)), (0, True)) for side in (-1, 1) for e in events])
    names = {leaf: sp.Dummy(real=True) for leaf in skeleton.leaves}
    difference = (statement.left - statement.right).xreplace(names)
    # Then it is least and largest at corners of a box.
    is_flat = all((line := difference.as_poly(p)) and line.degree() < 2 for p in names.values())

    def probe(stage: Stage) -> Look:
        sample, constants = draw(stage), list(map(value, skeleton.constants))
        trials, (sure, possible) = sample.trials, np.split(sample.values.sum(axis=0), 2)
        shares = (sure + possible) / (2 * trials)
        left, right = map(float, skeleton(shares, constants))

        def violations(risk: float) -> tuple[float, float]:
            """The least and the largest by which the claim may fail."""
            box = binomial_bounds(sure, possible, trials, risk / (2 * len(events)))
            lefts, rights = skeleton(np.array(list(product(*zip(*box, strict=True)))).T, constants)
            gaps = (rights - lefts) if ">" in statement.operator else (lefts - rights)
            if not np.isfinite([*gaps, left, right]).all():
                raise Unmeasurable("A side of the claim has no value near the measured shares.")
            low, high = float(gaps.min()), float(gaps.max())
            rounding = float(_TIE) * (1 + abs(left) + abs(right))
            if statement.operator in ("==", "!="):
                return max(low, -high) - rounding, max(high, -low)
            return low - rounding, high

        (least, most), (likely, _) = violations(stage.risk), violations(SUSPICION)
        outcome = Agreement.AGREES if likely <= 0 else Agreement.UNCLEAR
        if least > 0 and is_flat:
            outcome = Agreement.OVERWHELMING
        blur = 0.0 if most < 0 else (most - least) / (scale := abs(right) or abs(left) or 1.0)
        if statement.operator == "!=":
            outcome, blur = Agreement.AGREES, 0.0 if least > 0 else math.inf
        scale = abs(right) or abs(left) or 1.0
        stderr = float(np.sqrt((shares * (1 - shares)).sum() / trials))
        rung = Rung(growth=1, trials=trials, measured=left, stderr=stderr, predicted=right)
        counts = " and ".join(f"{count:.0f}" for count in sure)
        return Look(
            outcome=outcome,
            measurement=Measurement(
                setting=subject.label,
                seed=subject.seed,
                gap=(left - right) / scale,
                stderr=stderr / scale,
                resolution=(max(most, 0) - least) / scale,
                rungs=(rung,),
            ),
            blur=blur,
            seconds=sample.seconds,
            left=left,
            right=right,
            remark=f"An exact binomial bound shows it, from {counts} events in {trials:,} draws."
            if outcome is Agreement.OVERWHELMING
            else "",
        )

    return probe


def with_reach(found: Evidence) -> Evidence:
    """The evidence, with the smallest probability that all its settings could see."""
    trials = [rung.trials for measurement in found.measurements for rung in measurement.rungs]
    if not trials or isinstance(found, Exclusion | Hole):
        return found
    reach = 1 - MISS ** (1 / min(trials))
    detail = f"The smallest probability that the draws could see is about {reach:.1g}."
    return replace(found, detail=f"{found.detail} {detail}")
