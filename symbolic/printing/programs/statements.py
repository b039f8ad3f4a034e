"""The few statements that generated programs consist of, independent of their language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from sympy.core.symbol import Str


class ArraySymbol(sp.Dummy):
    """A parameter that is an array, not a number."""


# The arrays that a function of a spectrum takes, and constants that each target spells itself.
EIGENVALUES, COEFFICIENTS = ArraySymbol("eigenvalues"), ArraySymbol("coefficients")
ARRAYS = (EIGENVALUES, COEFFICIENTS)
EPSILON, NOT_A_NUMBER = sp.Dummy("epsilon"), sp.Dummy("nan")


class Template(sp.Expr):
    """`Template(name, *arguments)`: the target's own spelling of that name, filled in."""

    is_commutative = True
    is_number = False

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        name, *arguments = self.args
        bound = set(arguments[:1]) if str(name) in ("derivative", "function") else set()
        return set(sp.Tuple(*arguments).free_symbols) - bound


class Invocation(sp.Expr):
    """`Invocation(function, *arguments)`: a call of another function of the program."""

    is_commutative = True
    is_number = False


def template(name: str, *arguments: sp.Basic) -> Template:
    return Template(Str(name), *arguments)


@dataclass(frozen=True)
class Assign:
    variable: sp.Symbol
    value: sp.Basic | int


@dataclass(frozen=True)
class Return:
    value: sp.Basic | int


@dataclass(frozen=True)
class Block:
    """Statements that run `if` or `while` a condition holds."""

    keyword: str
    condition: sp.Basic
    body: Sequence["Statement"]


@dataclass(frozen=True)
class ReturnSpectralSum:
    """Return the sum of `term` as each of the `elements` runs through its array."""

    term: sp.Expr
    elements: tuple[sp.Symbol, ...]


Statement = Assign | Return | Block | ReturnSpectralSum


@dataclass(frozen=True, kw_only=True)
class Function:
    """A function of numbers, after the arrays that it needs. Users call the public ones."""

    symbol: sp.Symbol
    parameters: tuple[sp.Symbol, ...]
    body: Sequence[Statement]
    comment: str
    is_public: bool = False
    is_scalar_only: bool = False  # it cannot take arrays in place of numbers as it stands


def assigned(body: Sequence[Statement]) -> Iterator[sp.Symbol]:
    for statement in body:
        if isinstance(statement, Assign):
            yield statement.variable
        elif isinstance(statement, Block):
            yield from assigned(statement.body)
