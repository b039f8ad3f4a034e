"""A relation as it was written, and its truth at a sample by two evaluators that share no code."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy as sp

from numeric.balls.digits import digits
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.direct.interpreter import Interpreter, Valueless
from numeric.sampling.trial import Truth, truth_at
from proofs_checks.kernel.evidence import Sample
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.statements import Problem, Statement
from symbolic.language.tree import Chain, Node
from symbolic.matrices.declared import Expectation
from symbolic.meaning.reader import Reader
from symbolic.meaning.reading import Context
from symbolic.printing.from_sympy import to_tree

_SECONDS_FOR_ARB, _SECONDS_FOR_MPMATH, _SECONDS_FOR_SIDES = 4.0, 0.2, 1.0
_SECONDS_FOR_A_MEAN = 1.0
_SIDE_DIGITS = (15, 40, 120, 400)
_SHORT_FRACTION_BITS = 100

Sides = tuple[str | None, str | None]


@dataclass(frozen=True, kw_only=True)
class Written:
    """mpmath interprets `tree` in its `context`. Arb encloses `problem`, which is that tree read.

    `edges` gives samples at the edges and special values of the domain. `relies_on` names the
    written arguments behind a theory's formulas.
    """

    tree: Node
    context: Context
    problem: Problem
    edges: Callable[[Budget], Iterable[Sample]]
    relies_on: tuple[str, ...] = ()

    def by_arb(self, sample: Sample) -> Truth:
        own = self._own(sample)

        def evaluate() -> Truth:
            return truth_at(self.problem.map(own.exactly), own.point, own.rules)

        return attempt(evaluate, _SECONDS_FOR_ARB) or Truth.UNKNOWN

    def by_mpmath(self, sample: Sample, seconds: float | None = None) -> Truth:
        if seconds is None:
            is_mean = self.problem.statement.has(Expectation)
            seconds = _SECONDS_FOR_A_MEAN if is_mean else _SECONDS_FOR_MPMATH
        values = {
            x.name: Fraction(value.p, value.q) if value.is_Rational else to_tree(value)
            for x, value in sample.point.items()
        }
        at = Interpreter(self.context.scope, values, objects=sample.objects, seconds=seconds)
        try:
            met = {at.holds(assumption) for assumption in self.context.assumed}
        except Valueless:
            return Truth.OUTSIDE
        if False in met:
            return Truth.OUTSIDE
        try:
            holds = at.holds(self.tree)
        except Valueless:
            return Truth.UNKNOWN if None in met else Truth.UNDEFINED
        if holds is None or (None in met and not holds):
            return Truth.UNKNOWN
        return Truth.HOLDS if holds else Truth.FAILS

    def exact_sides(self, sample: Sample) -> Sides | None:
        """Both sides if they are rational; None in place of each if they are too long to show."""
        own, statement = self._own(sample), self.problem.statement
        rational = Encloser(own.point, bits=64, rules=own.rules).rational
        try:
            left, right = rational(statement.left), rational(statement.right)
        except (Undefined, Unsupported):
            return None
        if left is None or right is None:
            return None
        is_short = max(left.height_bits(), right.height_bits()) < _SHORT_FRACTION_BITS
        return (str(left), str(right)) if is_short else (None, None)

    def matrix_sides(self, sample: Sample) -> Sides | None:
        """The entries of both sides, for a relation between vectors or matrices."""
        if sample.shown is None or not isinstance(self.tree, Chain):
            return None
        with suppress(InputError, ArithmeticError, Unsupported):
            left, right = map(Reader(self.context.scope).value, self.tree.operands)
            if left.shape or right.shape:
                return sample.shown(left), sample.shown(right)
        return None

    def sides(self, sample: Sample) -> Sides:
        return sides_at(self.problem.statement, self._own(sample))

    def _own(self, sample: Sample) -> Sample:
        """A method may have used symbols that know more, such as a sign, under the same names."""
        values = {symbol.name: value for symbol, value in sample.point.items()}
        own = {x: values[x.name] for x in self.problem.symbols if x.name in values}
        return replace(sample, point={**sample.point, **own})


def sides_at(statement: Statement, sample: Sample) -> Sides:
    """Both sides, to enough digits to tell them apart if they differ."""
    statement, shown = statement.map(sample.exactly), list[Sides]()

    def refine() -> None:
        for count in _SIDE_DIGITS:
            left, right = (_digits(s, sample, count) for s in (statement.left, statement.right))
            if not shown or (left != right and left and right):
                shown.append((left, right))
            if left != right or left is None:
                return

    attempt(refine, _SECONDS_FOR_SIDES)
    return shown[-1] if shown else (None, None)


def _digits(side: sp.Expr, sample: Sample, count: int) -> str | None:
    with suppress(InputError, Undefined, Unsupported):
        return digits(side, sample.point, count, rules=sample.rules)
    return None
