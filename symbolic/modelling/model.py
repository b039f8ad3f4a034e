"""A model's theory: its parameters, named quantities, matrices and derivations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import sympy as sp
from sympy.core.symbol import Str

from symbolic.core.errors import InputError
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.nodes import has_random_matrix
from symbolic.matrices.spectral import EffectiveRidge


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A model's parameter. Left free it is positive, and at least `minimum` if that is given.

    Zero, infinity and a negative ridge enter only through `let`.
    A size takes whole values in witnesses and simulations.
    When the problem grows m-fold, the parameter is multiplied by m^`growth`.
    Quantities that need an optional parameter are left out of a listing that does not give it.
    A stopping time regularises in place of a ridge, and is tuned like one.
    """

    symbol: sp.Symbol
    meaning: str
    is_size: bool = False
    growth: int = 0
    may_be_zero: bool = False
    may_be_negative: bool = False
    may_be_infinite: bool = False
    minimum: int | None = None
    is_optional: bool = False
    is_stopping_time: bool = False

    @property
    def name(self) -> str:
        return str(self.symbol.name)

    def admits(self, value: sp.Expr) -> sp.Basic:
        """The condition that `value` lies in the parameter's domain."""
        if value is sp.oo:
            return sp.S(self.may_be_infinite)
        if self.may_be_negative and value.is_negative:
            return sp.true
        if self.minimum is not None:
            return value >= self.minimum
        return value >= 0 if self.may_be_zero else value > 0

    def checked(self, value: sp.Expr) -> sp.Expr:
        """The value, unless it is certainly outside the domain."""
        is_fraction = self.symbol.is_integer and value.is_integer is False
        if self.admits(value) is not sp.false and not is_fraction:
            return value
        least = "> 0" if self.minimum is None else f">= {self.minimum}"
        kind = "whole and " if self.symbol.is_integer else "finite and "
        rule = ("" if self.may_be_infinite else kind) + (">= 0" if self.may_be_zero else least)
        raise InputError(
            f"{self.name} = {value} is outside the model: {self.name} ({self.meaning}) must be"
            f" {rule}.",
            "Give it such a value.",
        )


@dataclass(frozen=True)
class DerivationStep:
    """One line of a derivation: what was done, and the expression or equation it gave."""

    text: str
    result: sp.Basic | None = None


@dataclass(frozen=True, kw_only=True)
class Model:
    """The theory of a random experiment. Its simulator, which shares no formula, is separate.

    `quantities` are expressions in the parameters; a simulator measures the `observables`.
    `matrices` maps names to matrix expressions, and `covariances` maps the name of each design
    to the covariance of its rows. A model with `has_spectrum` takes a spectrum and a target;
    in one without, `target_norm` is the target's squared norm.
    `derivation(name)` gives the steps that lead to a quantity. `relies_on` names the written
    arguments behind the quantities, which no check certifies.
    `notation` writes some quantities as the literature does, with symbols for other quantities.
    It may be restated in one of its `conventions`. Then the penalty beside X'X is lam times
    `ridge_scale`, and `synonyms` leads from further names to the model's own.
    """

    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    quantities: Mapping[str, sp.Expr]
    observables: tuple[str, ...] = ()
    matrices: Mapping[str, sp.Expr] = field(default_factory=dict)
    covariances: Mapping[str, sp.Expr] = field(default_factory=dict)
    has_spectrum: bool = False
    target_norm: sp.Expr | None = None
    derivation: Callable[[str], tuple[DerivationStep, ...]] | None = None
    relies_on: tuple[str, ...] = ()
    notation: Mapping[str, sp.Expr] = field(default_factory=dict)
    conventions: tuple[str, ...] = ()
    ridge_scale: sp.Expr = sp.S.One
    synonyms: Mapping[str, str] = field(default_factory=dict)

    @property
    def symbols(self) -> tuple[sp.Symbol, ...]:
        return tuple(parameter.symbol for parameter in self.parameters)

    def within_edges(self, values: Mapping[sp.Symbol, sp.Expr]) -> tuple[sp.Basic, ...]:
        """What a negative ridge among the parameters' values needs. `admits` cannot tell."""
        if not any(value.is_negative for value in values.values()):
            return ()
        roots = sp.Tuple(*self.quantities.values()).xreplace(dict(values)).atoms(EffectiveRidge)
        return tuple(r.within_edge() for r in sp.ordered(roots) if r.args[0].is_negative)

    def quantity(self, name: str) -> "Quantity":
        """The named quantity at the model's own parameters."""
        return Quantity(Str(name), sp.Tuple(*[0] * len(self.parameters)), *self.symbols)

    def formula(self, quantity: "Quantity") -> sp.Expr:
        """The theory's expression for a quantity, differentiated and then moved to its values."""
        expression = self.quantities[quantity.name]
        for symbol, order in zip(self.symbols, quantity.orders, strict=True):
            for _ in range(order):
                expression = expression.diff(symbol)
        return expression.xreplace(dict(zip(self.symbols, quantity.values, strict=True)))

    def expand(self, expression: sp.Basic) -> sp.Basic:
        """Put the theory's formula in place of each named quantity that is not `Measured`."""
        return rewrite_nodes(
            expression, Quantity, lambda q: q if isinstance(q, Measured) else self.formula(q)
        )


class Quantity(sp.Expr):
    """`Quantity(name, orders, *values)`: a model's named quantity, not yet expanded.

    It stands at the given parameter values, differentiated `orders[i]` times in parameter i.
    Keeping the name lets the theory and the simulator each put in a value of their own.
    """

    is_commutative = True
    is_real = True
    is_number = False

    @property
    def name(self) -> str:
        return str(self.args[0])

    @property
    def orders(self) -> tuple[int, ...]:
        return tuple(int(order) for order in self.args[1])

    @property
    def values(self) -> tuple[sp.Expr, ...]:
        return tuple(self.args[2:])

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        total = sp.S.Zero
        for index, value in enumerate(self.values):
            orders = [order + (i == index) for i, order in enumerate(self.orders)]
            total += value.diff(symbol) * self.func(self.args[0], sp.Tuple(*orders), *self.values)
        return total


class Measured(Quantity):
    """`measured(R)`: the observable on one random design, averaged over the noise."""


def is_random(expression: sp.Basic) -> bool:
    """Whether the expression mentions a design, the noise or a measured observable."""
    return has_random_matrix(expression) or bool(expression.has(Measured))
