"""Parts of an expression that have a named law of their own, such as a sum of Poisson terms.

A part gives way to a new variable only if the names in it occur nowhere else.
"""

from collections.abc import Callable

import sympy as sp

from symbolic.core.nodes import Sum
from symbolic.core.relations import relation
from symbolic.laws.variables import law_of, new_variable, variables
from symbolic.matrices.declared import DeclaredMatrix, Entry
from symbolic.matrices.nodes import MatrixTrace, transpose

Holds = Callable[[sp.Basic], bool]


def with_new_variables(body: sp.Expr, holds: Holds) -> sp.Expr:
    """An expression with the same law, and with numbers in place of vectors and sequences."""
    for name in sorted({variable.name for variable in variables(body)}):
        parts = [
            part
            for part in body.atoms(sp.Sum, MatrixTrace, Entry)
            if any(variable.name == name for variable in variables(part))
        ]
        if len({part.as_dummy() for part in parts}) == 1 and len(variables(parts[0])) == 1:
            alike = _alike(parts[0], holds)
            changed = body if alike is None else body.xreplace(dict.fromkeys(parts, alike))
            if all(variable.name != name for variable in variables(changed)):
                body = changed
    return body


def _alike(part: sp.Expr, holds: Holds) -> sp.Expr | None:
    (variable,) = variables(part)
    name, parameters = law_of(variable)
    if not all(parameter.is_commutative for parameter in parameters):
        return None
    if isinstance(part, sp.Sum):
        return None if isinstance(variable, DeclaredMatrix) else _of_sum(part, variable, holds)
    if isinstance(part, Entry):
        return new_variable(name, *parameters) if part.args[0] == variable else None
    squares = (transpose(variable) * variable, variable * transpose(variable))
    if name == "normal" and parameters[0] == 0 and part.args[0] in squares:
        return parameters[1] * new_variable("chi2", sp.Mul(*variable.shape))
    return None


def _of_sum(total: sp.Sum, variable: sp.Expr, holds: Holds) -> sp.Expr | None:
    (index, low, high), (name, parameters) = total.limits[0], law_of(variable)
    x, count = sp.Dummy(real=True), high - low + 1
    term = total.function.xreplace({variable: x}).as_poly(x)
    if term is None or variable.arguments != (index,) or count.is_infinite:
        return None

    def summed(part: sp.Expr) -> sp.Expr:
        return Sum(part, total.limits[0]) if part.has(index) else count * part

    if sp.Tuple(*parameters).has(index) or not holds(relation(count, ">=", 1)):
        return None
    weight, rest = term.LC(), summed(term.nth(0))
    if name == "normal" and term.degree() == 1:
        mean, variance = parameters
        return rest + new_variable(name, summed(weight * mean), variance * summed(weight**2))
    if weight.has(index):
        return None
    if name == "normal" and term.degree() == 2 and term.nth(1) == parameters[0] == 0:
        return rest + weight * parameters[1] * new_variable("chi2", count)
    alike = _sum_of_copies(name, parameters, count) if term.degree() == 1 else None
    return None if alike is None else rest + weight * alike


def _sum_of_copies(name: str, parameters: tuple[sp.Expr, ...], count: sp.Expr) -> sp.Expr | None:
    match name:
        case "rademacher":
            return 2 * new_variable("binomial", count, sp.S.Half) - count
        case "bernoulli":
            return new_variable("binomial", count, *parameters)
        case "binomial" | "poisson" | "chi2":
            return new_variable(name, count * parameters[0], *parameters[1:])
        case "exponential":
            return new_variable("chi2", 2 * count) / (2 * parameters[0])
    return None
