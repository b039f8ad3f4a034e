"""Compile traces and norms of matrix expressions to a straight-line program on floats.

Compiling needs only shapes, so the cost is known before anything is allocated. Equal parts are
computed once, and deterministic parts once for all draws.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Cost, Unmeasurable
from numeric.simulation.matrices import operations
from numeric.simulation.matrices.atoms import (
    fixed_value,
    scale_of,
    shape_of,
    standard_entries,
    upright,
)
from numeric.simulation.matrices.products import (
    ENTRYWISE,
    Chain,
    ChainOrder,
    Register,
    product_flops,
)
from numeric.simulation.settings import Theory
from numeric.simulation.skeleton import Skeleton
from numeric.simulation.streams import Stream
from numeric.simulation.trials import Trial
from numeric.spectra.spectrum import Array
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.declared import PseudoInverse
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    OperatorNorm,
    Role,
    transpose,
)

_LONGEST_CHAIN = 40
# The interpreter's time for one step, in operations.
_FLOPS_A_STEP = 1e5
_NUDGE = 1e-13
_NUDGED_DRAWS = 2

_Step = tuple[Register, Callable[..., Any], Chain]


class DrawProgram:
    """Evaluates `scalars`, which are traces and operator norms, on draws of their random atoms."""

    def __init__(self, scalars: Sequence[sp.Expr], theory: Theory) -> None:
        self._theory = theory
        self._steps: list[_Step] = []
        self._compiled: dict[sp.Basic, Register] = {}
        self._products: dict[Chain, Register] = {}
        self._sources: dict[MatrixAtom, Register] = {}
        self._count = self._floats = 0
        self._flops = 0.0
        self._outputs = [self._compile(scalar) for scalar in scalars]

    @property
    def cost(self) -> Cost:
        entries = sum(source.entries for source in self._sources.values())
        return Cost.of(entries=entries, flops=self._flops, floats_held=2 * self._floats)

    def draw(self, rng: np.random.Generator) -> dict[MatrixAtom, Array]:
        """Standard entries for each random atom."""
        design = self._theory.setting.design
        return _draw(self._sources, design, rng)

    @cached_property
    def evaluate(self) -> Callable[[Mapping[MatrixAtom, Array]], Array]:
        """The function from standard entries to the scalars' values."""
        values: list[Any] = [None] * self._count
        with np.errstate(all="ignore"):
            _execute([step for step in self._steps if not step[0].random], values)
        varying = [step for step in self._steps if step[0].random]
        return partial(_evaluate, varying, values, self._sources, self._outputs)

    def prepare(self) -> Trial:
        evaluate, sources, design = self.evaluate, self._sources, self._theory.setting.design
        return lambda rng: evaluate(_draw(sources, design, rng))

    def rounding(self, stream: Stream, leaves: Array) -> Array:
        """The rounding error of the first few of the `leaves` that `stream` gave."""
        draws = (self.draw(stream.generator(number)) for number in range(_NUDGED_DRAWS))
        return np.asarray(np.max(list(map(self.rounding_on, draws, leaves)), axis=0))

    def rounding_on(self, entries: Mapping[MatrixAtom, Array], values: Array) -> Array:
        """Rounding error, from how far the `values` move when their draw moves imperceptibly.

        It catches a value that is nothing but rounding, such as the trace of A A^-1 - I.
        """
        rng = np.random.default_rng(0)
        nudged = {a: x * (1 + _NUDGE * rng.uniform(-1, 1, x.shape)) for a, x in entries.items()}
        with np.errstate(all="ignore"):
            return np.asarray(100 * np.abs(self.evaluate(nudged) - values))

    def _new(self, axes: int, rows: int, columns: int, *, random: bool) -> Register:
        register = Register(self._count, axes, rows, columns, random)
        self._count += 1
        self._floats += register.entries
        return register

    def _emit(
        self,
        function: Callable[..., Any],
        inputs: Chain,
        shape: tuple[int, int, int] = (0, 1, 1),
        flops: float = 0,
    ) -> Register:
        register = self._new(*shape, random=any(part.random for part in inputs))
        self._steps.append((register, function, inputs))
        self._flops += register.random * (flops + _FLOPS_A_STEP)
        return register

    def _compile(self, node: sp.Expr) -> Register:
        if node not in self._compiled:
            build = self._scalar if node.is_commutative else self._matrix
            self._compiled[node] = build(node)
        return self._compiled[node]

    def _scalar(self, node: sp.Expr) -> Register:
        if isinstance(node, MatrixTrace):
            return self._trace(node.args[0], node.args[1])
        if isinstance(node, OperatorNorm):
            norm = partial(operations.operator_norm, symmetric=_is_symmetric(node.args[0]))
            matrix = self._compile(node.args[0])
            return self._emit(norm, (matrix,), flops=_factorisation_flops(matrix, 4, 1000))
        skeleton = Skeleton([node], (MatrixTrace, OperatorNorm))
        constants = [self._theory(constant) for constant in skeleton.constants]
        inputs = tuple(map(self._compile, skeleton.leaves))
        return self._emit(lambda *leaves: float(skeleton(leaves, constants)[0]), inputs)

    def _trace(self, matrix: sp.Expr, size: sp.Expr) -> Register:
        if matrix.is_Add:
            terms = tuple(self._compile(MatrixTrace(term, size)) for term in matrix.args)
            return self._emit(operations.add, terms)
        coefficient, chain = self._factors(matrix)
        if len(chain) == 1:
            total = self._emit(operations.trace, chain)
        else:
            halves = tuple(map(self._product, ChainOrder(self._products).for_trace(chain)))
            flops = ENTRYWISE * min(half.entries for half in halves)
            total = self._emit(operations.trace_of_product, halves, flops=flops)
        return self._scaled(total, coefficient)

    def _matrix(self, node: sp.Expr) -> Register:
        if isinstance(node, MatrixAtom):
            return self._atom(node)
        if node.is_Add:
            terms = tuple(map(self._compile, node.args))
            widest = max(terms, key=lambda term: term.axes)
            flops: float = ENTRYWISE * sum(term.entries for term in terms)
            return self._emit(operations.add, terms, _shape(widest), flops)
        if node.is_Mul or node.is_Pow:
            coefficient, chain = self._factors(node)
            return self._scaled(self._product(chain), coefficient)
        if isinstance(node, MatrixInverse):
            matrix, symmetric = self._compile(node.args[0]), _is_symmetric(node.args[0])
            flops = _factorisation_flops(matrix, 1.2 if symmetric else 3, 400)
            invert = partial(operations.invert, symmetric=symmetric)
            return self._emit(invert, (matrix,), _shape(matrix), flops)
        if isinstance(node, PseudoInverse):
            matrix = self._compile(node.args[0])
            shape, flops = (2, matrix.columns, matrix.rows), _factorisation_flops(matrix, 12, 3000)
            return self._emit(operations.pseudo_invert, (matrix,), shape, flops)
        if isinstance(node, MatrixFunction):
            return self._function(*node.args)
        raise Unmeasurable(f"A simulation cannot take the {type(node).__name__} of a matrix.")

    def _function(self, function: sp.Expr, argument: sp.Expr) -> Register:
        skeleton = Skeleton([function], (EIGENVALUE,))
        constants = tuple(map(self._compile, skeleton.constants))

        def apply(matrix: Array, *values: float) -> Array:
            return operations.apply_function(lambda x: skeleton([x], values)[0], matrix)

        matrix = self._compile(argument)
        flops = _factorisation_flops(matrix, 8, 2000)
        return self._emit(apply, (matrix, *constants), _shape(matrix), flops)

    def _atom(self, atom: MatrixAtom) -> Register:
        rows, columns = shape_of(atom, self._theory)
        if atom.transposed:
            return self._emit(np.transpose, (self._compile(upright(atom)),), (2, rows, columns))
        if not atom.is_random:
            axes = 1 if atom.role is Role.COVARIANCE else 2
            return self._emit(partial(fixed_value, atom, self._theory), (), (axes, rows, columns))
        entries = self._sources[atom] = self._new(2, rows, columns, random=True)
        scale = scale_of(atom, self._theory.model)
        if scale.is_commutative:
            return self._scaled(entries, scale)
        return self._product((entries, self._compile(scale)))

    def _factors(self, node: sp.Expr) -> tuple[sp.Expr, Chain]:
        scalars = [factor for factor in sp.Mul.make_args(node) if factor.is_commutative]
        chain = tuple(map(self._compile, _factors_of(node, self._theory)))
        return sp.Mul(*scalars), chain

    def _scaled(self, value: Register, coefficient: sp.Expr) -> Register:
        if coefficient == 1:
            return value
        inputs = (self._compile(coefficient), value)
        return self._emit(operations.multiply, inputs, _shape(value), ENTRYWISE * value.entries)

    def _product(self, chain: Chain) -> Register:
        if len(chain) == 1:
            return chain[0]
        if chain not in self._products:
            cut = ChainOrder(self._products).best(chain)[1]
            left, right = self._product(chain[:cut]), self._product(chain[cut:])
            shape = (max(left.axes, right.axes), left.rows, right.columns)
            flops = product_flops((left,), (right,))
            self._products[chain] = self._emit(operations.multiply, (left, right), shape, flops)
        return self._products[chain]


