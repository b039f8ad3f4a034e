"""Decide rates and limits of a model's quantities on an infinite power-law spectrum."""

from collections.abc import Iterator, Sequence
from itertools import islice

import sympy as sp

from numeric.sampling.points import feasible_points
from numeric.spectra.spectrum import Spectrum
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import (
    Evidence,
    Proof,
    Sample,
    Stuck,
    Support,
    Witness,
    left_open,
)
from proofs_checks.kernel.wording import point_text
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.power_laws.asymptotics import LeadingSides, PowerLawProblem
from proofs_checks.methods.power_laws.slopes import DECADES, DIGITS, trends
from proofs_checks.methods.spectra.admissibility import scalar_gap
from proofs_checks.methods.spectra.theory import model_theory
from symbolic.asymptotics.cases import Case
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import OutOfReach
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Point, Rate
from symbolic.matrices.nodes import MatrixAtom
from symbolic.matrices.spectral import EffectiveRidge, OverTarget, SpectralSum
from symbolic.modelling.model import Measured
from symbolic.modelling.question import Question
from symbolic.printing.from_sympy import expression_text
from symbolic.spectral.power_laws.cases import in_every_case, whole_case
from symbolic.spectral.power_laws.power_laws import RELIES_ON

SLOPES = "high-precision slopes"

_WITNESSES_A_CASE = 3
_SECONDS_FOR_POINTS = 1.0
# Points at which slopes are measured: one checks a derivation, more stand in for one.
_SLOPE_POINTS = {Effort.QUICK: 1, Effort.NORMAL: 3, Effort.THOROUGH: 8}

_Outcomes = Sequence[tuple[Case, LeadingSides | OutOfReach]]


def handles(question: Question, spectrum: Spectrum | None) -> bool:
    """Whether this is a rate or limit at d = oo, along which the sums over a formula degenerate.

    They do as n or lam grows without bound, or as a shift of the user's own moves.
    """
    if spectrum is None or spectrum.length is not None:
        return False
    statement = question.problem.statement
    if statement.has(Measured, MatrixAtom) or not isinstance(statement, Rate | Comparison):
        return False
    if not (isinstance(statement, Rate) or statement.has(sp.Limit)):
        return False
    sides = question.theory(sp.Tuple(statement.left, statement.right))
    if isinstance(statement, Rate):
        return degenerates(sides, statement.variable, statement.point)
    limits = sides.atoms(sp.Limit)
    return bool(limits) and all(degenerates(*limit.args[:3]) for limit in limits)


def degenerates(expression: sp.Basic, variable: sp.Symbol, point: sp.Expr) -> bool:
    roots, sums = expression.atoms(EffectiveRidge), expression.atoms(SpectralSum)
    dimensions = {root.args[3] for root in roots} | {total.dimension for total in sums}
    if dimensions != {sp.oo} or any(root.args[0].is_negative for root in roots):
        return False
    if not roots:
        return any(total.has(variable) for total in sums)
    return any(
        root.args[1].has(variable) or (point is sp.oo and root.args[0].has(variable))
        for root in roots
    )


