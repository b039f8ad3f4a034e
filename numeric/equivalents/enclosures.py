"""Rules with which `enclose` evaluates derived equivalents: any fixed point, and given matrices."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial, reduce
from operator import add
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import sympy as sp
from flint import arb, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Rule, Rules, Undefined, Unsupported
from numeric.equivalents.dense import Balls, Dense
from numeric.equivalents.given import COLUMN, ROW, GivenMatrices
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.fixed_point import enclose_root
from numeric.spectra.functions import compile_function
from numeric.spectra.spectrum import INDEX, Array, Setting
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.equivalents.basis import outermost
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    Role,
    has_random_matrix,
)
from symbolic.modelling.parameters import d
from symbolic.spectral.fixed_points import ROOTS, FixedPoint

# A product of ball matrices takes about a second at this size.
MOST_BALL_ROWS = 400


def equivalent_rules(setting: Setting, *, dense: Dense | None = None) -> Rules:
    """`spectral_rules`, with rules for `FixedPoint` and for traces of deterministic words.

    >>> from numeric.balls.digits import digits
    >>> k = sp.Symbol("k", positive=True)
    >>> root = FixedPoint(sp.S.One, sp.S.One, 1 / (1 + k), k)
    >>> digits(root, {}, 20, rules=equivalent_rules(Setting(values={})))
    '1.6180339887498948482'
    """
    traces = _Traces(setting, dense or Balls())
    spectral = {kind: partial(_roots_first, rule) for kind, rule in spectral_rules(setting).items()}
    return {**spectral, FixedPoint: _fixed_point, MatrixTrace: traces}


def _roots_first(rule: Rule, node: sp.Expr, of: Encloser) -> arb:
    """A spectral rule knows nothing of a `FixedPoint`'s bound symbol, so it gets the value."""
    if not _holds_fixed_point(node):
        return rule(node, of)
    roots = {root: sp.Dummy(nonnegative=True) for root in outermost(sp.Tuple(*node.args), ROOTS)}
    values = {symbol: of(root) for root, symbol in roots.items()}
    return rule(node.func(*(part.xreplace(roots) for part in node.args)), of.at(values))


@lru_cache(maxsize=1024)
def _holds_fixed_point(node: sp.Expr) -> bool:
    return bool(node.has(FixedPoint))


def _fixed_point(node: FixedPoint, of: Encloser) -> arb:
    ridge, size = of.sharp(node.args[0]), of(node.args[1])
    if ridge < 0 or size <= 0:
        raise Undefined("the fixed point needs a ridge >= 0 and a positive size")
    if not (ridge > 0 or ridge.is_zero()):
        return UNKNOWN

    def freedom(root: Any) -> arb:
        return of.at({node.args[3]: root})(node.args[2])

    if ridge.is_zero() and _is_below(freedom, size):
        return arb(0)
    return enclose_root(lambda log: (size / (freedom(log.exp()) + ridge / log.exp())).log())


def _is_below(freedom: Any, size: arb) -> bool:
    """Whether even at root 0 the degrees of freedom are fewer than the samples."""
    try:
        return bool(freedom(sp.S.Zero) < size)
    except Undefined:
        return False


