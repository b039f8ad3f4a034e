"""Standalone NumPy code for equivalents that hold given matrices or coupled fixed points."""

import keyword
from collections.abc import Mapping
from itertools import count

import sympy as sp
from sympy.printing.numpy import SciPyPrinter

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.equivalents.basis import TRACES
from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixInverse, MatrixTrace, Role
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum, TargetForm
from symbolic.modelling.parameters import d
from symbolic.spectral.fixed_points import ROOTS, FixedPoint

_PREAMBLE = '''import numpy
import scipy.special


def fixed_point(ridge, n, p, freedom):
    """The root k of ridge = k (n - df)(1 - df/p), df = freedom(k), by bisection in log k."""
    low, high = 1e-100, 1e100
    for _ in range(64):
        k = numpy.sqrt(low * high)
        df = freedom(k)
        if df < min(n, p) and k * (n - df) * (1 - df / p) > ridge:
            high = k
        else:
            low = k
    return high


def matrix_function(function, matrix):
    values, vectors = numpy.linalg.eigh(matrix)
    return (vectors * function(numpy.maximum(values, 0))) @ vectors.T
'''
_RESERVED = frozenset(
    (*keyword.kwlist, "numpy", "scipy", "len", "min", "abs", "fixed_point", "matrix_function")
) | {"eigenvalues", "coefficients"}


def needs_matrix_code(definitions: Mapping[str, sp.Expr]) -> bool:
    return bool(sp.Tuple(*definitions.values()).has(FixedPoint, MatrixTrace))


def matrix_code(definitions: Mapping[str, sp.Expr], target: str) -> str:
    """One function for each formula, of numbers and dense arrays.

    Its arguments are the `eigenvalues`, the target's `coefficients` if it needs them, and then
    the given matrices (in the eigenvectors' basis) and the symbols, each in alphabetical order.
    """
    if target != "numpy":
        raise InputError(
            f"There is no {target} code for given matrices or coupled fixed points.",
            "Use --to numpy, latex or text.",
        )
    taken = {*_RESERVED, *definitions}
    functions = (_Function(taken).source(name, formula) for name, formula in definitions.items())
    return "\n\n".join([_PREAMBLE, *functions])


class _Function(SciPyPrinter):
    """Prints one formula. A trace or a root that depends on no bound variable gets a line."""

    def __init__(self, taken: set[str]) -> None:
        super().__init__({"fully_qualified_modules": True})
        self._taken = set(taken)
        self._names: dict[sp.Basic, str] = {}
        self._lines: list[str] = []
        self._free: set[sp.Symbol] = set()

    def source(self, name: str, formula: sp.Expr) -> str:
        atoms = formula.atoms(MatrixAtom)
        self._free = formula.free_symbols | {d}
        has_target = formula.has(TargetForm) or any(atom.role is Role.TARGET for atom in atoms)
        given = sorted((atom for atom in atoms if atom.role is Role.GIVEN), key=str)
        inputs = [*given, *sorted(self._free - {d}, key=str)]
        arguments = ["eigenvalues", *["coefficients"] * has_target, *map(self._name, inputs)]
        arrays = arguments[: 1 + has_target + len(given)]
        self._lines += [f"{array} = numpy.asarray({array}, dtype=float)" for array in arrays]
        self._lines.append(f"{self._name(d)} = len(eigenvalues)")
        result = self._print(formula)
        body = "".join(f"    {line}\n" for line in (*self._lines, f"return {result}"))
        return f"def {name}{'_' * (name in _RESERVED)}({', '.join(arguments)}):\n{body}"

    def _name(self, node: sp.Basic, stem: str = "") -> str:
        if node not in self._names:
            stem = stem or str(node).strip("_")
            choices = (f"{stem}_{k}" if k > 1 else stem for k in count(1))
            self._names[node] = next(choice for choice in choices if choice not in self._taken)
            self._taken.add(self._names[node])
        return self._names[node]

    def _print(self, node: sp.Basic, **settings: object) -> str:
        if isinstance(node, sp.Symbol) or node in self._names:
            return self._name(node)
        if not isinstance(node, (*TRACES, *ROOTS)):
            return str(super()._print(node, **settings))
        code = self._root(node) if isinstance(node, ROOTS) else self._trace(node)
        if not node.free_symbols <= self._free:
            return code
        name = self._name(node, "kappa" if isinstance(node, ROOTS) else "trace")
        self._lines.append(f"{name} = {code}")
        return name

    def _root(self, node: sp.Expr) -> str:
        unknown = sp.Dummy("k", positive=True)
        width = node.args[2] if isinstance(node, EffectiveRidge) else sp.oo
        sizes = ", ".join(self._print(part) for part in (*node.args[:2], width))
        variable = self._name(unknown)
        freedom = self._print(node.degrees_of_freedom(unknown))
        return f"fixed_point({sizes}, lambda {variable}: {freedom})"

    def _trace(self, node: sp.Expr) -> str:
        if not isinstance(node, SpectralSum):
            return f"numpy.trace({self._matrix(node.args[0])})"
        weight = (
            "coefficients**2" if isinstance(node, TargetForm) else "numpy.ones_like(eigenvalues)"
        )
        return f"numpy.sum({weight} * {self._lambda(node.summand)}(eigenvalues))"

    def _lambda(self, function: sp.Expr) -> str:
        return f"(lambda {self._name(EIGENVALUE)}: {self._print(function)})"

    def _matrix(self, node: sp.Expr) -> str:
        if node.is_commutative:
            return f"({self._print(node)}) * numpy.eye({self._name(d)})"
        if isinstance(node, MatrixAtom):
            if node.role is Role.TARGET:
                return f"coefficients[{'None, :' if node.transposed else ':, None'}]"
            return self._name(node) if node.role is Role.GIVEN else "numpy.diag(eigenvalues)"
        if isinstance(node, MatrixInverse):
            return f"numpy.linalg.inv({self._matrix(node.args[0])})"
        if isinstance(node, MatrixFunction):
            function, matrix = self._lambda(node.args[0]), node.args[1]
            if isinstance(matrix, MatrixAtom) and matrix.role is Role.COVARIANCE:
                return f"numpy.diag({function}(eigenvalues))"
            return f"matrix_function({function}, {self._matrix(matrix)})"
        if node.is_Add:
            return f"({' + '.join(map(self._matrix, node.args))})"
        scalars, factors = node.args_cnc()
        powers = (factor.as_base_exp() for factor in factors)
        product = " @ ".join(self._matrix(base) for base, power in powers for _ in range(power))
        return f"({self._print(sp.Mul(*scalars))}) * ({product})" if scalars else product
