"""Numerical evidence on a limit or a rate that could not be expanded. It never refutes."""

from contextlib import suppress

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from proofs_checks.methods.totals.sequences import estimate
from symbolic.algebra.constraints import SIGNS_OF
from symbolic.asymptotics.paths import Path
from symbolic.core.budget import Budget
from symbolic.core.nodes import Abs
from symbolic.core.statements import Comparison, Point, Rate

# A limit that is not pinned down to this many digits supports nothing.
DIGITS = 4
_BITS = 128


def seems_to_hold(statement: Comparison | Rate, point: Point, budget: Budget) -> bool | None:
    """Whether the values far along agree with the statement; None if they do not settle."""
    if _may_oscillate(statement):
        return None
    with ctx.workprec(_BITS), suppress(Undefined, Unsupported):
        if isinstance(statement, Rate):
            return _rate_seems_to_hold(statement, point, budget)

        def limit(node: sp.Limit, _: Encloser) -> arb:
            return estimate(node.args[0], Path.to(*node.args[1:3]), point, budget)

        of = Encloser(point, bits=_BITS, rules={sp.Limit: limit})
        left, right = of(statement.left), of(statement.right)
        if not (left.is_finite() and right.is_finite()):
            return None
        allowed = SIGNS_OF[statement.operator]
        if not left.overlaps(right):
            return (1 if left > right else -1) in allowed
        return True if 0 in allowed and _pinned(left - right, right) else None
    return None


def _may_oscillate(statement: Comparison | Rate) -> bool:
    """A few values say nothing of an oscillation: they may all miss its spikes."""
    sides = sp.Tuple(statement.left, statement.right)
    binders = sides.atoms(sp.Sum, sp.Product, sp.Integral)
    moving = {limit.args[1] for limit in sides.atoms(sp.Limit)}
    moving |= {index for binder in binders for index in binder.variables}
    moving |= {statement.variable} if isinstance(statement, Rate) else set()
    phases = [wave.args[0] for wave in sides.atoms(sp.sin, sp.cos, sp.tan, sp.floor, sp.ceiling)]
    phases += [power.exp for power in sides.atoms(sp.Pow) if power.base.is_negative]
    return any(phase.free_symbols & moving for phase in phases)


def _pinned(gap: arb, value: arb) -> bool:
    return bool(gap.rad() * 10**DIGITS < (abs(value) if abs(value) > 0 else 10**-DIGITS))


def _rate_seems_to_hold(rate: Rate, point: Point, budget: Budget) -> bool | None:
    ratio = rate.right / rate.left if rate.kind == "Omega" else rate.left / rate.right
    size = ratio if rate.kind == "~" else Abs(ratio, evaluate=False)
    limit = (
        UNKNOWN
        if ratio.has(sp.zoo)
        else estimate(size, Path.to(rate.variable, rate.point), point, budget)
    )
    if not _pinned(limit, limit):
        return None
    if rate.kind in ("O", "Omega"):
        return True
    return bool(limit.contains(1) if rate.kind == "~" else limit.contains(0) == (rate.kind == "o"))
