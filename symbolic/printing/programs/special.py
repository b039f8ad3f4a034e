"""Derivatives, special functions and logarithms, in the form that generated code needs."""

import mpmath
import sympy as sp

from symbolic.core.nodes import for_sympy
from symbolic.core.rewriting import rewrite_nodes
from symbolic.printing.programs.dialect import Dialect
from symbolic.printing.programs.statements import template

_LITERAL_DIGITS = 20  # enough to give the nearest double
_SPECIAL = (sp.zeta, sp.polygamma, sp.loggamma)


def for_numbers(formula: sp.Expr, dialect: Dialect) -> sp.Expr:
    """The formula with derivatives taken and special functions in the target's terms."""
    formula = rewrite_nodes(formula, sp.Derivative, lambda node: node.doit(deep=False))
    formula = rewrite_nodes(formula, sp.log, _careful_logarithm)
    return _with_templates(formula, dialect)


def for_symbols(formula: sp.Expr) -> sp.Expr:
    """The formula with each derivative in a variable of its own: its argument may be a number."""

    def at_point(node: sp.Expr) -> sp.Expr:
        return node.expr.xreplace(dict(zip(node.variables, node.point, strict=True)))

    def derivative(node: sp.Derivative) -> sp.Expr:
        body = node.expr
        for variable, order in node.variable_count:
            own = sp.Dummy(variable.name, real=True)
            body = template("derivative", own, body.xreplace({variable: own}), order, variable)
        return body

    formula = rewrite_nodes(formula, sp.polygamma, lambda node: template("polygamma", *node.args))
    return rewrite_nodes(rewrite_nodes(formula, sp.Derivative, derivative), sp.Subs, at_point)


def _with_templates(part: sp.Basic, dialect: Dialect) -> sp.Basic:
    if found := _special(part):
        name, arguments = found
        if name not in dialect.templates and all(a.is_number for a in arguments):
            return _literal(name, arguments)
        return template(name, *(_with_templates(a, dialect) for a in arguments))
    arguments = tuple(_with_templates(argument, dialect) for argument in part.args)
    return part if arguments == part.args else part.func(*arguments)


def _special(part: sp.Basic) -> tuple[str, tuple[sp.Expr, ...]] | None:
    if isinstance(part, sp.Subs) and (found := _special(part.expr)):
        point = dict(zip(part.variables, part.point, strict=True))
        return found[0], tuple(argument.xreplace(point) for argument in found[1])
    if _is_zeta_derivative(part):
        return "zeta_derivative", (*(*part.expr.args, sp.S.One)[:2], sp.S(part.derivative_count))
    if isinstance(part, _SPECIAL):
        is_hurwitz = isinstance(part, sp.zeta) and len(part.args) == 2
        return "hurwitz_zeta" if is_hurwitz else type(part).__name__, part.args
    return None


def _literal(name: str, arguments: tuple[sp.Expr, ...]) -> sp.Expr:
    """A constant that a floating-point target has no function for."""
    function = mpmath.zeta if "zeta" in name else getattr(mpmath, name)
    # mpmath's zeta is accurate absolutely, not relatively, so it gets digits to spare.
    with mpmath.workdps(20 * _LITERAL_DIGITS):
        value = function(
            *(int(a) if a.is_Integer else a._to_mpmath(mpmath.mp.prec) for a in arguments)
        )
        return sp.N(for_sympy(sp.sympify(value, strict=True)), _LITERAL_DIGITS)


def _is_zeta_derivative(node: sp.Basic) -> bool:
    if not isinstance(node, sp.Derivative) or not isinstance(node.expr, sp.zeta):
        return False
    s, *shift = node.expr.args
    return set(node.variables) == {s} and not sp.Tuple(*shift).has(s)


def _careful_logarithm(logarithm: sp.log) -> sp.Expr:
    """log(1 + u) without losing a small u, or overflowing on a u such as 4^(j*d)."""
    constant, rest = logarithm.args[0].as_coeff_Add()
    if constant != 1 or rest == 0:
        return logarithm
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(rest)]
    if all(base.is_positive for base, _ in powers) and any(e.free_symbols for _, e in powers):
        size = sp.Add(*(exponent * sp.log(base) for base, exponent in powers))
        return sp.Max(size, 0) + template("log1p", sp.exp(-sp.Abs(size)))
    return template("log1p", rest)
