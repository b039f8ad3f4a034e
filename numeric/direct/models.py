"""A model's quantities, and functions of its covariance and target, by sums of their own."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import cast

import sympy as sp

from numeric.direct.arithmetic import HALF, ONE, ZERO, Arithmetic, Valueless
from numeric.direct.calculus import Function
from numeric.direct.filters import filtered_sum
from numeric.direct.fixed_point import below_zero, fixed_point
from numeric.direct.frame import Composite, Frame, Value, World
from numeric.direct.functions import apply
from numeric.direct.rounded import Finite, Real, Rounded, finite, sign_of
from numeric.direct.series import largest, total
from numeric.spectra.spectrum import Spectrum
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.language.tree import Node
from symbolic.matrices.filters import Filtered
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.matrices.spectral import EffectiveRidge, OverTarget, SpectralSum, TargetForm
from symbolic.modelling.model import Model, Parameter
from symbolic.printing.from_sympy import to_tree

_EIGENVALUE = "_x"  # no name that a user can write


def model_value(frame: Frame, name: str) -> Value:
    """One of the model's quantities or matrices, at the parameters of the frame."""
    model = frame.world.scope.model
    assert model is not None
    if name in model.quantities:
        for parameter in model.parameters:
            if parameter.name in _symbols(model.quantities[name]):
                _require_admitted(frame, parameter)
        return formula_value(frame, model.quantities[name])
    matrix = model.matrices[name]
    if matrix == 1:
        return Diagonal(lambda x: ONE, "square")
    if isinstance(matrix, MatrixAtom) and matrix.role is Role.COVARIANCE:
        return Diagonal(lambda x: x, "square")
    if isinstance(matrix, MatrixAtom) and matrix.role is Role.TARGET:
        return Diagonal(lambda x: ONE, "column")
    raise OutOfReach(f"the matrix {name}")


def formula_value(frame: Frame, formula: sp.Expr) -> Real:
    """A formula of the theory. Where it has no value, as at lam = 0, it may stand for a limit."""
    bound = {name: frame.named(name) for name in _symbols(formula)}
    try:
        return _evaluated(Frame(frame.world, bound), formula)
    except Valueless as reason:
        raise OutOfReach(f"a formula that meets {reason}") from None


def _require_admitted(frame: Frame, parameter: Parameter) -> None:
    value = _number(frame.named(parameter.name))
    if value == math.inf:
        is_admitted = parameter.may_be_infinite
    elif parameter.minimum is -sp.oo:
        is_admitted = True
    else:
        if (order := sign_of(frame.arithmetic.add(value, -ONE * (parameter.minimum or 0)))) is None:
            raise OutOfReach(f"{parameter.name} at the edge of the model")
        is_closed = parameter.may_be_zero or parameter.minimum is not None
        is_admitted = parameter.may_be_negative or order >= (0 if is_closed else 1)
    if not is_admitted:
        raise Valueless(f"a value of {parameter.name} outside the model")


def _number(value: Value) -> Real:
    return value if isinstance(value, float) else finite(value)


@lru_cache(maxsize=1024)
def _symbols(formula: sp.Expr) -> tuple[str, ...]:
    return tuple(sorted(symbol.name for symbol in formula.free_symbols - {EIGENVALUE}))


@lru_cache(maxsize=1024)
def _written(formula: sp.Expr) -> tuple[Node, dict[str, sp.Expr]]:
    """The formula's tree, and the sums and fixed points for which it has names."""
    parts: dict[sp.Expr, str] = {}
    traversal = sp.preorder_traversal(formula)
    for part in traversal:
        if isinstance(part, SpectralSum | EffectiveRidge | Filtered):
            parts.setdefault(part, f"_{len(parts)}")
            traversal.skip()
        elif isinstance(part, EigenvalueBinder | MatrixAtom):
            raise OutOfReach("a formula in matrices other than the covariance")
    if not all(part.free_symbols <= formula.free_symbols for part in parts):
        raise OutOfReach("a sum over the spectrum inside a total")
    tree = to_tree(formula, named=parts, covariance=_EIGENVALUE)
    return tree, {name: part for part, name in parts.items()}


def _prepared(frame: Frame, formula: sp.Expr) -> Function:
    """The formula as a function of the eigenvalue."""
    tree, parts = _written(formula)
    inner = {**frame.bound, **{name: _part(frame, part) for name, part in parts.items()}}
    return lambda x: Frame(frame.world, {**inner, _EIGENVALUE: x}).number(tree)


def _evaluated(frame: Frame, formula: sp.Expr) -> Real:
    return _prepared(frame, formula)(ZERO)


def _key(value: Value) -> object:
    return (value.raw, value.slack) if isinstance(value, Rounded) else value


