"""The methods for matrices. Each shows that the claim holds wherever it is defined."""

from collections.abc import Callable, Iterator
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
from symbolic.core.proofs import Step
from symbolic.core.relations import relation
from symbolic.core.statements import Comparison
from symbolic.matrices.declared import DeclaredMatrix, LeastEigenvalue
from symbolic.matrices.nodes import MatrixTrace, transpose
from symbolic.matrices.words import rows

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
            MatrixTrace(transpose(z) * term * z, sp.S.One) for term in sp.Add.make_args(matrix)
        )
        claim = relation(sp.Add(*forms), ">=", 0)
    return bounding.by_facts(order, claim)


def _by(route: Route, inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    statement = inquiry.problem.statement
    if not isinstance(statement, Comparison):
        return
    claim = relation(statement.left, statement.operator, statement.right)

    def prove() -> Step | None:
        with suppress(Intractable):
            return route(Order(Givens(claim, inquiry.problem.assumptions, budget)), claim)
        return None

    if step := attempt(prove, budget.remaining):
        yield completed(inquiry, step)
