"""sympy's functions and constants that the language says with other functions."""

import sympy as sp

from symbolic.core.nodes import Integral, Sum

_BY_TARGET = (
    ((sp.asinh, sp.acosh, sp.atanh), sp.log),
    ((sp.beta,), sp.gamma),
    ((sp.Heaviside, sp.KroneckerDelta), sp.Piecewise),
    ((sp.Mod, sp.frac), sp.floor),
)
_QUOTIENTS = {
    sp.cot: (sp.cos, sp.sin),
    sp.coth: (sp.cosh, sp.sinh),
    sp.sec: (None, sp.cos),
    sp.csc: (None, sp.sin),
    sp.sech: (None, sp.cosh),
    sp.csch: (None, sp.sinh),
}
_T = sp.Dummy("t", real=True)
# Each is the integral of this function of t, from 0 to its argument.
_INTEGRALS = {
    sp.erfi: 2 * sp.exp(_T**2) / sp.sqrt(sp.pi),
    sp.Si: sp.sin(_T) / _T,
    sp.Shi: sp.sinh(_T) / _T,
    sp.fresnels: sp.sin(sp.pi * _T**2 / 2),
    sp.fresnelc: sp.cos(sp.pi * _T**2 / 2),
}


def in_known_functions(expression: sp.Basic) -> sp.Basic | None:
    """An equal expression whose outermost node is simpler, or None if there is none.

    >>> in_known_functions(sp.sec(sp.Symbol("x")))
    1/cos(x)
    """
    arguments = expression.args
    if expression.func in _QUOTIENTS:
        above, below = _QUOTIENTS[expression.func]
        return (above(*arguments) if above else 1) / below(*arguments)
    if expression.func in _INTEGRALS:
        return Integral(_INTEGRALS[expression.func], (_T, 0, *arguments))
    for kinds, target in _BY_TARGET:
        if isinstance(expression, kinds):
            rewritten = expression.rewrite(target, deep=False)
            return None if rewritten.func is expression.func else rewritten
    if isinstance(expression, sp.loggamma):
        return sp.log(sp.gamma(*arguments))
    if isinstance(expression, sp.harmonic):
        k = sp.Dummy("k", integer=True)
        return Sum(k ** -(*arguments, 1)[1], (k, 1, arguments[0]))
    if isinstance(expression, sp.polygamma) and arguments[0].is_Integer and arguments[0] >= 0:
        return _polygamma(*arguments)
    if expression is sp.EulerGamma:
        return -_polygamma(0, 1)
    if expression is sp.GoldenRatio:
        return (1 + sp.sqrt(5)) / 2
    if isinstance(expression, sp.Not | sp.Implies | sp.Xor | sp.Equivalent | sp.ITE):
        normal = expression.to_nnf()
        return None if normal == expression else normal
    return arguments[0] if isinstance(expression, sp.UnevaluatedExpr) else None


def _polygamma(order: int, argument: sp.Expr) -> sp.Expr:
    t = sp.Dummy("t", real=True)
    digamma = sp.Derivative(sp.gamma(t), t) / sp.gamma(t)
    return sp.Subs(sp.Derivative(digamma, (t, order)), t, argument)
