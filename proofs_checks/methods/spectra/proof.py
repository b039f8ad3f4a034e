"""The symbolic layer for a model's formulas: a proof in every regime of the fixed points."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.methods.comparisons.ladder import proves
from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import prove_exactly
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Obligation, Problem
from symbolic.spectral.regimes import Regime, regimes

METHOD = "algebra in the fixed point"


def prove_in_regimes(
    problem: Problem, budget: Budget, *, provisos: Sequence[sp.Basic] = (), has_zeros: bool = False
) -> Check:
    """Prove that a comparison is defined and true. Whether its domain has a point is not asked."""
    required = (Obligation(condition=proviso, reason="a limit") for proviso in provisos)
    problem = replace(problem, obligations=(*problem.obligations, *required))
    steps = attempt(lambda: _steps(problem, budget, has_zeros), budget.remaining)
    if steps is None:
        detail = "No proof was found from the fixed-point equation and the signs of the sums."
        return Check(layer=Layer.SYMBOLIC, verdict=Verdict.UNDECIDED, method=METHOD, detail=detail)
    return Check(layer=Layer.SYMBOLIC, verdict=Verdict.PROVED, method=METHOD, steps=steps)


def _steps(problem: Problem, budget: Budget, has_zeros: bool) -> tuple[str, ...] | None:
    try:
        cases = regimes(problem, has_zeros=has_zeros)
    except OutOfReach:
        return None
    steps = ["The fixed point is made a free variable; its equation then gives n or lam."]
    for regime in cases:
        proof = _proof(regime, budget)
        if proof is None:
            return None
        steps += [f"Case {regime.description or 'of any spectrum'}:", *(f"  {s}" for s in proof)]
    return tuple(steps)


def _proof(regime: Regime, budget: Budget) -> tuple[str, ...] | None:
    problem = regime.problem
    if sp.false in problem.assumptions:
        return ("The assumptions exclude it.",)
    outcome = prove_exactly(problem, budget)
    if outcome.proof is None and regime.facts:
        problem = replace(problem, assumptions=(*problem.assumptions, *regime.facts))
        outcome = prove_exactly(problem, budget)
    if outcome.proof is not None:
        steps = tuple(outcome.proof.sentences())
    elif outcome.candidate is None and proves(problem.statement, problem.assumptions, budget):
        steps = ("It follows by calculus and enclosures.",)
    else:
        return None
    domain = Domain.of(problem.assumptions, problem.symbols)
    return None if first_gap(problem.obligations, domain, Prover(), budget) else tuple(steps)
