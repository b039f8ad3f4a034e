"""Declared names as the theory of one relation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import sympy as sp

from numeric.candidates.layout import Subject
from numeric.candidates.moves import length_of
from numeric.sampling.trial import Truth
from proofs_checks.kernel.evidence import Sample
from proofs_checks.sorts.witnesses.search import InstanceSearch
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.statements import Comparison, Problem
from symbolic.language.tree import names
from symbolic.matrices.declared import Declared
from symbolic.meaning.reader import Reader
from symbolic.meaning.sorts import declared_value

_EDGE_STAGES = 3


@dataclass(frozen=True)
class DeclaredTheory:
    subject: Subject
    relies_on: tuple[str, ...] = ()

    @staticmethod
    def of(problem: Problem, study: Study) -> "DeclaredTheory":
        context, scope = study.context, study.context.scope
        present = {node.name for node in problem.parts.atoms(Declared)}
        written = scope.reached_from(n for t in (*study.trees, *context.assumed) for n in names(t))
        cancelled = [
            declared_value(Reader(scope), name, *[sp.S.One] * declared.is_sequence).expression
            for name, declared in scope.declarations.items()
            if name in written - present and not (declared.is_function or declared.is_random)
        ]
        return DeclaredTheory(Subject(problem, tuple(n.xreplace(context.fixed) for n in cancelled)))

    @property
    def problem(self) -> Problem:
        return self.subject.problem

    def edges(self, budget: Budget) -> Iterator[Sample]:
        """At the smallest sizes: the emptiest instance, which is singular, and a full one."""
        if not isinstance(self.problem.statement, Comparison):
            return
        search = InstanceSearch(self.subject, budget)
        for stage in islice(search.stages.small(), _EDGE_STAGES):
            if (scores := search.screen(stage)) is not None and scores.is_inside.any():
                rows = scores.coordinates[scores.is_inside]
                for row in rows[length_of(rows).argsort()[[0, len(rows) // 2]]]:
                    truth, sample = search.exact_at(stage, row) or (Truth.UNKNOWN, None)
                    if sample is not None and truth not in (Truth.OUTSIDE, Truth.UNKNOWN):
                        yield sample
