"""Whether a `for all` condition holds at an instance: at every index or point that it covers.

Near the listed terms it is evaluated. Beyond them, and at the points of a function, it becomes
a condition on real numbers, which the prover must show.
"""

from collections.abc import Iterator
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Encloser, Undefined
from numeric.instances.enclosures import InstanceEncloser, all_hold, outcomes
from numeric.instances.formulas import InEntries, Unwritable, with_arguments
from numeric.instances.values import TERM_INDEX, Draws, Terms
from proofs_checks.methods.comparisons.goals import goals_of
from proofs_checks.sorts.lemmas import prove_all
from symbolic.algebra.domain import Domain
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.evident import evident_signs
from symbolic.core.nodes import Sum
from symbolic.matrices import declared
from symbolic.matrices.declared import Declared, DeclaredMatrix, ForAll

_SECONDS_A_TAIL = 0.25
_MOST_CASES = 4000
_INDICES, _POINTS = (1, 2, 3, 5, 12, 60, 1000), (0, 1, -1, 100, -100, "1/10", "-1/10")


class Everywhere:
    """The rule for `ForAll`, for one instance beside one point."""

    def __init__(self, encloser: InstanceEncloser) -> None:
        self._encloser, self._instance = encloser, encloser.instance
        self._beyond: dict[object, bool | None] = {}
        self._steps: dict[sp.Symbol, sp.Symbol] = {}

    def __call__(self, node: ForAll, of: Encloser) -> bool | None:
        variables, guard, body = [], sp.S.true, node
        while isinstance(body, ForAll):
            variables.append(body.args[0])
            guard, body = guard & body.args[1], body.args[2]
        if not self._is_well_founded():
            return None
        try:
            cases = list(product(*(list(self._cases(x, node, of)) for x in variables)))
        except Unwritable:
            return None
        if len(cases) > _MOST_CASES:
            return None
        places = (dict(zip(variables, case, strict=True)) for case in cases)
        # Evaluation is quick, and finds most failures.
        ordered = sorted(places, key=lambda place: not _is_concrete(place))
        found = (outcomes(of, partial(self._holds, guard, body, place)) for place in ordered)
        return next((holds for each in found for _, _, holds in each if not holds), True)

    def _cases(self, variable: Any, node: ForAll, of: Encloser) -> Iterator[Any]:
        """Values, some in new symbols, that together are all that the variable may take."""
        if isinstance(variable, DeclaredMatrix):
            rows, columns = (self._encloser.whole(size, of) for size in variable.shape)
            yield sp.ImmutableMatrix(rows, columns, lambda *_: sp.Dummy("v", real=True))
        elif not variable.is_integer:
            yield variable
        else:
            low, high = self._window(variable, node, of)
            steps = self._steps.setdefault(variable, sp.Dummy("k", integer=True, positive=True))
            yield from (*map(sp.Integer, range(low, high + 1)), high + steps, low - steps)

    def _window(self, variable: sp.Symbol, node: ForAll, of: Encloser) -> tuple[int, int]:
        """Beyond it, a term that moves with the variable is neither listed nor a fixed one."""
        sequences = [each for each in self._instance.values() if isinstance(each, Terms)]
        ends, reach = [0, *(end for each in sequences for end in (each.first, each.last))], 0
        for term in (term for term in node.atoms(Declared) if term.is_any("sequence", "iid")):
            shift = of.rational(term.arguments[0].xreplace({variable: sp.S.Zero}))
            if shift is None and isinstance(self._instance.get(term.name), Draws):
                raise Unwritable
            if shift is not None and term.has(variable):
                reach = max(reach, abs(int(shift.floor())))
            elif shift is not None:
                ends.append(int(shift.floor()))
        sizes = (size for matrix in node.atoms(DeclaredMatrix) for size in matrix.shape)
        ends += (self._encloser.whole(size, of) for size in sizes if node.has(declared.Entry))
        if max(ends) - min(ends) + reach > _MOST_CASES:
            raise Unwritable
        return min(ends) - reach, max(ends) + reach

    def _holds(
        self, guard: sp.Basic, body: sp.Basic, place: dict[Any, Any], of: Encloser
    ) -> bool | None:
        if _is_concrete(place):
            at = of.at(place)
            if (is_covered := at.holds(guard)) is False:
                return True
            try:
                holds = all_hold(
                    self._is_by_construction(part, place, of) or at.holds(part)
                    for part in sp.And.make_args(body)
                )
            except Undefined:
                holds = False
            return holds if holds or is_covered else None
        first = {
            x: value.xreplace(dict.fromkeys(self._steps.values(), sp.S.One))
            for x, value in place.items()
        }
        if _is_concrete(first) and self._is_constant(body, place):
            holds = self._holds(sp.true, body, first, of)
            if holds or self._holds(guard, body, first, of) is False:
                return holds
        try:
            lowering = InEntries(self._encloser, place, of)
            if (within := lowering.condition(guard)) is sp.false:
                return True
            parts = (
                p for p in sp.And.make_args(body) if not self._is_by_construction(p, place, of)
            )
            condition = sp.And(*map(lowering.condition, parts))
        except (Unwritable, TypeError):  # sympy refuses to order what is not real
            return None
        if condition.has(sp.nan, sp.zoo, sp.I):
            return None
        if condition is sp.true:
            return True
        key = condition, within
        if key not in self._beyond:
            self._beyond[key] = _holds_of_numbers(condition, within)
        return self._beyond[key]

    def _is_constant(self, body: sp.Basic, place: dict[Any, Any]) -> bool:
        """Whether, beyond the window, one variable moves only terms that no longer change."""
        (variable, *others), constant = place, dict[sp.Expr, sp.Expr]()
        for term in body.atoms(Declared):
            sequence = self._instance.get(term.name)
            if (
                isinstance(sequence, Terms)
                and (term.arguments[0] - variable).is_Integer
                and {sequence.after, sequence.before} <= {None, sp.S.Zero}
            ):
                constant[term] = with_arguments(term, sp.Dummy(integer=True))
        return not (others or body.xreplace(constant).has(variable))

    def _is_by_construction(self, part: sp.Basic, place: dict[Any, Any], of: Encloser) -> bool:
        """Whether it is a tie once one term is replaced by the formula that defines it."""
        if not (part.is_Relational and part.rel_op in ("==", "<=", ">=")):
            return False
        for node in part.atoms(Declared):
            sequence = self._instance.get(node.name)
            if not (isinstance(sequence, Terms) and sequence.after is not None):
                continue
            index = node.arguments[0].xreplace({**_numbers(of), **place})
            if evident_signs(index - sequence.last) == {1}:
                self._encloser.admitted(node, of)
                formula = sequence.after.xreplace({TERM_INDEX: node.arguments[0]})
                gap = (part.lhs - part.rhs).xreplace({node: formula})
                if gap == 0 or sp.expand(gap) == 0:
                    return True
        return False

    def _is_well_founded(self) -> bool:
        """Whether each recursion looks only backwards, and hides no division inside a sum."""
        needs: dict[str, set[str]] = {}
        tails = {n: v for n, v in self._instance.items() if isinstance(v, Terms)}
        for name, sequence in tails.items():
            for formula in (f for f in (sequence.after, sequence.before) if f is not None):
                if any(obligation.bound for obligation in obligations_of(formula)):
                    return False
                totals = formula.atoms(Sum, declared.MatrixSum)
                furthest = {total.args[1][0]: total.args[1][2] for total in totals}
                for term in (t for t in formula.atoms(Declared) if t.name in tails):
                    index, other = term.arguments[0], tails[term.name]
                    if index.is_Integer and other.first <= index <= other.last:
                        continue
                    shift = furthest.get(index, index) - TERM_INDEX
                    if formula is sequence.before or not (shift.is_Integer and shift <= 0):
                        return False
                    needs.setdefault(name, set()).update([term.name] * (shift == 0))
        try:
            TopologicalSorter(needs).prepare()
        except CycleError:
            return False
        return True


def _holds_of_numbers(condition: sp.Basic, guard: sp.Basic) -> bool | None:
    """A few values are tried first, as the prover is slow to give up."""
    symbols = list(sp.ordered(sp.Tuple(condition, guard).free_symbols))
    for turn in range(len(_INDICES)):
        lists = (_INDICES if x.is_integer else _POINTS for x in symbols)
        point = {
            x: sp.S(v[turn * (k + 1) % len(v)])
            for k, (x, v) in enumerate(zip(symbols, lists, strict=True))
        }
        try:
            if truth(guard, point, max_bits=64) and truth(condition, point, max_bits=64) is False:
                return False
        except Undefined:
            return None
    budget = Budget.of(_SECONDS_A_TAIL)
    goals = goals_of(condition, Domain.of([guard], symbols))
    return None if attempt(lambda: prove_all(goals, budget), budget.remaining) is None else True


def _is_concrete(place: dict[Any, Any]) -> bool:
    return all(getattr(value, "is_Integer", False) for value in place.values())


def _numbers(of: Encloser) -> dict[sp.Symbol, sp.Expr]:
    return {x: sp.S(value) for x, value in of.point.items() if isinstance(value, sp.Basic | int)}
