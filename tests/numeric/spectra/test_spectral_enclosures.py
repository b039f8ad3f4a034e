import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx

from numeric.balls.digits import digits
from numeric.balls.enclosure import Undefined, Unsupported, enclose
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.ridgeless import with_exact_freedom
from numeric.spectra.spectrum import INDEX as k
from numeric.spectra.spectrum import Setting, Spectrum
from numeric.spectra.validation import threshold_error, validate
from proofs_checks.models.features.theory import features
from proofs_checks.models.ridge.theory import ridge
from symbolic.core.errors import InputError
from symbolic.matrices.nodes import EIGENVALUE as x
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace, TargetForm
from symbolic.modelling.parameters import d, lam, n, p, s2

R, oo = sp.Rational, sp.oo
BITS = 200


def setting(eigenvalues, target=1 / k, copies=1, **values):
    parts = [v if isinstance(v, np.ndarray) else sp.S(v) for v in (eigenvalues, target)]
    return Setting(
        values={s: sp.S(values[s.name]) for s in (n, p, d, lam, s2) if s.name in values},
        spectrum=Spectrum(eigenvalues=parts[0], target=parts[1], label="test", copies=copies),
    )


def ball(expression, where, bits=BITS):
    return enclose(expression, where.values, bits=bits, rules=spectral_rules(where))


def assert_same(found, expected):
    with ctx.workprec(2 * BITS):
        expected = (
            enclose(expected, {}, bits=2 * BITS) if isinstance(expected, sp.Expr) else expected
        )
        assert found.overlaps(expected)
        assert not found.overlaps(expected * (1 + arb(10) ** -50))


def cotangent_sum(root):
    """The sum of 1/(1 + root k^2) over k >= 1, by Euler's partial fractions."""
    angle = sp.pi / sp.sqrt(root)
    return (angle / sp.tanh(angle) - 1) / 2


@pytest.mark.parametrize(
    ("eigenvalues", "summand", "expected"),
    [
        (k ** R(-101, 100), x, sp.zeta(R(101, 100))),
        (k**-2, x / (x + R(1, 10**6)), cotangent_sum(R(1, 10**6))),
        (k**-2, x / (x + R(1, 10**30)), cotangent_sum(R(1, 10**30))),
        ((k + R(9, 2)) ** R(-3, 2), x, sp.zeta(R(3, 2), R(11, 2))),
        (k**-3 + 2**-k, x, sp.zeta(3) + 1),
        (sp.exp(-k / 1000), x**2, 1 / (sp.exp(R(1, 500)) - 1)),
        (sp.Min(k**-2, R(1, 9)), x, sp.pi**2 / 6 - R(5, 4) + R(2, 9)),
    ],
)
def test_infinite_sums_meet_their_closed_forms(eigenvalues, summand, expected):
    assert_same(ball(SpectralTrace(summand, oo), setting(eigenvalues)), expected)


@pytest.mark.parametrize(
    ("summand", "expected"),
    [
        (1 - R(1, 7) / (x + R(1, 7)), cotangent_sum(R(1, 7))),
        (sp.log(1 + x), sp.log(sp.sinh(sp.pi) / sp.pi)),
    ],
)
def test_a_summand_that_falls_only_by_cancellation_is_summed(summand, expected):
    found = digits(SpectralTrace(summand, oo), {}, 50, rules=spectral_rules(setting(k**-2)))
    assert found == digits(expected, {}, 50)


def test_a_billion_terms_meet_the_difference_of_zeta_values():
    found = ball(TargetForm(x, d), setting(k ** R(-1, 2), k ** R(-1, 3), d=10**9))
    with ctx.workprec(2 * BITS):
        power = arb(7) / 6
        assert_same(found, power.zeta() - power.zeta(10**9 + 1))


def test_the_long_route_agrees_with_adding_every_term():
    found = ball(SpectralTrace(x**2 / (x + R(1, 100)) ** 2, d), setting(1 - k / d, d=6000))
    with ctx.workprec(2 * BITS):
        assert_same(found, sum(arb(j * j) / (j + 60) ** 2 for j in range(6000)))


@pytest.mark.parametrize("root", [R(1, 10**30), R(1, 50)])
def test_the_root_at_infinite_d_inverts_the_closed_form(root):
    samples = 2 * sp.ceiling(1 / sp.sqrt(root))
    ridge_there = root * (samples - cotangent_sum(root))
    assert_same(ball(EffectiveRidge(ridge_there, samples, oo, oo), setting(k**-2)), root)


