"""`Filtered` nodes along a sweep. Points that differ only in the filter share one loop."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from numeric.fast.arithmetic import EPSILON, Rounded
from numeric.fast.compression import compress
from numeric.fast.tables import TARGET, TRACE
from numeric.fast.tabulation import MAX_TABULATED
from numeric.progress import Progress
from numeric.spectra.loops import Loop, log_size, plan_loop
from numeric.spectra.resolvent_sums import Population, edge_roots, float_roots, null_root
from numeric.spectra.spectrum import Array, Setting
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.statements import Point
from symbolic.matrices.filters import Filtered, FilteredForm, Repeated, entire_at_zero

Columns = Mapping[sp.Symbol, Array]

_LOG_GAIN = 38.0
_MOST_NODES = 2000
_WANTED = 1e-12
_NEGLIGIBLE = 1e-22
_UNDERFLOW = 1e-290
_PLANNED_POINTS = 8
_SPLITS = 3
# Two rules, whose difference estimates the error: panels to an octave, and a factor on the nodes.
_RULES = ((4, 1.0), (3, 0.9))


def sweep_filtered(
    node: Filtered, setting: Setting, sweep: Columns, size: int, report: Progress
) -> Rounded:
    """The node at every point of a sweep. It is nan where it is left to ball arithmetic."""
    found = np.full((2, size), np.nan)
    symbols = node.free_symbols | set(setting.spectrum.symbols if setting.spectrum else ())
    columns = {s: np.full(size, float(v)) for s, v in setting.values.items() if s in symbols}
    columns |= sweep
    outer, first, middle, second = node.factors
    moving = sp.Tuple(first, second)
    is_entire = None not in map(entire_at_zero, moving) and not sp.Tuple(*node.args).has(
        EigenvalueBinder
    )
    if not (is_entire and symbols <= set(columns)):
        return Rounded(*found)
    unshared = sp.Tuple(*node.args[:2], outer, middle).free_symbols | symbols - node.free_symbols
    keys = sorted(unshared - {EIGENVALUE}, key=str)
    table = np.array([columns[key] for key in keys]).reshape(len(keys), size).T
    rows, groups = np.unique(np.c_[table, np.zeros(size)], axis=0, return_inverse=True)
    for group, row in enumerate(rows):
        point = {key: sp.Rational(repr(float(x))) for key, x in zip(keys, row, strict=False)}
        places, here = np.flatnonzero(groups == group), node.xreplace(point)
        if isinstance(here, Filtered) and (arrays := _arrays(here, setting, point)):
            evaluate = _FilterSweep(here, float(here.args[0]), arrays)
            found[:, places] = evaluate({s: a[places] for s, a in columns.items()}, len(places))
        report(group * size // len(rows), size)
    for count in (power.args[1] for power in moving.atoms(Repeated)):
        found[:, _in_floats(count, columns)(np.zeros(size)) % 1 != 0] = np.nan
    return Rounded(*found)


def _arrays(node: Filtered, setting: Setting, point: Point) -> tuple[Array, Array, Array] | None:
    """The eigenvalues, how often each occurs, and their weights."""
    dimension = node.args[1]
    if node.args[2] == 1:
        return np.ones(1), np.full(1, float(dimension)), np.full(1, float(dimension))
    if setting.spectrum is None or dimension > MAX_TABULATED:
        return None
    spectrum = setting.spectrum.at({**setting.values, **point})
    spectrum.distinct(dimension)  # refuses a length that the spectrum cannot have
    eigenvalues, target = spectrum.arrays(int(dimension))
    ones = np.ones_like(eigenvalues)
    weights = target**2 if isinstance(node, FilteredForm) else ones
    return (eigenvalues, ones, weights) if (eigenvalues >= 0).all() else None


class _FilterSweep:
    """One node on one covariance and n. `weights` are those of the diagonal's entries."""

    def __init__(self, node: Filtered, n: float, spectrum: tuple[Array, Array, Array]) -> None:
        eigenvalues, counts, weights = spectrum
        self._outer, first, self._middle, second = node.factors
        self._filters = [first] if second == 1 else [first, second]
        seen = eigenvalues > 0
        self._null_weight = weights[~seen].sum()
        self._whole = Population(n, n - counts[seen].sum(), eigenvalues[seen], counts[seen])
        if seen.any():
            roots = edge_roots(self._whole)
            low, self._top = self._whole.point(np.array(roots))[0]
            self._low = max(low, 0.0)
            self._tables = [_shortened(self._whole, weights[seen], roots, m) for m, _ in _RULES]

    def __call__(self, columns: Columns, size: int) -> Array:
        """Values and errors."""
        null = np.zeros(size)
        if self._null_weight:
            at_zero = sp.Mul(self._outer, self._middle, *map(entire_at_zero, self._filters))
            null += self._null_weight * _in_floats(at_zero, columns)(np.zeros(1)).real
        rest = self._refined(columns, size, _SPLITS) if len(self._whole.eigenvalues) else 0
        return np.array([null, EPSILON * abs(null)]) + rest

    def _refined(self, columns: Columns, size: int, splits: int) -> Array:
        """Points that one loop serves badly get loops of their own."""
        found = self._on_one_loop(columns, size)
        poor = np.flatnonzero(~(found[1] <= _WANTED * abs(found[0])))
        for part in filter(len, np.array_split(poor, 3)) if splits and size > 1 else ():
            again = self._refined({s: a[part] for s, a in columns.items()}, len(part), splits - 1)
            found[:, part] = np.where(found[1, part] <= again[1], found[:, part], again)
        return found

    def _on_one_loop(self, columns: Columns, size: int) -> Array:
        some = np.unique(np.linspace(0, size - 1, _PLANNED_POINTS).astype(int))
        few = {symbol: values[some] for symbol, values in columns.items()}
        sizes = [log_size(f, lambda part: _in_floats(part, few)) for f in set(self._filters)]
        plan = plan_loop(self._low, self._top, self._whole.spare < 0, sizes, 1)
        if plan is None or (count := plan.loop.half_count(_LOG_GAIN + plan.log_loss)) > _MOST_NODES:
            return np.full((2, size), np.nan)
        (value, spread), (check, _) = (
            self._by_rule(plan.loop, int(count * factor) + 4, table, columns, size)
            for (_, factor), table in zip(_RULES, self._tables, strict=True)
        )
        found = np.array([value, abs(value - check) + 4 * EPSILON * spread])
        return np.where(abs(found).sum(axis=0) < _UNDERFLOW, 0, found)

    def _by_rule(
        self, loop: Loop, count: int, table: tuple[Population, Array], columns: Columns, size: int
    ) -> tuple[Array, Array]:
        """The values, and the sums of the sizes of their terms."""
        population, weights = table
        points, slopes = loop.at(np.pi * (np.arange(count) + 0.5) / count)
        rows = [
            np.broadcast_to(_in_floats(f, columns)(points[:, None]), (count, size)).T
            * (slopes / (2j * count))
            for f in self._filters
        ]
        sizes = abs(np.concatenate(rows))
        kept = ~(sizes <= _NEGLIGIBLE * sizes.max(axis=1, keepdims=True)).all(axis=0)
        z = float_roots(population, points[kept], loop.low, loop.top)
        rows = [row[:, kept] * (z / points[kept]) for row in rows]
        if loop.skips_zero:
            z = np.append(z, null_root(population))
            zeros = (_in_floats(entire_at_zero(f), columns)(np.zeros(size)) for f in self._filters)
            rows = [np.c_[row, zero * z[-1] / 2] for row, zero in zip(rows, zeros, strict=True)]
        x = population.eigenvalues
        weights = weights * _in_floats(self._outer, {})(x)
        if len(rows) == 1:
            sums = population.single(z, weights)
            return 2 * (rows[0] @ sums).real, 2 * abs(rows[0]) @ abs(sums)
        middle = x if self._middle == EIGENVALUE else _in_floats(self._middle, {})(x)
        kernel = population.double(z, np.append(z, z.conj()), weights, middle)
        both = np.c_[rows[1], rows[1].conj()]
        spread = (abs(rows[0]) @ abs(kernel) * abs(both)).sum(axis=1)
        return 2 * (rows[0] @ kernel * both).sum(axis=1).real, 2 * spread


