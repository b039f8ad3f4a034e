"""Rigorous sums of any length, by the Abel-Plana form of the Euler-Maclaurin formula.

If f is holomorphic on the box [a, b] x [-H, H], with a and b halfway between integers, then

    sum of f(k) for a < k < b  =  integral of f over [a, b]  +  E(a) - E(b)  +  error,
    E(x) = 2 * integral over [0, H] of Im f(x + iy) / (exp(2 pi y) + 1) dy,

and the error is at most 2 (b - a) max|f| / (exp(2 pi H) - 1). No derivative is needed.
"""

import heapq
import math
from dataclasses import dataclass
from itertools import groupby

import sympy as sp
from flint import acb, arb, fmpq

from numeric.balls import balls
from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Divergent, Encloser, Undefined
from numeric.balls.gauss_legendre import Quadrature
from numeric.balls.growth import LOG_LOG, combine, up_to
from numeric.balls.quadrature import Integrand
from numeric.balls.tails import cut_off, envelopes
from symbolic.core.nodes import JUMPS_AND_KINKS
from symbolic.matrices.entries import SpectrumEntry

# Up to this many terms, adding them costs less than the integrals would.
DIRECT_TERMS = 1500
_TABULATED_TERMS = 2_000_000
_BLOCK = 32
_MAX_SPLITS = 700
# The box is taller than the precision asks, since balls overestimate max|f|.
_SPARE_BITS = 40


@dataclass(frozen=True)
class _Stretch:
    """The terms first..last: enclosed by `value`, or else left to the formula, with this error."""

    first: int
    last: int
    value: arb
    by_formula: bool = False

    def __lt__(self, other: "_Stretch") -> bool:
        return bool(self.error > other.error)

    @property
    def error(self) -> arb:
        return self.value.rad() if self.value.is_finite() else arb("inf")


class _Summation:
    def __init__(self, term: sp.Expr, index: sp.Symbol, of: Encloser) -> None:
        self._term, self._bits = Integrand(term, index, of), of.bits
        self._height = arb(math.ceil((of.bits + _SPARE_BITS) * math.log(2) / (2 * math.pi)))
        self._leak = 2 / (2 * arb.pi() * self._height).expm1()
        self._largest = arb(0)
        # A table has no values between its entries.
        self._most_direct = _TABULATED_TERMS if term.has(SpectrumEntry) else DIRECT_TERMS

    def directly(self, first: int, last: int) -> arb:
        return sum((self._term.real(arb(k)) for k in range(first, last + 1)), arb(0))

    def tolerance(self, *indices: int) -> arb:
        """The error allowed, given the largest term seen so far and those at `indices`."""
        self._largest = max([self._largest, *(self._term.size_at(arb(k)) for k in indices)])
        return (self._largest / 2**self._bits).mid()

    def between(self, first: int, last: int) -> arb:
        if last - first < self._most_direct:
            return self.directly(first, last)
        total = arb(0)
        stretches = sorted(self._partition(first, last), key=lambda stretch: stretch.first)
        for by_formula, group in groupby(stretches, key=lambda stretch: stretch.by_formula):
            run = list(group)
            total += sum(stretch.value for stretch in run)
            if by_formula and total.is_finite():
                total += self._by_formula(run[0].first, run[-1].last)
        return total

    def _partition(self, first: int, last: int) -> list[_Stretch]:
        """Split the least certain stretch until all are certain enough, or work runs out."""
        pending, summed = [self._stretch(first, last)], []
        self.tolerance(first, last)
        for _ in range(_MAX_SPLITS + self._bits):
            if not pending or pending[0].error <= self.tolerance():
                break
            worst = heapq.heappop(pending)
            if worst.last - worst.first < _BLOCK:
                value = self.directly(worst.first, worst.last)
                summed.append(_Stretch(worst.first, worst.last, value))
                if not value.is_finite():
                    break
                continue
            middle = _middle(worst.first, worst.last)
            self.tolerance(middle)
            heapq.heappush(pending, self._stretch(worst.first, middle))
            heapq.heappush(pending, self._stretch(middle + 1, worst.last))
        return pending + summed

    def _stretch(self, first: int, last: int) -> _Stretch:
        count = last - first + 1
        span = (arb(first) - 0.5).union(arb(last) + 0.5)
        bound = self._term.complex(acb(span, arb(0, self._height))).abs_upper()
        leak = _Stretch(first, last, balls.around_zero(count * bound * self._leak), by_formula=True)
        try:
            rough = _Stretch(first, last, count * self._term.real(arb(first).union(last)))
        except Undefined:
            rough = _Stretch(first, last, UNKNOWN)
        return rough if rough.error <= leak.error.max(self.tolerance()) else leak

    def _by_formula(self, first: int, last: int) -> arb:
        low, high = arb(first) - 0.5, arb(last) + 0.5
        area = self._term.integral(low, high, logarithmic=0 < 4 * first < last)
        return area + self._end_correction(low) - self._end_correction(high)

    def _end_correction(self, end: arb) -> arb:
        def weighted(y: acb) -> acb:
            return self._term.complex(end + y * 1j) / ((2 * arb.pi() * y).exp() + 1)

        # The error bound of the rule holds for complex values, so also for their imaginary part.
        edge = Quadrature(lambda y: weighted(acb(y)).imag, weighted, self._bits, self._largest)
        return 2 * edge.between(arb(0), self._height)


