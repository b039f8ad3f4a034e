"""A probability is the mean of an indicator, so its bounds are inequalities between outcomes."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.functionals.facts import Facts
from proofs_checks.sorts.functionals.moments import Family, bound
from symbolic.algebra.constraints import brief
from symbolic.core.nodes import Abs, Cases, Max
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.functionals.chances import has_mean, variables
from symbolic.functionals.functional import FUNCTIONALS, outermost, outside_means
from symbolic.matrices.declared import Expectation
from symbolic.meaning.chance import depends_on_chance

_INEQUALITIES = ("<", "<=", ">", ">=")


def threshold(body: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """A random u and a fixed c, if the body is the indicator of u >= c or of u > c."""
    if not isinstance(body, Cases) or [value for value, _ in body.args] != [1, 0]:
        return None
    event = body.args[0].cond
    if body.args[1].cond is not sp.true or getattr(event, "rel_op", "") not in _INEQUALITIES:
        return None
    terms = sp.Add.make_args(event.gts - event.lts)
    quantity = sp.Add(*filter(depends_on_chance, terms))
    return quantity, quantity - sp.Add(*terms)


def tails(family: Family) -> Iterator[Step]:
    """Markov's bound for each body that touches the indicator at the threshold, and Cantelli's."""
    mean = family.functional
    for indicator in family.bodies if not mean.ends else ():
        if isinstance(indicator, Cases) and family.has_sign(1 - indicator):
            yield bound(mean(indicator), "<=", sp.S.One, "")
        if (found := threshold(indicator)) is None:
            continue
        (quantity, level), chance = found, mean(indicator)
        powers = [p for p in (quantity, quantity**2, quantity**4) if has_mean(p)]
        known = [p for p in powers if not family.strangers(p)]
        for body in dict.fromkeys((*family.bodies, *known)):
            for height in dict.fromkeys(_heights(body, quantity, level)):
                if (
                    body != indicator
                    and family.facts.has_value(height)
                    and family.facts.knows(relation(height * indicator, "<=", body))
                ):
                    yield bound(height * chance, "<=", mean(body), "by Markov's inequality")
        excess = quantity - level
        if quantity**2 in known:
            for side, share in ((1, chance), (-1, 1 - chance)):
                pull = Max(side * mean(excess), 0) ** 2
                yield bound(pull, "<=", share * mean(excess**2), "by Cauchy-Schwarz on the event")


def _heights(body: sp.Expr, quantity: sp.Expr, level: sp.Expr) -> Iterator[sp.Expr]:
    """Guesses at the least value of the body on the event."""
    guesses = [level**power for power in (1, 2, 4) if body == quantity**power]
    inner = quantity.args[0] if isinstance(quantity, Abs) else quantity
    z = sp.Dummy(real=True)
    for variable in (inner, *variables(inner)):
        line = outside_means(inner, {variable: z})
        slope = line.diff(z) if variable.is_commutative and not depends_on_chance(line) else z
        if slope != 0 and not slope.has(z):
            edge = (level - line.xreplace({z: 0})) / slope
            guesses.append(outside_means(body, {variable: edge}))
    return (guess for guess in guesses if not depends_on_chance(guess))


def by_chernoff(goal: sp.Basic, facts: Facts) -> Step | None:
    """exp(s (u - c)) is above the indicator of u >= c. The best s is -log(bound)'s slope in c."""
    if goal.rel_op not in ("<=", ">=") or not isinstance(goal.lts, Expectation):
        return None
    if (found := threshold(goal.lts.args[0])) is None or depends_on_chance(goal.gts):
        return None
    (quantity, level), most = found, goal.gts
    if not (most.has(sp.exp) or level.has(sp.log)):
        return None
    sides = [quantity.args[0], -quantity.args[0]] if isinstance(quantity, Abs) else [quantity]
    for slope in _slopes(level, most):
        powers = [sp.exp(slope * (side - level)) for side in sides]
        if (
            facts.has_value(slope)
            and facts.knows(relation(slope, ">=", 0))
            and all(map(has_mean, powers))
        ):
            proofs = []
            for power in powers:
                each = relation(Expectation(power), "<=", most / len(sides))
                if proof := facts.work.prove(each, facts):
                    proofs.append(proof)
            if len(proofs) == len(sides):
                how = f"The indicator is at most {brief(sp.Add(*powers))}"
                return Step(Rule.MONOTONE, None, how, tuple(proofs), "Chernoff's bound")
    return None


def _slopes(level: sp.Expr, most: sp.Expr) -> Iterator[sp.Expr]:
    names = {n: sp.Dummy(real=True) for n in outermost(sp.Tuple(level, most), FUNCTIONALS)}
    level, most = level.xreplace(names), most.xreplace(names)
    for x in sp.ordered(level.free_symbols & most.free_symbols - set(names.values())):
        if not x.is_integer and level.diff(x) != 0:
            slope = sp.factor(-most.diff(x) / most / level.diff(x))
            if slope != 0 and not slope.has(sp.Derivative):
                yield slope.xreplace({name: mean for mean, name in names.items()})
