"""Guesses at a claim that is strong enough to serve as its own hypothesis. None is trusted."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.functionals.facts import Facts
from symbolic.algebra.constraints import ZERO, Constraint
from symbolic.functionals.functional import RANGED, distributed, is_term, outermost
from symbolic.functionals.instances import indices_in
from symbolic.functionals.naming import has_functionals
from symbolic.matrices.declared import Declared


def stronger_gaps(claim: Constraint, n: sp.Symbol, first: sp.Expr, facts: Facts) -> list[sp.Expr]:
    """The claim's own gap, and gaps that may be smaller."""
    if claim.signs == ZERO:
        return [claim.expr]
    tight = [claim.expr, *tightened(claim.expr, facts, first, first + 1)]
    potentials = [gap - p for gap in tight for p in _potentials(gap, n, first)]
    at_the_end = tightened(claim.expr, facts, n + 1)
    gaps = [*potentials, *tight[1:], *at_the_end, *_unfolded(claim.expr, facts)]
    return list(dict.fromkeys([claim.expr, *gaps]))


def tightened(gap: sp.Expr, facts: Facts, *indices: sp.Expr) -> Iterator[sp.Expr]:
    """With a bound, as D in norm(x[1] - u) <= D, replaced by the quantity that it bounds."""
    for condition in (*facts.ground, *facts.instances(sp.Tuple(), also=indices)):
        if condition.is_Relational and condition.rel_op != "!=" and has_functionals(condition):
            for name, quantity in (condition.args, condition.args[::-1]):
                if name.free_symbols and not has_functionals(name) and gap.has(name):
                    yield gap.xreplace({name: quantity})


def _potentials(gap: sp.Expr, n: sp.Symbol, first: sp.Expr) -> Iterator[sp.Expr]:
    """What the gap says of the first terms, said of the terms at n or at n + 1."""
    parts = [
        term
        for term in sp.Add.make_args(distributed(gap))
        if not term.has(*RANGED) and any(index.is_Integer for index in indices_in(term))
    ]
    starts = sp.Add(*parts)
    terms = [t for t in starts.atoms(Declared) if is_term(t) and t.arguments[0].is_Integer]
    ends = [node.args[1] for node in outermost(gap, RANGED)]
    shifts = [high + 1 - low for _, low, high in ends] or [
        n - least for least in indices_in(starts)
    ]
    for shift in dict.fromkeys(shifts) if parts else ():
        moved = {t: t.func(*t.args[:-1], sp.Tuple(t.arguments[0] + shift)) for t in terms}
        yield starts.xreplace(moved)


def _unfolded(gap: sp.Expr, facts: Facts) -> Iterator[sp.Expr]:
    """With a term replaced by the sum that bounds it, as in Gronwall's lemma."""
    for condition in facts.instances(gap):
        if condition.is_Relational and condition.has(*RANGED):
            for term, bound in (condition.args, condition.args[::-1]):
                if is_term(term) and gap.has(term):
                    yield gap.xreplace({term: bound})