def _middle(first: int, last: int) -> int:
    """The geometric mean of a range that spans many scales, else the plain one."""
    if last > 4 * (max(first, 0) + _BLOCK):
        return math.isqrt((max(first, 0) + _BLOCK) * last)
    return (first + last) // 2


def _counter() -> sp.Symbol:
    """An index from 0. The sum's own may be known to be positive, and terms simplify on that."""
    return sp.Dummy("pair", integer=True, nonnegative=True)


def finite_sum(term: sp.Expr, index: sp.Symbol, first: int, last: int, of: Encloser) -> arb:
    pair = _counter()
    if last - first >= DIRECT_TERMS and (halves := _by_parity(term, index, first, pair, of)):
        pairs, odd = divmod(last - first + 1, 2)
        paired = _Summation(sp.Add(*halves), pair, of).between(0, pairs - 1)
        return paired + (of.at({index: last})(term) if odd else 0)
    return _Summation(term, index, of).between(first, last)


def infinite_sum(term: sp.Expr, index: sp.Symbol, first: int, of: Encloser) -> arb:
    """The sum from `first` on. Raises `Divergent` if it certainly diverges."""
    far_term = term
    pair = _counter()
    if halves := _by_parity(term, index, first, pair, of):
        index = pair
        if not _vanishes(halves[0], index, of):
            return UNKNOWN
        far_term = term = sp.Add(*halves)
        first = 0
        if not term.has(*JUMPS_AND_KINKS) and halves[1] == -halves[0].xreplace(
            {index: index + sp.S.Half}
        ):
            # By the mean value theorem, so that the two halves need not cancel in balls.
            shift = sp.Dummy("shift", real=True)
            far_term = -halves[0].diff(index).xreplace({index: index + shift / 2}) / 2
            of = of.at({shift: up_to(arb(1))})
    summation = _Summation(term, index, of)

    def tolerance(start: int) -> arb:
        return summation.tolerance(first, first + 1, _middle(first, start), start)

    start, tail = cut_off(far_term, index, first, of, tolerance=tolerance, discrete=True)
    return summation.between(first, start - 1) + tail if tail.is_finite() else UNKNOWN


def _by_parity(
    term: sp.Expr, index: sp.Symbol, first: int, pair: sp.Symbol, of: Encloser
) -> list[sp.Expr]:
    """If the term has a power such as (-1)^k: the terms first + 2 pair and the next, without."""
    fixed = of.point.keys() - {index}
    powers = (p for p in term.atoms(sp.Pow) if p.exp.has(index) and p.base.free_symbols <= fixed)
    alternating = [power for power in powers if of(power.base) < 0]
    if not alternating or not all(power.exp.diff(index).is_Integer for power in alternating):
        return []

    def from_index(start: int) -> sp.Expr:
        signs = {p: (-1) ** p.exp.subs(index, start) * (-p.base) ** p.exp for p in alternating}
        return term.xreplace(signs).xreplace({index: start + 2 * pair})

    return [from_index(first), from_index(first + 1)]


def _vanishes(term: sp.Expr, index: sp.Symbol, of: Encloser) -> bool:
    """Whether the terms tend to zero, so that they may be added in pairs."""
    for _, ray, envelope in envelopes(term, index, 0, of):
        whole = ray.collapse(envelope)
        if not envelope or ray.peak(combine(whole.growth, {LOG_LOG: fmpq(1, 2)})).is_finite():
            return True
        if ray.values([whole.reciprocal()]).is_finite():
            raise Divergent("a sum whose terms do not tend to zero")
    return False
