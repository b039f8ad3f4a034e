"""Bounds on the first term of a recursion that every later term keeps."""

from collections.abc import Iterator

import sympy as sp

from proofs_checks.sorts.functionals.facts import Facts
from symbolic.algebra.constraints import brief
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.functionals.functional import is_term
from symbolic.functionals.instances import indices_in
from symbolic.matrices.declared import DeclaredNumber, ForAll


def invariants(facts: Facts) -> Iterator[Step]:
    """Each step's goal holds for all indices. Guesses are dropped until the rest hold."""
    t = sp.Dummy("t", integer=True)
    for first, guesses in _guesses(facts, t).items():
        guesses = [g for g in guesses if facts.knows(g.xreplace({t: first}))]
        while guesses:
            hypothesis = facts.assuming(t >= first, *guesses)
            proofs = {
                g: hypothesis.follows(g.xreplace({t: t + 1}), *guesses, reach=1) for g in guesses
            }
            if all(proofs.values()):
                always = ForAll(t, t >= first, sp.And(*guesses))
                how = f"By induction, {brief(always)}"
                yield Step(Rule.INDUCTION, always, how, tuple(filter(None, proofs.values())))
                break
            guesses = [guess for guess in guesses if proofs[guess]]


def _guesses(facts: Facts, t: sp.Symbol) -> dict[sp.Expr, list[sp.Basic]]:
    always = (
        assumption.args[2] for assumption in facts.conditions if isinstance(assumption, ForAll)
    )
    recursions = [part for part in always if len(indices_in(part)) > 1]
    names = {term.name for part in recursions for term in part.atoms(DeclaredNumber)}
    guesses: dict[sp.Expr, list[sp.Basic]] = {}
    for condition in facts.ground:
        for term in condition.args if condition.is_Relational else ():
            if is_term(term) and term.name in names and term.arguments[0].is_Integer:
                later = term.func(*term.args[:-1], sp.Tuple(t))
                other = condition.rhs if term == condition.lhs else condition.lhs
                found = [
                    relation(later, operator, end)
                    for end in (0, other)
                    for operator in (">", ">=", "<=")
                ]
                known = guesses.setdefault(term.arguments[0], [])
                known += [guess for guess in dict.fromkeys(found) if guess not in known]
    return guesses
