"""Gram problems that are linear in their unknowns, and the certificates that prove them.

A certificate has a psd matrix of multipliers for each block, and writes the goal as the sum of
their products with the blocks. An inequality that is assumed is a block with one entry.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import sympy as sp

from symbolic.algebra.constraints import NONNEGATIVE, NONZERO, POSITIVE, ZERO, Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import Intractable, factorise
from symbolic.core.definedness import obligations_of
from symbolic.core.evident import BINDERS
from symbolic.vectors.combinations import summed
from symbolic.vectors.gram import GramProblem
from symbolic.vectors.psd import Square, psd_conditions, simplified, symmetric_symbols

# Coefficients by unknown, with the constant term under the key 1.
Form = Mapping[sp.Expr, sp.Expr]
Multipliers = Mapping[sp.Symbol, sp.Expr]


def linear_form(value: sp.Expr, unknowns: Collection[sp.Symbol]) -> Form:
    """Raises `Intractable` unless the value is affine in the unknowns."""
    if value in unknowns:
        return {value: sp.S.One}
    if value.is_Add:
        return summed(term for part in value.args for term in linear_form(part, unknowns).items())
    moving = [
        part for part in sp.Mul.make_args(value) if not part.free_symbols.isdisjoint(unknowns)
    ]
    if not moving:
        return summed([(sp.S.One, value)])
    if not value.is_Mul or len(moving) > 1:
        raise Intractable
    factor = sp.Mul(*(part for part in value.args if part is not moving[0]))
    return {x: factor * c for x, c in linear_form(moving[0], unknowns).items()}


@dataclass(frozen=True)
class Program:
    """On `domain`, `goal` >= 0 wherever the `blocks` are psd and the `equations` are 0.

    The first block is the number 1. Those in `strict` are positive numbers. It `is_complete`
    if no assumption was left out.
    """

    goal: Form
    is_strict: bool
    blocks: tuple[tuple[tuple[Form, ...], ...], ...]
    strict: frozenset[int]
    equations: tuple[Form, ...]
    domain: Domain
    is_complete: bool

    @staticmethod
    def of(problem: GramProblem) -> "Program":
        """Assumptions that are not linear are left out. The goal is `> 0` or `>= 0`."""
        unknowns, goal = set(problem.unknowns), linear_form(problem.goal.expr, {*problem.unknowns})
        forms: dict[object, list[Form]] = {
            POSITIVE: [{sp.S.One: sp.S.One}],
            NONNEGATIVE: [],
            ZERO: [],
        }
        # The claim is only about the points where it has a value.
        relations = [a for a in problem.assumptions if a.is_Relational]
        needs = [o.outright for o in obligations_of(sp.Tuple(problem.goal.expr, *relations))]
        of_numbers = []
        for condition in (*problem.assumptions, *(n for n in needs if n not in relations)):
            if condition.free_symbols.isdisjoint(unknowns):
                of_numbers += [] if condition.has(*BINDERS) else [condition]
            elif condition in relations:
                with suppress(Intractable):
                    fact = Constraint.of(condition)
                    forms.get(fact.signs, []).append(linear_form(fact.expr, unknowns))
        blocks: list[tuple[tuple[Form, ...], ...]]
        blocks = [((form,),) for form in (*forms[POSITIVE], *forms[NONNEGATIVE])]
        for block in problem.blocks:
            with suppress(Intractable):
                blocks.append(tuple(tuple(linear_form(x, unknowns) for x in row) for row in block))
        entries = (entry for block in problem.blocks for row in block for entry in row)
        symbols = sp.Tuple(problem.goal.expr, *problem.assumptions, *entries).free_symbols
        strict, domain = range(len(forms[POSITIVE])), Domain.of(of_numbers, symbols - unknowns)
        kept = sum(map(len, forms.values())) - 1
        about = [a for a in problem.assumptions if a.free_symbols & unknowns or a.has(*BINDERS)]
        return Program(
            goal=goal,
            is_strict=problem.goal.strict,
            blocks=tuple(blocks),
            strict=frozenset(strict),
            equations=tuple(forms[ZERO]),
            domain=domain,
            is_complete=kept == len(about),
        )

    def substitute(self, values: Mapping[sp.Symbol, sp.Expr]) -> "Program":
        def moved(form: Form) -> Form:
            return summed((x, simplified(c.xreplace(values))) for x, c in form.items())

        blocks = tuple(tuple(tuple(map(moved, row)) for row in block) for block in self.blocks)
        goal, equations = moved(self.goal), tuple(map(moved, self.equations))
        domain = self.domain.substitute(values)
        for (bound,), block in product((b[0] for b in blocks if len(b) == 1), blocks):
            with suppress(Intractable):
                equations += tuple(
                    e for e in _vanishing(bound, block, domain) if e not in equations
                )
        return replace(self, goal=goal, blocks=blocks, equations=equations, domain=domain)

    @cached_property
    def cones(self) -> list[Square]:
        """The symbols of each block's multipliers."""
        return [symmetric_symbols(len(block)) for block in self.blocks]

    @cached_property
    def balance(self) -> list[Form]:
        """Forms in the multipliers, one for each unknown. A certificate makes them all vanish."""
        terms: list[tuple[sp.Expr, Form]] = [(sp.S.One, {x: -c for x, c in self.goal.items()})]
        terms += [(sp.Dummy("m", real=True), equation) for equation in self.equations]
        for cone, block in zip(self.cones, self.blocks, strict=True):
            for multipliers, forms in zip(cone, block, strict=True):
                terms += zip(multipliers, forms, strict=True)
        rows: dict[sp.Expr, list[tuple[sp.Expr, sp.Expr]]] = {}
        for multiplier, form in terms:
            for x, c in form.items():
                rows.setdefault(x, []).append((multiplier, c))
        return [summed((m, simplified(c)) for m, c in summed(row).items()) for row in rows.values()]

    @cached_property
    def parameters(self) -> set[sp.Symbol]:
        return set(sp.Tuple(*{c for row in self.balance for c in row.values()}).free_symbols)

    @cached_property
    def without_assumptions(self) -> Multipliers | None:
        """The only multipliers that can serve, if each unknown is in one place of one block."""
        if any(len(row.keys() - {1}) != 1 for row in self.balance):
            return None
        found = {m: -row.get(1, 0) / c for row in self.balance for m, c in row.items() if m != 1}
        return found if len(found) == sum(len(c) * (len(c) + 1) // 2 for c in self.cones) else None

    def conditions(
        self, multipliers: Multipliers, is_positive: Callable[[sp.Expr], bool]
    ) -> Iterator[Constraint]:
        """What the parameters must meet, in order, for these multipliers to prove the goal."""
        values = {**multipliers, sp.S.One: sp.S.One}
        powers = sp.Tuple(*set(multipliers.values())).atoms(sp.Pow)
        for divisor in sp.ordered({p.base for p in powers if p.exp.is_negative}):
            yield from (Constraint(f, NONZERO) for f, _ in factorise(divisor)[1])
        for row in self.balance:
            yield Constraint(simplified(sp.Add(*(c * values[m] for m, c in row.items()))), ZERO)
        for cone in self.cones:
            matrix = [[values.get(m, sp.S.Zero) for m in row] for row in cone]
            yield from (Constraint(c, NONNEGATIVE) for c in psd_conditions(matrix, is_positive))
        if self.is_strict:
            used = (values.get(self.cones[k][0][0], sp.S.Zero) for k in self.strict)
            yield Constraint(sp.Add(*used), POSITIVE)


def _vanishing(bound: Form, block: Sequence[Sequence[Form]], domain: Domain) -> Iterator[Form]:
    """If the bound says tr(M*block) <= 0 for a psd M, then M*block is 0.

    So a vector of length 0 is 0, which no multipliers can show.
    """
    size = range(len(block))
    places = {x: (i, j) for i in size for j in size[i:] for x in block[i][j]}
    is_plain = all(list(form.values()) == [1] for row in block for form in row)
    if (
        is_plain
        and 2 * len(places) == len(size) * (len(size) + 1)
        and bound.keys() <= places.keys()
    ):
        weights = [[sp.S.Zero for _ in size] for _ in size]
        for x, c in bound.items():
            i, j = places[x]
            weights[i][j] = weights[j][i] = -c if i == j else -c / 2
        needs = psd_conditions(weights, lambda pivot: domain.signs(pivot) == POSITIVE)
        if all(domain.signs(need) <= NONNEGATIVE for need in needs):
            for row, j in product(filter(any, weights), size):
                yield summed((x, row[k]) for k in size for x in block[k][j])
