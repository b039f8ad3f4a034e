"""What the fixed point says exactly at lam = 0, which no enclosure of it can show."""

import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Rules, Undefined
from symbolic.core.nodes import Min
from symbolic.core.statements import Point
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.spectral.threshold import without_removable_poles

_BITS = 64


def with_exact_freedom(expression: sp.Expr, point: Point, rules: Rules) -> sp.Expr:
    """An equal expression, with min(n, p) for df wherever lam = 0 and the root is positive.

    Then 1 - df/p is exactly 0 below the threshold, and a division by it is seen to be one.
    Where the root is 0 instead, a term that tends to 0 with it loses its vanishing divisors.

    >>> from numeric.spectra.enclosures import spectral_rules
    >>> from numeric.spectra.spectrum import INDEX, Setting, Spectrum
    >>> spectrum = Spectrum(eigenvalues=1 / INDEX, target=sp.S.One, label="1/k")
    >>> rules = spectral_rules(Setting(values={}, spectrum=spectrum))
    >>> root = EffectiveRidge(0, 5, 3, 9)
    >>> with_exact_freedom(1 - root.degrees_of_freedom(root) / 3, {}, rules)
    0
    """
    roots = (r for r in expression.atoms(EffectiveRidge) if r.args[0].xreplace(dict(point)) == 0)
    balls = {root: _enclosed(root, point, rules) for root in roots}
    expression = without_removable_poles(expression, (r for r in balls if balls[r].is_zero()))
    freedoms: dict[sp.Expr, sp.Expr] = {}
    sizes: dict[sp.Symbol, sp.Expr] = {}
    for root, ball in balls.items():
        n, p = (part.xreplace(dict(point)) for part in root.args[1:3])
        freedom = root.degrees_of_freedom(root)
        if ball > 0 and n.is_number and p.is_number and expression.has(freedom):
            freedoms[freedom] = Min(n, p)
            sizes |= {s: point[s] for s in sp.Tuple(*root.args[1:3]).free_symbols}
    return expression.xreplace(freedoms).xreplace(sizes) if freedoms else expression


def _enclosed(root: EffectiveRidge, point: Point, rules: Rules) -> arb:
    if not root.free_symbols <= set(point):
        return UNKNOWN
    try:
        with ctx.workprec(_BITS):
            return Encloser(point, bits=_BITS, rules=rules)(root)
    except Undefined:
        return UNKNOWN