def _factors_of(product: sp.Expr, theory: Theory) -> list[sp.Expr]:
    """The matrix factors of a product in order, with powers written out."""
    factors = []
    for factor in sp.Mul.make_args(product):
        if factor.is_commutative:
            continue
        if not factor.is_Pow:
            factors.append(factor)
            continue
        power = theory(factor.exp)
        if power.is_integer() and 0 < abs(power) <= _LONGEST_CHAIN // 4:
            base = factor.base if power > 0 else MatrixInverse(factor.base)
            plain = all(not part.is_commutative for part in sp.Mul.make_args(base))
            factors += (_factors_of(base, theory) if plain else [base]) * int(abs(power))
        else:
            factors.append(MatrixFunction(EIGENVALUE**factor.exp, factor.base))
    if len(factors) > _LONGEST_CHAIN:
        raise Unmeasurable(f"A simulation multiplies at most {_LONGEST_CHAIN} matrices in a row.")
    return factors


def _is_symmetric(matrix: sp.Expr) -> bool:
    return bool(transpose(matrix) == matrix)


def _shape(register: Register) -> tuple[int, int, int]:
    return register.axes, register.rows, register.columns


def _factorisation_flops(matrix: Register, cubic: float, quadratic: float) -> float:
    if matrix.axes < 2:
        return ENTRYWISE * matrix.rows
    small = min(matrix.rows, matrix.columns)
    return cubic * small * matrix.entries + quadratic * small**2


def _draw(
    sources: dict[MatrixAtom, Register], design: str, rng: np.random.Generator
) -> dict[MatrixAtom, Array]:
    return {
        atom: standard_entries(atom, (source.rows, source.columns), design, rng)
        for atom, source in sorted(sources.items(), key=lambda item: item[0].name)
    }


def _execute(steps: Sequence[_Step], values: list[Any]) -> None:
    for register, function, inputs in steps:
        values[register.index] = function(*(values[part.index] for part in inputs))


def _evaluate(
    steps: Sequence[_Step],
    fixed: list[Any],
    sources: dict[MatrixAtom, Register],
    outputs: Sequence[Register],
    entries: Mapping[MatrixAtom, Array],
) -> Array:
    values = fixed.copy()
    for atom, source in sources.items():
        values[source.index] = entries[atom]
    _execute(steps, values)
    return np.array([values[output.index] for output in outputs])
