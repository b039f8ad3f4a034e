"""Quick enclosures, to any precision, of series that split into geometric and zeta series.

The first terms are added up. The rest is summed by Hurwitz's zeta function or bounded as
negligible. Any other sum goes to the general evaluator, which needs quadrature.
"""

from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType

import sympy as sp
from flint import arb

from numeric.balls import balls
from numeric.balls.binders import enclose_binder
from numeric.balls.enclosure import Encloser, Rules, Unsupported
from numeric.series.terms import INDEX, Splitter, Summand
from symbolic.core.nodes import with_nodes

_FIRST_HEAD = 16
_MOST_TERMS_A_BIT = 8
_HIGHEST_ORDER = 512


def enclose_series(series: sp.Sum, of: Encloser) -> arb:
    (index, low, high), *inner = series.limits
    plain = not inner and high is sp.oo and all(of(symbol) >= 1 for symbol in series.free_symbols)
    if plain and (first := of.sharp(low)).is_integer() and -_FIRST_HEAD < first < 2**4096:
        summand = series.function.xreplace({index: INDEX})
        with suppress(Unsupported):
            return _head_and_tail(summand, int(first.unique_fmpz()), of)
    return enclose_binder(series, of)


SERIES_RULES: Rules = MappingProxyType(with_nodes({sp.Sum: enclose_series}))


@lru_cache(maxsize=64)
def _split(summand: sp.Expr, order: int) -> tuple[Summand, ...]:
    return tuple(Splitter(dict.fromkeys(summand.free_symbols, sp.S.One), order)(summand))


def _head_and_tail(summand: sp.Expr, first: int, of: Encloser) -> arb:
    head, count, order = arb(0), _FIRST_HEAD, 1
    while count <= _MOST_TERMS_A_BIT * of.bits and order <= _HIGHEST_ORDER:
        start = first + count
        sizes = {term: _tail_size(term, start, of) for term in _split(summand, order)}
        head += sum(of.at({INDEX: j})(summand) for j in range(first, start))
        if not head.is_finite():
            return head
        negligible = head.abs_upper() / arb(2) ** of.bits
        large = [term for term, size in sizes.items() if not size <= negligible]
        if all(term.weight == 1 and term.rate == 0 for term in large):
            bounded = (balls.around_zero(sizes[term]) for term in sizes if term not in large)
            return head + sum(_zeta_tail(term, start, of) for term in large) + sum(bounded)
        order *= 2 if any(term.weight != 1 for term in large) else 1
        first, count = start, 2 * count
    raise Unsupported("the series converges too slowly")


def _tail_size(term: Summand, start: int, of: Encloser) -> arb:
    """A bound on the size of the term's sum from `start` >= 1 on; not finite if none is at hand."""
    power, rate = of(term.power), of(term.rate)
    if not (power < -1 if term.rate == 0 else rate < 0):
        raise Unsupported("the series does not plainly converge")
    power += term.logs  # log(j) <= j
    leading = abs(of(term.scale)) * (power * arb(start).log() + rate * start).exp()
    if term.rate == 0:
        return leading * (1 + start / (-power - 1)) if power < -1 else balls.UNKNOWN
    ratio = (rate + power.max(0) / start).exp()
    return leading / (1 - ratio) if ratio < 1 else balls.UNKNOWN


def _zeta_tail(term: Summand, start: int, of: Encloser) -> arb:
    zeta = balls.zeta(-of(term.power), arb(start), term.logs)
    return (-1) ** term.logs * of(term.scale) * zeta
