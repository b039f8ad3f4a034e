"""Certified values of `Filtered` nodes.

The trapezoid rule on a loop gives a rational function within a proved distance of the filter, on
all of the spectrum of S. An equivalent is a limit of matrix expressions, so it moves by no more
than they would. The rational function's own equivalent is a finite sum over certified roots.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from flint import acb, acb_mat, arb, ctx

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.spectra.ball_sums import BallSpectrum
from numeric.spectra.functions import compile_function, exact_values
from numeric.spectra.loops import STRIP, Loop, is_tame, log_size, plan_loop
from numeric.spectra.resolvent_sums import Numbers, Population, edge_roots, float_roots
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.filters import Filtered, FilteredForm, Repeated, entire_at_zero
from symbolic.matrices.spectral import EffectiveRidge

MAX_EIGENVALUES = 20_000
_MAX_NODES = 2000
_GUARD_BITS = 32
_BOUND_BITS = 64
_MOST_ARCS = 20_000
_MOST_OVERESTIMATE = 1000
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class _Rational:
    """Twice the real sum of weight/(point - x). It and its filter are below `size`."""

    places: Numbers
    weights: Numbers
    error: arb
    size: arb


def enclose_filtered(node: Filtered, of: Encloser, spectrum: BallSpectrum | None) -> arb:
    """`spectrum` is None for the covariance I."""
    exact = node.func(*node.args[:3], *(f.xreplace(exact_values(of)) for f in node.factors))
    if not isinstance(exact, Filtered):
        return of(exact)
    outer, first, middle, second = exact.factors
    at_zero = [entire_at_zero(f) for f in (first, second)]
    if None in at_zero or sp.Tuple(first, second).free_symbols - {EIGENVALUE}:
        raise Unsupported("a function of X.T*X must be entire, and its parameters known exactly")
    if not of(node.args[0]) > 0:
        raise Undefined("the number of samples must be positive")
    eigenvalues, counts, weights, null_weight = _columns(node, of, spectrum)
    # Where the covariance is 0, so is S.
    null = arb(0) if null_weight.is_zero() else null_weight * of(sp.Mul(*at_zero))
    if not null_weight.is_zero():
        null *= of((outer * middle).xreplace({EIGENVALUE: sp.S.Zero}))
    if not len(eigenvalues):
        return null
    weights = weights * _array(map(compile_function(outer, EIGENVALUE, of), eigenvalues))
    between = eigenvalues
    if middle != EIGENVALUE:
        between = _array(map(compile_function(middle, EIGENVALUE, of), eigenvalues))
    rank = node.args[1] if spectrum is None else sp.Integer(len(counts) * spectrum.spectrum.copies)
    spare = of.sharp(sp.Add(node.args[0], -rank, evaluate=False))
    population = Population(of(node.args[0]), spare, eigenvalues, counts, _multiply)
    filters = {f: of(value) for f, value in zip((first, second), at_zero, strict=True) if f != 1}

    def null_root() -> arb:
        return -of(EffectiveRidge(0, node.args[0], sp.oo, *node.args[1:3]))

    if not (spare < 0 or spare >= 0):
        return UNKNOWN
    with np.errstate(all="ignore"):
        return null + _total(population, filters, second != 1, weights, between, null_root)


def _columns(node: Filtered, of: Encloser, spectrum: BallSpectrum | None) -> tuple[Any, ...]:
    """The positive eigenvalues, their counts and weights, and the weight of those that are 0."""
    if spectrum is None:
        return _array([arb(1)]), *[_array([of(node.args[1])])] * 2, arb(0)
    if spectrum.count is None or spectrum.count > MAX_EIGENVALUES:
        raise Unsupported(
            f"a function of X.T*X is certified for at most {MAX_EIGENVALUES:,} eigenvalues; "
            "`curve` gives 11 digits for more"
        )
    values = _array(spectrum.eigenvalues(1, spectrum.count))
    counts = weights = _array([arb(spectrum.spectrum.copies)] * len(values))
    if isinstance(node, FilteredForm):
        weights = _array(spectrum.weights(1, spectrum.count))
    if not all(x > 0 or x.is_zero() for x in values):
        raise Unsupported("an eigenvalue cannot be told from 0")
    seen = np.array([x > 0 for x in values])
    return values[seen], counts[seen], weights[seen], sum(weights[~seen], arb(0))


def _total(
    population: Population,
    filters: dict[sp.Expr, arb],
    is_pair: bool,
    weights: Numbers,
    middle: Numbers,
    null_root: Callable[[], arb],
) -> arb:
    columns = population.eigenvalues.astype(float), population.counts.astype(float)
    floats = Population(float(population.n), float(population.spare), *columns)
    if (edges := _edges(population, floats)) is None:
        return UNKNOWN
    sizes = [log_size(f, lambda part: sp.lambdify(EIGENVALUE, part, "numpy")) for f in filters]
    goal = (ctx.prec - _GUARD_BITS // 2) * math.log(2)
    if (plan := plan_loop(*edges, floats.spare < 0, sizes, 2 / goal)) is None:
        return UNKNOWN
    if (loop := plan.loop).half_count(goal + 2 * plan.log_loss) > _MAX_NODES:
        return UNKNOWN
    tolerances = [arb(float(scale[0]) - goal - plan.log_loss).exp() for scale in plan.log_scales]
    peaks = [_peak(f, loop, s[0]) for f, s in zip(filters, plan.log_scales, strict=True)]
    gains = [float((peak / t).log()) for peak, t in zip(peaks, tolerances, strict=True)]
    if (
        not all(map(math.isfinite, gains))
        or (count := loop.half_count(max(gains))) > 2 * _MAX_NODES
    ):
        return UNKNOWN
    with ctx.workprec(ctx.prec + _GUARD_BITS + int(3 * plan.log_loss)):
        angles = _array(acb.pi() * (2 * k + 1) / (2 * count) for k in range(count))
        points, slopes = loop.at(angles, kind=lambda x: _array([acb(x)]))
        rationals = [
            _rational(f, loop, points, slopes, peak, tolerance)
            for f, peak, tolerance in zip(filters, peaks, tolerances, strict=True)
        ]
        used = reduce(np.union1d, (r.places for r in rationals))
        roots = _array([acb(0)] * count)
        roots[used] = _roots(population, floats, points[used], loop)
        terms = []
        for rational, at_zero in zip(rationals, filters.values(), strict=True):
            z = roots[rational.places]
            c = rational.weights * z / points[rational.places]
            if loop.skips_zero and not at_zero.is_zero():
                zero = acb(null_root())
                z, c = np.append(z, _array([zero])), np.append(c, _array([zero * at_zero / 2]))
            terms.append((z, c, rational.error, rational.size + abs(at_zero) * loop.skips_zero))
        return _combined(population, terms[0], terms[-1] if is_pair else None, weights, middle)


def _combined(
    population: Population, first: Any, second: Any, weights: Numbers, middle: Numbers
) -> arb:
    (z, c, error, size), mass = first, sum(map(abs, weights), arb(0))
    if second is None:
        value = c @ population.single(z, weights) if len(z) else 0
    else:
        both, factors = (np.append(a, np.conjugate(a)) for a in second[:2])
        value = 0
        if len(z) and len(both):
            kernel = population.double(z, both, weights, middle)
            value = c @ _multiply(kernel, factors[:, None])[:, 0]
        error = (error * second[3] + size * second[2]) * reduce(arb.max, map(abs, middle))
    return 2 * acb(value).real + arb(0, (mass * error).abs_upper())


def _edges(population: Population, floats: Population) -> tuple[float, float] | None:
    """Floats that certainly enclose the positive spectrum of S."""
    if not (1e-140 < floats.eigenvalues.min() <= floats.eigenvalues.max() < 1e140):
        return None
    below, above = edge_roots(floats)
    if not all(below < x < above for x in population.eigenvalues):
        return None
    low, top = (s.real for s in population.point(_array([acb(below), acb(above)]))[0])
    edges = max(float(low.lower()) * (1 - 2**-50), 0), float(top.upper()) * (1 + 2**-50)
    return edges if all(map(math.isfinite, edges)) else None


def _distance(point: acb, loop: Loop) -> arb:
    """A lower bound on the distance to the spectrum."""
    across = (loop.low - point.real).lower().max((point.real - loop.top).lower()).max(0)
    distance = acb(across, point.imag.abs_lower()).abs_lower()
    return distance.min(point.abs_lower()) if loop.skips_zero else distance


def _peak(function: sp.Expr, loop: Loop, log_scale: float) -> arb:
    """A bound on |f(s) s'/(s - x)| on both sides of the strip, for all x in the spectrum."""
    with ctx.workprec(_BOUND_BITS):
        size, peak, pieces = _size(function), arb(0), math.ceil(12 / min(loop.width, 1))
        arcs = [(side, k, pieces) for side in (1 - STRIP, 1 + STRIP) for k in range(pieces)]
        for _ in range(_MOST_ARCS):
            if not arcs:
                return peak
            side, k, pieces = arcs.pop()
            point, slope = loop.at(acb(arb.pi() * arb(k + 0.5, 0.5) / pieces), side, acb)
            bound = size(point) * slope.abs_upper() / _distance(point, loop)
            expected = size(point.mid()).max(arb(float(log_scale)).exp())
            if bound.is_finite() and size(point) < _MOST_OVERESTIMATE * expected:
                peak = peak.max(bound.upper())
            elif pieces > _MOST_ARCS**2:
                break
            else:
                arcs += [(side, 2 * k, 2 * pieces), (side, 2 * k + 1, 2 * pieces)]
    return UNKNOWN


