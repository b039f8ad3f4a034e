"""Rules with which `enclose` evaluates derived equivalents: any fixed point, and given matrices."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, arb_mat, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Rule, Rules, Undefined, Unsupported
from numeric.balls.matrices import Matrix, MatrixEncloser, ScalarFunction
from numeric.equivalents.given import COLUMN, ROW, GivenMatrices
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.fixed_point import enclose_root
from numeric.spectra.functions import compile_function
from numeric.spectra.spectrum import INDEX, Array, Setting, Spectrum
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.equivalents.basis import outermost
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixTrace,
    Role,
    has_random_matrix,
)
from symbolic.matrices.spectral import ROOTS, FixedPoint
from symbolic.modelling.parameters import d

# A product of ball matrices takes about a second at this size.
MOST_BALL_ROWS = 400


def equivalent_rules(setting: Setting, *, matrices: "GivenEncloser | None" = None) -> Rules:
    """`spectral_rules`, with rules for `FixedPoint` and for traces of deterministic words.

    >>> from numeric.balls.digits import digits
    >>> k = sp.Symbol("k", positive=True)
    >>> root = FixedPoint(sp.S.One, sp.S.One, 1 / (1 + k), k)
    >>> digits(root, {}, 20, rules=equivalent_rules(Setting(values={})))
    '1.6180339887498948482'
    """
    traces = (matrices or GivenEncloser(setting)).grown_trace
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


class GivenEncloser(MatrixEncloser):
    """A grown problem is a Kronecker product, so its traces come from the problem it grew from."""

    is_rigorous = True

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self._setting = setting
        self._copies = setting.spectrum.copies if setting.spectrum else 1
        self._tables: dict[tuple[sp.Expr, int], Matrix] = {}

    def grown_trace(self, node: MatrixTrace, of: Encloser) -> arb:
        if has_random_matrix(node):
            raise Unsupported("a trace of random matrices has no one value")
        return self._copies * self.rules[MatrixTrace](node, of)

    @cached_property
    def _size(self) -> int:
        size = d.xreplace(dict(self._setting.values)) / self._copies
        if not size.is_Integer or (size > MOST_BALL_ROWS and self.is_rigorous):
            raise Unsupported(f"traces of given matrices need a whole d <= {MOST_BALL_ROWS}")
        return int(size)

    def scalar_function(self, function: sp.Expr, of: Encloser) -> ScalarFunction:
        return compile_function(function, EIGENVALUE, of)

    def function(self, function: sp.Expr, argument: sp.Expr, of: Encloser) -> Matrix:
        if isinstance(argument, MatrixAtom) and argument.role is Role.COVARIANCE:
            entry = self.scalar_function(function, of)
            return self.diagonal([entry(x) for x in self._table(argument, of)])
        key = (MatrixFunction(function, argument), ctx.prec)
        # Only a function without symbols is the same at every step of a search for a root.
        if key not in self._tables or key[0].free_symbols - {d}:
            self._tables[key] = super().function(function, argument, of)
        return self._tables[key]

    def atom(self, node: MatrixAtom, of: Encloser) -> Matrix:
        table = self._table(node, of)
        if node.role is Role.TARGET:
            return self.from_rows([table] if node.transposed else [[x] for x in table])
        return self.diagonal(table) if node.role is Role.COVARIANCE else table

    def from_rows(self, rows: list[list[Any]]) -> Matrix:
        return arb_mat(rows)

    def _table(self, atom: MatrixAtom, of: Encloser) -> Any:
        key, setting = (atom, ctx.prec), self._setting
        if key not in self._tables:
            of = of.at(setting.values)
            if atom.role is Role.GIVEN:
                self._tables[key] = self.from_rows(self._given(atom.name, of))
            elif setting.spectrum is None:
                raise Unsupported("a trace of matrices needs a spectrum")
            else:
                self._tables[key] = distinct_entries(atom, setting.spectrum, self._size, of)
        return self._tables[key]

    def _given(self, name: str, of: Encloser) -> Any:
        matrices: Mapping[str, Array] = self._setting.matrices
        if name not in matrices:
            fix = f"Give a file or a formula in i and j, as in --matrix '{name}=0.5^abs(i-j)'."
            raise InputError(f"The matrix {name} has no value.", fix)
        indices = [sp.Integer(k + 1) for k in range(self._size)]
        floats = matrices[name][:: self._copies, :: self._copies]
        source = matrices.sources[name] if isinstance(matrices, GivenMatrices) else floats
        if isinstance(source, np.ndarray) or not self.is_rigorous:
            return floats.tolist()
        return [[of.at({ROW: i, COLUMN: j})(source) for j in indices] for i in indices]


def distinct_entries(atom: MatrixAtom, spectrum: Spectrum, count: int, of: Encloser) -> list[arb]:
    """The very eigenvalues or coefficients that the theory's sums use, not their floats."""
    is_target = atom.role is Role.TARGET
    part = spectrum.target if is_target else spectrum.eigenvalues
    if isinstance(part, np.ndarray):
        values = [arb(value) for value in part[:count].tolist()]
    else:
        values = [of.at({INDEX: sp.Integer(k + 1)})(part) for k in range(count)]
    return [value / arb(spectrum.copies).sqrt() for value in values] if is_target else values
