"""A claim about functions as one about their values and gradients at the points that occur."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import sympy as sp

from symbolic.algebra.constraints import NONNEGATIVE, Constraint, conjuncts
from symbolic.algebra.polynomials import factored
from symbolic.core.definedness import obligations_of
from symbolic.core.relations import Equal, relation
from symbolic.functionals.functional import MEANS
from symbolic.functions.classes import Sampled, class_facts, inner, is_convex
from symbolic.language.declarations import FUNCTION_CLASSES
from symbolic.matrices.declared import (
    GRADIENT,
    Declared,
    DeclaredMatrix,
    DeclaredNumber,
    Entry,
    ForAll,
    traits_node,
)
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, OperatorNorm, transpose
from symbolic.meaning.chance import depends_on_chance
from symbolic.vectors.combinations import as_expression, combination, shape, summed
from symbolic.vectors.equations import is_transparent, without_vector_equations
from symbolic.vectors.gram import domain_of_numbers
from symbolic.vectors.scalars import BRANCHING, rebuilt

_MOST_INSTANCES, _FEW_ROWS = 60, 4
_PARTIAL = (MatrixInverse, MatrixFunction, Entry)


def is_application(node: sp.Basic) -> bool:
    return isinstance(node, Declared) and node.is_any(*FUNCTION_CLASSES)


class Tabulated:
    """One function at arguments of one shape. In `doubtful` rows the point may have no value."""

    def __init__(self, application: Declared) -> None:
        self.name = application.name
        self.traits = {k: v for k, v in application.traits.items() if k != GRADIENT}
        self.rows: dict[tuple[sp.Expr, ...], Sampled] = {}
        self.certain: dict[tuple[sp.Expr, ...], Sampled] = {}
        self.zero_gradients: list[Sampled] = []

    def row(self, arguments: tuple[sp.Expr, ...], size: tuple[sp.Expr, sp.Expr] | None) -> Sampled:
        if arguments not in self.rows:
            label = f"{self.name}{len(self.rows) + 1}"
            gradient = sp.Dummy(f"d{label}", real=True)
            if size is not None:
                gradient = DeclaredMatrix.of(
                    gradient.name, size, traits_node([]), sp.S(gradient.dummy_index)
                )
            self.rows[arguments] = Sampled(arguments[0], sp.Dummy(label, real=True), gradient)
        return self.rows[arguments]


class Tables:
    """The claim with a symbol for each value and a new vector for each gradient.

    A function inside a sum or a mean stays as it is.
    """

    def __init__(self, goal: Constraint, assumptions: Sequence[sp.Basic]) -> None:
        assumed = list(conjuncts(assumptions))
        gap, assumed, solved = without_vector_equations(
            goal.expr, assumed, domain_of_numbers(assumed), kept=is_application
        )
        self.tables: dict[object, Tabulated] = {}
        self._done: dict[tuple[sp.Basic, bool], sp.Basic] = {}
        self._sizes = {
            x.name: shape(x.arguments[0])
            for x in sp.Tuple(goal.expr, *assumptions).atoms(DeclaredNumber, DeclaredMatrix)
            if is_application(x) and not x.arguments[0].is_commutative
        }
        self.goal = Constraint(self._flat(gap), goal.signs)
        self.rules = [a for a in assumed if _is_about_points(a)]
        self.assumptions = [self._flat(a) for a in assumed if a not in self.rules]
        self._solved = {x: self._flat(value) for x, value in solved.items()}
        for rule in self.rules:
            self._note_minimiser(rule)
        self._instantiate()
        if len(self.values) <= _FEW_ROWS:
            self._instantiate()

    @property
    def values(self) -> list[sp.Symbol]:
        return [row.value for table in self.tables.values() for row in table.rows.values()]

    @property
    def is_smooth(self) -> bool:
        return any("smooth" in table.traits for table in self.tables.values())

    def written(self, name: sp.Expr) -> sp.Expr:
        """A declared vector, in terms of the others if an equation gives it."""
        return self._solved.get(name, name)

    def facts(self, *, tight: bool) -> list[sp.Basic]:
        """The assumptions, those about all points at the points here, and what the classes say."""
        facts = [*self.assumptions, *self._instances]
        for table in self.tables.values():
            rows = [*table.certain.values(), *table.zero_gradients]
            facts += class_facts(table.traits, rows, tight=tight)
            if "smooth" not in table.traits and len(rows) <= _FEW_ROWS:
                facts += _congruences(table)
        return facts

    def add_gradient_steps(self) -> bool:
        """The points where a smooth function is sure to be lower. Whether there are any."""
        smooth = [table for table in self.tables.values() if "smooth" in table.traits]
        for table in smooth:
            for row in list(table.certain.values()):
                point = (_normal(row.point - row.gradient / table.traits["smooth"][0]),)
                table.certain[point] = table.row(point, shape(row.gradient))
        self._instantiate()
        return bool(smooth)

    def _instantiate(self) -> None:
        """The instances may themselves bring new points."""
        points = dict.fromkeys(p for t in self.tables.values() for at in t.certain for p in at)
        instances = (each for rule in self.rules for each in _instances(rule, list(points)))
        self._instances = list(map(self._flat, islice(instances, _MOST_INSTANCES)))

    def _flat(self, node: sp.Basic, in_branch: bool = False) -> sp.Basic:
        if (node, in_branch) not in self._done:
            inside = in_branch or isinstance(node, BRANCHING)
            if is_application(node):
                found = self._applied(node, in_branch)
            elif is_transparent(node):
                found = rebuilt(node, tuple(self._flat(part, inside) for part in node.args))
            else:
                found = node
            self._done[node, in_branch] = found
        return self._done[node, in_branch]

    def _applied(self, node: sp.Expr, in_branch: bool) -> sp.Expr:
        _, row = self._row(node, in_branch)
        if not node.is_any(GRADIENT):
            return row.value
        return transpose(row.gradient) if getattr(node, "transposed", False) else row.gradient

    def _row(self, node: sp.Expr, in_branch: bool) -> tuple[Tabulated, Sampled]:
        written = [self._flat(part, in_branch) for part in node.arguments]
        # The point 0 has no shape of its own.
        size = self._sizes.get(node.name) if written[0] == 0 else shape(written[0])
        if node.is_any(GRADIENT):
            size = None if node.is_commutative else (node.args[2], node.args[3])
        fresh, arguments = Tabulated(node), tuple(map(_normal, written))
        key = node.name, tuple(fresh.traits.items()), size, len(arguments)
        table = self.tables.setdefault(key, fresh)
        row, parts = table.row(arguments, size), sp.Tuple(*written)
        if size is None and not written[0].is_commutative:
            return table, row
        if not (in_branch and (obligations_of(parts) or parts.has(*_PARTIAL))):
            table.certain[arguments] = row
        return table, row

    def _note_minimiser(self, rule: ForAll) -> None:
        """Where f(x) >= f(z) for all x, 0 is a subgradient at z."""
        variable, guard, condition = rule.args
        if guard is not sp.true or not condition.is_Relational:
            return
        fact = Constraint.of(condition)
        calls = [x for x in fact.expr.atoms(DeclaredNumber) if is_application(x)]
        for anywhere in (x for x in calls if x.arguments == (variable,) and not x.is_any(GRADIENT)):
            lowest = anywhere - fact.expr
            is_same = lowest in calls and lowest.args[:2] == anywhere.args[:2]
            if fact.signs == NONNEGATIVE and is_same and not lowest.has(variable):
                table, row = self._row(lowest, False)
                if shape(variable) != shape(row.gradient):
                    continue
                if "smooth" in table.traits:
                    self.assumptions.append(Equal(OperatorNorm(row.gradient), 0, evaluate=False))
                elif is_convex(table.traits):
                    table.zero_gradients.append(Sampled(row.point, row.value, sp.S.Zero))


def _normal(point: sp.Expr) -> sp.Expr:
    if point.is_commutative:
        return sp.expand_mul(point)
    terms = combination(point).items()
    return as_expression(summed((w, factored(c) if c.has(sp.Add) else c) for w, c in terms))


def _is_about_points(condition: sp.Basic) -> bool:
    """Whether it is assumed for every real number or every vector, rather than for an index."""
    if not isinstance(condition, ForAll):
        return False
    variable = condition.args[0]
    return not (variable.is_integer or variable.is_nonnegative or variable.is_nonpositive)


def _instances(condition: sp.Basic, points: Sequence[sp.Expr]) -> Iterator[sp.Basic]:
    if isinstance(condition, sp.And):
        yield from (each for part in condition.args for each in _instances(part, points))
    elif not isinstance(condition, ForAll):
        yield condition
    elif _is_about_points(condition):
        variable = condition.args[0]
        for point in points:
            fits = (shape(point), point.is_commutative) == (
                shape(variable),
                variable.is_commutative,
            )
            # A mean would take in a random point, which it must hold fixed.
            is_captured = condition.has(*MEANS) and depends_on_chance(point)
            if point == 0 or (fits and not point.has(variable) and not is_captured):
                values = {transpose(variable): transpose(point), variable: point}
                guard, body = (part.xreplace(values) for part in condition.args[1:])
                yield from (sp.Or(~guard, each) for each in _instances(body, points))


def _congruences(table: Tabulated) -> Iterator[sp.Basic]:
    """Equal points have equal values and gradients."""
    for (here, first), (there, second) in combinations(table.certain.items(), 2):
        if list(map(shape, here[1:])) == list(map(shape, there[1:])):
            steps = (a - b for a, b in zip(here, there, strict=True))
            turn = first.gradient - second.gradient
            same = Equal(first.value, second.value, evaluate=False) & relation(
                inner(turn, turn), "==", 0
            )
            yield sp.Or(*(relation(inner(step, step), "!=", 0) for step in steps), same)