def by_exponents(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    """A proof or a witness by exponents, and for a rate a check of either by slopes."""
    theory = model_theory(inquiry)
    question, spectrum = theory.question, theory.settings.spectrum
    needed = {"spectrum", *(["target"] if theory.problem.parts.has(OverTarget) else [])}
    is_given = spectrum is not None and needed.isdisjoint(theory.settings.open_parts)
    if not (spectrum and is_given and handles(question, spectrum)):
        return
    claim = PowerLawProblem(question.problem.map(question.theory), spectrum)
    share = budget.at_most(0.7 * budget.remaining)
    whole = whole_case(share, claim.standing_assumptions, claim.parameters)
    outcomes = list(in_every_case(claim.settle, whole))
    points = list(islice(_points(claim, whole), _SLOPE_POINTS[budget.effort]))
    if not points:
        detail = "No point that meets the assumptions near the limit was found. Check them."
        yield Stuck(detail=detail)
        return
    doubtful = [(case, found) for case, found in outcomes if not _holds(found)]
    if outcomes and not doubtful:
        yield _proof(outcomes)
        points = points[:1]
    elif refutation := _counterexample(claim, doubtful):
        yield _refutation(*refutation)
        points = [refutation[0]]
    else:
        gap = scalar_gap(theory.settings, budget)
        yield left_open(gap) if gap and gap.point is not None else Stuck(detail=_obstacle(doubtful))
        points = [p for case, _ in doubtful for p in islice(_points(claim, case), 1)] + points
    if isinstance(claim.problem.statement, Rate):
        yield _by_slopes(claim, points, budget)


def _holds(found: LeadingSides | OutOfReach) -> bool:
    return isinstance(found, LeadingSides) and found.holds


def _points(claim: PowerLawProblem, case: Case) -> Iterator[Point]:
    """Parameters in this case at which the claim is defined and the limit stays in the domain."""
    budget = Budget.of(_SECONDS_FOR_POINTS, seed=case.budget.seed)
    sizes = claim.problem.sizes & set(claim.parameters)
    for point in islice(
        feasible_points(case.conditions, claim.parameters, budget, sizes=sizes), 20
    ):
        if any(o.outright.xreplace(dict(point)) is sp.false for o in claim.problem.obligations):
            continue
        ((_, reached),) = in_every_case(claim.at(point).reaches_limit, whole_case(budget))
        if reached is True:
            yield point


def _counterexample(
    claim: PowerLawProblem, doubtful: _Outcomes
) -> tuple[Point, LeadingSides] | None:
    """Numbers for the parameters at which the derivation, made anew, shows the claim to fail."""
    for case, _ in sorted(doubtful, key=lambda outcome: isinstance(outcome[1], OutOfReach)):
        for point in islice(_points(claim, case), _WITNESSES_A_CASE):
            numbers = whole_case(Budget.of(_SECONDS_FOR_POINTS))
            ((_, found),) = in_every_case(claim.at(point).settle, numbers)
            if isinstance(found, LeadingSides) and not found.holds:
                return point, found
    return None


def _where(case: Case) -> str:
    conditions = " and ".join(expression_text(condition) for condition in case.readable_splits)
    return f"Where {conditions}: " if conditions else ""


def _by_leading_terms(text: str = "") -> Step:
    return Step(Rule.ORACLE, None, text, oracle="the leading terms of sums over a power law")


def _proof(outcomes: _Outcomes) -> Proof:
    cases = (
        _by_leading_terms(
            f"{_where(case)}the left side is {found.left} and the right side {found.right}"
        )
        for case, found in outcomes
        if isinstance(found, LeadingSides)
    )
    return Proof(Step(Rule.SPLIT, None, "", tuple(cases)), relies_on=(RELIES_ON,))


def _refutation(point: Point, found: LeadingSides) -> Witness:
    return Witness(
        Sample(point),
        _by_leading_terms(),
        (found.left, found.right),
        detail=f"In the limit the left side is {found.left} and the right side {found.right}.",
        relies_on=(RELIES_ON,),
    )


def _obstacle(doubtful: _Outcomes) -> str:
    for case, found in doubtful:
        if isinstance(found, OutOfReach):
            return f"{_where(case)}{found}"
    where = _where(doubtful[0][0]) if doubtful else ""
    return f"{where}the claim would fail, but no point of that case was found."


def _by_slopes(claim: PowerLawProblem, points: Sequence[Point], budget: Budget) -> Evidence:
    steps = []
    for point in points:
        instance = claim.at(point)
        rate = instance.problem.statement
        if not isinstance(rate, Rate):
            continue
        try:
            sides = (rate.left, rate.right)
            left, right = trends(sides, instance.spectrum, rate.variable, rate.point, budget)
        except OutOfReach as reason:
            return Stuck(layer=Layer.PRECISION, method=SLOPES, detail=str(reason))
        values = ", ".join(f"{name} = {value}" for name, value in point_text(point).items())
        steps.append(
            f"From {DECADES[-2]} to {DECADES[-1]} decades out the sides' slopes are "
            f"{left.slopes[-1]:z.9f} and {right.slopes[-1]:z.9f}{values and f' (at {values})'}"
        )
        if not (left / right).suggests(rate.kind):
            detail = f"{steps[-1]}, and their ratio does not behave as claimed so far."
            return Stuck(layer=Layer.PRECISION, method=SLOPES, detail=detail)
    return Support(
        layer=Layer.PRECISION,
        method=SLOPES,
        lines=tuple(steps),
        points=len(steps) * len(DECADES),
        digits=DIGITS,
    )