def _size(function: sp.Expr) -> Callable[[acb], arb]:
    """A bound on |function| in a box. A high power of the box itself would spread."""
    if is_tame(function):
        value = _compiled(function)
        return lambda s: value(s).abs_upper()
    if function.is_Add or function.is_Mul:
        parts, combine = list(map(_size, function.args)), sum if function.is_Add else math.prod
        return lambda s: arb(combine(part(s) for part in parts)).upper()
    if isinstance(function, sp.Pow | Repeated) and function.args[1].is_Integer:
        base, count = _size(function.args[0]), int(function.args[1])
        return lambda s: (base(s) ** count).upper()
    exponent = _compiled(function.as_base_exp()[1] * sp.log(function.as_base_exp()[0]))
    return lambda s: exponent(s).real.upper().exp().upper()


def _compiled(function: sp.Expr) -> Callable[[acb], acb]:
    value = compile_function(function, EIGENVALUE, Encloser({}, bits=ctx.prec))
    return lambda s: acb(value(s))


def _rational(
    function: sp.Expr, loop: Loop, points: Numbers, slopes: Numbers, peak: arb, tolerance: arb
) -> _Rational:
    """Below `peak` in a strip of half-width a, N nodes err by 2 peak/(e^(aN) - 1) at most."""
    count = 2 * len(points)
    weights = _array(map(_compiled(function), points)) * slopes / acb(0, count)
    shares = [2 * w.abs_upper() / _distance(s, loop) for w, s in zip(weights, points, strict=True)]
    # Terms too small to matter join the error, which saves their roots.
    kept = np.array([not share * count < tolerance for share in shares])
    error = 2 * peak / (arb(STRIP) * loop.width * count).expm1() + sum(_array(shares)[~kept])
    return _Rational(np.flatnonzero(kept), weights[kept], error, sum(shares, error))


