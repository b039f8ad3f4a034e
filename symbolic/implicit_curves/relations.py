"""The equation of a curve: a resultant, its one true factor, and the curve's branch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy as sp

from symbolic.algebra.polynomials import Ring, coefficients, factored, factorise, is_zero
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.statements import Comparison
from symbolic.implicit_curves.curves import RationalCurve, curves
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.modelling.model import DerivationStep


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`polynomial` is 0 along the curve. `branch` is the first coordinate, if that was proved.

    A special member of a family holds in a `setting`; if that is a limit, `held` stays fixed in it.
    """

    polynomial: sp.Expr
    branch: sp.Expr | None
    where: tuple[sp.Basic, ...]
    steps: tuple[DerivationStep, ...]
    title: str = ""
    setting: tuple[sp.Basic, ...] = ()
    held: sp.Symbol | None = None


def relation_of(curve: RationalCurve, names: Sequence[sp.Symbol], budget: Budget) -> Relation:
    """Eliminate the curve's variable.

    >>> t, x, y = sp.symbols("t x y", positive=True)
    >>> curve = RationalCurve(coordinates=(t**3, t**2), variable=t, moving=t, conditions=())
    >>> relation = relation_of(curve, (x, y), Budget.of(5))
    >>> relation.polynomial, relation.branch
    (x**2 - y**3, y**(3/2))
    """
    differences = [name - part for name, part in zip(names, curve.coordinates, strict=True)]
    ring = Ring(*differences, curve.variable)
    first, second = (ring.quotient(difference)[0] for difference in differences)
    index = list(ring.atoms).index(curve.variable)
    if not (first.degrees()[index] or second.degrees()[index]):
        raise InputError("Neither quantity moves with this parameter.", "Eliminate another one.")
    resultant = ring.expression(first.resultant(second, first.context().names()[index]))
    steps = [
        DerivationStep(
            f"Along the curve both are rational in {curve.variable}:"
            if name == names[0]
            else "and",
            sp.Eq(name, factored(part), evaluate=False),
        )
        for name, part in zip(names, curve.coordinates, strict=True)
    ]
    relation = _on_curve(resultant, curve, names, budget)
    dropped = len(factorise(resultant)[1]) - 1
    elimination = DerivationStep(
        f"The resultant in {curve.variable} has {dropped} extraneous factor{'s' * (dropped != 1)}."
        " The one that vanishes identically on the curve gives",
        sp.Eq(relation.polynomial, 0, evaluate=False),
    )
    return replace(relation, steps=(*steps, elimination, *relation.steps))


def _on_curve(
    polynomial: sp.Expr, curve: RationalCurve, names: Sequence[sp.Symbol], budget: Budget
) -> Relation:
    """The factor that vanishes on the curve, solved if it is at most quadratic."""
    values = dict(zip(names, curve.coordinates, strict=True))
    factors = (factor for factor, power in factorise(polynomial)[1] if power > 0)
    vanishing = [f for f in factors if f.has(*names) and is_zero(f.xreplace(values))]
    if not vanishing:
        raise InputError("No factor of the resultant vanishes on this curve.", "Fix fewer values.")
    turned = sp.Poly(vanishing[0], *names).LC().could_extract_minus_sign()
    factor = -vanishing[0] if turned else vanishing[0]
    relation = Relation(polynomial=factor, branch=None, where=curve.regime, steps=())
    roots = _roots(vanishing[0], names)
    for root in roots:
        claim = Comparison(curve.coordinates[0], root.xreplace(values), "==")
        if len(roots) == 1 or curve.proves(claim, budget):
            how = (
                "It is linear"
                if len(roots) == 1
                else "Of its two roots, the curve is proved to be on"
            )
            step = DerivationStep(f"{how}:", sp.Eq(names[0], root, evaluate=False))
            return replace(relation, branch=root, steps=(step,))
    return relation


def _roots(polynomial: sp.Expr, names: Sequence[sp.Symbol]) -> list[sp.Expr]:
    match coefficients(polynomial, names[0], most=2):
        case [constant, slope]:
            return [_collected(-constant / slope, names[1]) or factored(-constant / slope)]
        case [constant, slope, square]:
            middle = factored(-slope / (2 * square))
            spread = sp.sqrt(_completed_square(middle**2 - constant / square, names[1]))
            return [middle + spread, middle - spread]
    return []


