"""What positivity says of the sums and means in a claim: each rule is F(g) >= 0 for some g >= 0."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, combinations_with_replacement

import sympy as sp

from proofs_checks.sorts.functionals.facts import Facts
from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, ZERO, Constraint, brief, conjuncts
from symbolic.core.nodes import Abs
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.functionals.chances import has_mean, support, variables
from symbolic.functionals.expansion import expanded
from symbolic.functionals.functional import FUNCTIONALS, Functional, outermost
from symbolic.functionals.instances import indices_in
from symbolic.functionals.ranges import common_pieces
from symbolic.matrices.nodes import MatrixTrace, transpose


def bound(left: sp.Expr, operator: str, right: sp.Expr, why: str) -> Step:
    """A relation that a rule gives, as the goal of its step."""
    return Step(Rule.MONOTONE, sp.Rel(left, right, operator, evaluate=False), why)


@dataclass(frozen=True)
class Family:
    """The `bodies` to which a claim applies one functional.

    `present` are its normal nodes, and `indices` those at which its goal names a term.
    """

    functional: Functional
    bodies: list[sp.Expr]
    present: set[sp.Expr]
    indices: set[sp.Expr]
    claim: sp.Basic
    facts: Facts

    @cached_property
    def inside(self) -> Facts:
        return self.facts.assuming(*self.functional.inside)

    def has_sign(self, body: sp.Expr, operator: str = ">=") -> bool:
        return self.inside.knows(relation(body, operator, 0))

    def strangers(self, body: sp.Expr) -> set[sp.Expr]:
        """The sums or means that this body would add to the claim."""
        nodes = set(outermost(self.facts.normal(self.functional(body)), FUNCTIONALS))
        pieces = common_pieces(sp.Tuple(*nodes, *self.present), self.facts) if nodes else {}
        own, known = (
            set(outermost(sp.Tuple(*part).xreplace(pieces), FUNCTIONALS))
            for part in ([self.facts.normal(self.functional(body))], self.present)
        )
        return own - known

    @cached_property
    def assumed(self) -> list[sp.Basic]:
        """The relations that hold at each index, or almost surely."""
        here = sp.Tuple(*self.bodies)
        ahead = [self.functional.index + 1] if self.functional.ends else []
        given = [*self.facts.ground, *self.inside.instances(here, also=ahead)]
        given += (condition for variable in variables(here) for condition in support(variable))
        moving = (c for c in conjuncts(given) if c.is_Relational and self.functional.moves(c))
        return list(dict.fromkeys(moving))


def families_in(claim: sp.Basic, facts: Facts) -> list[Family]:
    """Bodies as written count beside those of the normal form: a variance is a mean of a square."""
    goal, present = claim.args[0], set(outermost(facts.normal(claim), FUNCTIONALS))
    families: dict[tuple[sp.Expr, ...], Family] = {}
    for node in (*outermost(claim, FUNCTIONALS), *sp.ordered(present)):
        functional, body = Functional.apart(node)
        family = families.setdefault(
            functional.ends, Family(functional, [], present, indices_in(goal), goal, facts)
        )
        body = family.functional.own(functional, body)
        if body.is_commutative and has_mean(body) and body not in family.bodies:
            family.bodies.append(body)
    return list(families.values())


def products_of_assumptions(family: Family) -> Iterator[Step]:
    """Each assumption, times a weight or another assumption, keeps its sign in the total."""
    total, margins = family.functional, list(_margins(family))
    weights = {sp.S.One}
    for body in family.bodies if margins else ():
        factors = [f for f in sp.Mul.make_args(body) if total.moves(f)]
        weights |= {*factors, *(sp.Mul(*factors) / f for f in factors)}
    products = [(w, m) for w in sp.ordered(weights) for m in margins]
    products += [(a.expr, b) for a, b in combinations(margins, 2) if ZERO not in (a.signs, b.signs)]
    for weight, margin in products:
        body = weight * margin.expr
        if has_mean(body) and not family.strangers(body):
            is_equation = margin.signs == ZERO
            if (is_equation or family.has_sign(weight)) and family.inside.has_value(body):
                is_strict = (
                    weight == 1
                    and margin.strict
                    and family.facts.knows(relation(total.mass, ">", 0))
                )
                operator = "==" if is_equation else ">" if is_strict else ">="
                yield bound(total(body), operator, sp.S.Zero, "as each term is, by the assumptions")


def _margins(family: Family) -> Iterator[Constraint]:
    for condition in family.assumed:
        margin = Constraint.of(condition)
        if margin.signs in (POSITIVE, NONNEGATIVE, ZERO):
            yield margin
        small, large = (
            (condition.lts, condition.gts) if margin.signs in (POSITIVE, NONNEGATIVE) else (0, 0)
        )
        if small and sp.S(small).has(Abs, MatrixTrace) and family.has_sign(small):
            yield Constraint(large**2 - small**2, NONNEGATIVE)
        if isinstance(small, Abs):
            yield from (Constraint(large + s * small.args[0], NONNEGATIVE) for s in (1, -1))


def cauchy_schwarz(family: Family) -> Iterator[Step]:
    """Where c^2 <= a b, with a and b not negative, the same holds of their totals."""
    total, bodies = family.functional, [sp.S.One, *family.bodies]
    squares = [body for body in bodies if family.has_sign(body)]
    for first, second in combinations(squares, 2):
        product = expanded(first * second)
        crosses = [
            c
            for c in bodies
            if c not in (first, second)
            and (expanded(c**2) == product or _is_inner_product(c, first * second, family))
        ]
        for cross in crosses:
            yield bound(total(cross) ** 2, "<=", total(first) * total(second), "by Cauchy-Schwarz")


def _is_inner_product(cross: sp.Expr, product: sp.Expr, family: Family) -> bool:
    """Whether cross^2 <= product by the same inequality for vectors."""
    for trace in outermost(cross, (MatrixTrace,)):
        numbers, word = trace.args[0].args_cnc()
        if len(word) == 2 and not any(factor.is_Pow for factor in word):
            left, right = (MatrixTrace(m, trace.args[1]) for m in _gram(*word))
            ratio = sp.Mul(*numbers) * cross / trace
            if not ratio.has(trace) and expanded(ratio**2 * left * right - product) == 0:
                return True
    return False


def _gram(left: sp.Expr, right: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    return left * transpose(left), transpose(right) * right


def moment_determinants(family: Family) -> Iterator[Step]:
    """The matrix of the totals of all products of three quantities is positive semi-definite."""
    roots = {sp.S.One}
    for body in family.bodies:
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(body)]
        if all(power.is_even and power.is_positive for _, power in powers):
            roots.add(sp.Mul(*(base ** (power / 2) for base, power in powers if not base.is_Add)))
    for three in combinations(sp.ordered(roots), 3):
        if not any(family.strangers(a * b) for a, b in combinations_with_replacement(three, 2)):
            (a, b, c), (_, d, e), (*_, f) = (
                [family.functional(x * y) for y in three] for x in three
            )
            determinant = a * d * f + 2 * b * c * e - a * e**2 - d * c**2 - f * b**2
            why = f"by the moment matrix of {', '.join(map(brief, three))}"
            yield bound(determinant, ">=", sp.S.Zero, why)


def hoelder(family: Family) -> Iterator[Step]:
    """Where |c| = a^s b^(1 - s), with 0 < s < 1, the total of c is at most that of the totals."""
    total, knows = family.functional, family.facts.knows
    monomials = {body: _exponents(body) for body in (sp.S.One, *family.bodies) if not body.is_Add}
    for first, second in combinations(filter(family.has_sign, monomials), 2):
        a, b = monomials[first], monomials[second]
        for cross, c in monomials.items():
            bases = list(sp.ordered({*a, *b, *c}))
            shares = [sp.cancel((c[x] - b[x]) / (a[x] - b[x])) for x in bases if a[x] != b[x]]
            if not shares or shares[0] == sp.S.Half or total.moves(s := shares[0]):
                continue
            gaps = [sp.cancel(s * a[x] + (1 - s) * b[x] - c[x]) for x in bases]
            needs = [
                relation(s, ">", 0),
                relation(s, "<", 1),
                *(relation(g, "==", 0) for g in gaps),
            ]
            if sp.false not in needs and family.facts.has_value(s) and all(map(knows, needs)):
                q = s.q if s.is_Rational else 1
                most = total(first) ** (q * s) * total(second) ** (q * (1 - s))
                yield bound(Abs(total(cross)) ** q, "<=", most, "by Hoelder's inequality")


def _exponents(monomial: sp.Expr) -> Counter[sp.Expr]:
    found = Counter[sp.Expr]()
    for base, power in (f.as_base_exp() for f in sp.Mul.make_args(monomial) if f != 1):
        found[Abs(base)] += power
    return found


def single_terms(family: Family) -> Iterator[Step]:
    """A sum of terms that are not negative is at least each of those that the claim names."""
    total = family.functional
    for index in sp.ordered(family.indices if total.ends else ()):
        if all(family.facts.knows(c.xreplace({total.index: index})) for c in total.inside):
            for body in filter(family.has_sign, family.bodies):
                term = body.xreplace({total.index: index})
                yield bound(total(body), ">=", term, "as no term is negative")
