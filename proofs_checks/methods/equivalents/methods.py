"""The symbolic layer for claims about random matrices."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import sympy as sp

from numeric.balls.digits import digits, truth
from numeric.balls.errors import Undefined, Unsupported
from numeric.equivalents.enclosures import equivalent_rules
from numeric.fast.certified import without_infinities
from numeric.spectra.spectrum import Setting
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Stuck, Witness
from proofs_checks.methods.comparisons.side_conditions import proves
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.spectra.proof import prove_in_regimes
from proofs_checks.methods.spectra.theory import mild_settings, model_theory
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Equivalence, Problem
from symbolic.equivalents.accuracy import ErrorOrder
from symbolic.equivalents.equivalent import EquivalentFinder
from symbolic.equivalents.growth import Growth, GrowthTerm, NoLeadingTerm
from symbolic.equivalents.identities import vanishes
from symbolic.equivalents.naming import described
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.matrices.nodes import MatrixTrace
from symbolic.matrices.spectral import FixedPoint
from symbolic.modelling.model import is_random
from symbolic.modelling.question import Question
from symbolic.spectral.fixed_points import join_chains

FIRST_ORDER = "the first-order equivalent of a sample covariance's resolvent"

_BY_CALCULUS = Step(Rule.ORACLE, None, oracle=FIRST_ORDER)
_MOST_BITS = 512
_DIGITS = 8


def by_calculus(inquiry: Inquiry, budget: Budget) -> Iterator[Evidence]:
    question = model_theory(inquiry).question
    if not (question.model.covariances and (settings := inquiry.shared(mild_settings))):
        return
    if isinstance(question.problem.statement, Equivalence):
        yield check_equivalence(question, budget, settings)


def check_equivalence(question: Question, budget: Budget, settings: Sequence[Setting]) -> Evidence:
    """Derive the equivalents of both sides of `random ~ formula` and compare their leading terms.

    `settings` meet the assumptions. They supply a witness, and show that a term is not 0.
    """
    try:
        found = attempt(_EquivalenceCheck(question, budget, settings).check, budget.remaining)
    except OutsideCalculus as error:
        return Stuck(detail=error.rule)
    return found or Stuck(detail="The derivation ran out of time.")


def _follow(conditions: Iterable[sp.Basic], question: Question, budget: Budget) -> bool:
    """Whether the conditions, on scalars, hold wherever the assumptions do."""
    assumed = [a for a in map(question.theory, question.problem.assumptions) if _is_scalar(a)]
    needed = {question.theory(condition) for condition in conditions} - {sp.true, *assumed}
    return all(c is not sp.false and _is_scalar(c) and proves(c, assumed, budget) for c in needed)


def _is_scalar(condition: sp.Basic) -> bool:
    return not (is_random(condition) or condition.has(EigenvalueBinder, MatrixTrace))


class _EquivalenceCheck:
    def __init__(self, question: Question, budget: Budget, settings: Sequence[Setting]) -> None:
        self._question, self._budget = question, budget
        self._settings = settings
        self._derivation = EquivalentFinder(question.model)
        self._growth = Growth(question.model, self._cancels)
        self._rules = cache(equivalent_rules)

    def check(self) -> Evidence:
        statement = self._question.problem.statement
        sides = (statement.left, statement.right)
        formulas = [self._formula(side) for side in sides]
        try:
            for side in filter(is_random, sides):
                ErrorOrder(self._growth, self._formula).require(side)
            left, right = map(self._growth.leading, formulas)
        except NoLeadingTerm:
            return self._undecided(
                "The orders of growth could not be told. A ridge must grow with the problem, so"
                " write n*c for a constant one, or give it a name."
            )
        refutation = self._refutation(left, right)
        return self._proof(left, right) if refutation is None else refutation

    def _formula(self, side: sp.Expr) -> sp.Expr:
        return join_chains(self._derivation.formula(side))

    def _refutation(self, left: GrowthTerm, right: GrowthTerm) -> Evidence | None:
        differ = (
            sp.Ne(left.coefficient, right.coefficient) if left.order == right.order else sp.true
        )
        sizable = [sp.Ne(t.coefficient, 0) for t in (left, right) if t.order is not -sp.oo]
        for setting in self._settings:
            if all(
                self._holds(c, setting) for c in (*self._derivation.conditions, differ, *sizable)
            ):
                return self._refuted(left, right, setting)
        return None

    def _refuted(self, left: GrowthTerm, right: GrowthTerm, setting: Setting) -> Evidence:
        orders = ["0" if t.order is -sp.oo else f"m^{t.order}" for t in (left, right)]
        detail = "The leading terms of the two sides differ."
        if left.order != right.order:
            detail = f"As the problem grows m-fold, the sides are like {orders[0]} and {orders[1]}."
        values = [
            digits(formula, setting.values, _DIGITS, rules=self._rules(setting))
            for formula in (without_infinities(t.coefficient, setting) for t in (left, right))
        ]
        return Witness(
            Sample(setting.values, setting.texts),
            _BY_CALCULUS,
            (values[0], values[1]),
            detail=detail,
            hints=self._derived(),
            relies_on=(FIRST_ORDER,),
        )

    def _proof(self, left: GrowthTerm, right: GrowthTerm) -> Evidence:
        conditions = self._derivation.conditions
        if not _follow(conditions, self._question, self._budget):
            needs = described(sp.And(*conditions), self._question.model)
            return self._undecided(f"The equivalent needs {needs}. Add that to the assumptions.")
        nonzero = sp.Ne(left.coefficient, 0)
        if not (self._settings and all(self._holds(nonzero, s) for s in self._settings)):
            return self._undecided("The leading term is not known to be finite and other than 0.")
        if left.order != right.order or not self._is_zero(left.coefficient - right.coefficient):
            return self._undecided("Algebra did not show that the leading terms are equal.")
        how = f"Both sides grow like m^{left.order}, with equal terms."
        return Proof(
            Step(Rule.RING, None, how, (_BY_CALCULUS,)),
            detail="The sides have the same leading term, wherever it is finite and not 0.",
            lines=self._derived(),
            relies_on=(FIRST_ORDER,),
        )

    def _undecided(self, detail: str) -> Stuck:
        return Stuck(detail=detail, hints=self._derived())

    def _derived(self) -> tuple[str, ...]:
        statement, model = self._question.problem.statement, self._question.model
        return tuple(
            f"The {place} side has the equivalent {described(self._formula(side), model)}."
            for place, side in (("left", statement.left), ("right", statement.right))
            if is_random(side)
        )

    def _cancels(self, formula: sp.Expr) -> bool:
        if any(self._holds(sp.Ne(formula, 0), setting) for setting in self._settings):
            return False
        if self._is_zero(formula):
            return True
        raise NoLeadingTerm(formula)

    def _is_zero(self, formula: sp.Expr) -> bool:
        question = self._question
        at_lets = question.theory(formula)
        if vanishes(formula, question.model) or vanishes(at_lets, question.model):
            return True
        assumptions = map(question.theory, question.problem.assumptions)
        problem = Problem(
            statement=Comparison(at_lets, sp.S.Zero, "=="),
            assumptions=tuple(a for a in assumptions if not is_random(a)),
        )
        has_zeros = any(map(_has_zeros, self._settings))
        return (
            not at_lets.has(MatrixTrace, FixedPoint, sp.nan, sp.zoo)
            and prove_in_regimes(problem, self._budget, has_zeros=has_zeros) is not None
        )

    def _holds(self, condition: sp.Basic, setting: Setting) -> bool:
        """Whether the condition is certainly defined and true in the setting."""
        try:
            condition = without_infinities(condition, setting)
            rules = self._rules(setting)
            return truth(condition, setting.values, rules=rules, max_bits=_MOST_BITS) is True
        except (Undefined, Unsupported, InputError, TypeError):
            return False


def _has_zeros(setting: Setting) -> bool:
    eigenvalues = setting.spectrum.eigenvalues if setting.spectrum else sp.S.One
    return not (
        eigenvalues.min() > 0 if isinstance(eigenvalues, np.ndarray) else eigenvalues.is_positive
    )