def _collected(expression: sp.Expr, symbol: sp.Symbol) -> sp.Expr | None:
    parts = coefficients(factored(expression), symbol, most=3)
    return parts and sp.Add(*(factored(part) * symbol**power for power, part in enumerate(parts)))


def _completed_square(quadratic: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    forms = [factored(quadratic)]
    match coefficients(forms[0], symbol, most=2):
        case [constant, slope, square]:
            shift = factored(slope / (2 * square))
            forms.append(
                factored(square) * (symbol + shift) ** 2 + factored(constant - square * shift**2)
            )
    return min(forms, key=sp.count_ops)


def special_members(
    general: Relation,
    coordinates: Sequence[sp.Expr],
    moving: sp.Symbol,
    ridge: sp.Symbol,
    conditions: Sequence[sp.Basic],
    names: Sequence[sp.Symbol],
    budget: Budget,
) -> Iterator[Relation]:
    """The degenerate members of a family of curves: no ridge, the best ridge, and a huge one."""

    def member(
        title: str,
        value: sp.Expr,
        polynomial: sp.Expr,
        curve: RationalCurve,
        *before: DerivationStep,
    ) -> Relation:
        found = _on_curve(polynomial, curve, names, budget)
        split = DerivationStep(
            f"{title} the relation becomes", sp.Eq(factored(polynomial), 0, evaluate=False)
        )
        regime = "".join(f" for {condition}" for condition in curve.regime)
        chosen = DerivationStep(
            f"The factor that vanishes on the curve{regime} is", found.polynomial
        )
        steps, setting = (*before, split, chosen, *found.steps), sp.Eq(ridge, value, evaluate=False)
        return replace(found, title=title, steps=steps, setting=(setting,))

    zero = {ridge: sp.S.Zero}
    ridgeless = [part.xreplace(zero) for part in coordinates]
    for curve in curves(ridgeless, moving, [c for c in conditions if not c.has(ridge)], budget):
        yield member(f"At {ridge} = 0", sp.S.Zero, general.polynomial.xreplace(zero), curve)
    (family,) = curves([*coordinates, coordinates[0].diff(ridge)], moving, conditions, budget)
    slope, family = family.coordinates[2], replace(family, coordinates=family.coordinates[:2])
    for best in _minimisers(slope, family, ridge, budget):
        reason = DerivationStep(
            f"The derivative of {names[0]} in {ridge} is proved to have the sign of"
            f" {ridge - best}:",
            factored(slope),
        )
        polynomial = general.polynomial.xreplace({ridge: best})
        yield member(
            f"At the best {ridge} = {best}", best, polynomial, family.put({ridge: best}), reason
        )
    far = tuple(_at_infinity(part, ridge) for part in family.coordinates)
    if all(part.has(family.variable) for part in far):
        leading = sp.Poly(general.polynomial, ridge).LC()
        title = f"As {ridge} -> oo, with {moving} growing in step so that {family.variable} stays,"
        found = member(title, sp.oo, leading, replace(family, coordinates=far, conditions=()))
        yield replace(found, held=family.variable)


def _minimisers(
    slope: sp.Expr, family: RationalCurve, ridge: sp.Symbol, budget: Budget
) -> Iterator[sp.Expr]:
    for factor, power in factorise(slope)[1]:
        linear = coefficients(factor, ridge)
        if power > 0 and linear and len(linear) == 2 and not factor.has(family.variable):
            best = factored(-linear[0] / linear[1])
            if best.is_positive and family.proves(
                Comparison(slope * (ridge - best), sp.S.Zero, ">="), budget
            ):
                yield best


def _at_infinity(rational: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    top, bottom = (sp.Poly(part, symbol) for part in sp.fraction(factored(rational)))
    if top.degree() != bottom.degree():
        return sp.S.Zero if top.degree() < bottom.degree() else sp.oo
    return factored(top.LC() / bottom.LC())


def is_family(coordinates: Sequence[sp.Expr], moving: sp.Symbol, ridge: sp.Symbol) -> bool:
    """Whether the curves depend on a free ridge, with the sample size as the moving parameter."""
    roots = sp.Tuple(*coordinates).atoms(EffectiveRidge)
    return len(roots) == 1 and roots.pop().args[:3] == (ridge, moving, sp.oo)
