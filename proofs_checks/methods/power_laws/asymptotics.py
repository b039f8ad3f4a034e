"""A rate, or a comparison of limits, on a power-law spectrum: does it hold in a given case?"""

from dataclasses import dataclass, replace

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Undefined, Unsupported
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from proofs_checks.methods.comparisons.side_conditions import proves
from symbolic.asymptotics.cases import Case
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Sign
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Comparison, Point, Problem, Rate
from symbolic.printing.from_sympy import expression_text
from symbolic.spectral.power_laws.expansion import LeadingTerms
from symbolic.spectral.power_laws.leading import Leading, limit_of
from symbolic.spectral.power_laws.power_laws import PowerLawSums
from symbolic.spectral.power_laws.sequences import PowerSequence
from symbolic.spectral.power_laws.verdicts import closed_form, orders_agree

_SECONDS_A_CONSTANT = 2.0


@dataclass(frozen=True, kw_only=True)
class LeadingSides:
    """`left` and `right` are the two sides' leading behaviour, in the claim language."""

    holds: bool
    left: str
    right: str


@dataclass(frozen=True)
class PowerLawProblem:
    """A problem in the theory's formulas, and the spectrum that its sums run over."""

    problem: Problem
    spectrum: Spectrum

    @property
    def moving(self) -> set[sp.Symbol]:
        statement = self.problem.statement
        return {statement.variable} if isinstance(statement, Rate) else set()

    @property
    def parameters(self) -> list[sp.Symbol]:
        """The symbols that stay fixed in the limit."""
        return sorted({*self.problem.symbols, *self.spectrum.symbols} - self.moving, key=str)

    @property
    def standing_assumptions(self) -> tuple[sp.Basic, ...]:
        """The assumptions on the parameters alone. Leaving the others out claims more."""
        return tuple(a for a in self.problem.assumptions if not self._is_asymptotic(a))

    def at(self, point: Point) -> "PowerLawProblem":
        problem = self.problem.map(lambda part: part.xreplace(dict(point)))
        return PowerLawProblem(problem, self.spectrum.at(point))

    def settle(self, case: Case) -> LeadingSides:
        """Whether the statement holds throughout the case, or fails throughout it."""
        sums = sums_of(self.spectrum, case)
        statement = self.problem.statement
        if isinstance(statement, Rate):
            finding = self._rate(statement, sums)
        elif isinstance(statement, Comparison):
            finding = self._limits(statement, sums)
        else:
            raise OutOfReach("Only rates and limits have power-law exponents.")
        self._require_defined(sums)
        return finding

    def reaches_limit(self, case: Case) -> bool:
        """Whether the assumptions left out of `standing_assumptions` hold near the limit."""
        sums = sums_of(self.spectrum, case)
        return all(
            self._holds(a, (), sums) for a in self.problem.assumptions if self._is_asymptotic(a)
        )

    def _is_asymptotic(self, condition: sp.Basic) -> bool:
        return bool(condition.has(*self.moving, EigenvalueBinder, sp.Limit))

    def _rate(self, rate: Rate, sums: PowerLawSums) -> LeadingSides:
        expansion = expansion_of(self.spectrum, sums, rate.variable, rate.point)
        left, right = expansion.leading(rate.left), expansion.leading(rate.right)
        if rate.left == 0:
            left = replace(right, coefficient=sp.S.Zero)
        holds = orders_agree(rate.kind, left, right, sums.case)
        if holds and rate.kind == "~":
            ratio = left.coefficient / right.coefficient
            holds = self._constants_meet(Comparison(ratio, sp.S.One, "=="), sums)
        left_text, right_text = (
            describe(term, sums, rate.variable, rate.point, constant=rate.kind == "~")
            for term in (left, right)
        )
        return LeadingSides(holds=holds, left=left_text, right=right_text)

    def _limits(self, comparison: Comparison, sums: PowerLawSums) -> LeadingSides:
        limits = comparison.map(lambda side: self.without_limits(side, sums))
        left, right = limits.left, limits.right
        if limits.has(sp.oo, -sp.oo, sp.nan, sp.zoo):
            ranks = [_infinite_rank(side) for side in (left, right)]
            holds = bool(sp.Rel(*ranks, comparison.operator))
        else:
            holds = self._constants_meet(limits, sums)
        texts = [_constant_text(sums.spelled_out(side)) for side in (left, right)]
        return LeadingSides(holds=holds, left=texts[0], right=texts[1])

    def without_limits(self, expression: sp.Basic, sums: PowerLawSums) -> sp.Basic:
        def value(limit: sp.Expr) -> sp.Expr:
            body, variable, point = limit.args[:3]
            term = expansion_of(self.spectrum, sums, variable, point).leading(body)
            return limit_of(term, sums.case)

        expression = rewrite_nodes(expression, sp.Limit, value)
        constant = expansion_of(self.spectrum, sums, sp.Dummy(), sp.oo)
        nodes = expression.atoms(EigenvalueBinder)
        return expression.xreplace({node: constant.leading(node).coefficient for node in nodes})

    def _constants_meet(self, comparison: Comparison, sums: PowerLawSums) -> bool:
        case = sums.case
        budget = case.budget.at_most(_SECONDS_A_CONSTANT)
        relation = sp.Rel(comparison.left, comparison.right, comparison.operator)
        if relation in (sp.true, sp.false):
            return bool(relation)
        if comparison.operator != "==" and proves(comparison, case.conditions, budget):
            return True
        values = comparison.map(lambda side: closed_form(sums.spelled_out(side)))
        known = None if values.free_symbols else self._truth(values)
        if known is not None:
            return known
        if not values.has(EigenvalueBinder) and proves(values, case.conditions, budget):
            return True
        raise OutOfReach("The orders agree, but the constants could not be compared.")

    def _truth(self, comparison: Comparison) -> bool | None:
        rules = spectral_rules(Setting(values={}, spectrum=self.spectrum))
        try:
            return truth(comparison, {}, rules=rules, max_bits=256)
        except (Undefined, Unsupported):
            return None

    def _require_defined(self, sums: PowerLawSums) -> None:
        for obligation in self.problem.obligations:
            if not self._holds(obligation.condition, obligation.near, sums):
                raise OutOfReach(f"The claim was not shown to be defined: {obligation.reason}.")

    def _holds(
        self, condition: sp.Basic, near: tuple[tuple[sp.Symbol, sp.Expr], ...], sums: PowerLawSums
    ) -> bool:
        statement, case = self.problem.statement, sums.case
        if not near and isinstance(statement, Rate):
            near = ((statement.variable, statement.point),)
        variable, point = near[-1] if near else (sp.Dummy(), sp.oo)
        if not condition.has(variable, EigenvalueBinder, sp.Limit):
            return proves(condition, case.conditions, case.budget.at_most(_SECONDS_A_CONSTANT))
        return expansion_of(self.spectrum, sums, variable, point).eventually(condition)


