"""An expression at an instance, as a formula in an index or a point that is left open."""

from functools import reduce
from typing import Any

import sympy as sp

from numeric.balls.enclosure import Encloser
from numeric.instances.enclosures import InstanceEncloser, outcomes
from numeric.instances.values import TERM_INDEX, Draws, Separable, Terms, in_sympy
from symbolic.core.evident import evident_signs
from symbolic.core.nodes import Abs, Max, Sum
from symbolic.core.relations import relation
from symbolic.matrices import declared
from symbolic.matrices.declared import GRADIENT, Declared, ForAll, has_sorts
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose


def with_arguments(node: Any, *arguments: sp.Expr) -> sp.Expr:
    return node.func(*node.args[:-1], sp.Tuple(*arguments))


class Unwritable(Exception):
    pass


class InEntries:
    """Writes a condition in real numbers alone, with its variables at `place`."""

    def __init__(self, encloser: InstanceEncloser, place: dict[Any, Any], of: Encloser) -> None:
        self._encloser, self._place, self._of = encloser, place, of

    def condition(self, node: sp.Basic) -> sp.Basic:
        if node.is_Relational:
            if isinstance(node.lhs, OperatorNorm) and node.rhs == 0 and node.rel_op == "==":
                return sp.And(*(relation(sp.expand(x), "==", 0) for x in self(node.lhs.args[0])))
            return relation(self(node.lhs), node.rel_op, self(node.rhs))
        if isinstance(node, ForAll | declared.Independent):
            raise Unwritable
        return node.func(*map(self.condition, node.args)) if node.args else node

    def __call__(self, node: Any) -> Any:
        if node in self._place:
            return self._place[node]
        if not node.has(*self._place, *self._names):
            if node.is_Symbol and node not in self._of.point:
                return node
            if not (has_sorts(node) or node.free_symbols):
                return node
            if isinstance(value := self._of.point.get(node), sp.Basic):
                return value
            if has_sorts(node) and (value := self._exact(node, self._of)) is not None:
                return value
        if isinstance(node, Declared):
            return self._declared(node)
        if isinstance(node, declared.Expectation | declared.MatrixExpectation):
            return self._mean(node)
        if isinstance(node, sp.Piecewise):
            return node.func(*((self(value), self.condition(test)) for value, test in node.args))
        if isinstance(node, Sum | declared.MatrixSum):
            return self._sum(node)
        return _operation(node, list(map(self, node.args)))

    @property
    def _names(self) -> list[Any]:
        """The transposes of the variables that are vectors."""
        return [transpose(x) for x in self._place if not x.is_commutative]

    def _exact(self, node: sp.Expr, of: Encloser) -> Any:
        value = self._encloser.value(node, of)
        entries = value.entries() if hasattr(value, "entries") else [value]
        if not all(hasattr(entry, "q") for entry in entries):
            return None
        if node.is_commutative:
            return in_sympy(value)
        return sp.ImmutableMatrix(value.nrows(), value.ncols(), list(map(in_sympy, entries)))

    def _at_index(self, node: sp.Expr, of: Encloser) -> Any:
        if (value := self._exact(node, of)) is None:
            raise Unwritable
        return value

    def _declared(self, node: Any) -> Any:
        if node in self._names:
            return self._place[transpose(node)].T
        value, arguments = self._encloser.admitted(node, self._of), list(map(self, node.arguments))
        if isinstance(value, Separable):
            point = [x for a in arguments for x in (a if a.is_Matrix else [a])]
            if len(point) != len(value.variables):
                raise Unwritable
            at = dict(zip(value.variables, point, strict=True))
            results = [formula.xreplace(at) for formula in value.formulas]
            if node.is_commutative:
                return results[GRADIENT in node.traits]
            gradient = sp.ImmutableMatrix(results[1:])
            return gradient.T if node.transposed else gradient
        if isinstance(value, Terms | Draws) and arguments[0].is_Integer:
            return self._at_index(with_arguments(node, *arguments), self._of)
        if isinstance(value, Draws):
            return self._at_index(with_arguments(node, self._stand_in(arguments[0])), self._of)
        if isinstance(value, Terms):
            return self._tail(node, value, arguments[0])
        raise Unwritable

    def _stand_in(self, index: sp.Expr) -> sp.Integer:
        """Far out, one draw is like another. With one variable, a shift keeps them apart."""
        if len(self._place) > 1 or not (index.diff(*index.free_symbols)) ** 2 == 1:
            raise Unwritable
        return index.xreplace(dict.fromkeys(index.free_symbols, sp.Integer(10**6)))

    def _tail(self, node: Any, sequence: Terms, index: sp.Expr) -> Any:
        if evident_signs(index - sequence.last) == {1}:
            formula, nearest = sequence.after, sequence.last
        elif evident_signs(index - sequence.first) == {-1}:
            formula, nearest = sequence.before, sequence.first
        else:
            raise Unwritable
        if formula is None:
            return self._at_index(with_arguments(node, nearest), self._of)
        if any(t.name == node.name and t.has(TERM_INDEX) for t in formula.atoms(Declared)):
            raise Unwritable
        term = InEntries(self._encloser, {**self._place, TERM_INDEX: index}, self._of)(formula)
        if node.is_commutative:
            return term
        if not term.is_Matrix:
            return sp.ImmutableMatrix(sp.eye(*map(self, node.shape)) * term)
        return term.T if node.transposed else term

    def _mean(self, node: sp.Expr) -> Any:
        def written(at: Encloser) -> Any:
            return InEntries(self._encloser, self._place, at)(node.args[0])

        parts = [in_sympy(mass) * value for mass, _, value in outcomes(self._of, written)]
        return sum(parts[1:], parts[0])

    def _sum(self, node: sp.Expr) -> Any:
        """A running sum: its first terms one by one, and then a tail that is constant."""
        body, (index, low, high) = node.args
        first, last = self(low), self(high)
        steps = last - (middle := last.xreplace(dict.fromkeys(last.free_symbols, sp.S.Zero)))
        if not (first.is_Integer and middle.is_Integer and -1 not in evident_signs(steps)):
            raise Unwritable
        further = sp.Dummy("j", integer=True, positive=True)
        terms = [
            InEntries(self._encloser, {**self._place, index: k}, self._of)(body)
            for k in (*map(sp.Integer, range(first, middle + 1)), middle + further)
        ]
        if terms[-1].has(further) or middle < first - 1:
            raise Unwritable
        return sum(terms[:-1], steps * terms[-1])


def _operation(node: sp.Expr, parts: list[Any]) -> Any:
    matrices = [part for part in parts if part.is_Matrix]
    if not matrices and not isinstance(node, declared.SortNode):
        return node.func(*parts) if parts else node
    if node.is_Add:
        unit = sp.eye(*matrices[0].shape)
        return sp.ImmutableMatrix(sum((p if p.is_Matrix else p * unit for p in parts), 0 * unit))
    if node.is_Mul:
        return reduce(lambda left, right: left * right, parts)
    if matrices and node.is_Pow and parts[1].is_Integer and parts[1] > 0:
        return parts[0] ** parts[1]
    if matrices and isinstance(node, MatrixTrace):
        return parts[0].trace()
    if matrices and isinstance(node, declared.PowerNorm):
        sizes, power = list(map(Abs, parts[0])), parts[1]
        return Max(*sizes) if power is sp.oo else sp.Add(*(x**power for x in sizes)) ** (1 / power)
    raise Unwritable
