"""Any formula over a spectrum, at every point of a sweep, to at least 11 digits."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from types import MappingProxyType

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from numeric.fast.arithmetic import Paired, Rounded
from numeric.fast.batch import Batch
from numeric.fast.certified import certified_float, without_infinities
from numeric.fast.filters import sweep_filtered
from numeric.fast.formulas import Formulas
from numeric.fast.tables import NodeTable, stacked
from numeric.fast.tabulation import MAX_TABULATED, Tabulation, tabulate
from numeric.progress import Progress
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import Array, Setting
from symbolic.core.errors import InputError
from symbolic.core.statements import Point
from symbolic.matrices.filters import Filtered
from symbolic.matrices.spectral import EffectiveRidge, SpectralSum

Sweep = Mapping[sp.Symbol, Array]
Places = NDArray[np.intp]

NO_SWEEP: Sweep = MappingProxyType({})
# A value whose estimated relative error is larger is computed again in ball arithmetic.
TOLERANCE = 3e-12
_POINTS_IN_A_BATCH = 128
_TERMS_IN_A_BATCH = 1 << 21
_REUSED_BYTES = 1 << 24


def evaluate_floats(
    expressions: Sequence[sp.Expr],
    setting: Setting,
    sweep: Sweep = NO_SWEEP,
    *,
    progress: Progress | None = None,
) -> list[Array]:
    """One array for each expression, with an entry for each point of the sweep (one without).

    The sweep's arrays have one length and override `setting.values`; each float stands for the
    decimal that it prints as. An entry is nan where the expression has no value. At the
    interpolation threshold it is the limit as lam falls to 0, which may be inf.

    >>> lam = sp.Symbol("lam", positive=True)
    >>> kappa = EffectiveRidge(lam, 1, sp.oo, 1, 1)
    >>> evaluate_floats([1 / kappa], Setting(values={}), {lam: np.array([0, 0.5])})
    [array([inf,  1.])]
    """
    return FloatEvaluator(setting).evaluate(expressions, sweep, progress=progress)


def decimal_of(value: float) -> sp.Expr:
    """The shortest decimal that rounds to the float, as an exact number."""
    return sp.Rational(repr(float(value))) if np.isfinite(value) else sp.S(value)


class FloatEvaluator:
    """`evaluate_floats` for one setting, which keeps the compressed spectrum between calls."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self._tabulate = lru_cache(maxsize=4)(self._new_table)

    def evaluate(
        self, expressions: Sequence[sp.Expr], sweep: Sweep, *, progress: Progress | None = None
    ) -> list[Array]:
        sweep = {symbol: np.asarray(values, dtype=float) for symbol, values in sweep.items()}
        fixed = {s: value for s, value in self.setting.values.items() if s not in sweep}
        formulas = [without_infinities(sp.S(e), Setting(values=fixed)) for e in expressions]
        size = max(map(len, sweep.values()), default=1)
        results = np.full((len(formulas), size), np.nan)
        report = progress or (lambda *_: None)
        coarse = np.arange(size)
        # glibc keeps freed memory up to twice the largest block that it has seen freed. Without
        # one, every batch's arrays are fresh pages from the system, which doubles the time.
        np.empty(_REUSED_BYTES, dtype=np.uint8)
        with np.errstate(all="ignore"):
            nodes = sp.Tuple(*formulas).atoms(Filtered)
            known = {
                node: sweep_filtered(node, self.setting, sweep, size, report) for node in nodes
            }
            for method in Tabulation:
                coarse = self._in_floats(formulas, sweep, known, coarse, method, results, report)
        for place in np.flatnonzero(np.isnan(results).any(axis=0)):
            self._in_balls(formulas, self._point(sweep, place), results[:, place])
            report(int(place), size)
        report(size, size)
        return list(results)

    def _in_floats(
        self,
        formulas: list[sp.Expr],
        sweep: Sweep,
        known: Mapping[sp.Expr, Rounded],
        places: Places,
        method: Tabulation,
        results: Array,
        report: Progress,
    ) -> Places:
        """Fill in the values that come out accurate. Returns the places for a finer method."""
        retry = [places[:0]]
        for chosen in self._batches(formulas, sweep, places, method):
            batch = self._batch(sweep, known, chosen, method)
            for row, formula in zip(results, formulas, strict=True):
                number = batch(formula)
                accurate = number.is_accurate(TOLERANCE)
                row[chosen[accurate]] = number.value[accurate]
            retry.append(chosen[batch.coarse & np.isnan(results[:, chosen]).any(axis=0)])
            report(int(chosen[0]), results.shape[1])
        return np.concatenate(retry)

    def _batches(
        self, formulas: list[sp.Expr], sweep: Sweep, places: Places, method: Tabulation
    ) -> Iterator[Places]:
        size = _POINTS_IN_A_BATCH
        if method is Tabulation.PLAIN and len(places):
            nodes = sp.Tuple(*formulas).atoms(SpectralSum, EffectiveRidge)
            lengths = {node.args[1 if isinstance(node, SpectralSum) else 3] for node in nodes}
            longest = max(n.xreplace(self._point(sweep, i)) for n in lengths for i in places)
            size = int(np.clip(_TERMS_IN_A_BATCH // int(min(longest, MAX_TABULATED)), 1, size))
        return (places[start : start + size] for start in range(0, len(places), size))

    def _batch(
        self, sweep: Sweep, known: Mapping[sp.Expr, Rounded], places: Places, method: Tabulation
    ) -> Batch:
        constants = Formulas(Paired, lambda _: None)
        values = {symbol: constants(value) for symbol, value in self.setting.values.items()}
        values |= {symbol: _decimals(array[places]) for symbol, array in sweep.items()}
        values |= {
            n: Paired.of(Rounded(r.value[places], r.error[places])) for n, r in known.items()
        }

        @cache
        def table(dimension: sp.Expr) -> NodeTable:
            if self.setting.spectrum is None:
                raise InputError("A sum over a spectrum needs a spectrum.", "Give one, as 'k^-2'.")
            inputs = sp.Tuple(dimension, *self.setting.spectrum.symbols)
            varying = places if inputs.free_symbols & set(sweep) else places[:1]
            keys = [inputs.xreplace(self._point(sweep, place)) for place in varying]
            return stacked([self._tabulate(key, method) for key in keys])

        return Batch(len(places), values, table)

    def _new_table(self, key: sp.Tuple, method: Tabulation) -> NodeTable:
        if key.free_symbols or self.setting.spectrum is None:
            names = ", ".join(sorted(map(str, key.free_symbols)))
            raise InputError(f"The spectrum needs a value for {names}.", "Give it one with let.")
        dimension, *values = key
        spectrum = self.setting.spectrum
        spectrum = spectrum.at(dict(zip(spectrum.symbols, values, strict=True)))
        return tabulate(spectrum, spectrum.distinct(dimension), method)

    def _point(self, sweep: Sweep, place: int | np.intp) -> Point:
        return {**self.setting.values, **{s: decimal_of(a[place]) for s, a in sweep.items()}}

    def _in_balls(self, formulas: list[sp.Expr], point: Point, values: Array) -> None:
        setting = Setting(values=point, spectrum=self.setting.spectrum)
        rules = spectral_rules(setting)
        for index in np.flatnonzero(np.isnan(values)):
            formula = without_infinities(formulas[index], setting)
            values[index] = certified_float(formula, point, rules)


def _decimals(values: Array) -> Paired:
    finite = np.isfinite(values)
    exact = Paired.as_printed(np.where(finite, values, 0))
    return exact.where(finite, Paired.exactly(np.nan))
