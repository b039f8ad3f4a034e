"""Certified sums of very many, or infinitely many, terms of an analytic function.

The middle of the sum is an integral, taken in log k, plus Euler-Maclaurin corrections. With m
corrections the remainder is at most 4 (2 pi)^(-2m) times the integral of |F^(2m)|, and Cauchy's
estimate bounds that derivative by the size of F on a strip around the real axis. Envelopes
bound whatever reaches to infinity. The cost hardly depends on where the terms start to fall,
so a ridge of 1e-30, whose terms stay level up to k = 1e20, is no harder than any other.
"""

import math
from collections.abc import Callable, Iterator

import sympy as sp
from flint import acb, arb, arb_series, ctx

from numeric.balls.balls import series_length
from numeric.spectra.envelopes import TailBound, disc, exact_ball
from numeric.spectra.functions import BallFunction, NotAnalytic
from numeric.spectra.spectrum import INDEX

# At most this many terms at either end are added one by one, to get past poles and kinks.
_LONGEST_END = 1 << 17
# A sum is refused if its terms have not settled into their decay by k = 2^this.
_LAST_OCTAVE = 1 << 13


class Diverges(Exception):
    """The terms behave like `law`, a formula in k, so their sum is infinite."""

    def __init__(self, law: sp.Expr) -> None:
        super().__init__(law)
        self.law = law


class _Obstructed(Exception):
    """A pole or a kink may lie near the range of summation."""


def half_width() -> int:
    """The strip's half-width H at which exp(-2 pi H) is below the working precision."""
    return math.ceil(int(ctx.prec) * math.log(2) / (2 * math.pi)) + 2


def long_sum(term: BallFunction, count: int | None, partial: Callable[[int, int], arb]) -> arb:
    """The sum of term(k) for k = 1, ..., `count`, which is None for infinity.

    `partial(first, last)` adds a range of terms one by one. Raises `Diverges`, or `NotAnalytic`
    if the method does not apply.

    >>> def term(k):
    ...     return 1 / (k * k)
    >>> total = long_sum(term, None, lambda a, b: sum(term(arb(k)) for k in range(a, b + 1)))
    >>> total.overlaps(arb.pi() ** 2 / 6), total.rad() < 1e-13
    (True, True)
    """
    first = 8 * half_width()
    while first <= _LONGEST_END and (count is None or 2 * first < count):
        last = None if count is None else count - first
        try:
            size = _size_on_strip(term, first, last)
        except _Obstructed:
            first *= 4
            continue
        ends = partial(1, first - 1) + (partial(last + 1, count) if count and last else 0)
        return ends + _middle(term, first, last, size, (size + abs(ends)).upper() / 2**ctx.prec)
    raise NotAnalytic


def is_positive(function: BallFunction, count: int | None) -> bool:
    """Whether the function could be shown to be positive on all of [1, `count`]."""

    def positive(value: acb) -> bool:
        return bool(value.is_finite() and value.real > 0)

    try:
        last = count or _start_of_tail(function, 1, 0, lambda tail: positive(tail.ball))
        return all(True for _ in _cover(function, 1, last, 0, positive))
    except (_Obstructed, NotAnalytic):
        return False


def _tail(term: BallFunction, start: acb, turn: arb | int = 0) -> TailBound:
    index = TailBound(sp.S.One, start, turn, start.real.mid().max(3).log().mid())
    return index.like(term(index))


def _start_of_tail(
    term: BallFunction, first: int, margin: int, accept: Callable[[TailBound], bool]
) -> int:
    octaves = 0
    while octaves <= _LAST_OCTAVE:
        start: int = first << octaves
        if accept(_tail(term, start + disc(arb(margin)))):
            return start
        octaves += 1 + octaves // 8
    raise NotAnalytic


def _converges(tail: TailBound) -> bool:
    if tail.diverges:
        raise Diverges(INDEX**tail.power * sp.log(INDEX) ** tail.logs)
    return tail.integral() is not None


