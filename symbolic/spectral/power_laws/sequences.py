"""Recognising a formula in k as a power law."""

from dataclasses import dataclass

import sympy as sp


@dataclass(frozen=True)
class PowerLaw:
    """The sequence `scale` k^-`decay` or, unless `exact`, one of that sign and asymptotic to it."""

    scale: sp.Expr
    decay: sp.Expr
    exact: bool = True

    @staticmethod
    def of(formula: sp.Expr, index: sp.Symbol) -> "PowerLaw | None":
        """The power law of a formula made of products, powers and sums of positive terms.

        >>> k = sp.Symbol("k", positive=True)
        >>> PowerLaw.of(3 / sp.sqrt(k), k), PowerLaw.of(sp.exp(-k), k)
        (PowerLaw(scale=3, decay=1/2, exact=True), None)
        >>> PowerLaw.of((2 * k + 1) ** -2, k)
        PowerLaw(scale=1/4, decay=2, exact=False)
        """
        if not formula.has(index):
            return PowerLaw(formula, sp.S.Zero)
        if formula == index:
            return PowerLaw(sp.S.One, -sp.S.One)
        if formula.is_Pow and not formula.exp.has(index):
            base = PowerLaw.of(formula.base, index)
            is_real = base and (base.scale.is_positive or formula.exp.is_Integer)
            return base.raised(formula.exp) if base and is_real else None
        parts = [law for part in formula.args if (law := PowerLaw.of(part, index))]
        if len(parts) < len(formula.args) or not (formula.is_Mul or formula.is_Add):
            return None
        return _product(parts) if formula.is_Mul else _dominant(parts)

    def raised(self, exponent: sp.Expr) -> "PowerLaw":
        return PowerLaw(self.scale**exponent, self.decay * exponent, self.exact)


UNWEIGHTED = PowerLaw(sp.S.One, sp.S.Zero)


def _product(factors: list[PowerLaw]) -> PowerLaw:
    return PowerLaw(
        sp.Mul(*(factor.scale for factor in factors)),
        sp.Add(*(factor.decay for factor in factors)),
        all(factor.exact for factor in factors),
    )


def _dominant(terms: list[PowerLaw]) -> PowerLaw | None:
    if not all(term.scale.is_positive for term in terms):
        return None
    for term in terms:
        if all(other is term or (other.decay - term.decay).is_positive for other in terms):
            return PowerLaw(term.scale, term.decay, exact=False)
    return None
