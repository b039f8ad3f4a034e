"""A spectrum with its target, and the concrete setting in which a model is evaluated."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from symbolic.core.errors import InputError
from symbolic.core.rewriting import rewrite_nodes
from symbolic.core.statements import Point
from symbolic.matrices.entries import Eigenvalue, SpectrumEntry
from symbolic.matrices.spectral import SpectralTrace, TargetForm
from symbolic.modelling.model import Model
from symbolic.spectral.lowering import on_flat_spectrum

Array = NDArray[np.float64]

# The index, from 1, in a formula for a spectrum or a target.
INDEX = sp.Symbol("k", positive=True, integer=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Spectrum:
    """Eigenvalues, and the target's coefficients in the eigenvectors.

    Each is an array, whose floats count as exact, or a formula in `INDEX`, which may also
    mention a claim's symbols. Growing a problem m-fold repeats each eigenvalue m times and
    divides each coefficient by sqrt(m): `copies` is that m, so d/`copies` terms are distinct.
    """

    eigenvalues: sp.Expr | Array
    target: sp.Expr | Array
    label: str
    copies: int = 1

    @property
    def length(self) -> int | None:
        """The dimension d, if an array fixes it."""
        for part in (self.eigenvalues, self.target):
            if isinstance(part, np.ndarray):
                return len(part) * self.copies
        return None

    @cached_property
    def symbols(self) -> tuple[sp.Symbol, ...]:
        """The symbols other than the index that the formulas mention."""
        formulas = [p for p in (self.eigenvalues, self.target) if not isinstance(p, np.ndarray)]
        return tuple(sorted(sp.Tuple(*formulas).free_symbols - {INDEX}, key=str))

    @property
    def texts(self) -> dict[str, str]:
        """The label, as the entries `spectrum` and `target` of a witness."""
        eigenvalues, _, target = self.label.partition(", target ")
        return {"spectrum": eigenvalues} | ({"target": target} if target else {})

    @property
    def may_have_zeros(self) -> bool:
        """Whether an eigenvalue, or the whole target, may be 0."""
        values, target = self.eigenvalues, self.target
        positive = values.min() > 0 if isinstance(values, np.ndarray) else values.is_positive
        nonzero = target[0] != 0 if isinstance(target, np.ndarray) else target.is_nonzero
        return not (positive and nonzero)

    def simplified(self, formula: sp.Basic) -> sp.Basic:
        """The formula without its sums, if all the eigenvalues are one positive value.

        If the target's coefficients are all equal, its quadratic forms are traces.
        """
        value, target = (
            part if isinstance(part, sp.Expr) and not part.has(INDEX) else None
            for part in (self.eigenvalues, self.target)
        )
        if value is not None and value.is_positive:
            return on_flat_spectrum(formula, value, coefficient=target)
        if target is None:
            return formula
        return rewrite_nodes(formula, TargetForm, lambda q: target**2 * SpectralTrace(*q.args))

    def with_entries(self, formula: sp.Basic, but: Container[str] = ()) -> sp.Basic:
        """Formulas in place of single entries, where they plainly have a value at every index."""
        laws = {"spectrum": self.eigenvalues, "target": self.target}

        def entry(node: SpectrumEntry) -> sp.Expr:
            role = "spectrum" if isinstance(node, Eigenvalue) else "target"
            if role in but or isinstance(law := laws[role], np.ndarray):
                return node
            is_plain = law.is_real and (role == "target" or law.is_positive)
            return law.xreplace({INDEX: node.args[0]}) if is_plain else node

        return rewrite_nodes(formula, SpectrumEntry, entry) if self.copies == 1 else formula

    def distinct(self, dimension: sp.Expr) -> int | None:
        """How many terms make up the first `dimension` eigenvalues; None if infinitely many."""
        if self.length is not None and dimension > self.length:
            raise InputError(
                f"d = {dimension}, but the spectrum has only {self.length} eigenvalues.",
                f"Leave d out, or let it be at most {self.length}.",
            )
        if dimension is sp.oo:
            return None
        count = dimension / self.copies
        if not (count.is_Integer and count > 0):
            multiple = "whole number" if self.copies == 1 else f"multiple of {self.copies}"
            raise InputError(
                f"d = {dimension} counts eigenvalues, so it must be a positive {multiple}.",
                "Round it, or use model isotropic, where d may be any positive number.",
            )
        return int(count)

    def at(self, point: Point) -> "Spectrum":
        """The spectrum with values for the symbols in its formulas."""
        values = {symbol: point[symbol] for symbol in self.symbols if symbol in point}
        eigenvalues, target = (
            part if isinstance(part, np.ndarray) else part.xreplace(values)
            for part in (self.eigenvalues, self.target)
        )
        return replace(self, eigenvalues=eigenvalues, target=target)

    def arrays(self, dimension: int) -> tuple[Array, Array]:
        """All `dimension` eigenvalues and coefficients, as floats."""
        count = dimension // self.copies
        eigenvalues, target = (_tabulate(part, count) for part in (self.eigenvalues, self.target))
        if self.copies == 1:
            return eigenvalues, target
        return eigenvalues.repeat(self.copies), target.repeat(self.copies) / np.sqrt(self.copies)


def _tabulate(part: sp.Expr | Array, count: int) -> Array:
    if isinstance(part, np.ndarray):
        return part[:count]
    formula = sp.lambdify(INDEX, part, ["scipy", "numpy"], dummify=True)
    with np.errstate(all="ignore"):
        return np.asarray(np.zeros(count) + formula(np.arange(1.0, count + 1)))


@dataclass(frozen=True, kw_only=True, eq=False)
class Setting:
    """Exact values for a model's parameters and a claim's other symbols, and the model's data.

    `design` names the law of a design's entries; `matrices` holds further named matrices.
    `sampled` has the formulas of those that were chosen for this setting.
    """

    values: Point
    spectrum: Spectrum | None = None
    design: str = "gaussian"
    matrices: Mapping[str, Array] = field(default_factory=dict)
    sampled: Mapping[str, str] = field(default_factory=dict)

    @property
    def texts(self) -> dict[str, str]:
        """What a witness shows beside the values."""
        return {**(self.spectrum.texts if self.spectrum else {}), **self.sampled}

    def grown(self, model: Model, factor: int) -> "Setting":
        """The problem `factor` times larger, with the same risk, norm and fixed point."""
        scale = {p.symbol: sp.Integer(factor) ** p.growth for p in model.parameters}
        spectrum = self.spectrum
        return replace(
            self,
            values={symbol: value * scale.get(symbol, 1) for symbol, value in self.values.items()},
            spectrum=spectrum and replace(spectrum, copies=spectrum.copies * factor),
            matrices={
                name: np.kron(m, np.eye(factor)).astype(float) for name, m in self.matrices.items()
            },
        )

    def describe(self) -> dict[str, str]:
        """The setting as a witness: names and exact values."""
        described = {str(symbol.name): str(value) for symbol, value in self.values.items()}
        return described | self.texts
