"""Help with a refuted claim: where it does hold, and single slips whose repair makes it hold."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy as sp

from proofs_checks.engine.deciding import theory_of
from proofs_checks.engine.driver import solve
from proofs_checks.engine.repairs import Repair, regions, repairs, repairs_at_instances
from proofs_checks.kernel.evidence import (
    Proof,
    decides,
    strongest,
)
from proofs_checks.methods.totals.methods import true_values
from proofs_checks.sorts.extrema.best_constant import best_constant_hints
from proofs_checks.studies.study import Study
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import InputError
from symbolic.core.statements import Comparison, Problem
from symbolic.language.heads import as_stated, definition
from symbolic.language.tree import names
from symbolic.matrices.declared import Declared
from symbolic.meaning.reading import Context
from symbolic.meaning.slips import slips
from symbolic.meaning.statements import Link
from symbolic.modelling.model import is_random
from symbolic.printing.text import to_text
from symbolic.spectral.lowering import in_formulas, in_radicals

_SECONDS = {Effort.QUICK: 0.5, Effort.NORMAL: 2.0, Effort.THOROUGH: 20.0}
_SLIPS_IN_EACH_LET = 40

Candidate = tuple[str, Context, Problem]


def hints_for(link: Link, study: Study, budget: Budget) -> Iterator[str]:
    """Only what has itself been checked is offered. A random claim's layer names its own fix."""
    if is_random(link.problem.parts):
        return
    seconds = _SECONDS[budget.effort]
    if link.problem.parts.atoms(Declared):
        share = budget.at_most(seconds)
        variants = ((text, p) for text, _, p in _candidates(link, study.context, share))
        if study.model is None:
            yield from _offered(
                attempt(lambda: repairs_at_instances(link.problem, variants, share), 2 * seconds)
            )
        return
    plain = as_plain(study.context, link.problem)
    if plain is not None and plain.statement.has(sp.Sum, sp.Product, sp.Integral):
        yield from attempt(lambda: true_values(plain, budget.at_most(seconds)), seconds) or ()
    if plain is not None:
        share = budget.at_most(seconds)
        yield from attempt(lambda: regions(plain, share), 2 * seconds) or ()
        constants = best_constant_hints(plain, solve, budget.at_most(seconds))
        yield from attempt(lambda: tuple(constants), 2 * seconds) or ()
    share = budget.at_most(seconds)
    candidates = _candidates(link, study.context, share)
    statement = link.problem.statement
    if plain is None and isinstance(statement, Comparison) and statement.operator != "==":
        return  # Many slips make an inequality true by making it useless.
    if plain is None:
        found = attempt(lambda: tuple(islice(_checked(candidates, study, share), 1)), 2 * seconds)
    else:
        lowered = ((text, as_plain(context, problem)) for text, context, problem in candidates)
        usable = ((text, problem) for text, problem in lowered if problem is not None)
        found = attempt(lambda: repairs(plain, usable, share), 2 * seconds)
    yield from _offered(found)


def _offered(found: tuple[Repair, ...] | None) -> Iterator[str]:
    for repair in found or ():
        standing = "proved" if repair.is_proved else "supported"
        yield f"One change repairs it ({standing}): {repair.text}"


def as_plain(context: Context, problem: Problem) -> Problem | None:
    """The problem as a comparison of real numbers that can be evaluated at a point."""
    plain = in_radicals(in_formulas(context.question(problem))) if context.scope.model else problem
    if plain is None or not isinstance(plain.statement, Comparison):
        return None
    return None if plain.statement.has(sp.Limit) else plain


def _candidates(link: Link, context: Context, budget: Budget) -> Iterator[Candidate]:
    scope = context.scope
    changes = [
        (to_text(slip.tree), context, slip.tree) for slip in slips(link.tree, context.notation)
    ]
    parameters = [symbol.name for symbol in context.fixed]
    for name in sorted(
        scope.reached_from([*names(link.tree), *parameters]) & set(scope.definitions)
    ):
        head, body = as_stated(name, scope.definitions[name])
        for slip in islice(slips(body), _SLIPS_IN_EACH_LET):
            with suppress(InputError):
                slipped = definition(head, slip.tree)[1]
                changed = replace(scope, definitions={**scope.definitions, name: slipped})
                text = f"let {to_text(head)} = {to_text(slip.tree)}"
                changes.append((text, replace(context, scope=changed), link.tree))
    for text, changed_context, tree in changes:
        if budget.spent:
            return
        with suppress(InputError, TypeError):
            (candidate,) = changed_context.links(tree)
            yield text, changed_context, candidate.problem


def _checked(candidates: Iterator[Candidate], study: Study, budget: Budget) -> Iterator[Repair]:
    for text, context, problem in candidates:
        with suppress(InputError):
            theory = theory_of(problem, replace(study, context=context))
            found = strongest(solve(problem, budget, theory))
            if isinstance(found, Proof) and decides(found):
                yield Repair(text, is_proved=True)
