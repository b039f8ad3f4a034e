"""Exact statements about every draw: search in floats, and decide in ball arithmetic."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy as sp
from flint import arb, ctx

from numeric.balls.enclosure import Encloser, Rules, Undefined, Unsupported
from numeric.simulation.experiment import UndefinedOnDraw, Unmeasurable
from numeric.simulation.matrices.enclosures import draw_rules
from numeric.simulation.matrices.program import DrawProgram
from numeric.simulation.observables import Observation
from numeric.simulation.sampler import in_matrices
from numeric.simulation.settings import Theory
from numeric.simulation.skeleton import DRAWN, Skeleton
from numeric.simulation.trials import fits_in_memory
from numeric.spectra.spectrum import Array
from proofs_checks.kernel.evidence import Evidence, Exclusion, Hole, Stuck, Support
from proofs_checks.methods.simulation.subject import Simulated
from symbolic.core.budget import Budget, Effort
from symbolic.core.nodes import Cases
from symbolic.core.statements import Comparison
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.modelling.model import Measured

METHOD = "single draws, with their rounding error bounded"

_BITS = 256
_SEARCH_SECONDS = {Effort.QUICK: 0.05, Effort.NORMAL: 0.2, Effort.THOROUGH: 2.0}
_MOST_DRAWS = 2000
# In nominal seconds. Ball arithmetic is some 500 times slower, so only short draws get it.
_LONGEST_DRAW = 1.0
_LONGEST_ENCLOSED = 0.004
# A Gaussian design can be any matrix, so these multiples of a draw are draws too.
_STRETCHES = (1, 1, 1, 1, 1 / 32, 32, 1 / 4096, 4096)
# Allowed for a draw that stays in floats: beside the rounding observed, and where none can be.
_ROUNDING = 1e-12
_UNSEEN_ROUNDING = 1e-6


@dataclass(frozen=True, kw_only=True)
class _DrawnSides:
    """Both sides on one draw. `holds` is None for a tie, and `digits` says how close that is."""

    draw: str
    holds: bool | None
    left: arb
    right: arb

    @property
    def digits(self) -> int:
        blur = abs(self.left - self.right).upper()
        scale = max(abs(self.left).lower(), abs(self.right).lower(), arb(0)) or arb(1)
        ratio = float(blur / (scale if scale > 0 else 1))
        return max(0, int(-math.log10(max(ratio, 2.0**-_BITS))))


def judge_every_draw(
    statement: Comparison, given: Sequence[sp.Basic], subjects: Sequence[Simulated], budget: Budget
) -> Evidence:
    """Test a comparison on the draws that meet the random conditions `given`."""
    seconds = _SEARCH_SECONDS[budget.effort] / len(subjects)
    draws, trials, obstacles = 0, [], []
    for subject in subjects:
        try:
            if budget.spent:
                raise Unmeasurable("Time ran out during the simulation. Try a longer timeout.")
            search = _DrawSearch(statement, given, subject)
            for trial in search.run(seconds):
                if trial.holds is False:
                    return _refutation(trial, subject)
                trials.append(trial)
            draws += search.count
        except Unmeasurable as error:
            obstacles.append((subject, error))
    for subject, obstacle in obstacles:
        if isinstance(obstacle, UndefinedOnDraw):
            return Hole(subject.setting.describe(), method=METHOD, detail=str(obstacle))
    if not trials:
        reason = str(obstacles[0][1]) if obstacles else "No draw met the assumptions."
        return Stuck(method=METHOD, detail=reason)
    digits = min((trial.digits for trial in trials if trial.holds is None), default=None)
    if digits is not None and (statement.operator in ("<", ">", "!=") or digits < 4):
        detail = f"On some draws the two sides cannot be told apart; they agree to {digits} digits."
        return Stuck(method=METHOD, detail=detail)
    detail = f"Held on {draws} draws; the {len(trials)} closest were rechecked"
    detail += "." if digits is None else f", and there the sides agree to {digits} digits."
    return Support(method=METHOD, detail=detail, points=draws, digits=digits)


def _refutation(trial: _DrawnSides, subject: Simulated) -> Evidence:
    digits = min(70, trial.digits + 6)
    return Exclusion(
        subject.witness,
        (trial.left.str(digits, radius=False), trial.right.str(digits, radius=False)),
        method=METHOD,
        detail=f"Fails on {trial.draw} with seed {subject.seed}, beyond any rounding error. "
        "With a random matrix, a comparison is a claim about every draw.",
    )


class _DrawSearch:
    def __init__(
        self, statement: Comparison, given: Sequence[sp.Basic], subject: Simulated
    ) -> None:
        self._subject, self._operator, self.count = subject, statement.operator, 0
        self._theory = theory = Theory(subject.model, subject.setting)
        parts = [statement.left, statement.right, sp.And(*given)]
        experiment = subject.experiment
        self._source: DrawProgram | Observation
        if experiment is None or experiment.define or any(p.has(MatrixAtom) for p in parts):
            parts = [in_matrices(part, experiment, theory) for part in parts]
        self._parts = parts
        met = Cases((1, parts[2]), (0, True))
        self._skeleton = Skeleton([*parts[:2], met], DRAWN)
        if experiment and any(isinstance(leaf, Measured) for leaf in self._skeleton.leaves):
            self._source = Observation(experiment, theory, self._skeleton.leaves, averaged=False)
        else:
            self._source = DrawProgram(self._skeleton.leaves, theory)

    def run(self, seconds: float) -> Iterator[_DrawnSides]:
        """The draws that come closest to a violation: an ordinary one, and a stretched one."""
        cost = self._source.cost
        if cost.seconds > _LONGEST_DRAW or not fits_in_memory(cost.bytes):
            raise Unmeasurable(
                "These matrices are too large to draw again and again. Try smaller sizes."
            )
        count = min(_MOST_DRAWS, max(len(_STRETCHES), int(seconds / cost.seconds)))
        leaves = self._measure(len(_STRETCHES) if self._operator == "==" else count)
        constants = [self._theory(constant) for constant in self._skeleton.constants]
        left, right, met = np.atleast_2d(self._skeleton(leaves.T, constants).T).T
        with np.errstate(all="ignore"):
            excess = (left - right) / np.maximum(np.abs(left) + np.abs(right), 1e-300)
        closeness = {"==": np.abs(excess), "!=": -np.abs(excess), "<": excess, "<=": excess}
        # What floats could not evaluate is left for the balls to decide, and goes first.
        scores = np.nan_to_num(closeness.get(self._operator, -excess), nan=2.0)
        self.count = int(np.count_nonzero(met))
        for stretched in (False, True):
            numbers = [
                k for k in range(len(met)) if met[k] and (self._stretch(k) != 1) == stretched
            ]
            if numbers:
                worst = max(numbers, key=lambda number: scores[number])
                trial = self._recheck(worst, leaves[worst])
                # A stretched draw may lose the digits that would tell the sides apart.
                if trial and not (stretched and trial.holds is None):
                    yield trial

    @cached_property
    def _enclosed(self) -> bool:
        return (
            isinstance(self._source, DrawProgram) and self._source.cost.seconds <= _LONGEST_ENCLOSED
        )

    def _stretch(self, number: int) -> float:
        """A stretched draw is ill-conditioned, which only balls can afford."""
        stretchable = self._enclosed and self._theory.setting.design == "gaussian"
        return _STRETCHES[number % len(_STRETCHES)] if stretchable else 1

    def _entries(self, program: DrawProgram, number: int) -> Mapping[MatrixAtom, Array]:
        entries = program.draw(self._subject.stream.generator(number))
        stretch = self._stretch(number)
        return {a: x * stretch if a.role is Role.DESIGN else x for a, x in entries.items()}

    def _measure(self, count: int) -> Array:
        leaves = np.full((count, len(self._skeleton.leaves)), np.nan)
        if isinstance(self._source, Observation):
            trial = self._source.prepare()
            return np.array([trial(self._subject.stream.generator(k)) for k in range(count)])
        for number in range(count):
            try:
                with np.errstate(all="ignore"):
                    leaves[number] = self._source.evaluate(self._entries(self._source, number))
            except UndefinedOnDraw:
                break
        return leaves[: number + 1]

    def _rules(self, number: int, leaves: Array) -> Rules:
        source = self._source
        if isinstance(source, DrawProgram) and self._enclosed:
            return draw_rules(self._theory, self._entries(source, number))
        if not np.isfinite(leaves).all():
            raise UndefinedOnDraw("The claim has no value on a draw, at least in double precision.")
        if isinstance(source, DrawProgram):
            errors = 100 * source.rounding_on(self._entries(source, number), leaves)
        elif caution := source.caution:
            raise Unmeasurable(caution)
        else:
            errors = 100 * source.rounding(self._subject.stream, leaves[None])
            errors += _UNSEEN_ROUNDING * np.abs(leaves)
        radii = (errors + _ROUNDING * np.abs(leaves).max(initial=1.0)).tolist()
        nodes = map(self._theory.model.expand, self._skeleton.leaves)
        balls = dict(zip(nodes, map(arb, leaves.tolist(), radii), strict=True))
        return {**self._theory.rules, **dict.fromkeys(DRAWN, lambda node, _: balls[node])}

    def _recheck(self, number: int, leaves: Array) -> _DrawnSides | None:
        left, right, given = map(self._theory.model.expand, self._parts)
        with ctx.workprec(_BITS):
            of = Encloser(
                self._theory.setting.values, bits=_BITS, rules=self._rules(number, leaves)
            )
            try:
                if not of.holds(given):
                    return None
                sides = of(left), of(right)
                holds = of.holds(sp.Rel(left, right, self._operator, evaluate=False))
            except Undefined as error:
                raise UndefinedOnDraw(f"The claim has no value on a draw: {error}.") from error
            except Unsupported as error:
                raise Unmeasurable(f"The claim cannot be evaluated: {error}.") from error
        if not all(side.is_finite() for side in sides):
            raise Unmeasurable("The claim may have no value on some draws.")
        stretch = sp.Rational(self._stretch(number))
        draw = f"draw {number}" + (f" (its design multiplied by {stretch})" if stretch != 1 else "")
        return _DrawnSides(draw=draw, holds=holds, left=sides[0], right=sides[1])
