"""From a linear Gram problem that was not proved to a witness."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice, takewhile

import sympy as sp

from numeric.instances.values import Concrete, exact
from proofs_checks.kernel.evidence import Witness
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.vectors.worst_cases import Placement, placements, worst_cases
from proofs_checks.sorts.witnesses.samples import witness_at
from symbolic.algebra.polynomials import Intractable
from symbolic.core.budget import Budget
from symbolic.matrices.declared import DeclaredMatrix
from symbolic.vectors.gram import Vectors
from symbolic.vectors.linear import Program

_MOST_CASES = 3


def refutation(
    inquiry: Inquiry,
    vectors: Vectors,
    failed: list[Program],
    budget: Budget,
    written: Callable[[sp.Expr], sp.Expr] = lambda name: name,
    functions: Callable[[Placement], dict[str, Concrete]] | None = lambda _: {},
) -> tuple[Witness | None, bool]:
    """A witness from the programs that failed, and whether the facts in them cannot suffice.

    `written` gives a name of the claim in the terms of `vectors`. Without `functions`, which
    gives their tables, no witness is looked for.
    """
    is_hopeless, share = False, budget.at_most(budget.remaining / 2)
    for program in failed:
        with suppress(Intractable):
            for case in islice(worst_cases(program, share), _MOST_CASES):
                is_hopeless |= program.is_complete and not vectors.scalars.norms
                if inquiry.problem.is_lemma or not budget.searching or functions is None:
                    return None, is_hopeless
                for placed in takewhile(lambda _: not share.spent, placements(vectors, case)):
                    if witness := _witness(inquiry, placed, written, functions(placed)):
                        return witness, True
                if not program.is_complete:
                    break
    return None, is_hopeless


def _witness(
    inquiry: Inquiry,
    placed: Placement,
    written: Callable[[sp.Expr], sp.Expr],
    functions: dict[str, Concrete],
) -> Witness | None:
    problem, instance = inquiry.problem, dict(functions)
    point = {x: placed.numbers.get(x, sp.S.One) for x in problem.symbols}
    for atom in problem.parts.atoms(DeclaredMatrix):
        column = atom.func(*atom.args[:4], 0, *atom.args[5:])
        size, columns = column.shape
        if columns != 1 or (atom.arguments and atom.name not in functions):
            raise Intractable
        point |= {size: sp.Integer(placed.dimension)} if size.is_Symbol else {}
        if atom.name not in functions:
            instance[atom.name] = exact(placed.vector(written(column)))
    return witness_at(inquiry, point, instance)
