"""Two quantities as rational functions of one variable.

A fixed point is irrational in n, lam or d, but each of these is rational in the fixed point.
So the fixed point itself becomes the variable that moves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from symbolic.algebra.exact import prove_exactly
from symbolic.algebra.polynomials import Ring, coefficients, factored
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError
from symbolic.core.statements import Comparison, Problem
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, SpectralTrace
from symbolic.spectral.basis import in_common_basis


@dataclass(frozen=True, kw_only=True)
class RationalCurve:
    """The `coordinates` as `variable` runs through the values at which the `conditions` hold.

    `moving` is the value there of the parameter that was asked to move, and `regime` the part
    of the domain that the curve covers.
    """

    coordinates: tuple[sp.Expr, ...]
    variable: sp.Symbol
    moving: sp.Expr
    conditions: tuple[sp.Basic, ...]
    regime: tuple[sp.Basic, ...] = ()

    def put(self, values: dict[sp.Basic, sp.Expr]) -> "RationalCurve":
        return replace(
            self,
            coordinates=tuple(part.xreplace(values) for part in self.coordinates),
            moving=self.moving.xreplace(values),
            conditions=tuple(condition.xreplace(values) for condition in self.conditions),
        )

    def proves(self, claim: Comparison, budget: Budget) -> bool:
        return prove_exactly(Problem(statement=claim, assumptions=self.conditions), budget).proved


def curves(
    coordinates: Sequence[sp.Expr],
    moving: sp.Symbol,
    conditions: Sequence[sp.Basic],
    budget: Budget,
) -> list[RationalCurve]:
    """One curve for each regime of the fixed point that the conditions allow."""
    start = RationalCurve(
        coordinates=tuple(coordinates), variable=moving, moving=moving, conditions=tuple(conditions)
    )
    roots = [root for root in sp.Tuple(*coordinates).atoms(EffectiveRidge) if root.has(moving)]
    if len(roots) > 1:
        raise _no_curve(moving, "more than one fixed point moves")
    found = list(_regimes(start, roots[0], budget)) if roots else [start]
    for curve in found:
        parts = sp.Tuple(*curve.coordinates, curve.moving)
        if any(node.has(curve.variable) for node in parts.atoms(EigenvalueBinder)):
            raise _no_curve(moving, "the sums over a general spectrum move with it")
        opaque = {node: sp.Dummy() for node in parts.atoms(EigenvalueBinder)}
        if not all(part.is_rational_function(curve.variable) for part in parts.xreplace(opaque)):
            raise _no_curve(moving, "the quantities are not rational in it")
    return found


def _no_curve(moving: sp.Symbol, reason: str) -> InputError:
    return InputError(
        f"No polynomial relation can be derived as {moving} moves: {reason}.",
        "Use model isotropic or --spectrum 1, or draw the relation with `phicurve curve`.",
    )


def _regimes(curve: RationalCurve, root: EffectiveRidge, budget: Budget) -> Iterator[RationalCurve]:
    lam, n, p, d, _ = root.args
    value = sp.Symbol("kappa" if p is sp.oo else "nu2", positive=True)
    freedom = root.degrees_of_freedom(value)
    sizes = [n] if p is sp.oo else [n, p]
    if not lam.is_zero:
        branch = [freedom < size for size in sizes[1:]]
        yield _solved(curve, root, value, root.penalty(value) - lam, branch)
        return
    for size in sizes:
        regime = (d > size, *(size < other for other in sizes if other != size))
        if within := _within(curve, regime, budget):
            yield _at_full_rank(within, root, value, size)
    if within := _within(curve, tuple(d < size for size in sizes), budget):
        yield within.put({root: sp.S.Zero}).put({SpectralTrace(1, d): d})


def _within(
    curve: RationalCurve, regime: tuple[sp.Basic, ...], budget: Budget
) -> RationalCurve | None:
    conditions = (*curve.conditions, *regime)
    narrowed = replace(
        curve, conditions=conditions, regime=tuple(c for c in regime if c is not sp.true)
    )
    plain = replace(
        narrowed, conditions=tuple(c for c in conditions if not c.has(EigenvalueBinder))
    )
    absurd = Comparison(sp.S.Zero, sp.S.One, "==")
    return None if sp.false in conditions or plain.proves(absurd, budget) else narrowed


def _at_full_rank(
    curve: RationalCurve, root: EffectiveRidge, value: sp.Symbol, size: sp.Expr
) -> RationalCurve:
    """At lam = 0 with enough eigenvalues, df1 equals the smaller size."""
    freedom = root.degrees_of_freedom(value)
    if (freedom - size).has(curve.variable):
        return _solved(curve, root, value, freedom - size, [])
    if freedom.has(EigenvalueBinder):
        constant = EffectiveRidge(0, size, sp.oo, *root.args[3:])
        named = curve.put({root: value})
        basis = in_common_basis(sp.Tuple(*named.coordinates, freedom).atoms(SpectralSum))
        lowest = min(basis[freedom].atoms(SpectralSum), key=lambda s: sp.count_ops(s.summand))
        implied = _linear_root(basis[freedom] - size, lowest)
        return named.put(dict(basis)).put({lowest: implied}).put({value: constant})
    return curve.put({root: _linear_root(freedom - size, value)})


def _solved(
    curve: RationalCurve,
    root: EffectiveRidge,
    value: sp.Symbol,
    residual: sp.Expr,
    branch: list[sp.Basic],
) -> RationalCurve:
    moving = _linear_root(residual, curve.variable)
    if moving is None:
        raise _no_curve(curve.variable, "the fixed-point equation is not linear in it")
    widened = replace(curve, conditions=(*curve.conditions, *branch)).put({root: value})
    moved = widened.put({curve.variable: moving})
    return replace(moved, variable=value, conditions=(*moved.conditions, moving > 0))


def _linear_root(residual: sp.Expr, symbol: sp.Symbol) -> sp.Expr | None:
    ring = Ring(residual)
    linear = coefficients(ring.expression(ring.quotient(residual)[0]), symbol)
    return factored(-linear[0] / linear[1]) if linear and len(linear) == 2 else None
