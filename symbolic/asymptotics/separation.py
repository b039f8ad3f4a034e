"""Writing a function of two variables through functions of one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import sympy as sp

from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.jumps import jumps
from symbolic.asymptotics.paths import Path, limit_along
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs

Factors = tuple[sp.Expr, sp.Expr]


def separate(node: sp.Expr, outer: sp.Symbol, inner: sp.Symbol, case: Case) -> Factors | None:
    """A and g with node = A(outer) g(inner), if they are evident. `case` knows both ranges."""
    if inner not in node.free_symbols:
        return node, sp.S.One
    if outer not in node.free_symbols:
        return sp.S.One, node
    is_power = node.is_Pow or isinstance(node, sp.exp)
    if is_power and (factors := _separate_power(node, outer, inner, case)):
        return factors
    parts = [separate(part, outer, inner, case) for part in node.args if isinstance(part, sp.Expr)]
    found = [part for part in parts if part is not None]
    if len(found) < len(node.args):
        return None
    if node.is_Mul:
        return sp.Mul(*(a for a, _ in found)), sp.Mul(*(g for _, g in found))
    homogeneous = node.is_Add or isinstance(node, sp.Min | sp.Max | sp.Abs)
    common = found[0][0].as_independent(outer, as_Add=False)[1] if homogeneous else sp.S.One
    if not node.is_Add and case.signs(common) != {1}:
        return None
    arguments = [flattened(a / common) * g for a, g in found]
    if any(outer in argument.free_symbols for argument in arguments):
        return None
    return common, node.func(*arguments)


def _separate_power(
    power: sp.Expr, outer: sp.Symbol, inner: sp.Symbol, case: Case
) -> Factors | None:
    base, exponent = power.as_base_exp()
    if not exponent.has(outer, inner):
        factors = separate(base, outer, inner, case)
        if factors is None:
            return None
        scale, rest = factors[0].as_independent(outer, as_Add=False)[::-1]
        if exponent.is_integer or case.signs(scale) == {1}:
            return scale**exponent, (rest * factors[1]) ** exponent
    elif not base.has(outer, inner) and case.signs(base) == {1}:
        fixed, moving = sp.expand(exponent).as_independent(inner, as_Add=True)
        if not moving.has(outer):
            return base**fixed, base**moving
    return None


def flattened(product: sp.Expr) -> sp.Expr:
    """A product of powers with like bases merged and the exponents simplified."""
    exponents: dict[sp.Expr, sp.Expr] = {}
    for base, exponent in _powers(product, sp.S.One):
        exponents[base] = exponents.get(base, sp.S.Zero) + exponent
    return sp.Mul(*(base ** sp.cancel(exponent) for base, exponent in exponents.items()))


def _powers(product: sp.Expr, outer: sp.Expr) -> Iterator[Factors]:
    for factor in sp.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        parts = list(_powers(base, exponent * outer)) if base.is_Mul or base.is_Pow else []
        if parts and all(part.is_positive for part, _ in parts):
            yield from parts
        else:
            yield (base, exponent * outer) if base.is_positive or outer == 1 else (factor, outer)


def separated_terms(
    node: sp.Expr, outer: sp.Symbol, inner: sp.Symbol, case: Case
) -> list[Factors] | None:
    """The node as a sum of products A(outer) g(inner)."""
    if (whole := separate(node, outer, inner, case)) is not None:
        return [whole]
    grouped: dict[sp.Expr, sp.Expr] = {}
    for term in sp.Add.make_args(sp.expand(node, power_exp=False, power_base=False)):
        if (factors := separate(term, outer, inner, case)) is None:
            return None
        grouped[factors[0]] = grouped.get(factors[0], sp.S.Zero) + factors[1]
    return list(grouped.items())


def natural_scales(node: sp.Expr, outer: sp.Symbol, inner: sp.Symbol) -> Iterator[sp.Expr]:
    """Sizes of `inner`, as powers of `outer`, at which two parts of the node balance."""
    for part in sp.postorder_traversal(node):
        ratios = list(part.args) if isinstance(part, sp.Function) else []
        if part.is_Add or isinstance(part, sp.Min | sp.Max):
            ratios = [a / b for a, b in combinations(part.args, 2)]
        for ratio in (
            r for r in ratios if isinstance(r, sp.Expr) and r.has(outer) and r.has(inner)
        ):
            powers = [sp.cancel(sp.powsimp(x * ratio.diff(x) / ratio)) for x in (outer, inner)]
            if 0 not in powers and not any(power.has(outer, inner) for power in powers):
                yield outer ** sp.cancel(-powers[0] / powers[1])


def majorant(node: sp.Expr, outer: sp.Symbol, inner: sp.Symbol, case: Case) -> Factors | None:
    """B and G with |node| <= B(outer) G(inner), for outer >= 1 and inner in its range."""
    if not node.has(inner):
        return Abs(node), sp.S.One
    if not node.has(outer):
        return sp.S.One, Abs(node)
    if isinstance(node, sp.sin | sp.cos | sp.tanh | sp.erf):
        return sp.S.One, sp.S.One
    if isinstance(node, sp.log):
        bound = _log_bound(node.args[0], case)
        return None if bound is None or bound.has(node) else majorant(bound, outer, inner, case)
    if node.is_Add or node.is_Mul or isinstance(node, sp.Abs):
        parts = [majorant(part, outer, inner, case) for part in node.args]
        found = [part for part in parts if part is not None]
        if len(found) == len(parts):
            join = sp.Add if node.is_Add else sp.Mul
            return join(*(b for b, _ in found)), join(*(g for _, g in found))
    # The sign of a derivative tells only without jumps and poles, between whole numbers too.
    x = sp.Dummy("x", positive=True)
    smooth, ray = node.xreplace({outer: x}), case.within(x, x >= 1)
    if jumps(node, outer) or not (case.knows(node >= 0) and ray.is_defined(smooth)):
        return None
    if ray.knows(smooth.diff(x) <= 0):
        return sp.S.One, node.xreplace({outer: sp.S.One})
    if ray.knows(smooth.diff(x) >= 0):
        with suppress(OutOfReach):
            top = limit_along(node, Path.to(outer, sp.oo), case)
            return None if top.is_infinite else (sp.S.One, top)
    return None


def _log_bound(positive: sp.Expr, case: Case) -> sp.Expr | None:
    """An upper bound on the size of the logarithm, from those of positive terms and factors."""
    if positive.is_Add or positive.is_Mul:
        bounds = [_log_bound(part, case) for part in positive.args]
        if any(bound is None for bound in bounds):
            return None
        return sp.Add(*bounds, sp.log(len(bounds)) if positive.is_Add else 0)
    base, exponent = positive.as_base_exp()
    if case.signs(base) != {1}:
        return None
    size = _log_bound(base, case) if base.is_Add else Abs(sp.log(base))
    return None if size is None else Abs(exponent) * size
