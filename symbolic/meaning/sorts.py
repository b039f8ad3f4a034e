"""Declared names in a tree: their values, terms, entries, and assumptions about all of them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import sympy as sp
from sympy.core.symbol import Str

from symbolic.core.definedness import is_whole
from symbolic.core.errors import InputError
from symbolic.core.relations import relation
from symbolic.core.statements import Obligation
from symbolic.language.declarations import KINDS_OF_MATRIX, LAWS, SHAPES, Declaration, Trait
from symbolic.language.tree import Call, Name, Node, names
from symbolic.matrices.declared import (
    GRADIENT,
    SHARED_SIZE,
    DeclaredMatrix,
    DeclaredNumber,
    Entry,
    ForAll,
    Independent,
    LeastEigenvalue,
    traits_node,
)
from symbolic.matrices.needs import of_each_eigenvalue
from symbolic.matrices.traits import has_trait
from symbolic.meaning.eigenvalues import OUTSIDE, has_eigenvalues, model_entry
from symbolic.meaning.gradients import read_gradient
from symbolic.meaning.values import ANY, Shape, Value, is_plainly_symmetric

if TYPE_CHECKING:
    from symbolic.meaning.reader import Reader


def shared_size(reader: "Reader") -> sp.Expr:
    """The size of what has no named one: a model's d, or the only size that is named."""
    if reader.scope.parameter("d"):
        return reader.scalar(Name("d"))
    shapes = (declared.trait(*SHAPES) for declared in reader.scope.declarations.values())
    named = {size for shape in shapes if shape for size in shape.parameters}
    return reader.scalar(named.pop()) if len(named) == 1 else SHARED_SIZE


def size_of_identity(reader: "Reader") -> sp.Expr:
    """For an identity that meets no other matrix, as in det(c*I)."""
    shapes = (_shape(reader, declared) for declared in reader.scope.declarations.values())
    sizes = {size for shape in shapes if shape for size in shape} - {sp.S.One}
    if len(sizes) > 1 and reader.scope.model is None:
        raise InputError(
            "Here nothing tells the size of the identity.",
            "Write it out: at size d, tr(c*I) is c*d, and det(c*I) is c^d.",
        )
    return shared_size(reader)


def _shape(reader: "Reader", declared: Declaration) -> Shape | None:
    if not (declared.is_matrix or declared.trait("vector")):
        return None
    named = [t.parameters for t in declared.traits if t.name in SHAPES and t.parameters]
    sizes = [reader.scalar(size) for size in named[0]] if named else [shared_size(reader)]
    if sp.oo in sizes:
        raise InputError("A declared vector or matrix has a finite size.", "Leave the size free.")
    return (sizes[0], sizes[-1] if declared.is_matrix else sp.S.One)


def _traits(reader: "Reader", declared: Declaration, *more: Trait) -> sp.Tuple:
    kept = (trait for trait in (*declared.traits, *more) if trait.name not in SHAPES)
    return traits_node((t.name, [reader.value(p).expression for p in t.parameters]) for t in kept)


def _node(name: str, shape: Shape | None, traits: sp.Tuple, *arguments: sp.Expr) -> Value:
    if shape is None:
        return Value(DeclaredNumber(Str(name), traits, sp.Tuple(*arguments)))
    return Value(DeclaredMatrix.of(name, shape, traits, *arguments), shape)


def declared_value(reader: "Reader", name: str, *index: sp.Expr) -> Value:
    declared = reader.scope.declarations[name]
    if declared.is_function:
        raise InputError(f"{name} is a function.", f"Apply it, as in {name}(x).")
    if declared.is_sequence and not index:
        raise InputError(f"{name} is a sequence.", f"Take a term, as in {name}[i].")
    shape = _shape(reader, declared)
    kind = declared.trait(*KINDS_OF_MATRIX)
    if kind and shape and shape[0] != shape[1]:
        raise InputError(f"{name} is {kind.name}, so it must be square.", "Give it one size.")
    return _node(name, shape, _traits(reader, declared), *index)


def _index(reader: "Reader", node: Node) -> sp.Expr:
    index = reader.scalar(node)
    reader.require(Obligation(condition=is_whole(index), reason="a fractional index"))
    return index


def indexed(reader: "Reader", base: Node, *nodes: Node) -> Value:
    """A term of a sequence, or an entry of a vector or a matrix."""
    indices = [_index(reader, node) for node in nodes]
    declared = reader.scope.declarations.get(base.name) if isinstance(base, Name) else None
    if isinstance(base, Name) and declared and declared.is_sequence:
        return declared_value(reader, base.name, *indices)
    matrix = reader.value(base)
    if matrix.shape is None:
        raise InputError(
            "A number has no terms or entries.",
            "Declare it, as in 'a: sequence' or 'v: vector'. For a product, write *.",
        )
    if len(indices) == 1 and 1 in matrix.shape:
        indices.insert(1 if matrix.shape[1] == 1 else 0, sp.S.One)
    if len(indices) != 2:
        raise InputError(f"An entry of {matrix} has two indices.", "Write A[i, j].")
    own = model_entry(matrix.expression, *indices) if has_eigenvalues(reader) else None
    for index, size in zip(indices, matrix.shape, strict=True):
        size = shared_size(reader) if size == ANY else size
        inside = relation(index, ">=", sp.S.One) & relation(index, "<=", size)
        reader.require(Obligation(condition=inside, reason=OUTSIDE))
    return Value(Entry(matrix.expression, *indices) if own is None else own)


