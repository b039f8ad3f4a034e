"""A problem without its means under named laws, and the way back for evidence about that."""

from contextlib import suppress
from dataclasses import replace

import sympy as sp

from proofs_checks.kernel.evidence import Evidence, Witness, restated
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.sorts.laws.totals import evaluated
from proofs_checks.sorts.lemmas import completed, lemma
from symbolic.algebra.constraints import brief
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.evident import BINDERS
from symbolic.core.nodes import Cases, own
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.core.statements import Comparison, Obligation, Problem
from symbolic.laws.densities import against_density
from symbolic.laws.means import Means
from symbolic.laws.variables import MEANS, has_named_laws, variables
from symbolic.matrices.declared import Expectation, ForAll, Independent

NO_MEAN = "a mean that does not exist"
_SECONDS_FOR_A_CONDITION = 0.5


class Reduction:
    """`needed` holds the conditions under which the means taken so far exist."""

    def __init__(self, inquiry: Inquiry, budget: Budget, *assumed: sp.Basic) -> None:
        self.inquiry, self.budget = inquiry, budget
        self.stated = (inquiry.theory or inquiry).problem
        given = (*self.stated.assumptions, *assumed)
        self._assumptions = [a for a in given if not (variables(a) or a.has(*MEANS))]
        self.means = Means(self._holds, self._total)
        self.needed: list[sp.Basic] = []
        self.is_closed = True
        self._steps: list[Step] = []
        self._values: dict[sp.Basic, sp.Basic] = {}
        # What stands for an obligation's parts when Arb rechecks a witness. It is no equivalence.
        self._stand_ins: dict[sp.Basic, sp.Basic] = {}

    @property
    def step(self) -> Step:
        rules = (Step(Rule.ORACLE, None, oracle=name) for name in sorted(self.means.used))
        facts = (
            Step(Rule.SUBSTITUTE, None, f"{brief(node)} is {brief(value)}")
            for node, value in self._values.items()
            if isinstance(node, MEANS)
        )
        return Step(Rule.SUBSTITUTE, None, "", (*facts, *rules, *map(silent, self._steps)))

    def _holds(self, condition: sp.Basic) -> bool:
        if condition in (sp.true, sp.false):
            return bool(condition)
        share = self.budget.at_most(_SECONDS_FOR_A_CONDITION)
        proof = lemma(self.inquiry, condition, self._assumptions, share)
        self._steps += [proof] if proof else []
        return proof is not None

    def _total(self, totals: sp.Expr, is_convergent: bool) -> sp.Expr:
        found = evaluated(totals, self._assumptions, self.budget, is_convergent=is_convergent)
        self._steps += found.steps
        self.needed += [] if found.converges is sp.true else [found.converges]
        self.is_closed &= found.value != totals or not totals.has(*BINDERS)
        return found.value

    def without_means(self, part: sp.Basic) -> sp.Basic:
        """Means of variables without a named law stay."""
        if part in self._values or not part.has(*MEANS):
            return self._values.get(part, part)
        parts = [self.without_means(inner) for inner in part.args]
        if part.is_Relational:
            return relation(parts[0], part.rel_op, parts[1])
        if not (isinstance(part, MEANS) and has_named_laws(parts[0])) or _has_bound_twin(parts[0]):
            return own(part.func(*parts))
        self._values[part] = self.means(parts[0])
        return self._values[part]

    def _chance_of_failing(self, condition: sp.Basic) -> sp.Expr:
        if condition.has(ForAll, Independent):
            raise OutOfReach
        return self.without_means(Expectation(Cases((1, ~condition), (0, True))))

    def _almost_surely(self, condition: sp.Basic) -> sp.Basic:
        if not (variables(condition) and has_named_laws(condition)):
            return self.without_means(condition)
        if isinstance(condition, Independent) and _share_no_name(condition.args):
            self._values[condition] = sp.true
        elif not self._holds(plain := self.without_means(condition)):
            self._values[condition] = relation(self._chance_of_failing(plain), "<=", 0)
        return self._values.setdefault(condition, sp.true)

    def _obligation(self, obligation: Obligation) -> Obligation:
        parts = sp.Tuple(obligation.condition, *obligation.given)
        if not (variables(parts) and has_named_laws(parts)):
            return obligation.map(self.without_means)
        if obligation.bound or obligation.near:
            if not self._holds(obligation.condition):
                raise OutOfReach(f"It could not rule out {obligation.reason}.")
            condition = sp.true
        else:
            condition = self._almost_surely(obligation.outright)
        self._stand_ins |= dict.fromkeys(filter(variables, obligation.given), sp.true)
        self._stand_ins[obligation.condition] = condition
        return Obligation(
            condition=condition, reason=f"{obligation.reason} with positive probability"
        )

    def problem(self) -> Problem:
        """It is equivalent, but that it may have no value where only a part of a mean has none."""
        problem = self.stated
        statement = problem.statement.map(self.without_means)
        sides = sp.Tuple(statement.left, statement.right)
        if variables(sides) and has_named_laws(sides) and isinstance(statement, Comparison):
            holds = relation(statement.left, statement.operator, statement.right)
            statement = Comparison(self._chance_of_failing(holds), sp.S.Zero, "<=")
        assumptions = tuple(map(self._almost_surely, problem.assumptions))
        obligations = [self._obligation(obligation) for obligation in problem.obligations]
        for condition in self.needed:
            if not condition.free_symbols <= set(problem.symbols) or problem.is_lemma:
                raise OutOfReach("It was not shown that a mean in the claim exists.")
            obligations.append(Obligation(condition=condition, reason=NO_MEAN))
        changed = replace(
            problem, statement=statement, assumptions=assumptions, obligations=tuple(obligations)
        )
        return changed.map(lambda part: part)

    def completed(self, step: Step) -> Evidence:
        """As for any sort, with a point of the domain and its obligations in plain terms."""
        stated = self.stated
        problem = replace(
            stated,
            assumptions=tuple(map(self._almost_surely, stated.assumptions)),
            obligations=tuple(map(self._obligation, stated.obligations)),
        )
        return completed(replace(self.inquiry, problem=problem.map(lambda part: part)), step)

    def back(self, evidence: Evidence) -> Evidence:
        if isinstance(evidence, Witness):
            sample = evidence.sample
            names = {symbol.name for symbol in sample.point}
            idle = {x: sp.S.One for x in self.stated.symbols if x.name not in names}

            def exactly(part: sp.Basic) -> sp.Basic:
                return sample.exactly(self._by_definition(part))

            whole = replace(sample, point={**sample.point, **idle}, exactly=exactly)
            evidence = replace(evidence, sample=whole)
        return restated(evidence, self.step)

    def _by_definition(self, part: sp.Basic) -> sp.Basic:
        """For Arb: a mean over one number as its integral or sum, and any other as its value."""
        direct = self._values | self._stand_ins
        for node in self._values:
            named = variables(node.args[0]) if isinstance(node, Expectation) else set()
            if len(named) == 1 and (one := named.pop()).is_commutative and not one.arguments:
                with suppress(OutOfReach):
                    direct[node] = against_density(node.args[0].xreplace(self._values), one)
        return part.xreplace(direct)


def _has_bound_twin(body: sp.Expr) -> bool:
    """Whether a name is also bound by an inner mean, where no value may be put in for it."""
    inner = sp.Tuple(*(mean.args[0] for mean in body.atoms(*MEANS)))
    return not _share_no_name((body, inner))


def _share_no_name(quantities: tuple[sp.Expr, ...]) -> bool:
    names = [name for quantity in quantities for name in {v.name for v in variables(quantity)}]
    return len(names) == len(set(names))


def silent(step: Step) -> Step:
    """A step without its sentences, which speak of symbols that the user never saw."""
    return replace(step, data="", premises=tuple(map(silent, step.premises)))
