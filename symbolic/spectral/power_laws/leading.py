"""Arithmetic on leading terms c t^power log(t)^logs, as t -> oo."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cmp_to_key, partial

import sympy as sp

from symbolic.asymptotics.cases import Case
from symbolic.core.errors import OutOfReach


@dataclass(frozen=True)
class Leading:
    """A function that is (`coefficient` + o(1)) t^`power` log(t)^`logs`.

    The coefficient is 0 after leading terms have cancelled; the order is then only a bound.
    """

    coefficient: sp.Expr
    power: sp.Expr = sp.S.Zero
    logs: sp.Expr = sp.S.Zero

    def __mul__(self, other: "Leading") -> "Leading":
        return Leading(
            self.coefficient * other.coefficient, self.power + other.power, self.logs + other.logs
        )

    def order(self, t: sp.Expr) -> sp.Expr:
        return t ** sp.factor(self.power) * sp.log(t) ** sp.factor(self.logs)


ONE = Leading(sp.S.One)


def compare_orders(first: Leading, second: Leading, case: Case) -> int:
    """1, 0 or -1, as the order of `first` is above, equal to or below that of `second`."""
    powers, logs = first.power - second.power, first.logs - second.logs
    return case.sign(sp.cancel(powers)) or case.sign(sp.cancel(logs))


def growth(term: Leading, case: Case) -> int:
    """1, 0 or -1, as the order tends to infinity, is constant, or tends to 0."""
    return compare_orders(term, ONE, case)


def eventual_sign(term: Leading, case: Case) -> int:
    sign = case.sign(term.coefficient)
    if sign == 0:
        raise OutOfReach("Leading terms cancel, and the next order is not derived.")
    return sign


def require_positive(term: Leading, case: Case, what: str) -> Leading:
    if eventual_sign(term, case) < 0:
        raise OutOfReach(f"{what} is eventually negative.")
    return term


def add(terms: Sequence[Leading], case: Case) -> Leading:
    """The leading term of a sum.

    >>> from symbolic.core.budget import Budget
    >>> from symbolic.spectral.power_laws.cases import whole_case
    >>> add([Leading(sp.S(2), sp.S(1)), ONE], whole_case(Budget.of(1)))
    Leading(coefficient=2, power=1, logs=0)
    """
    top = max(terms, key=cmp_to_key(partial(compare_orders, case=case)))
    tied = (term.coefficient for term in terms if compare_orders(term, top, case) == 0)
    return Leading(sp.Add(*tied), top.power, top.logs)


def raised(term: Leading, exponent: sp.Expr, case: Case) -> Leading:
    if not exponent.is_Integer:
        require_positive(term, case, "The base of a power")
    elif exponent < 0:
        eventual_sign(term, case)
    return Leading(term.coefficient**exponent, term.power * exponent, term.logs * exponent)


def logarithm(term: Leading, case: Case) -> Leading:
    require_positive(term, case, "The argument of a logarithm")
    if case.sign(sp.cancel(term.power)) != 0:
        return Leading(term.power, logs=sp.S.One)
    if case.sign(sp.cancel(term.logs)) != 0:
        raise OutOfReach("Iterated logarithms are beyond the power-law calculus.")
    return Leading(sp.log(term.coefficient))


def smaller(first: Leading, second: Leading, case: Case) -> Leading:
    """The leading term of the minimum of two eventually positive functions."""
    by_order = compare_orders(first, second, case)
    return second if (by_order or case.sign(first.coefficient - second.coefficient)) > 0 else first


def limit_of(term: Leading, case: Case) -> sp.Expr:
    direction = growth(term, case)
    if direction > 0:
        return eventual_sign(term, case) * sp.oo
    return term.coefficient if direction == 0 else sp.S.Zero
