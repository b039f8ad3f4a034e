"""Deterministic matrix expressions as operations on dense arrays."""

from collections.abc import Callable
from functools import cache, partial, reduce

import sympy as sp

from symbolic.matrices.nodes import MatrixAtom, MatrixFunction, MatrixInverse, Role
from symbolic.matrices.spectral import at_eigenvalue
from symbolic.printing.programs.statements import COEFFICIENTS, EIGENVALUES, ArraySymbol, template

_given = cache(ArraySymbol)


def array_of(atom: MatrixAtom) -> sp.Symbol:
    arrays = {Role.COVARIANCE: EIGENVALUES, Role.TARGET: COEFFICIENTS}
    return arrays.get(atom.role) or _given(atom.name)


def lowered(node: sp.Expr, scalar: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
    """The matrix in templates. `scalar` lowers the numbers in it."""
    if node.is_commutative:
        return scalar(node) * template("identity", EIGENVALUES)
    if isinstance(node, MatrixAtom):
        if node.role is Role.TARGET:
            return template("row" if node.transposed else "column", COEFFICIENTS)
        return array_of(node) if node.role is Role.GIVEN else template("diagonal", EIGENVALUES)
    if isinstance(node, MatrixInverse):
        return template("inverse", lowered(node.args[0], scalar))
    if isinstance(node, MatrixFunction):
        x, matrix = sp.Dummy("eigenvalue", nonnegative=True), node.args[1]
        function = template("function", x, scalar(at_eigenvalue(node.args[0], x)))
        if isinstance(matrix, MatrixAtom) and matrix.role is Role.COVARIANCE:
            return template("of_diagonal", function, EIGENVALUES)
        return template("of_matrix", function, lowered(matrix, scalar))
    if node.is_Add:
        return sp.Add(*(lowered(term, scalar) for term in node.args))
    scalars, factors = node.args_cnc()
    powers = (factor.as_base_exp() for factor in factors)
    chain = [lowered(base, scalar) for base, power in powers for _ in range(power)]
    return scalar(sp.Mul(*scalars)) * reduce(partial(template, "matrix_product"), chain)
