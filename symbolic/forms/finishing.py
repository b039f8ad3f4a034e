"""The last touches, which sympy would undo: the result is for printing, not for more algebra."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import combinations

import sympy as sp

from symbolic.algebra.constraints import POSITIVE
from symbolic.algebra.exact import Algebra
from symbolic.forms.length import is_shorter_without_content, length

_Powers = list[tuple[sp.Expr, sp.Expr]]


@dataclass(frozen=True)
class Finisher:
    """Turns differences the positive way, and joins numbers, powers, roots and logarithms.

    Where the domain gives a difference no sign, it stays the way round in which it is `familiar`.
    """

    algebra: Algebra
    familiar: Collection[sp.Expr]

    def __call__(self, formula: sp.Expr) -> sp.Expr:
        if formula.is_Add:
            formula = _with_logarithms_joined(formula, self._is_positive)
        if formula.is_Add and not is_shorter_without_content(formula):
            return self._sum(formula)
        if formula.is_Add or formula.is_Mul or formula.is_Pow:
            return self._product(formula)
        if isinstance(formula, sp.exp | sp.log):
            return formula.func(self(formula.args[0]), evaluate=False)
        return formula

    def _is_positive(self, part: sp.Expr) -> bool:
        return self.algebra.signs(part) == POSITIVE

    def _sum(self, total: sp.Expr) -> sp.Expr:
        return sp.Add(*map(self, total.args), evaluate=False)

    def _product(self, product: sp.Expr) -> sp.Expr:
        number, rest = product.as_coeff_Mul(rational=True)
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(rest)]
        positive, others = sp.sift(powers, lambda power: self._is_positive(power[0]), binary=True)
        powers = [*_with_roots_joined(_with_bases_joined(positive)), *others]
        free = []
        for index, (base, exponent) in enumerate(powers):
            if base.is_Add and exponent.is_Integer:
                content, base = base.primitive()
                sign, is_free = self._direction(base)
                number *= (sign * content) ** exponent
                powers[index] = (sign * base, exponent)
                free += [index] * (is_free and bool(exponent.is_odd))
        if number < 0 and (turnable := [i for i in free if _minus_share(powers[i][0]) > 0]):
            index = max(turnable, key=lambda i: _minus_share(powers[i][0]))
            number, powers[index] = -number, (-powers[index][0], powers[index][1])
        factors = [self._power(*power) for power in powers]
        return sp.Mul(*[number] * (number != 1), *factors, evaluate=False)

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if base is sp.E:
            return sp.exp(self(exponent), evaluate=False)
        if exponent == 1:
            return self(base)
        return sp.Pow(self(base), self(exponent) if exponent.args else exponent, evaluate=False)

    def _direction(self, total: sp.Expr) -> tuple[int, bool]:
        """1 to keep the sum or -1 to turn it round, and whether the other way would do as well."""
        signs = self.algebra.signs(total) - {0}
        if len(signs) == 1:
            return min(signs), False
        if (total in self.familiar) != (-total in self.familiar) and 0 < _minus_share(total) < 1:
            return (1 if total in self.familiar else -1), _minus_share(total) > 0.5
        if (share := _minus_share(total)) != 0.5:
            return (1 if share < 0.5 else -1), True
        first = min(total.args, key=lambda term: str(term.as_coeff_Mul()[1]).lower())
        return (-1 if first.could_extract_minus_sign() else 1), True


def _minus_share(total: sp.Expr) -> float:
    return float(sum(term.could_extract_minus_sign() for term in total.args) / len(total.args))


def _with_bases_joined(powers: _Powers) -> _Powers:
    exponents: dict[sp.Expr, sp.Expr] = {}
    for base, exponent in powers:
        exponents[base] = exponents.get(base, sp.S.Zero) + exponent
    return list(exponents.items())


def _with_roots_joined(powers: _Powers) -> _Powers:
    """sqrt(a/b) for sqrt(a)/sqrt(b)."""
    roots, others = sp.sift(powers, lambda power: 2 * power[1] in (1, -1), binary=True)
    if len(roots) < 2:
        return powers
    side = max(exponent for _, exponent in roots)
    radicand = sp.Mul(*(base ** (exponent / side) for base, exponent in roots))
    return [*others, (radicand, side)]


def _with_logarithms_joined(total: sp.Expr, is_positive: Callable[[sp.Expr], bool]) -> sp.Expr:
    """c log(a/b) for c log(a) - c log(b)."""
    logs = [(t, f) for t in total.args for f in sp.Mul.make_args(t) if isinstance(f, sp.log)]
    logs = [(term, log) for term, log in logs if is_positive(log.args[0])]
    for (first, upper), (second, lower) in combinations(logs, 2):
        if first.could_extract_minus_sign():
            first, upper, second, lower = second, lower, first, upper
        ratio = second / lower / (first / upper)
        if first != second and ratio in (1, -1):
            joined = first / upper * sp.log(upper.args[0] * lower.args[0] ** ratio)
            shorter = total - first - second + joined
            if length(shorter) < length(total):
                return _with_logarithms_joined(shorter, is_positive) if shorter.is_Add else shorter
    return total