def applied(reader: "Reader", function: Node, *nodes: Node, is_gradient: bool = False) -> Value:
    """A declared function, or its gradient, at a point."""
    if not (isinstance(function, Name) and function.name in reader.scope.declarations):
        raise InputError("This is not a function.", "Declare it, or define it with let.")
    name = function.name
    has_class = any(t.name != "function" for t in reader.scope.declarations[name].traits)
    if len(nodes) != 1 and (is_gradient or has_class):
        raise InputError(f"{name} takes one number or one vector.", f"Write {name}(x).")
    points = [reader.value(node) for node in nodes]
    if any(point.shape and point.shape[1] != 1 for point in points):
        raise InputError(f"{name} takes a number or a column vector.", "Check for a stray .T.")
    more = [Trait(GRADIENT)] if is_gradient else []
    traits = _traits(reader, reader.scope.declarations[name], *more)
    shape = points[0].shape if is_gradient else None
    return _node(name, shape, traits, *(point.expression for point in points))


def gradient(reader: "Reader", function: Node, point: Node) -> Value:
    declared = reader.scope.declarations.get(function.name) if isinstance(function, Name) else None
    if declared is None or not declared.is_function:
        return read_gradient(reader, function, point)
    return applied(reader, function, point, is_gradient=True)


def sort_condition(reader: "Reader", node: Call) -> sp.Basic:
    if node.function == "independent":
        return Independent(*(reader.value(part).expression for part in node.arguments))
    statement, variable, *guard = node.arguments
    (name,) = names(variable)
    bound: Value
    if name in reader.scope.declarations:
        vector = declared_value(reader, name)
        bound = _node(f"{name}_any", vector.shape, traits_node([]))
    else:
        kind = "integer" if name in reader.scope.integers else "real"
        bound = Value(sp.Dummy(name, **{kind: True}))
    inner = reader.binding({name: bound})
    within = inner.condition(guard[0]) if guard else sp.true
    holds = inner.condition(statement)
    # As in any assumption, what is assumed to hold is assumed to have a value. But an index of
    # entries runs only over those that there are.
    ranges = [o for o in inner.obligations if o.reason == OUTSIDE and o.outright.has(sp.Dummy)]
    needs = (o.outright for o in inner.obligations if o not in ranges)
    within = sp.And(within, *(o.outright for o in ranges))
    return ForAll(bound.expression, within, sp.And(holds, *needs))


def ranges_of_traits(reader: "Reader") -> Iterator[sp.Basic]:
    """What the traits ask of their parameters, such as L > 0."""
    for declared in reader.scope.declarations.values():
        for trait in declared.traits:
            values = [reader.value(parameter) for parameter in trait.parameters]
            if values and all(value.shape is None for value in values):
                yield from _ranges(trait.name, *(value.expression for value in values))
            elif values and trait.name in LAWS:
                yield _range_of_covariance(trait.name, _shape(reader, declared), *values)
        if declared.trait("strongly_convex") and declared.trait("lipschitz"):
            raise InputError(
                "No function is both strongly convex and Lipschitz everywhere.",
                "Drop lipschitz, and assume norm(grad(f, x)) <= G at the points that you use.",
            )
        classes = [declared.trait(name) for name in ("strongly_convex", "smooth")]
        if classes[0] and classes[1]:
            least, most = (reader.scalar(trait.parameters[0]) for trait in classes if trait)
            yield relation(least, "<=", most)


def _range_of_covariance(law: str, shape: Shape | None, *parameters: Value) -> sp.Basic:
    mean, spread = parameters[0], parameters[-1]
    fits = shape and mean.shape in (None, shape) and shape[1] == 1
    if law != "normal" or not (
        shape and fits and spread.shape in (None, (shape[0],) * 2, (ANY, ANY))
    ):
        raise InputError(
            f"The parameters of {law} do not fit.",
            "Only a normal vector takes a mean vector or a covariance matrix, of its own size.",
        )
    if spread.expression.is_commutative:
        return relation(spread.expression, ">", sp.S.Zero)
    if not is_plainly_symmetric(spread):
        raise InputError("A covariance must be symmetric.", "Declare it psd.")
    is_plain = has_trait(spread.expression, "psd", "pd", "projection")
    return sp.true if is_plain else relation(LeastEigenvalue(spread.expression), ">=", sp.S.Zero)


def _ranges(trait: str, *parameters: sp.Expr) -> Iterator[sp.Basic]:
    first, last = parameters[0], parameters[-1]
    if trait in SHAPES:
        yield from (relation(size, ">=", sp.S.One) & is_whole(size) for size in parameters)
    elif trait == "uniform":
        yield relation(first, "<", last)
    elif trait in ("bernoulli", "binomial"):
        yield relation(last, ">=", sp.S.Zero) & relation(last, "<=", sp.S.One)
        yield relation(first, ">=", sp.S.Zero) & (
            is_whole(first) if trait == "binomial" else sp.true
        )
    else:
        yield relation(last, ">", sp.S.Zero)


def of_declared_matrix(
    matrix: Value, obligation: Callable[[sp.Expr], Obligation | None]
) -> Obligation | None:
    """What a function needs of each eigenvalue, as a condition on the matrix that ensures it."""
    x = sp.Dummy("x", real=True)
    if (needed := obligation(x)) is None or matrix.shape is None:
        return None
    return of_each_eigenvalue(needed, x, matrix.expression, matrix.shape[0])
