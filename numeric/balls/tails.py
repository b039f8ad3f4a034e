"""Where to cut an infinite sum or integral, and an enclosure of what is cut off."""

from collections.abc import Callable, Iterator

import sympy as sp
from flint import arb, fmpq

from numeric.balls import balls
from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Divergent, Encloser, Undefined
from numeric.balls.envelopes import Enveloper, NoEnvelope
from numeric.balls.growth import (
    LOG,
    LOG_LOG,
    SMALLEST_START,
    Envelope,
    Growth,
    Ray,
    RayTerm,
    combine,
)

# Parameters may push the asymptotic regime this many bits out, beyond what precision asks.
_FURTHEST_BITS = 1200


def _starts(first: int, bits: int) -> Iterator[int]:
    size = max(first, SMALLEST_START).bit_length()
    while size < 2 * bits + _FURTHEST_BITS + first.bit_length():
        yield 1 << size
        size += max(2, size // 2)


def envelopes(
    term: sp.Expr, variable: sp.Symbol, first: int, of: Encloser
) -> Iterator[tuple[int, Ray, Envelope]]:
    """Envelopes of `term` on rays that start further and further beyond `first`."""
    for start in _starts(first, of.bits):
        ray = Ray(start)
        try:
            yield start, ray, Enveloper(variable, ray, of)(term)
        except (NoEnvelope, Undefined):
            continue


def cut_off(
    term: sp.Expr,
    variable: sp.Symbol,
    first: int,
    of: Encloser,
    *,
    tolerance: Callable[[int], arb],
    discrete: bool,
) -> tuple[int, arb]:
    """A start, and the sum or integral from there on, if possible to within `tolerance(start)`."""
    best = first, UNKNOWN
    for start, ray, envelope in envelopes(term, variable, first, of):
        _refuse_divergence(ray.collapse(envelope), ray, "sum" if discrete else "integral")
        tail = sum((_tail(part, ray, discrete) for part in envelope), arb(0))
        if not tail.is_finite():
            continue
        best = start, tail
        if tail.rad() <= tolerance(start).max(tail.abs_lower() / 2**of.bits):
            break
    return best


def _refuse_divergence(term: RayTerm, ray: Ray, kind: str) -> None:
    """Compare with 1/(x log x)."""
    sign = balls.sign_of(arb(term.coefficient))
    if sign and ray.peak(combine({LOG: fmpq(-1), LOG_LOG: fmpq(-1)}, term.growth, -1)).is_finite():
        raise Divergent(f"a divergent {kind}", sign)


def _tail(term: RayTerm, ray: Ray, discrete: bool) -> arb:
    if not set(term.growth) <= {LOG, LOG_LOG}:
        # Both the sum and the integral of 1/x^2 are below 2/start.
        peak = ray.peak(combine(term.growth, {LOG: fmpq(2)}))
        return balls.around_zero(term.coefficient * peak * 2 / ray.start)
    area = _power_log_integral(term.growth, ray)
    # A finite peak also shows that the term falls, so the sum is within one term of the integral.
    return term.coefficient * (area + ray.peak(term.growth).union(0) if discrete else area)


def _power_log_integral(growth: Growth, ray: Ray) -> arb:
    """The integral of x^p log(x)^q over the ray."""
    decay, logs = arb(-1 - growth.get(LOG, 0)), arb(1 + growth.get(LOG_LOG, 0))
    if decay.is_zero() and logs < 0:
        return ray.log**logs / -logs
    if not decay > 0:
        return UNKNOWN
    if logs == 1:
        return ray.start**-decay / decay
    return (decay * ray.log).gamma_upper(logs) / decay**logs
