"""Envelopes and expansions must hold the true value, which is computed by another route."""

import mpmath as mp
import pytest
import sympy as sp
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from numeric.balls.enclosure import Undefined, Unsupported, enclose
from numeric.balls.growth import LOG, LOG_LOG, LOG_LOG_LOG, Ray
from numeric.series.envelopes import SeriesBounds
from numeric.series.expansions import ExactEnveloper, growth_formula
from numeric.series.values import SERIES_RULES

n, j = sp.symbols("n j", integer=True, positive=True)
BITS, START = 200, 16
HALF = sp.S.Half

ATOMS = [n, 1 / n, n + 3, n**2 - 5 * n, sp.log(n), 2**n, 3**-n, sp.S(7) / 2, sp.floor(n / 3)]
ATOMS += [sp.factorial(n), 2 + sp.sin(n), (1 + 1 / n) ** n, sp.log(sp.log(n))]
ATOMS += [sp.exp(-sp.sqrt(n)), sp.binomial(2 * n, n), sp.log(n) ** 2 / n]


def combined(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(lambda p: p[0] + p[1]),
        pairs.map(lambda p: p[0] - p[1] / 2),
        pairs.map(lambda p: p[0] * p[1]),
        parts.map(lambda p: sp.log(1 + p**2)),
        parts.map(lambda p: sp.exp(1 / (1 + p**2))),
        st.tuples(parts, st.sampled_from([-1, HALF, -3 * HALF, 1 / n])).map(
            lambda p: (2 + abs(p[0])) ** p[1]
        ),
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.recursive(st.sampled_from(ATOMS), combined, max_leaves=4))
def test_an_expansion_holds_the_value_from_its_start_on(expression):
    with ctx.workprec(BITS):
        try:
            expansion = ExactEnveloper(n, START, {}, bits=BITS).expansion(expression)
        except Unsupported:
            return
        for number in (START, START + 1, 50, 1000):
            exact = enclose(expression, {n: sp.Integer(number)}, bits=BITS)
            assert expansion.over(arb(number)).overlaps(exact)


def test_leading_terms_cancel_exactly():
    with ctx.workprec(BITS):
        gap = ExactEnveloper(n, START, {}, bits=BITS).expansion(sp.E - (1 + 1 / n) ** n)
        assert growth_formula(gap.lead.growth, n) == 1 / n
        assert sp.expand(gap.lead.coefficient.value) == sp.E / 2
        assert gap.sign() == 1


SUMMANDS = [
    sp.log(1 + j ** (-n)) / j**2,
    j**2 * sp.log(3 + 2 ** (j * n)) / 3**j,
    1 / (j**n + 2),
    sp.log(j) ** 2 / j**n,
    sp.sqrt(j) * 2 ** (-j * n),
    (n + 4**j + 2**j) ** -HALF,
    n * sp.log(1 + j**2) / 5**j,
]


def added_up(summand, number, first):
    """The first 600 terms; the rest of each of the SUMMANDS is below 10^-40."""
    term = sp.lambdify(j, summand.subs(n, number), "mpmath")
    with mp.workdps(60):
        return arb(str(mp.fsum(term(mp.mpf(index)) for index in range(first, 600))), "1e-40")


@pytest.mark.parametrize("summand", SUMMANDS, ids=str)
@pytest.mark.parametrize("depth", [0, 2])
def test_envelopes_hold_the_series(summand, depth):
    envelopes = SeriesBounds(n, START, depth=depth)
    closed = envelopes(sp.Sum(summand, (j, 2, sp.oo)))
    with ctx.workprec(BITS):
        ball = enclose(closed, {n: sp.Integer(20), **envelopes.slacks}, bits=BITS)
        assert ball.is_finite()
        assert ball.overlaps(added_up(summand, 20, 2))


@pytest.mark.parametrize("summand", [1 / j**2, sp.log(j) / j**2, j / 2**j], ids=str)
def test_envelopes_hold_a_partial_sum(summand):
    envelopes = SeriesBounds(n, START, depth=2)
    closed = envelopes(sp.Sum(summand, (j, 1, n)))
    with ctx.workprec(BITS):
        ball = enclose(closed, {n: sp.Integer(START), **envelopes.slacks}, bits=BITS)
        exact = enclose(sp.Add(*(summand.subs(j, i) for i in range(1, START + 1))), {}, bits=BITS)
        assert ball.overlaps(exact)
        assert ball.rad() < 0.01


@pytest.mark.parametrize("summand", [n / j, j**n, sp.S(2) ** (j - n), j ** (20 - n)], ids=str)
def test_a_series_that_may_diverge_has_no_envelope(summand):
    with pytest.raises(Unsupported):
        SeriesBounds(n, START, depth=2)(sp.Sum(summand, (j, 1, sp.oo)))


@pytest.mark.parametrize("summand", SUMMANDS, ids=str)
def test_quick_enclosures_are_right_and_tight(summand):
    series = sp.Sum(summand, (j, 1, sp.oo))
    with ctx.workprec(BITS):
        ball = enclose(series, {n: sp.Integer(20)}, bits=BITS, rules=SERIES_RULES)
        assert ball.overlaps(added_up(summand, 20, 1))
        assert ball.rel_accuracy_bits() > BITS - 20


def test_slow_series_are_summed_by_zeta():
    series = sp.Sum(1 / (j**2 + n), (j, 1, sp.oo))
    with ctx.workprec(BITS):
        ball = enclose(series, {n: sp.Integer(4)}, bits=BITS, rules=SERIES_RULES)
        assert ball.overlaps(arb.pi() / 4 * (2 * arb.pi()).coth() - arb(1) / 8)
        assert ball.rel_accuracy_bits() > BITS - 20


def test_a_divergent_series_has_no_quick_value():
    with pytest.raises(Undefined):
        enclose(sp.Sum(j**-n, (j, 1, sp.oo)), {n: sp.S.One}, bits=64, rules=SERIES_RULES)


RATES = st.sampled_from([fmpq(k, 4) for k in (-12, -4, -1, 0, 1, 4, 12)])
SCALES = (LOG_LOG_LOG, LOG_LOG, LOG, (fmpq(1, 2), 0, 0), (1, 0, 0), (1, 1, 0))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(SCALES), RATES), st.sampled_from([16, 300, 10**9]))
def test_no_value_on_a_ray_exceeds_its_peak(growth, start):
    with ctx.workprec(BITS):
        peak = Ray(start).peak(growth)
        for x in (start + 1, 2 * start, 10 * start, start**2, start**9, start**400):
            assert not Ray(x).at_start(growth) > peak
