"""The first so many eigenvalues of a spectrum as balls, and certified sums over them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx

from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.spectra.functions import BallFunction, NotAnalytic, compile_function, real_function
from numeric.spectra.long_sums import Diverges, half_width, is_positive, long_sum
from numeric.spectra.spectrum import INDEX, Array, Spectrum
from symbolic.core.errors import InputError
from symbolic.printing.from_sympy import expression_text

# The most terms of a formula that are added one by one when no shorter way applies.
MAX_TERMS = 2_000_000
_KEPT_TERMS = 20_000


class BallSpectrum:
    """`count` distinct eigenvalues (None: infinitely many), whose formulas mention only k."""

    def __init__(self, spectrum: Spectrum, count: int | None) -> None:
        self.spectrum, self.count, self.bits = spectrum, count, ctx.prec
        self._columns: dict[tuple[str, int, int], Sequence[arb]] = {}

    @property
    def is_long(self) -> bool:
        """Whether an integral is quicker than adding the terms."""
        if self.spectrum.length is not None:
            return False
        return self.count is None or self.count > 128 * half_width()

    def eigenvalues(self, first: int, last: int) -> Sequence[arb]:
        return self._column("spectrum", self.spectrum.eigenvalues, first, last)

    def weights(self, first: int, last: int) -> Sequence[arb]:
        """The squares of the target's coefficients."""
        return self._column("target", self.spectrum.target, first, last)

    def total(self, function: BallFunction, *, weighted: bool) -> arb:
        """The sum of function(eigenvalue), times the target's squares if `weighted`."""

        def partial(first: int, last: int) -> arb:
            terms = map(function, self.eigenvalues(first, last))
            if not weighted:
                return sum(terms, arb(0))
            return sum(map(arb.__mul__, self.weights(first, last), terms), arb(0))

        copies = 1 if weighted else self.spectrum.copies
        if self.is_long:
            if not (head := partial(1, 1)).is_finite():
                return head
            try:
                return copies * long_sum(self._term(function, weighted), self.count, partial)
            except Diverges as error:
                raise self._divergence(error.law, weighted) from None
            except NotAnalytic:
                if not head.contains(0) and head.rel_accuracy_bits() < 16:
                    return arb.nan()
        return copies * partial(1, self.length)

    @cached_property
    def rank(self) -> sp.Expr | None:
        """The number of positive eigenvalues, copies included; None if a sign is unclear."""
        if self.is_long and self._is_positive():
            return sp.oo if self.count is None else sp.Integer(self.count * self.spectrum.copies)
        return self.rank_of(lambda value: value)

    def rank_of(self, shape: BallFunction) -> sp.Expr | None:
        """The number of eigenvalues at which `shape` is positive, found by trying each."""
        positive = 0
        for value in map(shape, self.eigenvalues(1, self.length)):
            if value < 0:
                raise Undefined("a covariance has a negative eigenvalue")
            if not (value > 0 or value.is_zero()):
                return None
            positive += value > 0
        return sp.Integer(positive * self.spectrum.copies)

    @property
    def length(self) -> int:
        """The count, if that many terms can be added one by one."""
        if self.count is None or (self.count > MAX_TERMS and self.spectrum.length is None):
            raise Unsupported(
                f"over more than {MAX_TERMS:,} eigenvalues, a sum can be bounded only if its terms "
                "are made of powers, exp and log, and fall like a power of k or faster"
            )
        return self.count

    def _is_positive(self) -> bool:
        formula = sp.S(self.spectrum.eigenvalues)
        return bool(formula.is_positive) or is_positive(_compiled(formula, self.bits), self.count)

    def _term(self, function: BallFunction, weighted: bool) -> BallFunction:
        eigenvalue = _compiled(self.spectrum.eigenvalues, self.bits)
        if not weighted:
            return lambda k: function(eigenvalue(k))
        weight = _compiled(self.spectrum.target**2, self.bits)
        return lambda k: weight(k) * function(eigenvalue(k))

    def _column(self, role: str, part: sp.Expr | Array, first: int, last: int) -> Sequence[arb]:
        key = (role, first, last)
        if key not in self._columns:
            if isinstance(part, np.ndarray):
                values = list(map(arb, part[first - 1 : last].tolist()))
                self._columns[key] = [v * v for v in values] if role == "target" else values
            else:
                tabulate = _kept_column if last - first < _KEPT_TERMS else _formula_column
                self._columns[key] = tabulate(role, part, first, last, self.bits)
        return self._columns[key]

    def _divergence(self, law: sp.Expr, weighted: bool) -> InputError:
        over = "the target" if weighted else "the spectrum"
        return InputError(
            f"With d = oo a sum over {over} diverges: its terms behave like "
            f"{expression_text(law) if law != 1 else 'a constant'}.",
            "They must fall faster than 1/(k*log(k)): give d a finite value, or choose "
            f"{'a target' if weighted else 'a spectrum or a quantity'} that decays faster.",
        )


def _compiled(formula: sp.Expr, bits: int) -> BallFunction:
    with ctx.workprec(bits):
        return compile_function(formula, INDEX, Encloser({}, bits=bits))


def _formula_column(role: str, formula: sp.Expr, first: int, last: int, bits: int) -> list[arb]:
    column = []
    with ctx.workprec(bits):
        try:
            quick = _compiled(formula, bits)
        except Undefined:
            quick = real_function(formula, INDEX, Encloser({}, bits=bits))
        for k in range(first, last + 1):
            value = _entry(role, formula, quick, k)
            column.append(value * value if role == "target" else value)
    return column


_kept_column = lru_cache(maxsize=64)(_formula_column)


def _entry(role: str, formula: sp.Expr, quick: BallFunction, k: int) -> Any:
    try:
        value = quick(arb(k))
        if value.contains(0) or not value.is_finite():
            value = Encloser({INDEX: sp.Integer(k)}, bits=ctx.prec).sharp(formula)
    except Undefined as error:
        raise InputError(
            f"The {role} {expression_text(formula)} has no real value at k = {k}: {error}.",
            "The index k runs from 1 to d: shift it, as in 1/log(k + 1), or lower d.",
        ) from None
    if role == "spectrum" and value < 0:
        raise InputError(
            f"The spectrum {expression_text(formula)} is negative at k = {k}.",
            "Eigenvalues of a covariance are at least 0: change the formula, or lower d.",
        )
    return value
