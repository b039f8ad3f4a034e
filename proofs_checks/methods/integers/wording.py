"""The sentences in which a certificate is reported."""

from decimal import Decimal

import sympy as sp
from flint import arb

from numeric.balls.digits import digits
from numeric.series.best_constant import DIGITS, BestConstant
from numeric.series.certificate import Certifier, Holds, Stretch
from numeric.series.coefficients import exact_value
from numeric.series.expansions import Expansion, growth_formula
from symbolic.core.proofs import Rule, Step
from symbolic.printing.from_sympy import expression_text

_SHOWN_TERMS = 2


def _decimal_text(number: Decimal) -> str:
    return format(number.normalize(), "f" if -6 < number.adjusted() <= DIGITS else "e")


def leading_terms(expansion: Expansion, variable: sp.Symbol, count: int = _SHOWN_TERMS) -> str:
    """The first terms, with coefficients to six digits, and the order of the next."""
    texts = []
    for position, term in enumerate(expansion.terms[: count + 1]):
        shape = expression_text(growth_formula(term.growth, variable))
        if position == count or exact_value(term.coefficient) is None:
            texts.append(f"O({shape})")
            break
        number = _decimal_text(Decimal(arb(term.coefficient).mid().str(DIGITS, radius=False)))
        texts.append(f"{number}*{shape}".removesuffix("*1").replace("*1/", "/"))
    return " + ".join(texts).replace("+ -", "- ") or "0"


def certificate_step(certifier: Certifier, gap: sp.Expr, outcome: Holds) -> Step:
    beyond_points = any(stretch.intervals or stretch.expansion for stretch in outcome.stretches)
    has_series = beyond_points and any(series.free_symbols for series in gap.atoms(sp.Sum))
    envelopes = (
        "Each series lies between two closed forms: its first terms are kept, and the rest is "
        "bounded term by term and summed as geometric and zeta series."
    )
    parts = (
        Step(Rule.RAY if s.expansion else Rule.BOXES, None, _stretch_text(s, certifier.variable))
        for s in outcome.stretches
    )
    return Step(Rule.SPLIT, None, envelopes if has_series else "", tuple(parts))


def _stretch_text(stretch: Stretch, variable: sp.Symbol) -> str:
    if stretch.expansion:
        return (
            f"For all {variable} >= {stretch.first}, the gap between the sides is "
            f"{leading_terms(stretch.expansion, variable)}; the remainder has an explicit bound "
            "there, and the leading term outweighs the others."
        )
    counts = {"single values": stretch.points, "intervals": stretch.intervals}
    means = " and ".join(f"{what} ({count})" for what, count in counts.items() if count)
    return f"For {stretch.first} <= {variable} <= {stretch.last}, by Arb enclosures on {means}."


def best_constant_text(best: BestConstant, variable: sp.Symbol, *, upper: bool) -> str:
    shape = expression_text(best.shape)
    if best.constant is None:
        return f"No multiple of {shape} is {'an upper' if upper else 'a lower'} bound."
    bound = _decimal_text(best.constant)
    if best.shape != 1:
        bound = f"{bound}*{shape}".replace("*1/", "/", 1).removeprefix("1*")
    if best.rest != 0:
        bound = f"{bound} + {expression_text(best.rest)}".replace("+ -", "- ")
    where = f"as {variable} -> oo" if best.reached is sp.oo else f"at {variable} = {best.reached}"
    return (
        f"The best certified {'upper' if upper else 'lower'} bound of this shape, to {DIGITS} "
        f"digits, is {bound}; it is tightest {where}."
    )


def value_text(constant: sp.Expr) -> str:
    """An exact value, followed by its digits unless it is rational or infinite."""
    text = expression_text(constant)
    plain = constant.is_Rational or constant.is_infinite
    return text if plain else f"{text} = {digits(constant, {}, 12)}..."
