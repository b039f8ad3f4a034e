"""Chernoff's bound: prob(g >= 0) <= mean(exp(s g)) for every s >= 0.

The choice of s is only a lead. What is proved is the claim with that bound in place.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, Proof
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.laws.reduction import Reduction
from proofs_checks.sorts.lemmas import lemma
from symbolic.algebra.constraints import brief
from symbolic.asymptotics.cases import tidy
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.errors import OutOfReach
from symbolic.core.evident import evident_signs
from symbolic.core.nodes import Abs, for_sympy, own
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.laws.variables import has_named_laws, is_probability, variables
from symbolic.matrices.declared import Expectation

_SECONDS_TO_SOLVE = 0.5


def by_chernoff(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    statement = inquiry.problem.statement
    operator = getattr(statement, "operator", "==")
    if operator in ("==", "!="):
        return
    room = (statement.right - statement.left) * (1 if "<" in operator else -1)
    chances = [node for node in room.atoms(Expectation) if is_probability(node)]
    if len(chances) != 1 or not has_named_laws(chances[0].args[0]):
        return
    with suppress(OutOfReach):
        proof = attempt(lambda: _proof(inquiry, room, chances[0], budget), budget.remaining)
        if proof and isinstance(found := Reduction(inquiry, budget).completed(proof), Proof):
            yield found


@dataclass(frozen=True)
class _Tail:
    """The mean of exp(s g) is `generating`, for those s > 0 that meet `needed`."""

    s: sp.Symbol
    generating: sp.Expr
    needed: sp.Basic

    def at(self, value: sp.Expr) -> tuple[sp.Expr, list[sp.Basic]]:
        """The bound for one s, and what makes it one. At s = 0 the mean is 1."""
        bound, is_one = self.generating.xreplace({self.s: value}), self._is_one()
        conditions = [o.outright for o in obligations_of(sp.Tuple(value, bound))]
        conditions += [relation(value, ">=", 0), relation(value, ">", 0) | is_one]
        return _simplified(bound), [*conditions, self.needed.xreplace({self.s: value})]

    def _is_one(self) -> sp.Basic:
        at_zero = self.generating.xreplace({self.s: sp.S.Zero})
        return sp.false if at_zero.has(sp.nan, sp.zoo) else relation(at_zero, "==", 1)


def _proof(inquiry: Inquiry, room: sp.Expr, chance: sp.Expr, budget: Budget) -> Step | None:
    """That `room`, which falls as the `chance` rises, is not negative, or is positive."""
    s, p = sp.Dummy("s", real=True), sp.Dummy("p", real=True)
    reduction, assumed = Reduction(inquiry, budget, s > 0), inquiry.problem.assumptions
    room = reduction.without_means(room.xreplace({chance: p}))
    event, line = reduction.without_means(chance.args[0].args[0].cond), room.as_poly(p)
    if line is None or line.degree() != 1 or variables(room) or reduction.needed:
        return None
    if (falls := lemma(inquiry, relation(line.LC(), "<=", 0), assumed, budget)) is None:
        return None
    tails, leads = [], []
    for excess in _excesses(event):
        mean, generating = reduction.means(excess), reduction.means(sp.exp(s * excess))
        tails.append(_Tail(s, generating, sp.And(*reduction.needed)))
        leads.append(_leads(sp.expand(mean), tails[-1], room))
        reduction.needed.clear()
    is_strict = inquiry.problem.statement.operator in ("<", ">")  # type: ignore[union-attr]
    for choice in zip(*leads, strict=False) if reduction.is_closed else ():
        if None in choice:
            continue
        bounds, conditions = zip(*map(_Tail.at, tails, choice), strict=True)
        bound = sp.Add(*bounds)
        goals = [goal for some in conditions for goal in some if goal is not sp.true]
        if sp.Tuple(bound, *goals).has(sp.nan, sp.zoo):
            continue
        goals += _in_logarithms(line.nth(0), -line.LC() * bound, ">" if is_strict else ">=")
        share = budget.at_most(budget.remaining * 0.6)
        attempts = (lemma(inquiry, goal, assumed, share) for goal in dict.fromkeys(goals))
        proofs = [proof for proof in takewhile(bool, attempts) if proof]
        if len(proofs) == len(set(goals)):
            how = f"By Markov's inequality for an exponential, {brief(chance)} <= {brief(bound)}"
            return Step(Rule.MONOTONE, None, how, (falls, reduction.step, *proofs))
    return None


def _in_logarithms(left: sp.Expr, right: sp.Expr, operator: str) -> list[sp.Basic]:
    """Conditions that imply the relation. If the sides are products, they compare exponents."""
    factors = [sp.Mul.make_args(side) for side in (left, right)]
    powers = [[factor.as_base_exp() for factor in side] for side in factors]
    if not all(evident_signs(base) == {1} for side in powers for base, _ in side):
        return [relation(left, operator, right)]
    first, second = (sp.Add(*(count * sp.log(base) for base, count in side)) for side in powers)
    return [relation(sp.expand_mul(first - second), operator, 0)]


def _excesses(event: sp.Basic) -> list[sp.Expr]:
    """Quantities of which one is at least 0 whenever the event occurs."""
    if isinstance(event, sp.Or):
        return [excess for part in event.args for excess in _excesses(part)]
    if not event.is_Relational or event.rel_op in ("==", "!="):
        raise OutOfReach
    excess = event.gts - event.lts
    scale, root = sp.Add(*filter(variables, sp.Add.make_args(excess))).as_coeff_Mul()
    if root.is_Pow and root.exp is sp.S.Half:  # x |x| rises with x
        level = root - excess / scale
        return [scale * (root.base - level * Abs(level))]
    sizes = [node for node in excess.atoms(sp.Abs) if variables(node)]
    # With a bound index, one node stands for many sizes, each with a sign of its own.
    if len(sizes) != 1 or not sizes[0].free_symbols <= excess.free_symbols:
        return [excess]
    # The size is one of these two, whatever the excess does with it.
    return [excess.xreplace({sizes[0]: side * sizes[0].args[0]}) for side in (1, -1)]


def _leads(mean: sp.Expr, tail: _Tail, room: sp.Expr) -> Iterator[sp.Expr | None]:
    """The best s for a normal law with this mean and the claimed tail; then the best for this."""
    s, generating = tail.s, tail.generating
    exponents = [node.args[0] for node in sp.ordered(room.atoms(sp.exp))]
    guess = tidy(2 * exponents[0] / mean) if len(exponents) == 1 and mean != 0 else sp.nan
    yield guess if guess is not sp.nan and not guess.atoms(sp.Function) else None
    slope = sp.expand_log(sp.log(for_sympy(generating)), force=True).diff(s)
    roots: list[sp.Expr] = []
    with suppress(NotImplementedError):
        top = sp.numer(sp.together(slope))
        roots = (
            attempt(lambda: sp.solve(top, s, check=False, simplify=False), _SECONDS_TO_SOLVE) or []
        )
    yield from (tidy(own(root)) for root in roots if not root.has(sp.I, sp.LambertW))


def _simplified(bound: sp.Expr) -> sp.Expr:
    return bound.replace(lambda part: part.is_Pow, lambda power: tidy(power.base) ** power.exp)