def power_law_of(part: object) -> PowerSequence | None:
    return PowerSequence.of(part, INDEX) if isinstance(part, sp.Expr) else None


def sums_of(spectrum: Spectrum, case: Case) -> PowerLawSums:
    return PowerLawSums(power_law_of(spectrum.eigenvalues), case)


def expansion_of(
    spectrum: Spectrum, sums: PowerLawSums, variable: sp.Symbol, point: sp.Expr
) -> LeadingTerms:
    if variable in spectrum.symbols:
        raise OutOfReach(f"The spectrum or the target moves with {variable}.")
    return LeadingTerms(sums, power_law_of(spectrum.target), variable, point)


def describe(
    term: Leading, sums: PowerLawSums, variable: sp.Symbol, point: sp.Expr, *, constant: bool
) -> str:
    """A leading term as Theta(order), or with its `constant` where that has a closed form."""
    t = Sign(point) * variable if point.is_infinite else 1 / (variable - point)
    order, coefficient = term.order(t), sums.spelled_out(term.coefficient)
    if constant and coefficient != 0 and not coefficient.has(sp.Dummy):
        return expression_text(coefficient * order)
    return f"{'o' if coefficient == 0 else 'Theta'}({expression_text(order)})"


def _constant_text(value: sp.Expr) -> str:
    return "a constant" if value.has(sp.Dummy) else expression_text(value)


def _infinite_rank(side: sp.Expr) -> int:
    """1 for oo, -1 for -oo and 0 for a finite value."""
    if side in (sp.oo, -sp.oo):
        return 1 if side is sp.oo else -1
    if side.has(sp.oo, -sp.oo, sp.nan, sp.zoo):
        raise OutOfReach("An infinite limit is part of a larger expression.")
    return 0
