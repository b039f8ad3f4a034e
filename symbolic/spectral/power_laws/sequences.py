"""Recognising a formula in k as a power law."""

from dataclasses import dataclass

import sympy as sp


@dataclass(frozen=True)
class PowerSequence:
    """The sequence `scale` k^-`decay` or, unless `exact`, one of that sign and asymptotic to it."""

    scale: sp.Expr
    decay: sp.Expr
    exact: bool = True

    @staticmethod
    def of(formula: sp.Expr, index: sp.Symbol) -> "PowerSequence | None":
        """The power law of a formula made of products, powers and sums of positive terms.

        >>> k = sp.Symbol("k", positive=True)
        >>> PowerSequence.of(3 / sp.sqrt(k), k), PowerSequence.of(sp.exp(-k), k)
        (PowerSequence(scale=3, decay=1/2, exact=True), None)
        >>> PowerSequence.of((2 * k + 1) ** -2, k)
        PowerSequence(scale=1/4, decay=2, exact=False)
        """
        if not formula.has(index):
            return PowerSequence(formula, sp.S.Zero)
        if formula == index:
            return PowerSequence(sp.S.One, -sp.S.One)
        if formula.is_Pow and not formula.exp.has(index):
            base = PowerSequence.of(formula.base, index)
            is_real = base and (base.scale.is_positive or formula.exp.is_Integer)
            return base.raised(formula.exp) if base and is_real else None
        parts = [law for part in formula.args if (law := PowerSequence.of(part, index))]
        if len(parts) < len(formula.args) or not (formula.is_Mul or formula.is_Add):
            return None
        return _product(parts) if formula.is_Mul else _dominant(parts)

    def raised(self, exponent: sp.Expr) -> "PowerSequence":
        return PowerSequence(self.scale**exponent, self.decay * exponent, self.exact)


UNWEIGHTED = PowerSequence(sp.S.One, sp.S.Zero)


def _product(factors: list[PowerSequence]) -> PowerSequence:
    return PowerSequence(
        sp.Mul(*(factor.scale for factor in factors)),
        sp.Add(*(factor.decay for factor in factors)),
        all(factor.exact for factor in factors),
    )


def _dominant(terms: list[PowerSequence]) -> PowerSequence | None:
    if not all(term.scale.is_positive for term in terms):
        return None
    for term in terms:
        if all(other is term or (other.decay - term.decay).is_positive for other in terms):
            return PowerSequence(term.scale, term.decay, exact=False)
    return None
