"""The methods for matrices. Each shows that the claim holds wherever it is defined."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import sympy as sp

from proofs_checks.kernel.evidence import Evidence
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.lemmas import completed
from proofs_checks.sorts.matrices import bounding, claims
from proofs_checks.sorts.matrices.givens import Givens
from proofs_checks.sorts.matrices.order import Order
from symbolic.algebra.polynomials import Intractable
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.proofs import Step
from symbolic.core.relations import relation
from symbolic.core.statements import Comparison
from symbolic.matrices.declared import DeclaredMatrix, LeastEigenvalue
from symbolic.matrices.nodes import MatrixTrace, transpose
from symbolic.matrices.reduction import in_traces
from symbolic.matrices.words import rows, spread
from symbolic.matrix_algebra.entry_forms import as_forms

Route = Callable[[Order, sp.Basic], Step | None]


def by_normal_form(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return _by(claims.by_normal_form, inquiry, budget)


def by_order(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return _by(claims.by_order, inquiry, budget)


def by_facts(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    return _by(_by_facts, inquiry, budget)


def _by_facts(order: Order, claim: sp.Basic) -> Step | None:
    """A matrix is positive if its form is, at any vector."""
    if getattr(claim, "rel_op", "") == ">=" and isinstance(claim.lhs - claim.rhs, LeastEigenvalue):
        (matrix,) = (claim.lhs - claim.rhs).args
        z = DeclaredMatrix.of(sp.Dummy("z").name, (rows(matrix), sp.S.One), sp.Tuple(), sp.Dummy())
        forms = (
            MatrixTrace(transpose(z) * term * z, sp.S.One)
            for term in sp.Add.make_args(spread(matrix))
        )
        claim = relation(sp.Add(*forms), ">=", 0)
    return bounding.by_facts(order, claim)


def _by(route: Route, inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    problem = in_traces(inquiry.problem)
    if isinstance(statement := problem.statement, Comparison):
        claim = relation(statement.left, statement.operator, statement.right)
        (claim, *assumed), lengths = as_forms(sp.Tuple(claim, *problem.assumptions))
        if step := _attempt(route, claim, [*assumed, *lengths], budget):
            yield completed(inquiry, step)


def proof_of(claim: sp.Basic, assumptions: Sequence[sp.Basic], budget: Budget) -> Step | None:
    """By each method in turn."""
    routes = (claims.by_normal_form, claims.by_order, _by_facts)
    steps = (_attempt(r, claim, assumptions, budget.at_most(budget.remaining / 2)) for r in routes)
    return next(filter(None, steps), None)


def _attempt(
    route: Route, claim: sp.Basic, assumptions: Sequence[sp.Basic], budget: Budget
) -> Step | None:
    def prove() -> Step | None:
        with suppress(Intractable, OutOfReach):
            return route(Order(Givens(claim, assumptions, budget)), claim)
        return None

    return attempt(prove, budget.remaining)