def _shortened(
    whole: Population, weights: Array, roots: tuple[float, float], panels: int
) -> tuple[Population, Array]:
    """The spectrum compressed in a variable that crowds its panels towards the edges' roots."""
    below, above = max(roots[0], 0), roots[1]
    stretched = ((whole.eigenvalues - below) / (above - whole.eigenvalues)) ** panels
    if len(weights) == 1 or not stretched.all():
        return whole, weights
    table = compress(Rounded.exactly(stretched), Rounded.exactly(weights))
    used = table.weights[0, TRACE] != 0
    ratios = table.eigenvalues[0, used] ** (1 / panels)
    counts, shortened = table.weights[0][[TRACE, TARGET]][:, used]
    eigenvalues = (below + above * ratios) / (1 + ratios)
    return replace(whole, eigenvalues=eigenvalues, counts=counts * whole.counts[0]), shortened


def _in_floats(function: sp.Expr, columns: Columns) -> Callable[[Any], Any]:
    symbols = sorted(function.free_symbols - {EIGENVALUE}, key=str)
    compiled = _compiled(function, tuple(symbols))
    return lambda x: compiled(x, *(columns[symbol] for symbol in symbols)) + 0 * x


_log_1p, _less_one = sp.Function("log_1p"), sp.Function("less_one")


@lru_cache(maxsize=256)
def _compiled(function: sp.Expr, symbols: tuple[sp.Symbol, ...]) -> Callable[..., Any]:
    """Written so that neither 1 - exp(y) nor (1 + y)^t loses the digits of a small y."""

    def without_cancellation(total: sp.Expr) -> sp.Expr:
        def opened(term: sp.Expr) -> sp.Expr:
            factor, rest = term.as_coeff_Mul()
            return factor * _less_one(*rest.args) + factor if isinstance(rest, sp.exp) else term

        rewritten = sp.Add(*map(opened, total.args))
        return rewritten if rewritten.as_coeff_Add()[0] == 0 != total.as_coeff_Add()[0] else total

    stable = function.replace(Repeated, lambda base, count: sp.exp(count * _log_1p(base - 1)))
    stable = stable.replace(lambda part: part.is_Add, without_cancellation)
    from scipy.special import log1p  # NumPy's loses a small complex y

    own = {"log_1p": lambda y: log1p(y + 0j), "less_one": np.expm1}
    compiled: Callable[..., Any] = sp.lambdify(
        (EIGENVALUE, *symbols), stable, [own, "numpy"], dummify=True
    )
    return compiled