def _part(frame: Frame, part: sp.Expr) -> Real:
    memory = frame.world.memory
    key = part, *(_key(frame.named(name)) for name in _symbols(part))
    if key not in memory:
        with frame.arithmetic.unwatched():
            if isinstance(part, EffectiveRidge):
                memory[key] = _root(frame, part)
            elif isinstance(part, Filtered):
                memory[key] = _filtered(frame, part)
            else:
                spectrum = _Spectrum(frame, _evaluated(frame, part.dimension))
                summand = _prepared(frame, part.summand)
                memory[key] = spectrum.sum(summand, isinstance(part, TargetForm))
    value: Real = memory[key]
    return value


def _root(frame: Frame, root: EffectiveRidge) -> Finite:
    lam, n, p, d = (_evaluated(frame, part) for part in root.args[:4])
    shape = root.args[4]
    if shape not in (EIGENVALUE, 1):
        raise OutOfReach("the fixed point of a transformed spectrum")

    def freedom(of: Arithmetic, kappa: Finite) -> Finite:
        if shape == 1 and sign_of(1 + kappa) != 1:
            raise OutOfReach("a ridge beyond the edge")
        if shape == 1:
            return finite(d) / (1 + kappa)
        world = frame.world
        if of is not world.arithmetic:
            memory = world.memory.setdefault(("coarse", of.goal), {})
            world = World(world.scope, world.values, world.objects, of, world.theory, memory)

        def share(x: Finite) -> Real:
            of.spend(2)
            if x != 0 and sign_of(x + kappa) != 1:
                raise OutOfReach("a ridge beyond the edge")
            return of.divide(x, x + kappa) if x != 0 else ZERO

        return finite(_Spectrum(Frame(world), d).sum(share, False))

    if sign_of(lam) == -1 and p == math.inf:
        return below_zero(frame.arithmetic, freedom, finite(lam), finite(n))
    if lam == 0:
        rank = d if shape == 1 else _Spectrum(frame, d).rank()
        if frame.arithmetic.order(rank, apply(frame.arithmetic, "min", n, p)) in (-1, 0):
            return ZERO
    return fixed_point(frame.arithmetic, freedom, finite(lam), finite(n), p)


def _filtered(frame: Frame, node: Filtered) -> Finite:
    n, d = (finite(_evaluated(frame, part)) for part in node.args[:2])
    outer, first, middle, second = node.factors
    of_outer, of_middle = _prepared(frame, outer), _prepared(frame, middle)
    entries = [
        (x, count, weight * finite(of_outer(x)), finite(of_middle(x)))
        for x, count, weight in _Spectrum(frame, d).entries(isinstance(node, OverTarget))
    ]
    filters = [first] if second == 1 else [first, second]
    values = {name: finite(frame.named(name)) for name in _symbols(sp.Tuple(*filters))}
    return filtered_sum(frame.arithmetic, n, entries, filters, values)