def _roots(population: Population, floats: Population, points: Numbers, loop: Loop) -> Numbers:
    """z(s) maps the upper half-plane to itself, so by Schwarz and Pick it contracts distances."""
    guesses = float_roots(floats, points.astype(complex), loop.low, loop.top)
    z, enough = _array(map(acb, guesses.tolist())), arb(2) ** (_GUARD_BITS - ctx.prec)
    before = arb.pos_inf()
    for _ in range(_NEWTON_STEPS):
        reached, slopes = population.point(z)
        pairs = zip(reached, points, strict=True)
        misses = [abs((s - point) / (s - point.conjugate())).upper() for s, point in pairs]
        roots = _array(map(_widened, z, misses))
        worst = reduce(arb.max, misses, arb(0))
        if worst < enough or not worst < before / 2:
            break
        z, before = _array(root.mid() for root in z + (points - reached) / slopes), worst
    return roots


def _widened(z: acb, miss: arb) -> acb:
    if not (z.imag > 0 and miss < 1):
        return acb(UNKNOWN)
    radius = arb(0, (2 * z.imag * miss / (1 - miss)).upper())
    return z + acb(radius, radius)


def _array(values: Any) -> Numbers:
    return np.fromiter(values, dtype=object)


def _multiply(left: Numbers, right: Numbers) -> Numbers:
    if 0 in left.shape:
        return np.zeros((len(left), right.shape[1]), dtype=object)
    product = acb_mat(*left.shape, left.ravel().tolist()) * acb_mat(
        *right.shape, right.ravel().tolist()
    )
    return _array(product.entries()).reshape(len(left), -1)
