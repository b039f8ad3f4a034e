"""The method for claims about vectors, whose stages also serve claims about functions."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy as sp
from numeric.instances.values import Concrete, exact

from proofs_checks.kernel.evidence import Evidence, Witness
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import completed
from proofs_checks.sorts.vectors.facts import by_algebra, by_norms
from proofs_checks.sorts.vectors.multipliers import by_multipliers
from proofs_checks.sorts.vectors.worst_cases import Placement, placements, worst_cases
from proofs_checks.sorts.witnesses.samples import witness_at
from symbolic.algebra.constraints import Constraint
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.proofs import Rule, Step
from symbolic.matrices.declared import DeclaredMatrix
from symbolic.vectors.gram import Vectors
from symbolic.vectors.linear import Program


def by_gram_matrix(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return concluded(inquiry, lambda: _decision(inquiry, budget), budget)


def concluded(
    inquiry: Inquiry, decide: Callable[[], Step | Witness | None], budget: Budget
) -> Iterator[Evidence]:
    with suppress(Intractable):
        if (found := attempt(decide, budget.remaining)) is not None:
            yield completed(inquiry, found) if isinstance(found, Step) else found


def _decision(inquiry: Inquiry, budget: Budget) -> Step | Witness | None:
    vectors = Vectors(Constraint.of(inquiry.problem.statement), inquiry.problem.assumptions)
    failed: list[Program] = []
    proof = by_algebra(vectors.goal, vectors.assumptions, budget).proof
    proof = proof or by_multipliers(vectors.problem, budget.at_most(budget.remaining / 2), failed)
    if proof is None:
        witness, is_hopeless = refutation(inquiry, vectors, failed, budget)
        if witness or is_hopeless:
            return witness
        proof = by_norms(inquiry, vectors, budget)
    text = "Write it in the inner products of its vectors"
    return proof and Step(Rule.SUBSTITUTE, None, text, (proof,))


def refutation(
    inquiry: Inquiry,
    vectors: Vectors,
    failed: list[Program],
    budget: Budget,
    written: Callable[[sp.Expr], sp.Expr] = lambda name: name,
    functions: Callable[[Placement], dict[str, Concrete]] = lambda _: {},
) -> tuple[Witness | None, bool]:
    """A witness from the programs that failed, and whether the facts in them cannot suffice.

    `written` gives a name of the claim in the terms of `vectors`.
    """
    is_hopeless, share = False, budget.at_most(budget.remaining / 2)
    for program in failed:
        with suppress(Intractable):
            for case in worst_cases(program, share):
                is_hopeless |= program.is_complete and not vectors.scalars.norms
                if inquiry.problem.is_lemma or not budget.searching:
                    break
                for placed in placements(vectors, case):
                    if witness := _witness(inquiry, placed, written, functions(placed)):
                        return witness, True
                if not program.is_complete:
                    break
    return None, is_hopeless


def _witness(
    inquiry: Inquiry,
    placed: Placement,
    written: Callable[[sp.Expr], sp.Expr],
    functions: dict[str, Concrete],
) -> Witness | None:
    problem, instance = inquiry.problem, dict(functions)
    point = {x: placed.numbers.get(x, sp.S.One) for x in problem.symbols}
    for atom in problem.parts.atoms(DeclaredMatrix):
        column = atom.func(*atom.args[:4], 0, *atom.args[5:])
        size, columns = column.shape
        if columns != 1 or (atom.arguments and atom.name not in functions):
            raise Intractable
        point |= {size: sp.Integer(placed.dimension)} if size.is_Symbol else {}
        if atom.name not in functions:
            instance[atom.name] = exact(placed.vector(written(column)))
    return witness_at(inquiry, point, instance)