class _Spectrum:
    """The first `dimension` eigenvalues. In a model without a spectrum they are all 1."""

    def __init__(self, frame: Frame, dimension: Real) -> None:
        self._frame, self._of, self._dimension = frame, frame.arithmetic, dimension
        self._model = cast(Model, frame.world.scope.model)
        self._given = cast(Spectrum, frame.world.objects.get("spectrum"))
        if self._model.has_spectrum:
            if self._given is None or sign_of(dimension) != 1:
                raise OutOfReach("a spectrum that is not given")
            self._count = self._of.divide(dimension, Fraction(self._given.copies))
            length = self._given.length
            if length is not None and self._of.order(dimension, Fraction(length)) == 1:
                raise OutOfReach("more eigenvalues than are given")

    def sum(self, function: Function, is_weighted: bool) -> Real:
        """The trace of a function of the covariance, or its quadratic form at the target."""
        of = self._of
        if not self._model.has_spectrum:
            if is_weighted and self._model.target_norm is None:
                raise OutOfReach("a target that is not given")
            norm = self._model.target_norm
            weight = formula_value(self._frame, norm) if is_weighted else self._dimension
            return of.multiply(weight, function(ONE))

        def term(index: Finite) -> Real:
            value = function(self._entry("eigenvalues", index))
            if not is_weighted:
                return value
            coefficient = self._entry("target", index)
            return of.multiply(value, coefficient * coefficient)

        direct = self._given.length or 12 * of.goal
        found = total(of, term, ONE, self._count, direct)
        return found if is_weighted else of.multiply(found, Fraction(self._given.copies))

    def entries(self, is_weighted: bool) -> Iterator[tuple[Finite, Finite, Finite]]:
        """Each distinct eigenvalue, how often it occurs, and its weight."""
        if not self._model.has_spectrum:
            yield ONE, finite(self._dimension), finite(self._dimension)
            return
        copies = Fraction(self._given.copies)
        for index in map(Fraction, range(1, self._of.floor(finite(self._count)) + 1)):
            self._of.spend()
            target = self._entry("target", index) if is_weighted else None
            weight = copies if target is None else target * target
            yield self._entry("eigenvalues", index), copies, weight

    def largest(self, function: Function) -> Real:
        if not self._model.has_spectrum:
            return function(ONE)
        return largest(
            self._of,
            lambda index: function(self._entry("eigenvalues", index)),
            self._count,
            self._given.length,
        )

    def entry(self, function: Function, index: Finite, column: Finite | None = None) -> Real:
        """Of a function of the covariance, or with no column of that times the target."""
        for place in (index, index if column is None else column):
            if self._of.whole(place) is None:
                raise OutOfReach("an entry at an index that may not be whole")
            if sign_of(place) != 1 or self._of.order(place, self._dimension) == 1:
                raise Valueless("an entry outside the matrix")
        if not self._model.has_spectrum and column is None:
            raise OutOfReach("a target that is not given")
        value = function(self._entry("eigenvalues", index) if self._model.has_spectrum else ONE)
        if column is None:
            return self._of.multiply(value, self._entry("target", index))
        return value if self._of.order(index, column) == 0 else ZERO

    def rank(self) -> Real:
        values = self._given.eigenvalues
        if isinstance(values, sp.Expr) and values.is_positive:
            return self._dimension
        return self.sum(lambda x: apply(self._of, "sign", x), False)

    def _entry(self, part: str, index: Finite) -> Finite:
        source, of, world = getattr(self._given, part), self._of, self._frame.world
        if not isinstance(source, sp.Expr):
            return of.rounded(x) if (x := Fraction(float(source[of.floor(index) - 1]))) else x
        key = part, _key(index), of.is_blurred
        if key not in world.memory:
            is_blurred, tree = of.is_blurred, _written(source)[0]
            with of.unwatched():
                entry = of.sample(lambda k: Frame(world, {"k": k}).number(tree), index, is_blurred)
            # Sums of many fractions are slow, and a few are worth keeping exact.
            is_rounded = entry.value != 0 and sign_of(index - 16) == 1
            world.memory[key] = of.rounded(entry.value) if is_rounded else entry.value, entry.marks
        value, marks = world.memory[key]
        if of.marks is not None:
            of.marks += marks
        return finite(value)


@dataclass(frozen=True)
class Diagonal(Composite):
    """f(Sigma) if `shape` is "square"; f(Sigma) beta if it is "column", or else its transpose."""

    function: Function
    shape: str

    def apply(self, frame: Frame, operation: str, operands: Sequence[Value]) -> Value:
        of = frame.arithmetic
        shapes = tuple(x.shape if isinstance(x, Diagonal) else "number" for x in operands)
        functions = [_as_function(x) for x in operands]

        def pointwise(name: str, parts: Sequence[Function] = functions) -> Function:
            def function(x: Finite) -> Real:
                of.spend()
                return apply(of, name, *(part(x) for part in parts))

            return function

        def spectrum() -> _Spectrum:
            return _Spectrum(frame, _number(frame.named("d")))

        match operation, shapes:
            case "[]", ("square", "number", "number") | ("column" | "row", "number"):
                return spectrum().entry(self.function, *map(finite, operands[1:]))
            case "transpose", _:
                flipped = {"column": "row", "row": "column"}
                return Diagonal(self.function, flipped.get(self.shape, self.shape))
            case "tr", ("square",):
                return spectrum().sum(self.function, False)
            case ("*", ("row", "column")) | ("dot", ("column", "column")):
                return spectrum().sum(pointwise("*"), True)
            case "dot", ("square", "square"):
                return spectrum().sum(pointwise("*"), False)
            case "opnorm", ("square",):
                return spectrum().largest(pointwise("abs"))
            case "norm" | "opnorm", (shape,):
                square = spectrum().sum(pointwise("*", functions * 2), shape != "square")
                return of.power(square, HALF)
            case ("*", ("square" | "number", shape)) if shape == "column":
                return Diagonal(pointwise("*"), shape)
            case ("*", ("row", "square") | ("number", "row")) | ("*" | "/", (_, "number")):
                return Diagonal(pointwise(operation), self.shape)
            case ("negate", _) | ("+" | "-", ("column", "column") | ("row", "row")):
                return Diagonal(pointwise(operation), self.shape)
        if set(shapes) <= {"square", "number"} and (len(shapes) == 1 or operation in "+-*^"):
            return Diagonal(pointwise(operation), "square")
        raise OutOfReach(f"{operation} of these matrices")


def _as_function(value: Value) -> Callable[[Finite], Real]:
    if isinstance(value, Diagonal):
        return value.function
    number = _number(value)
    return lambda x: number
