"""How a model's random draws are made and measured. An experiment knows no theory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sympy as sp

from numeric.spectra.spectrum import Array, Setting
from symbolic.modelling.model import Model

# One random draw: each observable's values, one for each variant of the request.
Draw = Callable[[np.random.Generator], Mapping[str, Array]]

# Nominal speeds of one core. They fix the numbers of trials, so they are never measured.
_FLOPS_A_SECOND = 2e10
_ENTRIES_A_SECOND = 5e7
_SECONDS_A_CALL = 1.5e-4


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """Variants of one setting that share their draws, such as the ridges of a sweep.

    `setting` gives the sizes, the spectrum and the design; its d is finite. `variants` gives
    every parameter by name, as arrays of one length, and the sizes are constant along them.
    If `averaged`, only expectations matter, so a draw may return any unbiased estimate.
    """

    setting: Setting
    variants: Mapping[str, Array]
    averaged: bool

    def size(self, name: str) -> int:
        return int(self.variants[name][0])

    @property
    def count(self) -> int:
        return max(map(len, self.variants.values()), default=1)


@dataclass(frozen=True, kw_only=True)
class Cost:
    """What one draw takes: nominal processor time, and memory at its peak."""

    seconds: float
    bytes: float

    @staticmethod
    def of(*, entries: float, flops: float, floats_held: float) -> "Cost":
        """From the random entries drawn, the operations in LAPACK and the floats kept at once."""
        seconds = _SECONDS_A_CALL + entries / _ENTRIES_A_SECOND + flops / _FLOPS_A_SECOND
        return Cost(seconds=seconds, bytes=8 * floats_held)


@dataclass(frozen=True, kw_only=True)
class BatchDraw:
    """A draw so cheap that several are best made at once, which shares the cost of each call.

    `rows` takes at most `size` generators. It gives each observable a row for each of them,
    which must not depend on the others.
    """

    rows: Callable[[Sequence[np.random.Generator]], Mapping[str, Array]]
    size: int

    def __call__(self, rng: np.random.Generator) -> Mapping[str, Array]:
        return {name: rows[0] for name, rows in self.rows([rng]).items()}


def batch_size(draw: Draw) -> int:
    return draw.size if isinstance(draw, BatchDraw) else 1


def tabulate(draw: Draw, names: Sequence[str], generators: Sequence[np.random.Generator]) -> Array:
    """The values of one draw from each generator, indexed by trial, name and variant."""
    if not isinstance(draw, BatchDraw):
        return np.array([[one[name] for name in names] for one in map(draw, generators)])
    starts = range(0, len(generators), draw.size)
    batches = (draw.rows(generators[first : first + draw.size]) for first in starts)
    return np.concatenate([np.stack([rows[name] for name in names], axis=1) for rows in batches])


def _no_caution(request: Request) -> str | None:
    return None


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """`prepare` does the work that all trials share, and returns the function that makes one.

    `cost` must allocate nothing: it decides whether a request is refused, and how many trials
    it gets. `caution` returns a sentence if the draws are known to have tails so heavy that an
    error bar would mean nothing. `resolution` is the relative error to look for at normal effort.

    `define` writes the observables in the model's matrices, valid at the shape of a setting,
    which lets a claim mention `measured(R)` and X of one and the same draw. Of an `opaque`
    experiment, such as a user's, nothing is known: neither its cost, nor how its observables
    scale as the problem grows, nor how fast they converge.
    """

    prepare: Callable[[Request], Draw]
    cost: Callable[[Request], Cost]
    caution: Callable[[Request], str | None] = _no_caution
    resolution: float = 0.05
    define: Callable[[Model, Setting], Mapping[str, sp.Expr]] | None = None
    opaque: bool = False


class Unmeasurable(Exception):
    """A simulation cannot give this value. The message says why, as a sentence for the user."""


class UndefinedOnDraw(Unmeasurable):
    """The expression has no value on a draw, as with the inverse of a singular matrix."""
