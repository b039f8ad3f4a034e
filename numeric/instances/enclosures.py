"""The rules with which Arb takes declared names at an instance, exactly wherever it can."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, reduce
from itertools import combinations
from typing import Any, TypeVar

import sympy as sp
from flint import arb, ctx, fmpq, fmpq_mat
from sympy.logic.boolalg import BooleanFunction

from numeric.balls import linear_algebra as algebra
from numeric.balls.balls import UNKNOWN
from numeric.balls.binders import enclose_binder
from numeric.balls.enclosure import Encloser, ExactRule, Rules, Undefined, Unsupported
from numeric.balls.linear_algebra import Matrix, Number, matrix_of, plus, scalar_matrix, times
from numeric.balls.matrices import MatrixEncloser
from numeric.instances.traits import has_traits, laws_in
from numeric.instances.values import (
    MOST_OUTCOMES,
    TERM_INDEX,
    Draws,
    Instance,
    Random,
    Separable,
    Table,
    Terms,
    entries_of,
)
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.nodes import Abs, Product, Sum
from symbolic.matrices import declared
from symbolic.matrices.declared import GRADIENT, Declared, has_sorts
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.meaning.chance import depends_on_chance

T = TypeVar("T")

# In an encloser's point: the outcome of each source of chance that has been chosen.
OUTCOME = sp.Dummy("outcome")
_MOST_TERMS = 3000
_LONGEST_EXACT_TERM = 4000  # in bits: a nonlinear recursion doubles them at each step


class AlmostSurely(BooleanFunction):  # type: ignore[misc]
    """A condition that holds at every outcome."""

    def __new__(cls, condition: sp.Basic) -> Any:
        return sp.Basic.__new__(cls, condition)


class _Unchosen(Unsupported):
    def __init__(self, law: Random) -> None:
        super().__init__("a random quantity outside a mean")
        self.law = law


def outcomes(of: Encloser, compute: Callable[[Encloser], T]) -> Iterator[tuple[fmpq, Encloser, T]]:
    """Each outcome of the sources that `compute` uses: its probability, itself, and the result."""
    pending = [(fmpq(1), dict[str, int]())]
    for _ in range(2 * MOST_OUTCOMES):
        if not pending:
            return
        weight, chosen = pending.pop()
        at = of.at({OUTCOME: chosen})
        try:
            result = compute(at)
        except _Unchosen as unchosen:
            source, masses = unchosen.law.source, enumerate(unchosen.law.probabilities)
            pending += [(weight * mass, {**chosen, source: k}) for k, mass in masses]
        else:
            yield weight, at, result
    raise Unsupported("too many outcomes")


def all_hold(truths: Iterator[bool | None]) -> bool | None:
    found: bool | None = True
    for truth in truths:
        if truth is False:
            return False
        found = found and truth
    return found


class InstanceEncloser(MatrixEncloser):
    """For one instance beside one point. A value that lacks a trait of its name is refused.

    A random quantity outside every mean is taken at the `outcome`.
    """

    def __init__(self, instance: Instance, outcome: Mapping[str, int] | None = None) -> None:
        super().__init__()
        self.instance, self._outcome = instance, outcome or {}
        self._admitted: set[tuple[object, ...]] = set()
        self._memory: dict[tuple[object, ...], Any] = {}

    sum = staticmethod(plus)
    product = staticmethod(times)
    inverse = staticmethod(algebra.inverse)

    @cached_property
    def rules(self) -> Rules:
        def of_matrix(measure: Callable[[Any], Number]) -> Callable[[Any, Encloser], Number]:
            return lambda node, of: measure(self(node.args[0], of))

        numbers = {
            MatrixTrace: of_matrix(algebra.trace),
            OperatorNorm: of_matrix(algebra.largest_singular_value),
            declared.Determinant: of_matrix(lambda matrix: matrix.det()),
            declared.LeastEigenvalue: of_matrix(algebra.least_eigenvalue),
            declared.DeclaredNumber: self._declared,
            declared.Entry: self._entry,
            declared.PowerNorm: self._power_norm,
            declared.Expectation: self._mean,
            **dict.fromkeys((Sum, Product, sp.Sum, sp.Product), self._total),
        }
        return {
            **{kind: ExactRule(self._once(value)) for kind, value in numbers.items()},
            AlmostSurely: lambda node, of: all_hold(
                truth for _, _, truth in outcomes(of, lambda at: at.holds(node.args[0]))
            ),
            declared.Independent: self._are_independent,
        }

    def _once(self, value: Callable[[Any, Encloser], Number]) -> Callable[[Any, Encloser], Number]:
        def remembered(node: sp.Expr, of: Encloser) -> Number:
            known = self._known.setdefault(of, {})
            if node not in known:
                try:
                    known[node] = value(node, of)
                except Undefined:
                    raise
                except ArithmeticError:
                    known[node] = UNKNOWN
            return known[node]

        return remembered

    def number(self, node: sp.Expr, of: Encloser) -> Number:
        exact = of.rational(node)
        return of(node) if exact is None else exact

    def value(self, node: sp.Expr, of: Encloser) -> Any:
        return self.number(node, of) if node.is_commutative else self(node, of)

    def whole(self, node: sp.Expr, of: Encloser) -> int:
        value = of.rational(node)
        if value is None or value.q != 1:
            raise Unsupported(f"{node} is not known to be whole")
        return int(value)

    def scaled(self, matrix: Matrix, scalar: Number) -> Matrix:
        return times(matrix, scalar)

    def shifted(self, matrix: Matrix, scalar: Number) -> Matrix:
        return plus(matrix, scalar_matrix(scalar, matrix.nrows()))

    def function(self, function: sp.Expr, argument: sp.Expr, of: Encloser) -> Matrix:
        return algebra.function_of(
            lambda x: self.number(function, of.at({EIGENVALUE: x})), self(argument, of)
        )

    def atom(self, node: sp.Expr, of: Encloser) -> Matrix:
        if isinstance(node, declared.DeclaredMatrix):
            matrix = self._declared(node, of)
            return matrix.transpose() if node.transposed else matrix
        if isinstance(node, declared.PseudoInverse):
            return algebra.pseudo_inverse(self(node.args[0], of))
        if isinstance(node, declared.MatrixExpectation):
            return self._mean(node, of)
        if isinstance(node, declared.MatrixSum):
            return self._total(node, of)
        raise Unsupported(f"{node} has no value")

    def _shape(self, node: Any, of: Encloser) -> tuple[int, int] | None:
        if node.is_commutative:
            return None
        return self.whole(node.args[2], of), self.whole(node.args[3], of)

    def admitted(self, node: Any, of: Encloser) -> Any:
        """The concrete value of a declared node's name."""
        name, shape = node.name, self._shape(node, of)
        if name not in self.instance:
            raise Unsupported(f"{name} has no value")
        traits = {key: list(map(of.rational, given)) for key, given in node.traits.items()}
        key = name, shape, str(traits)
        if key not in self._admitted:
            is_exact = all(x is not None for given in traits.values() for x in given)
            if not (
                is_exact
                and self._has_a_law
                and has_traits(name, self.instance[name], traits, shape)
            ):
                raise Unsupported(f"the value of {name} is not known to have its traits")
            self._admitted.add(key)
        return self.instance[name]

    @cached_property
    def _has_a_law(self) -> bool:
        laws = [law for value in self.instance.values() for law in laws_in(value)]
        masses = {law.source: law.probabilities for law in laws}
        return all(
            law.probabilities == masses[law.source]
            and len(law.values) == len(law.probabilities)
            and min(law.probabilities) > 0
            and reduce(plus, law.probabilities) == 1
            for law in laws
        )

    def _declared(self, node: Any, of: Encloser) -> Any:
        value = self.admitted(node, of)
        if isinstance(value, Table | Separable):
            return self._applied(value, node, of)
        if isinstance(value, Terms | Draws):
            index = self.whole(node.arguments[0], of)
            if isinstance(term := value.term(index), sp.Expr):
                return self._by_formula(node, term, index, of)
            value = term
        if isinstance(value, Random):
            if value.source not in (chosen := of.point.get(OUTCOME, self._outcome)):
                raise _Unchosen(value)
            return value.values[chosen[value.source]]
        return value

    def _by_formula(self, node: Any, formula: sp.Expr, index: int, of: Encloser) -> Any:
        if depends_on_chance(formula) and not node.is_chance:
            raise Unsupported(f"{node.name} is not random")
        last, shape = self.instance[node.name].last, self._shape(node, of)  # type: ignore[union-attr]
        place = node.name, ctx.prec, *of.point.get(OUTCOME, self._outcome).items()
        is_recursion = any(part.arguments for part in formula.atoms(Declared))
        if is_recursion and index > last + _MOST_TERMS:
            raise Unsupported("a recursion is too long")
        # From the start, so that the depth of calls does not grow with the index.
        for k in range(min(last + 1, index) if is_recursion else index, index + 1):
            if (k, place) not in self._memory:
                term = self.value(formula, of.at({TERM_INDEX: k}))
                if shape and formula.is_commutative:
                    term = fmpq_mat(*shape) if formula == 0 else scalar_matrix(term, shape[0])
                self._memory[k, place] = _of_bounded_length(term)
        return self._memory[index, place]

    def _applied(self, function: Table | Separable, node: Any, of: Encloser) -> Any:
        values = [self.value(argument, of) for argument in node.arguments]
        point = [x for v in values for x in (v.entries() if isinstance(v, Matrix) else [v])]
        is_gradient, is_origin = GRADIENT in node.traits, node.arguments == (0,)
        if isinstance(function, Table):
            for place, value, gradient in function.rows:
                known = entries_of(place)
                if point == known or (is_origin and not any(known)):
                    point = entries_of(gradient) if is_gradient else [value]
                    break
            else:
                raise Unsupported(f"{node.name} is not known at that point")
        else:
            point = point * len(function.variables) if is_origin else point
            if len(point) != len(function.variables):
                raise Unsupported(f"{node.name} takes another number of entries")
            at = of.at(dict(zip(function.variables, point, strict=True)))
            wanted = function.formulas[1:] if is_gradient else function.formulas[:1]
            point = [self.number(formula, at) for formula in wanted]
        return point[0] if node.is_commutative else matrix_of(len(point), 1, point)

    def _entry(self, node: sp.Expr, of: Encloser) -> Number:
        matrix, (row, column) = (
            self.value(node.args[0], of),
            (self.whole(k, of) for k in node.args[1:]),
        )
        if not isinstance(matrix, Matrix):
            return matrix if row == column else fmpq(0)
        if not (1 <= row <= matrix.nrows() and 1 <= column <= matrix.ncols()):
            raise Undefined("an entry outside the matrix")
        return matrix[row - 1, column - 1]

    def _power_norm(self, node: sp.Expr, of: Encloser) -> Number:
        vector, power = self.value(node.args[0], of), node.args[1]
        entries = vector.entries() if isinstance(vector, Matrix) else [vector]
        if power is sp.oo:
            sizes = algebra.alike(*map(abs, entries))
            return reduce(arb.max, sizes) if isinstance(sizes[0], arb) else max(sizes)
        x = sp.Dummy(real=True)
        total = reduce(plus, (self.number(Abs(x) ** power, of.at({x: e})) for e in entries))
        return self.number(Abs(x) ** (1 / power), of.at({x: total}))

    def _mean(self, node: sp.Expr, of: Encloser) -> Any:
        place = [of.rational(symbol) for symbol in sp.ordered(node.free_symbols)]
        key = node, ctx.prec, *place
        if key not in self._memory or any(value is None for value in place):
            parts = outcomes(of, lambda at: self.value(node.args[0], at))
            self._memory[key] = reduce(plus, (times(value, mass) for mass, _, value in parts))
        return self._memory[key]

    def _total(self, node: sp.Expr, of: Encloser) -> Any:
        body, (index, low, high), *others = node.args
        if others or not has_sorts(node):
            return _plain_total(node, of)
        first, last = self.whole(low, of), self.whole(high, of)
        if last - first > _MOST_TERMS:
            raise Unsupported("a sum is too long")
        terms = [self.value(body, of.at({index: k})) for k in range(first, last + 1)]
        if isinstance(node, sp.Product):
            return reduce(times, terms, fmpq(1))
        if terms or node.is_commutative:
            return reduce(plus, terms or [fmpq(0)])
        sample = self(body, of.at({index: first}))
        return fmpq_mat(sample.nrows(), sample.ncols())

    def _are_independent(self, node: sp.Basic, of: Encloser) -> bool | None:
        def sources(part: sp.Expr) -> set[str]:
            found = outcomes(of, lambda at: self.value(part, at))
            return {source for _, at, _ in found for source in at.point[OUTCOME]}

        pairs = combinations(map(sources, node.args), 2)
        return all(first.isdisjoint(second) for first, second in pairs) or None


def _plain_total(node: sp.Expr, of: Encloser) -> Number:
    exact = Encloser(of.point, bits=of.bits).rational(node)
    return enclose_binder(node, of) if exact is None else exact


def _of_bounded_length(term: Any) -> Any:
    is_exact = isinstance(term, fmpq | fmpq_mat)
    if is_exact and max(x.height_bits() for x in entries_of(term)) > _LONGEST_EXACT_TERM:
        return times(term, arb(1))
    return term
