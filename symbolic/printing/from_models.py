"""A model's matrices, sums over its spectrum and named quantities, as syntax trees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.language.tree import (
    INDEX,
    Name,
    Node,
    Power,
    Transpose,
    call,
    join,
    names,
    whole,
)
from symbolic.matrices.entries import Coefficient, Eigenvalue
from symbolic.matrices.filters import Filtered, FilteredTrace, Repeated
from symbolic.matrices.nodes import (
    MatrixAtom,
    MatrixFunction,
    MatrixInverse,
    MatrixTrace,
    transpose,
)
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace, SpectrumEdge, TargetForm
from symbolic.modelling import parameters
from symbolic.modelling.model import Measured, Quantity
from symbolic.printing.pieces import cannot_say, fresh_name, is_matrix

if TYPE_CHECKING:
    from symbolic.printing.from_sympy import Writer


def model_part(writer: "Writer", part: sp.Basic) -> Node | None:
    match part:
        case MatrixAtom():
            return Transpose(Name(part.name)) if part.transposed else Name(part.name)
        case MatrixInverse():
            return Power(writer.tree(part.args[0]), whole(-1))
        case MatrixFunction():
            return _function_of(writer, writer.tree(part.args[1]), part.args[0])
        case MatrixTrace():
            return _trace(writer, *part.args)
        case SpectralTrace():
            body = _function_of(writer, writer.covariance, part.summand)
            if not is_matrix(part.summand):
                body = Name("I") if part.summand == 1 else join("*", body, Name("I"))
            return call("tr", body)
        case TargetForm():
            body = _function_of(writer, writer.covariance, part.summand)
            image = writer.target if part.summand == 1 else join("*", body, writer.target)
            return call("dot", writer.target, image)
        case Filtered():
            return call("equivalent", _filtered(writer, part))
        case Repeated():
            return Power(*map(writer.tree, part.args))
        case Eigenvalue():
            return call(INDEX, writer.covariance, *[writer.tree(part.args[0])] * 2)
        case Coefficient():
            return call(INDEX, writer.target, writer.tree(part.args[0]))
        case SpectrumEdge():
            return Name("edge")
        case EffectiveRidge():
            return _fixed_point(writer, *part.args)
        case Quantity():
            return _quantity(writer, part)
    return None


def _function_of(writer: "Writer", matrix: Node, function: sp.Expr) -> Node:
    return replace(writer, known={**writer.known, EIGENVALUE: matrix}).tree(function)


def _filtered(writer: "Writer", node: Filtered) -> Node:
    gram = join("*", Transpose(Name("X")), Name("X"))
    matrices = zip((writer.covariance, gram) * 2, node.factors, strict=True)
    body = join("*", *(_function_of(writer, m, f) for m, f in matrices if f != 1))
    if isinstance(node, FilteredTrace):
        return call("tr", body)
    return call("dot", writer.target, join("*", body, writer.target))


def _trace(writer: "Writer", matrix: sp.Expr, size: sp.Expr) -> Node:
    scalars, factors = matrix.args_cnc()
    if size == 1 and len(factors) > 1 and getattr(factors[0], "shape", (0, 0))[0] == 1:
        return call(
            "dot", writer.tree(transpose(factors[0])), writer.tree(sp.Mul(*scalars, *factors[1:]))
        )
    return call("tr", writer.tree(matrix))


def _fixed_point(
    writer: "Writer", lam: sp.Expr, n: sp.Expr, p: sp.Expr, d: sp.Expr, shape: sp.Expr
) -> Node:
    if shape not in (EIGENVALUE, 1):
        raise cannot_say("the effective ridge of a transformed spectrum without a name")
    if p is sp.oo:
        scale = writer.model.ridge_scale.subs(parameters.n, n) if writer.model else 1
        return _moved(writer, Name("kappa"), [("lam", lam / scale), ("n", n)])
    return _moved(writer, Name("nu2"), [("lam", lam), ("n", n), ("p", p)])


def _quantity(writer: "Writer", quantity: Quantity) -> Node:
    symbols = writer.model.symbols if writer.model else quantity.values
    node: Node = Name(quantity.name)
    if isinstance(quantity, Measured):
        node = call("measured", node)
    node = writer.derivative(node, zip(symbols, quantity.orders, strict=True))
    if writer.model is None:
        return node
    return _moved(
        writer, node, [(s.name, v) for s, v in zip(symbols, quantity.values, strict=True)]
    )


def _moved(writer: "Writer", node: Node, values: Sequence[tuple[str, sp.Expr]]) -> Node:
    """The node with its parameters at the values, all moved at the same time."""
    written = ((Name(name), writer.tree(value)) for name, value in values)
    moves = [(name, value) for name, value in written if name != value]
    taken = {name for name, _ in values}.union(*(names(value) for _, value in moves))
    while moves:
        (name, value), *moves = moves
        if any(later.name in names(value) for later, _ in moves):
            # A later move would reach into this value, so it goes in last of all.
            waiting = fresh_name(name.name, taken)
            moves, value = [*moves, (waiting, value)], waiting
        node = call("at", node, name, value)
    return node
