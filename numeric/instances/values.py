"""What a declared name may stand for. Every number is rational, and a vector is one column."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

import sympy as sp
from flint import fmpq, fmpq_mat

from symbolic.core.nodes import Abs, Sign

Exact: TypeAlias = fmpq | fmpq_mat

# The index in the formulas of `Terms`.
TERM_INDEX = sp.Dummy("k", integer=True)
MOST_OUTCOMES = 4096


def exact(value: Any) -> Exact:
    """A rational of any library, a list of them as a column, or a list of rows.

    >>> exact([1, sp.Rational(1, 2)]).tolist()
    [[1], [1/2]]
    """
    if isinstance(value, Exact):
        return value
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        rows = [row if isinstance(row, list | tuple) else [row] for row in value]
        return fmpq_mat([[exact(entry) for entry in row] for row in rows])
    return fmpq(int(value.numerator), int(value.denominator))


def entries_of(value: Exact) -> list[fmpq]:
    return [value] if isinstance(value, fmpq) else list(value.entries())


def in_sympy(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


@dataclass(frozen=True)
class Random:
    """`values[k]` with probability `probabilities[k]`.

    Variables of one `source` take their k-th values together. Sources are independent.
    """

    source: str
    probabilities: tuple[fmpq, ...]
    values: tuple[Exact, ...]


@dataclass(frozen=True)
class Draws:
    """A sequence of independent copies of one random variable."""

    law: Random

    def term(self, index: int) -> Random:
        return Random(f"{self.law.source}[{index}]", self.law.probabilities, self.law.values)


@dataclass(frozen=True)
class Terms:
    """A sequence: the `listed` terms from the index `first` on, and a formula on either side.

    A formula is in `TERM_INDEX`, and may use the claim's names, so `after` may be a recursion.
    Without one, the nearest listed term repeats.
    """

    first: int
    listed: tuple[Exact | Random, ...]
    after: sp.Expr | None = None
    before: sp.Expr | None = None

    @property
    def last(self) -> int:
        return self.first + len(self.listed) - 1

    def term(self, index: int) -> Exact | Random | sp.Expr:
        formula = self.after if index > self.last else self.before if index < self.first else None
        nearest = self.listed[min(max(index, self.first), self.last) - self.first]
        return nearest if formula is None else formula


@dataclass(frozen=True)
class Table:
    """Any function of its class with these rows: a point, the value there, and the gradient."""

    rows: tuple[tuple[Exact, fmpq, Exact], ...]


@dataclass(frozen=True)
class Profile:
    """slope*x + curvature*x^2/2, plus bend*(x - k)*|x - k|/2 + kink*|x - k| for each knot.

    The `knots` are triples (k, bend, kink). Quadratics, |x| and Huber's function are profiles.
    """

    slope: fmpq
    curvature: fmpq
    knots: tuple[tuple[fmpq, fmpq, fmpq], ...] = ()

    def at(self, x: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """The value and the derivative, which at a kink is the mean of its two limits."""
        slope, curvature = in_sympy(self.slope), in_sympy(self.curvature)
        value, derivative = slope * x + curvature * x**2 / 2, slope + curvature * x
        for place, bend, kink in (map(in_sympy, knot) for knot in self.knots):
            value += (bend * (x - place) / 2 + kink) * Abs(x - place)
            derivative += bend * Abs(x - place) + kink * Sign(x - place)
        return value, derivative


@dataclass(frozen=True)
class Separable:
    """A function: a constant, plus one profile of each entry of its argument."""

    constant: fmpq
    profiles: tuple[Profile, ...]

    @cached_property
    def variables(self) -> tuple[sp.Symbol, ...]:
        return tuple(sp.Dummy(f"x{k}", real=True) for k in range(len(self.profiles)))

    @cached_property
    def formulas(self) -> tuple[sp.Expr, ...]:
        """The value, and then each entry of the gradient, in the `variables`."""
        values, slopes = zip(*map(Profile.at, self.profiles, self.variables), strict=True)
        return (sp.Add(in_sympy(self.constant), *values), *slopes)


Concrete: TypeAlias = Exact | Random | Draws | Terms | Table | Separable
Instance = Mapping[str, Concrete]
DISCRETE_LAWS = ("rademacher", "bernoulli", "binomial")


def named_law(
    name: str, law: str, parameters: list[fmpq], shape: tuple[int, int] | None
) -> Random | None:
    """One of the `DISCRETE_LAWS`, with independent entries; None if it has too many outcomes."""
    entries = shape[0] * shape[1] if shape else 1
    trials = int(parameters[0]) if law == "binomial" else 1
    if entries * math.log2(trials + 1) > math.log2(MOST_OUTCOMES):
        return None
    p = parameters[-1] if parameters else fmpq(1, 2)
    masses = {
        fmpq(2 * k - 1 if law == "rademacher" else k): mass
        for k in range(trials + 1)
        if (mass := math.comb(trials, k) * p**k * (1 - p) ** (trials - k))
    }
    outcomes = list(product(masses, repeat=entries))
    return Random(
        name,
        tuple(math.prod(map(masses.__getitem__, each), start=fmpq(1)) for each in outcomes),
        tuple(fmpq_mat(*shape, list(each)) if shape else each[0] for each in outcomes),
    )
