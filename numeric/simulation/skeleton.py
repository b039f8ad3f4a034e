"""Split scalar expressions into what is measured, what the theory gives, and the arithmetic."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Unmeasurable
from numeric.spectra.spectrum import Array
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.nodes import with_nodes
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, Mean, OperatorNorm
from symbolic.modelling.model import Measured, Model, Quantity, is_random

# The scalars that a single draw gives.
DRAWN = (MatrixTrace, OperatorNorm, Measured)

_MOST_TERMS = 64
_ROUNDING = sp.Dummy()
_OPERATIONS: dict[type, Callable[..., Any]] = with_nodes(
    {
        sp.Add: lambda *terms: sum(terms),
        sp.Mul: lambda *factors: np.prod(np.broadcast_arrays(*factors), axis=0),
        sp.Pow: np.power,
        sp.Min: lambda *parts: np.min(np.broadcast_arrays(*parts), axis=0),
        sp.Max: lambda *parts: np.max(np.broadcast_arrays(*parts), axis=0),
        sp.Abs: np.abs,
        sp.exp: np.exp,
        sp.log: np.log,
    }
)


class Skeleton:
    """`expressions` as a function of their `leaves` (nodes of the given kinds) and `constants`.

    >>> x, y = sp.symbols("x y")
    >>> skeleton = Skeleton([sp.sin(x) ** 2 + 2 * y], (sp.sin,))
    >>> skeleton.leaves, skeleton.constants
    ((sin(x),), (2, 2*y))
    """

    def __init__(self, expressions: Sequence[sp.Expr], kinds: tuple[Any, ...]) -> None:
        self._kinds = kinds
        self._leaves: dict[sp.Basic, sp.Dummy] = {}
        self._constants: dict[sp.Basic, sp.Dummy] = {}
        self._bodies = [self._compile(expression) for expression in expressions]
        self.leaves, self.constants = tuple(self._leaves), tuple(self._constants)

    def __call__(
        self,
        leaves: Sequence[Any] | Array,
        constants: Sequence[float],
        rounding: Callable[[Any, sp.Basic], Any] = lambda value, _: value,
    ) -> Array:
        """One row for each expression. Leaves may be arrays of one shape; undefined is nan.

        `rounding` may change the result of each operation.
        """
        values = {_ROUNDING: rounding, **dict(zip(self._leaves.values(), leaves, strict=True))}
        values |= dict(zip(self._constants.values(), map(np.float64, constants), strict=True))
        shape = np.shape(leaves[0]) if len(leaves) else ()
        with np.errstate(all="ignore"):
            return np.array([np.broadcast_to(body(values), shape) for body in self._bodies], float)

    def _compile(self, node: sp.Basic) -> Callable[[dict[sp.Dummy, Any]], Any]:
        is_leaf = any(
            isinstance(node, k) if isinstance(k, type) else node == k for k in self._kinds
        )
        if is_leaf or not (node.has(*self._kinds) or node.is_Relational):
            table = self._leaves if is_leaf else self._constants
            name = table.setdefault(node, sp.Dummy())
            return lambda values: values[name]
        if isinstance(node, sp.Piecewise):
            return self._cases(node)
        operation = _OPERATIONS.get(type(node)) or _translated(type(node), len(node.args))
        parts = [self._compile(part) for part in node.args]
        return lambda values: values[_ROUNDING](operation(*(part(values) for part in parts)), node)

    def _cases(self, node: sp.Piecewise) -> Callable[[dict[sp.Dummy, Any]], Any]:
        cases = [(self._condition(when), self._compile(value)) for value, when in node.args]

        def choose(values: dict[sp.Dummy, Any]) -> Any:
            chosen: Any = np.nan
            for when, value in reversed(cases):
                chosen = np.where(when(values), value(values), chosen)
            return chosen

        return choose

    def _condition(self, node: sp.Basic) -> Callable[[dict[sp.Dummy, Any]], Any]:
        if node.is_Relational:
            return self._compile(node)
        parts = [self._condition(part) for part in node.args]
        connect = _translated(type(node), len(parts)) if parts else lambda: bool(node)
        return lambda values: connect(*(part(values) for part in parts))


def _translated(kind: type, arity: int) -> Callable[..., Any]:
    """NumPy's or SciPy's version of a sympy function."""
    if issubclass(kind, sp.Function | sp.Rel | sp.logic.boolalg.BooleanFunction):
        arguments = sp.symbols(f"x:{arity}")
        function: Callable[..., Any] = sp.lambdify(arguments, kind(*arguments), ["scipy", "numpy"])
        try:
            with np.errstate(all="ignore"):
                function(*np.ones((arity, 2)))
        except (NameError, TypeError):
            pass
        else:
            return function
    raise Unmeasurable(f"A simulation cannot take the {kind.__name__} of a measured value.")


def varies_by_draw(expression: sp.Basic) -> bool:
    """Whether the value differs from draw to draw. A mean does not."""
    bare = expression.xreplace({mean: sp.Dummy() for mean in expression.atoms(Mean)})
    return is_random(bare)


def needs_draws(expression: sp.Basic) -> bool:
    return bool(expression.has(MatrixAtom, Measured))


def with_observables_measured(expression: sp.Expr, model: Model) -> sp.Expr:
    """Mark as measured each observable that is not an argument of some part of the theory."""
    nodes = expression.atoms(Quantity, EigenvalueBinder)
    observed = {n for n in nodes if isinstance(n, Quantity) and n.name in model.observables}
    return expression.xreplace({n: Measured(*n.args) if n in observed else n for n in nodes})


def unrolled(expression: sp.Expr, is_drawn: Callable[[sp.Basic], bool] = needs_draws) -> sp.Expr:
    """The expression with short sums and products of drawn values written out."""

    def write_out(node: sp.Expr) -> sp.Expr:
        (index, low, high), *others = node.limits
        count = high - low + 1
        if others or not (is_drawn(node) and count.is_Integer and count <= _MOST_TERMS):
            return node
        terms = [node.function.xreplace({index: low + step}) for step in range(count)]
        return sp.Add(*terms) if isinstance(node, sp.Sum) else sp.Mul(*terms)

    return rewrite_nodes(rewrite_nodes(expression, sp.Sum, write_out), sp.Product, write_out)


def as_means(expression: sp.Expr) -> sp.Expr:
    """The expectation of an expression, as a function of plain averages over draws.

    Inner means are taken out of outer ones. A trace of fixed matrices counts as a constant draw.

    >>> from symbolic.matrices.nodes import MatrixAtom
    >>> x = OperatorNorm(MatrixAtom("X", "design", 2, 2))
    >>> as_means((x - Mean(x)) ** 2) == Mean(x**2) - Mean(x) ** 2
    True
    """

    def flatten(mean: Mean) -> sp.Expr:
        body = mean.args[0]
        if not varies_by_draw(body):
            return body
        inner = {node: sp.Dummy() for node in sp.ordered(body.atoms(Mean))}
        if not inner:
            return mean
        hidden = {node: sp.Dummy() for node in sp.ordered(body.atoms(*DRAWN)) if not node.has(Mean)}
        bare = body.xreplace(hidden | inner)
        if bare.has(*DRAWN) or not bare.is_polynomial(*inner.values()):
            raise Unmeasurable("A mean within a mean can be measured only in a polynomial.")
        shown = {name: node for node, name in hidden.items()}
        total = sp.S.Zero
        for powers, coefficient in sp.Poly(bare, *inner.values()).terms():
            factor, rest = coefficient.as_coeff_Mul()
            means = sp.Mul(*(node**power for node, power in zip(inner, powers, strict=True)))
            total += factor * means * flatten(Mean(rest.xreplace(shown)))
        return total

    flat = rewrite_nodes(Mean(expression), Mean, flatten)
    fixed = {node: Mean(node) for node in flat.atoms(MatrixTrace, OperatorNorm)}
    return flat.xreplace(fixed | {mean: mean for mean in flat.atoms(Mean)})