def _cover(
    term: BallFunction, first: int, last: int, margin: int, accept: Callable[[acb], bool]
) -> Iterator[tuple[int, acb]]:
    """Lengths of pieces of [first, last], with the term's values within `margin` of each."""
    length, failures = first, 0
    while first < last:
        length = min(length, first, last - first)
        value = acb(term(arb(first).union(first + length) + disc(arb(margin))))
        if accept(value):
            yield length, value
            first, length = first + length, length + length // 4 + 1
        elif length <= 1 + margin // 2 or (failures := failures + 1) > _LAST_OCTAVE:
            raise _Obstructed
        else:
            length //= 2


def _size_on_strip(term: BallFunction, first: int, last: int | None) -> arb:
    """A bound for the integral over k of the largest |term| within `half_width` of k."""
    margin, size = half_width(), arb(0)
    with ctx.workprec(max(64, (last or 0).bit_length() + 16)):
        if last is None:
            last = _start_of_tail(term, first, margin, _converges)
            size += last * acb(_tail(term, last + disc(arb(margin))).integral()).abs_upper()
        for length, value in _cover(term, first, last, margin, acb.is_finite):
            size += length * value.abs_upper()
    return size.upper()


def _middle(term: BallFunction, first: int, last: int | None, size: arb, tolerance: arb) -> arb:
    margin = half_width()
    order = 2 * math.floor(math.pi * margin)
    remainder = 4 * arb.fac_ui(order) / (2 * arb.pi() * margin) ** order * size
    total = arb(0, remainder) + _end_correction(term, first, order, -1)
    if last is None:
        stop, beyond = _far_tail(term, first, tolerance)
    else:
        stop, beyond = last, _end_correction(term, last, order, 1)
    return total + beyond + _integral(term, first, stop, tolerance)


def _end_correction(term: BallFunction, end: int, order: int, outward: int) -> arb:
    with series_length(order):
        taylor = arb_series([0], prec=order) + term(arb_series([end, 1], prec=order))
    odd = sum(arb.bernoulli(j) / j * taylor[j - 1] for j in range(2, order + 1, 2))
    return taylor[0] / 2 + outward * odd


def _far_tail(term: BallFunction, first: int, tolerance: arb) -> tuple[int, arb]:
    """A point beyond which the envelope gives the integral to `tolerance`, and that integral."""
    octaves, previous = 0, None
    while True:
        start = first << octaves
        integral = _tail(term, acb(start)).integral()
        value = arb.nan() if integral is None else start * integral.real
        # A radius that stops shrinking comes from the constants, not from the envelope.
        stalled = (
            previous is not None
            and value.rel_accuracy_bits() > 16
            and not (2 * value.rad() < previous.rad())
        )
        if value.rad() <= tolerance or stalled or octaves > 64 * (ctx.prec + _LAST_OCTAVE):
            return start, value
        octaves, previous = 2 * octaves + 8, value


def _integral(term: BallFunction, first: int, last: int, tolerance: arb) -> arb:
    def integrand(log_k: acb, analytic: bool) -> acb:
        if not analytic and log_k.imag.is_zero() and log_k.real.rad() < 1e-6:
            k = log_k.real.exp()
            return acb(k * term(k))
        with ctx.workprec(64):
            return _bound(term, log_k)

    ends = arb(first).log(), arb(last).log()
    return acb.integral(integrand, *ends, abs_tol=tolerance, rel_tol=0).real


def _bound(term: BallFunction, log_k: acb) -> acb:
    """k term(k) on a wide box. Far out an envelope holds for any arg k, so steps can be long."""
    if log_k.rad() > 1:
        lowest = log_k.real.lower()
        tail = _tail(term, acb(lowest.exp()), log_k.imag.abs_upper())
        if tail.ball.is_finite():
            log_s = log_k - lowest
            logs = (1 + log_s / tail.scale).pow(exact_ball(tail.logs), analytic=True)
            return tail.ball * logs * (lowest + exact_ball(tail.power + 1) * log_s).exp()
    k = log_k.exp()
    return k * term(k)
