"""Equalities and inequalities on all whole numbers of a range."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

import sympy as sp

from numeric.balls.balls import sign_of
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.sampling.trial import Truth, truth_at
from numeric.series.best_constant import best_constant
from numeric.series.certificate import Certifier, Fails, Holds
from numeric.series.extremes import End, monotone_ends, scaling_variable
from numeric.series.identities import closed_forms, vanishes
from numeric.series.ranges import meets
from numeric.series.values import SERIES_RULES
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Witness
from proofs_checks.methods.integers import wording
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Point, Problem

_SAME_FORM = "Both sides reduce to the same closed form and the same remaining series."
_IDENTITY = Proof(
    Step(Rule.RING, None), layer=Layer.SYMBOLIC, method="series in closed form", detail=_SAME_FORM
)
_WITNESS_LENGTHS = tuple(2**bits for bits in range(12))
_SECONDS_FOR_A_HINT = 3
_SECONDS_A_SAMPLE = 0.6


@dataclass(frozen=True)
class Comparer:
    """Decides one comparison on a domain that is known not to be empty."""

    claim: Comparison
    assumptions: Sequence[sp.Basic]
    budget: Budget

    def evidence(self) -> Iterator[Evidence]:
        gap = self.claim.right - self.claim.left
        for series in sp.Tuple(self.claim.left, self.claim.right).atoms(sp.Sum) - gap.atoms(sp.Sum):
            if series.has(sp.oo):
                closed_forms(series, self.assumptions)  # one that cancels must still converge
        if not gap.free_symbols:
            yield from self._constant(gap)
        elif self.claim.operator == "==":
            yield from self._equality(gap)
        elif self.claim.operator == "!=":
            yield from self._difference(gap)
        else:
            gap = gap if self.claim.operator.startswith("<") else -gap
            yield from self._inequality(gap, "=" not in self.claim.operator, ())

    def _certifier(self, gap: sp.Expr) -> Certifier:
        if len(gap.free_symbols) != 1:
            raise Unsupported("a certificate is for one variable")
        (variable,) = gap.free_symbols
        own = [a for a in self.assumptions if a.free_symbols == {variable}]
        return Certifier(variable, own, self.budget)

    def _constant(self, gap: sp.Expr) -> Iterator[Evidence]:
        if "=" in self.claim.operator.removeprefix("!=") and vanishes(gap, self.assumptions):
            yield _IDENTITY

    def _equality(self, gap: sp.Expr) -> Iterator[Evidence]:
        certifier = self._certifier(gap)
        for number in certifier.samples():
            value = attempt(partial(certifier.value, gap, number), _SECONDS_A_SAMPLE)
            if value is None:
                break  # a longer sum would cost still more
            if sign_of(value) and certifier.allows(number):
                yield from self._refutation(certifier, Fails(number, is_first=False), ())
                return
        if vanishes(gap, self.assumptions):
            yield _IDENTITY

    def _difference(self, gap: sp.Expr) -> Iterator[Evidence]:
        certifier = self._certifier(gap)
        gap = gap if certifier.value(gap, certifier.first) > 0 else -gap
        if isinstance(outcome := certifier.certify(gap, strict=True), Holds):
            yield self._proof(certifier, gap, outcome, ())

    def _inequality(self, gap: sp.Expr, strict: bool, ends: tuple[End, ...]) -> Iterator[Evidence]:
        if len(gap.free_symbols) > 1 and (end := scaling_variable(gap, self.assumptions)):
            yield from self._inequality(end.put_into(gap), strict, (*ends, end))
            return
        if len(gap.free_symbols) > 1:
            least, _ = monotone_ends(gap, self.assumptions)
            # A strictly monotone gap stays above a limit that it only approaches.
            still_strict = strict and bool(least.value.is_finite)
            yield from self._inequality(least.put_into(gap), still_strict, (*ends, least))
            return
        if not gap.free_symbols:
            raise Unsupported("no variable is left")
        certifier = self._certifier(gap)
        tied = certifier.value(gap, certifier.first).contains(0)
        if tied and not strict and vanishes(gap, self.assumptions):
            step = _at_ends(ends, Step(Rule.RING, None, _SAME_FORM))
            yield replace(_IDENTITY, step=step, detail="The least gap between the sides is zero.")
            return
        outcome = certifier.certify(gap, strict=strict)
        if isinstance(outcome, Holds):
            yield replace(
                self._proof(certifier, gap, outcome, ends), hints=self._hints(certifier, ends)
            )
        elif isinstance(outcome, Fails):
            for found in self._refutation(certifier, outcome, ends):
                yield replace(found, hints=self._hints(certifier, ends))

    def _proof(
        self, certifier: Certifier, gap: sp.Expr, outcome: Holds, ends: tuple[End, ...]
    ) -> Proof:
        variable, first, last = certifier.variable, certifier.first, certifier.last
        span = f"{variable} >= {first}" if last is None else f"{first} <= {variable} <= {last}"
        everywhere = f"Certified for every whole number {span} of the domain."
        return Proof(
            _at_ends(ends, wording.certificate_step(certifier, gap, outcome)),
            detail=f"Certified at {variable} = {first}." if first == last else everywhere,
        )

    def _refutation(
        self, certifier: Certifier, failure: Fails, ends: tuple[End, ...]
    ) -> Iterator[Evidence]:
        """The refutation, if the claim itself is seen to fail at a point of the domain."""
        variable, problem = certifier.variable, Problem(statement=self.claim)
        for length in _WITNESS_LENGTHS if any(e.value is sp.oo for e in ends) else (1,):
            point = {e.variable: e.value if e.value.is_finite else sp.S(length) for e in ends}
            point[variable] = sp.Integer(failure.value)
            if (
                meets(point, self.assumptions)
                and truth_at(problem, point, SERIES_RULES) is Truth.FAILS
            ):
                first = f"It holds for every smaller {variable} of the domain."
                is_first = failure.is_first and failure.value > certifier.first
                yield witness(point, first if is_first else "")
                return

    def _hints(self, certifier: Certifier, ends: tuple[End, ...]) -> tuple[str, ...]:
        """The best constant, if one side has a series and the other is a bound on it."""
        if any(end.only_scales for end in ends):
            return ()
        with suppress(Unsupported, Undefined):
            claim = reduce(lambda claim, end: claim.map(end.put_into), ends, self.claim)
            bound, quantity = sorted((claim.right, claim.left), key=lambda side: side.has(sp.Sum))
            upper = (bound is claim.right) == claim.operator.startswith("<")
            hurried = certifier.within(self.budget.at_most(_SECONDS_FOR_A_HINT))
            tunable = quantity.has(sp.Sum) and not bound.has(sp.Sum) and bound != 0
            if tunable and (best := best_constant(hurried, quantity, bound, upper=upper)):
                return (wording.best_constant_text(best, certifier.variable, upper=upper),)
        return ()


def witness(point: Point, detail: str = "") -> Witness:
    return Witness(
        Sample(point, rules=SERIES_RULES), method="enclosure at a witness", detail=detail
    )


def _at_ends(ends: tuple[End, ...], step: Step) -> Step:
    for end in reversed(ends):
        step = Step(Rule.SIGNS if end.only_scales else Rule.MONOTONE, None, _end_text(end), (step,))
    return step


def _end_text(end: End) -> str:
    if end.only_scales:
        return f"{end.variable} only scales the gap between the sides by a positive factor."
    where = f"at {end.variable} = {end.value}" if end.value.is_finite else "in the limit"
    return f"The gap between the sides is strictly monotone in {end.variable}, and least {where}."