class _Traces:
    """A grown problem is a Kronecker product, so its traces come from the problem it grew from."""

    def __init__(self, setting: Setting, dense: Dense) -> None:
        self._setting, self._dense = setting, dense
        self._copies = setting.spectrum.copies if setting.spectrum else 1
        self._known: WeakKeyDictionary[Encloser, dict[sp.Expr, Any]] = WeakKeyDictionary()
        self._tables: dict[tuple[sp.Expr, int], Any] = {}

    def __call__(self, node: MatrixTrace, of: Encloser) -> arb:
        matrix = node.args[0]
        if has_random_matrix(matrix):
            raise Unsupported("a trace of random matrices has no one value")
        try:
            return self._copies * self._dense.trace(self._matrix(matrix, of))
        except ArithmeticError:
            return UNKNOWN

    @cached_property
    def _size(self) -> int:
        size = d.xreplace(dict(self._setting.values)) / self._copies
        if not size.is_Integer or (size > MOST_BALL_ROWS and isinstance(self._dense, Balls)):
            raise Unsupported(f"traces of given matrices need a whole d <= {MOST_BALL_ROWS}")
        return int(size)

    def _matrix(self, node: sp.Expr, of: Encloser) -> Any:
        known = self._known.setdefault(of, {})
        if node not in known:
            known[node] = self._evaluate(node, of)
        return known[node]

    def _evaluate(self, node: sp.Expr, of: Encloser) -> Any:
        dense = self._dense
        if node.is_commutative:
            return dense.diagonal([of(node)] * self._size)
        if isinstance(node, MatrixAtom):
            return self._atom(node, of)
        if isinstance(node, MatrixInverse):
            return dense.inverse(self._matrix(node.args[0], of))
        if isinstance(node, MatrixFunction):
            return self._function(node.args[0], node.args[1], of)
        if node.is_Add:
            return reduce(add, (self._matrix(term, of) for term in node.args))
        scalars, factors = node.args_cnc()
        powers = [factor.as_base_exp() for factor in factors]
        if not all(power.is_Integer and power > 0 for _, power in powers):
            raise Unsupported("a product of matrices must have whole positive powers")
        chain = [self._matrix(base, of) for base, power in powers for _ in range(power)]
        product = reduce(dense.product, chain)
        return dense.scaled(product, of(sp.Mul(*scalars))) if scalars else product

    def _function(self, function: sp.Expr, matrix: sp.Expr, of: Encloser) -> Any:
        if isinstance(matrix, MatrixAtom) and matrix.role is Role.COVARIANCE:
            entry = compile_function(function, EIGENVALUE, of)
            return self._dense.diagonal([entry(x) for x in self._table(matrix, of)])
        if (rational := _in_products(function, matrix)) is not None:
            return self._matrix(rational, of)
        key = (MatrixFunction(function, matrix), ctx.prec)
        # Only a function without symbols is the same at every step of a search for a root.
        if key not in self._tables or key[0].free_symbols - {d}:
            entry = compile_function(function, EIGENVALUE, of)
            self._tables[key] = self._dense.function(entry, self._matrix(matrix, of))
        return self._tables[key]

    def _atom(self, atom: MatrixAtom, of: Encloser) -> Any:
        table = self._table(atom, of)
        if atom.role is Role.COVARIANCE:
            return self._dense.diagonal(table)
        if atom.role is Role.TARGET:
            entries = [entry / arb(self._copies).sqrt() for entry in table]
            return self._dense.matrix([entries] if atom.transposed else [[x] for x in entries])
        return table

    def _table(self, atom: MatrixAtom, of: Encloser) -> Any:
        key = (atom, ctx.prec)
        if key not in self._tables:
            build = self._given if atom.role is Role.GIVEN else self._sequence
            self._tables[key] = build(atom, of.at(self._setting.values))
        return self._tables[key]

    def _sequence(self, atom: MatrixAtom, of: Encloser) -> list[arb]:
        spectrum = self._setting.spectrum
        if spectrum is None:
            raise Unsupported("a trace of matrices needs a spectrum")
        part = spectrum.target if atom.role is Role.TARGET else spectrum.eigenvalues
        if isinstance(part, np.ndarray):
            return [arb(value) for value in part[: self._size].tolist()]
        return [of.at({INDEX: sp.Integer(k + 1)})(part) for k in range(self._size)]

    def _given(self, atom: MatrixAtom, of: Encloser) -> Any:
        matrices: Mapping[str, Array] = self._setting.matrices
        if atom.name not in matrices:
            fix = f"Give a file or a formula in i and j, as in --matrix '{atom.name}=0.5^abs(i-j)'."
            raise InputError(f"The matrix {atom.name} has no value.", fix)
        floats = matrices[atom.name][:: self._copies, :: self._copies]
        source = matrices.sources[atom.name] if isinstance(matrices, GivenMatrices) else floats
        if isinstance(source, np.ndarray) or not isinstance(self._dense, Balls):
            return self._dense.matrix(floats.tolist())
        indices = [sp.Integer(k + 1) for k in range(self._size)]
        return self._dense.matrix(
            [[of.at({ROW: i, COLUMN: j})(source) for j in indices] for i in indices]
        )


def _in_products(function: sp.Expr, matrix: sp.Expr) -> sp.Expr | None:
    """A rational function of a matrix in sums, products and inverses; None for another."""
    if EIGENVALUE not in function.free_symbols:
        return function
    if function == EIGENVALUE:
        return matrix
    if not (function.is_Add or function.is_Mul or (function.is_Pow and function.exp.is_Integer)):
        return None
    parts = [_in_products(part, matrix) for part in function.args]
    if any(part is None for part in parts):
        return None
    if function.is_Pow and function.exp < 0:
        return MatrixInverse(parts[0]) ** -function.exp
    return function.func(*parts)