@pytest.mark.parametrize("width", [oo, 2, R(7, 2), 9])
@pytest.mark.parametrize("root", [R(3, 2), 10**40])
def test_the_root_inverts_the_penalty_with_any_shape_and_sizes(width, root):
    values = [R(1, j) ** 2 + R(1, j) / 3 for j in range(1, 7)]
    freedom = sum(v / (v + root) for v in values)
    penalty = root * (R(7, 2) - freedom) * (1 - freedom / width)
    node = EffectiveRidge(penalty, R(7, 2), width, 6, x**2 + x / 3)
    assert_same(ball(node, setting(1 / k)), sp.S(root))


def test_a_nested_root_matches_mpmath():
    inner = EffectiveRidge(1, 2, oo, 3)
    outer = EffectiveRidge(R(1, 2), 2, oo, 3, x / (x + inner))
    with mpmath.workdps(40):

        def solve(penalty, values):
            return mpmath.findroot(
                lambda r: r * (2 - sum(v / (v + r) for v in values)) - penalty, 2
            )

        values = [mpmath.mpf(1) / j for j in (1, 2, 3)]
        first = solve(1, values)
        expected = solve(0.5, [v / (v + first) for v in values])
        assert (
            abs(mpmath.mpf(digits(outer, {}, 35, rules=spectral_rules(setting(1 / k)))) - expected)
            < 1e-33
        )


def test_a_ball_of_ridges_holds_the_roots_at_both_ends():
    node, where = EffectiveRidge(lam, 3, oo, 5), setting(1 / k)
    wide = enclose(node, {lam: arb(1, 0.125)}, bits=64, rules=spectral_rules(where))
    for end in (R(7, 8), R(9, 8)):
        assert wide.contains(ball(node.xreplace({lam: end}), where))
    assert wide.rad() < 0.5


def test_zero_eigenvalues_count_as_the_limit_from_above():
    eigenvalues, target = np.array([2.0, 1.0, 0.0, 0.0]), np.array([1.0, 2.0, 3.0, 4.0])
    at_zero, nearby = (
        setting(eigenvalues, target, n=3, p=5, d=4, lam=ridge_value, s2=1)
        for ridge_value in (0, R(1, 10**40))
    )
    assert ball(features().quantities["nu2"], at_zero).is_zero()
    for name in ("R", "N"):
        formula = features().quantities[name]
        assert abs(ball(formula, at_zero) - ball(formula, nearby)) < 1e-30


def test_growing_the_problem_leaves_the_risk_unchanged():
    small = setting(k**-2, n=3, d=5, lam=R(1, 10), s2=1)
    risk = ridge().quantities["R"]
    assert_same(ball(risk, small.grown(ridge(), 1000)), ball(risk, small))


@pytest.mark.parametrize(("model", "sizes"), [(ridge(), {"d": 5}), (features(), {"p": 5, "d": 9})])
def test_the_threshold_is_undefined_and_named(model, sizes):
    risk, where = model.quantities["R"], setting(k**-2, n=5, lam=0, s2=1, **sizes)
    with pytest.raises(Undefined):
        ball(with_exact_freedom(risk, where.values, spectral_rules(where)), where)
    assert "threshold" in threshold_error(risk, where).rule
    assert threshold_error(risk, setting(k**-2, n=4, lam=0, s2=1, **sizes)) is None


def test_one_sum_may_diverge_while_another_is_finite():
    where = setting(k**-2, 1, d=oo)
    validate(where)
    assert_same(ball(TargetForm(x, d), where), sp.pi**2 / 6)
    with pytest.raises(InputError, match="diverges"):
        ball(TargetForm(1, d), where)


def test_a_tail_that_cannot_be_bounded_is_refused():
    with pytest.raises(Unsupported):
        ball(TargetForm(x, oo), setting(k**-2, sp.sin(k)))


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        (setting(1 / k, d=oo), "diverges"),
        (setting(2**k, d=oo), "finite sum"),
        (setting(1 - k / 10, d=20), "negative at k = 11"),
        (setting(1 - k / 10**6, d=10**9), "negative"),
        (setting(1 / sp.log(k), d=5), "no real value at k = 1"),
        (setting(1 / k, 1 / (k - 3), d=5), "no real value at k = 3"),
        (setting(1 / k, d=R(5, 2)), "whole number"),
        (setting(np.array([1.0, -1.0]), d=2), "Entry 2"),
        (setting(np.ones(2), np.ones(3), d=2), "3"),
        (setting(np.ones(2), d=3), "only 2"),
    ],
)
def test_a_bad_spectrum_is_refused_with_its_cause(where, cause):
    with pytest.raises(InputError, match=cause):
        validate(where)
