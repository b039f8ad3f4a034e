"""The symbolic layer for a model's formulas: a proof in every regime of the fixed points."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sp

from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.comparisons.side_conditions import proof_of
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import prove_exactly
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.proofs import Rule, Step, no_points
from symbolic.core.statements import Obligation, Problem
from symbolic.spectral.regimes import RootCase, regimes


def prove_in_regimes(
    problem: Problem, budget: Budget, *, provisos: Sequence[sp.Basic] = (), has_zeros: bool = False
) -> Step | None:
    """Prove that a comparison is defined and true. Whether its domain has a point is not asked."""
    required = (Obligation(condition=proviso, reason="a limit") for proviso in provisos)
    problem = replace(problem, obligations=(*problem.obligations, *required))
    return attempt(lambda: _in_every_regime(problem, budget, has_zeros), budget.remaining)


def _in_every_regime(problem: Problem, budget: Budget, has_zeros: bool) -> Step | None:
    try:
        cases = regimes(problem, has_zeros=has_zeros)
    except OutOfReach:
        return None
    parts = []
    for regime in cases:
        if (proof := _proof(regime, budget)) is None:
            return None
        title = f"Case {regime.description or 'of any spectrum'}:"
        parts.append(Step(Rule.SUBSTITUTE, None, title, (proof,)))
    how = "The fixed point is made a free variable; its equation then gives n or lam."
    return Step(Rule.SPLIT, None, how, tuple(parts))


def _proof(regime: RootCase, budget: Budget) -> Step | None:
    problem = regime.problem
    if sp.false in problem.assumptions:
        return no_points()
    found = prove_exactly(problem, budget)
    if found.proof is None and regime.facts:
        problem = replace(problem, assumptions=(*problem.assumptions, *regime.facts))
        found = prove_exactly(problem, budget)
    proof = found.proof
    if proof is None and found.candidate is None:
        proof = proof_of(problem.statement, problem.assumptions, budget)
    domain = Domain.of(problem.assumptions, problem.symbols)
    return (
        None if proof is None or first_gap(problem.obligations, domain, Prover(), budget) else proof
    )
