"""Whether a rate holds between two leading terms."""

import sympy as sp

from symbolic.asymptotics.cases import Case
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import TRENDS_OF, RateKind
from symbolic.spectral.power_laws.leading import Leading, compare_orders, eventual_sign


def orders_agree(kind: RateKind, left: Leading, right: Leading, case: Case) -> bool:
    """Whether `left == kind(right)`. For `~`, the coefficients must be compared as well.

    >>> from symbolic.core.budget import Budget
    >>> from symbolic.spectral.power_laws.cases import whole_case
    >>> case = whole_case(Budget.of(1))
    >>> orders_agree("o", Leading(sp.S(5)), Leading(sp.S(1), logs=sp.S(1)), case)
    True
    """
    if kind == "Omega":
        return orders_agree("O", right, left, case)
    comparison = compare_orders(left, right, case)
    # A term whose coefficient may be 0 is only bounded by its order, so it cannot be the larger.
    if comparison != 0:
        eventual_sign(left if comparison > 0 else right, case)
        return comparison in TRENDS_OF[kind]
    eventual_sign(right, case)
    return kind == "O" or (case.sign(left.coefficient) == 0) == (kind == "o")


def closed_form(expression: sp.Expr) -> sp.Expr:
    """The expression with its gamma functions simplified, unless a constant has no closed form."""
    if expression.has(sp.Dummy):
        raise OutOfReach("The constant solves a transcendental equation. State the rate as Theta.")
    return sp.gammasimp(expression) if expression.has(sp.gamma) else expression
