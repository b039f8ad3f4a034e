"""Limits of a model's quantities on an infinite power-law spectrum, as formulas."""

import sympy as sp

from proofs_checks.methods.power_laws.asymptotics import PowerLawProblem, sums_of
from proofs_checks.methods.power_laws.methods import degenerates
from proofs_checks.studies.study import Study
from symbolic.asymptotics.cases import Case
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Cases
from symbolic.core.statements import Problem
from symbolic.matrices.spectral import OverTarget
from symbolic.modelling.model import DerivationStep
from symbolic.spectral.power_laws.cases import essential, in_every_case, merged, whole_case
from symbolic.spectral.power_laws.power_laws import RELIES_ON
from symbolic.spectral.power_laws.verdicts import closed_form

_SECONDS = 20.0


def power_law_limit(problem: Problem, study: Study) -> tuple[sp.Expr, DerivationStep] | None:
    """The left side without its limits, in each case of the exponents where they were found."""
    formula, spectrum = problem.statement.left, study.spectrum
    needed = {"spectrum", *["target"] * formula.has(OverTarget)}
    if spectrum is None or spectrum.length is not None or needed & set(study.open_parts):
        return None
    if not all(degenerates(*limit.args[:3]) for limit in formula.atoms(sp.Limit)):
        return None
    claim = PowerLawProblem(problem, spectrum.at(study.context.fixed))

    def value(case: Case) -> sp.Expr:
        sums = sums_of(claim.spectrum, case)
        found = closed_form(sums.spelled_out(claim.without_limits(formula, sums)))
        if found.has(sp.nan, sp.zoo) or (found.args and found.has(sp.oo, -sp.oo)):
            raise OutOfReach("An infinite limit is part of a larger expression.")
        return found

    whole = whole_case(Budget.of(_SECONDS), claim.standing_assumptions, claim.parameters)
    outcomes = list(in_every_case(value, whole))
    known = [(case, found) for case, found in outcomes if not isinstance(found, OutOfReach)]
    if not known:
        return None
    parts = merged((tuple(case.readable_splits), found) for case, found in known)
    branches = [(found, sp.And(*essential(splits, whole))) for splits, found in parts]
    if len(known) == len(outcomes):
        branches[-1] = (branches[-1][0], sp.true)
    return Cases(*branches), DerivationStep(f"The leading terms give the limit, as {RELIES_ON}.")
