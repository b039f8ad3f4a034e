"""Guesses at a claim that is strong enough to serve as its own hypothesis. None is trusted."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.functionals.facts import Facts
from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, ZERO, Constraint
from symbolic.functionals.functional import MEANS, RANGED, distributed, is_term, outermost
from symbolic.functionals.instances import indices_in
from symbolic.functionals.naming import has_functionals
from symbolic.matrices.declared import Declared


def stronger_gaps(claim: Constraint, n: sp.Symbol, facts: Facts) -> list[sp.Expr]:
    """Gaps that may be smaller than the claim's, and its own. The likeliest come first."""
    gap = claim.expr
    if claim.signs == ZERO:
        return [gap]
    terms = sp.Add.make_args(distributed(gap))
    outside = sp.Add(*(term for term in terms if not term.has(*RANGED)))
    shifts = [high + 1 - low for _, low, high in (node.args[1] for node in outermost(gap, RANGED))]
    potentials = list(
        _moved(outside, shifts or [n - least for least in indices_in(outside) if least.is_Integer])
    )
    for name, quantity in bounded_quantities(facts, n + 1):
        part = sp.Add(*(t for t in sp.Add.make_args(outside) if t.has(name)))
        if (shifts and part != 0 and not part.is_polynomial(n)) or not part.has(n):
            there = part.xreplace({name: quantity})
            potentials += [there] if quantity.has(n) else _moved(there, shifts)
    potentials += [*_running(gap, outside, n), *(_left_over(facts, n) if shifts else ())]
    gaps = [gap - potential for potential in potentials]
    ordered = [*gaps, gap] if shifts else [gap, *gaps]
    return list(dict.fromkeys([*_unfolded(gap, facts), *ordered]))


def tighter_gaps(claim: Constraint, facts: Facts) -> Iterator[sp.Expr]:
    """With one bound replaced by what it bounds; then with all such margins spent at once."""
    yield from (claim.expr.xreplace({name: what}) for name, what in bounded_quantities(facts))
    bounds = (Constraint.of(c) for c in facts.ground if c.is_Relational and c.has(*MEANS))
    margins = [bound.expr for bound in bounds if bound.signs in (POSITIVE, NONNEGATIVE)]
    if len(margins) > 1:
        yield claim.expr - sp.Add(*margins)


def bounded_quantities(facts: Facts, *indices: sp.Expr) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """Each bound, as D in norm(x[1] - u) <= D, with the quantity that it bounds."""
    for condition in (*facts.ground, *facts.instances(sp.Tuple(), also=indices)):
        if condition.is_Relational and condition.rel_op != "!=" and has_functionals(condition):
            for name, quantity in (condition.args, condition.args[::-1]):
                if name.free_symbols and not has_functionals(name):
                    yield name, quantity


def _moved(part: sp.Expr, shifts: list[sp.Expr]) -> Iterator[sp.Expr]:
    """What it says of the first terms, said of later ones."""
    terms = [t for t in part.atoms(Declared) if is_term(t) and t.arguments[0].is_Integer]
    starts = sp.Add(*(summand for summand in sp.Add.make_args(part) if summand.has(*terms)))
    for shift in dict.fromkeys(shifts) if terms else ():
        later = {t: t.func(*t.args[:-1], sp.Tuple(t.arguments[0] + shift)) for t in terms}
        yield starts.xreplace(later)


def _left_over(facts: Facts, n: sp.Symbol) -> Iterator[sp.Expr]:
    """The terms at n + 1 of an inequality for one step, which summing it leaves over."""
    for step in facts.instances(sp.Tuple(), also=[n, n + 1]):
        if step.is_Relational and not isinstance(step, sp.Eq) and len(indices_in(step)) == 2:
            terms = sp.Add.make_args(distributed(Constraint.of(step).expr))
            yield -sp.Add(*(term for term in terms if indices_in(term) == {n + 1}))


def _running(gap: sp.Expr, outside: sp.Expr, n: sp.Symbol) -> Iterator[sp.Expr]:
    """A bound in the start of a running sum, as 1/c for c + sum(...), at the end of that sum."""
    for node in outermost(gap, RANGED):
        for running in sp.ordered(node.args[0].atoms(sp.Add)):
            start = sp.Add(*(term for term in running.args if not term.has(*RANGED)))
            if start.is_Symbol and start != running and not outside.has(n) and outside.has(start):
                yield outside.xreplace({start: running.xreplace({node.args[1][0]: n})})


def _unfolded(gap: sp.Expr, facts: Facts) -> Iterator[sp.Expr]:
    """With a term replaced by the sum that bounds it, as in Gronwall's lemma."""
    for condition in facts.instances(gap):
        if condition.is_Relational and condition.has(*RANGED):
            for term, bound in (condition.args, condition.args[::-1]):
                if is_term(term) and gap.has(term):
                    yield gap.xreplace({term: bound})
