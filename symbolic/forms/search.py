"""The shortest form of a formula that exact algebra proves equal to it on a domain."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import combinations

import sympy as sp

from symbolic.algebra.constraints import POSITIVE, ZERO, Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import Algebra, without_equations
from symbolic.algebra.polynomials import Intractable, Ring, coefficients, factored, factorise
from symbolic.core.alarm import attempt
from symbolic.core.nodes import Cases
from symbolic.forms.finishing import Finisher
from symbolic.forms.length import length
from symbolic.forms.quotients import QuotientSearch

_SECONDS = 8.0
_LONGEST = 300
# A form that the author may know is given up only for one that is shorter.
_LEAST_GAIN = 0.05


def shortest(formula: sp.Expr, domain: Domain) -> sp.Expr:
    """An equal form for printing, which has a value wherever the formula has one.

    >>> a, b = sp.symbols("a b", positive=True)
    >>> shortest(a - 2 * sp.sqrt(a * b) + b, Domain.of([a > b]))
    (sqrt(a) - sqrt(b))**2
    """
    if isinstance(formula, sp.Piecewise):
        return _by_cases(formula, domain)
    if not formula.args or not formula.is_commutative or length(formula) > _LONGEST:
        return formula
    found = attempt(lambda: _Search(domain).proved(formula), _SECONDS)
    return formula if found is None else found


def _by_cases(formula: sp.Expr, domain: Domain) -> sp.Expr:
    branches, rest = [], domain
    for value, condition in formula.args:
        branches.append((shortest(value, rest.assuming(condition)), _plain(condition, domain)))
        rest = rest.assuming(~condition)
    match branches:
        case [(general, sp.Ne() as condition), (special, sp.true)]:
            # The formula for a != b may hold at a = b too.
            gap = Constraint(general - special, ZERO)
            goal, algebra, _ = without_equations(gap, domain.assuming(~condition))
            is_total = all(
                node.is_Atom or node.is_Add or node.is_Mul or _is_total(node, domain)
                for node in sp.preorder_traversal(general)
            )
            if is_total and algebra.by_normal_form(goal):
                return general
    return Cases(*branches)


def _plain(condition: sp.Basic, domain: Domain) -> sp.Basic:
    """x > 0 for x/v > 0, where v is positive."""
    if not condition.is_Relational:
        return condition
    left, right = condition.args
    common = (
        sp.Mul.make_args(left)
        if right == 0
        else {*sp.Mul.make_args(left)} & {*sp.Mul.make_args(right)}
    )
    scale = sp.Mul(*(factor for factor in common if domain.signs(factor) == POSITIVE))
    return condition if scale == 1 else condition.func(left / scale, right / scale, evaluate=False)


def _is_total(node: sp.Expr, domain: Domain) -> bool:
    if not node.is_Pow:
        return isinstance(node, sp.exp)
    return bool(node.exp.is_Integer and node.exp > 0) or domain.signs(node.base) == POSITIVE


class _Search:
    def __init__(self, domain: Domain) -> None:
        self._algebra = Algebra(domain)
        self._best = cache(lambda formula: min(self._forms(formula), key=length))

    def proved(self, formula: sp.Expr) -> sp.Expr:
        products = formula.atoms(sp.Mul, sp.Pow)
        finish = Finisher(self._algebra, {part for node in products for part in node.args})
        starts = dict.fromkeys([formula, self._algebra.normal(formula)])
        with suppress(Intractable):
            starts |= dict.fromkeys(_without_roots_below([*starts][-1]))
        forms = [self._best(start) for start in starts]
        with suppress(Intractable):
            forms += (form for start in starts for form in self._with_divisor_under_root(start))
        found = [finish(form) for form in forms]
        own = finish(formula)
        for form in sorted([own, *found], key=lambda f: length(f) + _LEAST_GAIN * (f is not own)):
            with suppress(Intractable):
                if form == formula or self._is_equal(form, formula):
                    return form
        return formula

    def _with_divisor_under_root(self, formula: sp.Expr) -> Iterator[sp.Expr]:
        """u + sqrt(w/g^2) for u + sqrt(w)/g."""
        for root in sp.ordered(formula.atoms(sp.Pow)):
            if root.exp == sp.S.Half and root.base.is_Add:
                match coefficients(formula, root):
                    case [plain, slope] if (scale := factored(slope).as_coeff_Mul()[1]) != 1:
                        if self._algebra.signs(scale) == POSITIVE:
                            inside = self._best(factored(root.base * scale**2))
                            yield self._best(plain) + factored(slope / scale) * sp.sqrt(inside)

    def _is_equal(self, form: sp.Expr, formula: sp.Expr) -> bool:
        """The normal form shows equality where both have a value, so no divisor may be new."""
        new = _divisors(form) - _divisors(formula)
        if any(0 in self._algebra.signs(self._best(divisor)) for divisor in new):
            return False
        known = _radicands(formula)
        if not all(self._is_as_signed(new, known) for new in _radicands(form) - known):
            return False
        return self._algebra.by_normal_form(Constraint(form - formula, ZERO)) is not None

    def _is_as_signed(self, radicand: sp.Expr, known: set[sp.Expr]) -> bool:
        """Whether it is a positive multiple of 1, of a known radicand, or of two of them."""
        others = [*known, *(a * b for a, b in combinations(known, 2))]
        ratios = (radicand, *(factored(radicand / other) for other in others))
        return any(self._algebra.signs(ratio) == POSITIVE for ratio in ratios)

    def _forms(self, formula: sp.Expr) -> Iterator[sp.Expr]:
        """The formula with its parts shortened, then as one quotient rearranged."""
        if not (formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer)):
            yield self._atom(formula)
            return
        yield formula.func(*map(self._best, formula.args))
        if formula.has(sp.Add):
            masked, powers = self._with_powers_split(formula)
            with suppress(Intractable):
                search = QuotientSearch(masked, lambda atom: self._atom(atom.xreplace(powers)))
                if (found := search.shortest()) is not None:
                    yield found

    def _atom(self, atom: sp.Expr) -> sp.Expr:
        if isinstance(atom, sp.exp):
            multiple, logarithm = atom.args[0].as_independent(sp.log, as_Add=False)
            if isinstance(logarithm, sp.log):
                return self._best(logarithm.args[0]) ** self._best(multiple)
        if atom.is_Pow or isinstance(atom, sp.exp | sp.log):
            return atom.func(*map(self._best, atom.args))
        return atom

    def _with_powers_split(self, formula: sp.Expr) -> tuple[sp.Expr, dict[sp.Expr, sp.Expr]]:
        """q^(2T + 1) as q u^2 with a new symbol u, and what each such symbol stands for."""
        symbols: dict[sp.Expr, sp.Expr] = {}
        split = {}
        for power in sp.ordered(formula.atoms(sp.Pow)):
            if not power.exp.is_Rational and self._algebra.signs(power.base) == POSITIVE:
                shift, rest = power.exp.as_coeff_Add()
                multiple, unit = rest.as_coeff_Mul()
                if shift.is_Integer and multiple.is_Integer:
                    symbol = symbols.setdefault(power.base**unit, sp.Dummy(positive=True))
                    split[power] = power.base**shift * symbol**multiple
        return formula.xreplace(split), {symbol: power for power, symbol in symbols.items()}


def _without_roots_below(formula: sp.Expr) -> Iterator[sp.Expr]:
    """(a + b r)/(c + e r), for a square root r, as u + v r and as u + w/r."""
    ring = Ring(formula)
    top, bottom = map(ring.expression, ring.quotient(formula))
    for root in ring.atoms:
        if root.is_Pow and root.exp == sp.S.Half and root.base.is_Add and bottom.has(root):
            above, below = coefficients(top, root), coefficients(bottom, root)
            if above and below:
                (a, b, *_), (c, e) = (*above, 0), below
                size = c**2 - e**2 * root.base
                plain, slope = factored((a * c - b * e * root.base) / size), (b * c - a * e) / size
                yield plain + factored(slope) * root
                yield plain + factored(slope * root.base) / root


def _divisors(formula: sp.Expr) -> set[sp.Expr]:
    """The irreducible factors of all that the formula divides by."""
    below = (p.base for p in formula.atoms(sp.Pow) if p.exp.is_Rational and p.exp < 0)
    found = (factor for base in below for factor, power in factorise(base)[1] if power > 0)
    return {-factor if factor.could_extract_minus_sign() else factor for factor in found}


def _radicands(formula: sp.Expr) -> set[sp.Expr]:
    """What stands under a root or a logarithm, or is the base of another power."""
    powers = (power for power in formula.atoms(sp.Pow) if not power.exp.is_Integer)
    return {node.args[0] for node in (*powers, *formula.atoms(sp.log))}
