"""A sum of bounded terms against the explicit sum of their bounds, such as a geometric one."""

import sympy as sp

from proofs_checks.sorts.functionals.convexity import ranges_in
from proofs_checks.sorts.functionals.facts import Facts
from proofs_checks.sorts.functionals.moments import families_in
from proofs_checks.sorts.functionals.strategies import term_by_term
from proofs_checks.sorts.lemmas import lemma
from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, Constraint, brief
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.functionals.functional import SUMS, Functional, outermost
from symbolic.matrices.declared import has_sorts

_SECONDS = 1.0


def by_explicit_terms(goal: sp.Basic, facts: Facts) -> Step | None:
    claim, nodes = Constraint.of(goal), set(filter(has_sorts, outermost(goal, SUMS)))
    if claim.signs not in (POSITIVE, NONNEGATIVE) or len(nodes) != 1:
        return None
    (node,), work = nodes, facts.work
    if has_sorts(claim.expr.xreplace({node: sp.Dummy()})):
        return None
    functional, body = Functional.apart(node)
    family = families_in(sp.Tuple(node), facts)[0]
    body, plain = family.functional.own(functional, body), [*filter(_is_plain, facts.ground)]
    for point, *ends in ranges_in(family):
        for end in reversed(ends):
            total = family.functional(body.xreplace({point: end}))
            gap = claim.expr.xreplace({node: total})
            if has_sorts(gap) or not facts.has_value(gap):
                continue
            stronger = Constraint(gap, claim.signs).relation
            link = term_by_term(relation(claim.expr - gap, ">=", 0), facts.changed(at_length=False))
            share = work.budget.at_most(_SECONDS * work.budget.scale)
            if link and (proof := lemma(work.simpler.inquiry, stronger, plain, share)):
                how = f"With {brief(end)} for {brief(point)}, the sum is explicit"
                return Step(Rule.MONOTONE, None, how, (link, proof), link.method)
    return None


def _is_plain(condition: sp.Basic) -> bool:
    return not has_sorts(condition)
