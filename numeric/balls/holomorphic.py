"""An expression as a function of one complex ball, finite only where it is holomorphic.

Quadrature and long sums bound their errors by the size of the function off the real axis.
Kinks and cases follow the real part, so the function continues the real one from the axis.
"""

import math
from collections.abc import Callable, Mapping
from functools import reduce

import sympy as sp
from flint import acb, arb

from numeric.balls.enclosure import Encloser
from symbolic.core.nodes import with_nodes

NOT_HOLOMORPHIC = acb("nan", "nan")
_UNROLLED_TERMS = 200
_INNER_PANELS = 8

# The values of the variables, and of the parts computed so far.
Frame = dict[sp.Basic, acb]
Compiled = Callable[[Frame], acb]


def _off_the_cut(function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    """A function whose branch cut is the negative axis."""
    return lambda z: function(z) if z.real > 0 or not z.imag.contains(0) else NOT_HOLOMORPHIC


def _within_unit_strip(function: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: function(z) if abs(z.real) < 1 else NOT_HOLOMORPHIC


def _atan(z: acb) -> acb:
    return z.atan() if abs(z.imag) < 1 or not z.real.contains(0) else NOT_HOLOMORPHIC


def _gamma(z: acb) -> acb:
    return z.lgamma().exp() if z.real > 2 else z.gamma()


def _binomial(top: acb, bottom: acb) -> acb:
    return _gamma(top + 1) * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


_log = _off_the_cut(acb.log)

_MEROMORPHIC = ("exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth", "erf", "erfc")
_FUNCTIONS: Mapping[type, Callable[..., acb]] = with_nodes(
    {
        **{getattr(sp, name): getattr(acb, name) for name in _MEROMORPHIC},
        sp.Add: lambda *terms: sum(terms),
        sp.Mul: lambda *factors: math.prod(factors),
        sp.log: _log,
        sp.asin: _within_unit_strip(acb.asin),
        sp.acos: _within_unit_strip(acb.acos),
        sp.atan: _atan,
        sp.gamma: _gamma,
        sp.factorial: lambda z: _gamma(z + 1),
        sp.loggamma: _off_the_cut(acb.lgamma),
        sp.polygamma: lambda order, z: z.polygamma(order) if z.real > 0 else NOT_HOLOMORPHIC,
        sp.binomial: _binomial,
        sp.zeta: lambda s, shift=None: _zeta(s, shift),
        sp.Abs: lambda z: z.real_abs(analytic=True),
        sp.sign: lambda z: z.real_sgn(analytic=True),
        sp.Heaviside: lambda z, _: z.real_heaviside(analytic=True),
        sp.floor: lambda z: z.real_floor(analytic=True),
        sp.ceiling: lambda z: z.real_ceil(analytic=True),
        sp.Max: lambda *parts: reduce(lambda a, b: a.real_max(b, analytic=True), parts),
        sp.Min: lambda *parts: reduce(lambda a, b: a.real_min(b, analytic=True), parts),
    }
)


def _zeta(s: acb, shift: acb | None) -> acb:
    if shift is None:
        return s.zeta()
    return s.zeta(shift) if shift.real > 0 else NOT_HOLOMORPHIC


def continuation(expression: sp.Expr, variable: sp.Symbol, of: Encloser) -> Callable[[acb], acb]:
    """`expression` as a function of `variable`, with the other symbols at their values in `of`."""
    compiled = _Compiler(frozenset({variable}), of).compile(expression)
    return lambda z: compiled({variable: z})


class _Compiler:
    def __init__(self, variables: frozenset[sp.Symbol], of: Encloser) -> None:
        self._variables, self._of = variables, of
        self._compiled: dict[sp.Basic, Compiled] = {}

    def compile(self, node: sp.Expr) -> Compiled:
        if node not in self._compiled:
            self._compiled[node] = self._build(node)
        return self._compiled[node]

    def _is_constant(self, node: sp.Basic) -> bool:
        return self._variables.isdisjoint(node.free_symbols)

    def _build(self, node: sp.Expr) -> Compiled:
        if node in self._variables:
            return lambda frame: frame[node]
        if self._is_constant(node):
            return self._constant(node)
        if node.is_Pow:
            return self._power(*node.args)
        if isinstance(node, sp.Piecewise):
            return self._piecewise(node)
        if isinstance(node, sp.Sum | sp.Integral):
            return self._binder(node)
        if type(node) not in _FUNCTIONS:
            return lambda _: NOT_HOLOMORPHIC
        return self._call(node, _FUNCTIONS[type(node)])

    def _constant(self, node: sp.Expr) -> Compiled:
        try:
            value = acb(self._of.sharp(node))
        except ArithmeticError:
            # It may stand in a case that never applies; the real evaluation will tell.
            value = NOT_HOLOMORPHIC
        return lambda _: value

    def _call(self, node: sp.Expr, function: Callable[..., acb]) -> Compiled:
        parts = [self.compile(part) for part in node.args]
        if node.is_Add or node.is_Mul:
            return lambda frame: function(*[part(frame) for part in parts])

        def call(frame: Frame) -> acb:
            if node not in frame:
                values = [part(frame) for part in parts]
                finite = all(value.is_finite() for value in values)
                frame[node] = function(*values) if finite else NOT_HOLOMORPHIC
            return frame[node]

        return call

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> Compiled:
        value, power = self.compile(base), self.compile(exponent)
        if self._is_constant(exponent) and (count := power({})).real.is_integer():
            return lambda frame: _whole_power(value(frame), count)
        if exponent is sp.S.Half:
            return lambda frame: _off_the_cut(acb.sqrt)(value(frame))
        return lambda frame: (power(frame) * _log(value(frame))).exp()

    def _piecewise(self, node: sp.Piecewise) -> Compiled:
        cases = [(self.compile(value), condition) for value, condition in node.args]
        relations = {part for _, condition in node.args for part in condition.atoms(sp.Rel)}

        def settled(relation: sp.Rel, frame: Frame) -> bool | None:
            if self._is_constant(relation):
                return self._of.holds(relation)
            gap = (self.compile(relation.lhs)(frame) - self.compile(relation.rhs)(frame)).real
            return None if gap.contains(0) else bool(relation.func(1 if gap > 0 else -1, 0))

        def choose(frame: Frame) -> acb:
            truths = {relation: settled(relation, frame) for relation in relations}
            if None in truths.values():
                return NOT_HOLOMORPHIC
            chosen = (value for value, condition in cases if condition.xreplace(truths))
            return next(chosen, lambda _: NOT_HOLOMORPHIC)(frame)

        return choose

    def _binder(self, node: sp.Expr) -> Compiled:
        """An inner sum with fixed limits exactly; an inner integral only roughly."""
        *inner, (index, low, high) = node.limits
        body = node.func(node.function, *inner) if inner else node.function
        term = _Compiler(self._variables | {index}, self._of).compile(body)
        first, last = self.compile(low), self.compile(high)

        def at(frame: Frame, value: acb) -> acb:
            return term({**{v: frame[v] for v in self._variables}, index: value})

        def integral(frame: Frame) -> acb:
            start = first(frame)
            step = (last(frame) - start) / _INNER_PANELS
            panels = (start + step * arb(i + 0.5, 0.5) for i in range(_INNER_PANELS))
            return step * sum(at(frame, panel) for panel in panels)

        if isinstance(node, sp.Integral):
            return integral
        if self._is_constant(sp.Tuple(low, high)) and abs(first({})) + abs(last({})) < 2**64:
            begin, end = first({}).unique_fmpz(), last({}).unique_fmpz()
            whole = first({}).is_exact() and last({}).is_exact()
            if whole and begin is not None and end is not None and end - begin < _UNROLLED_TERMS:
                indices = range(int(begin), int(end) + 1)
                return lambda frame: sum((at(frame, acb(k)) for k in indices), acb(0))
        return lambda _: NOT_HOLOMORPHIC


def _whole_power(z: acb, count: acb) -> acb:
    if not z.is_finite():
        return NOT_HOLOMORPHIC
    # Inverting first keeps a wide ball's power away from zero.
    return (1 / z) ** -count if count.real < 0 else z**count
