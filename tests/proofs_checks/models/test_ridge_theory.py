"""The derived formulas and relations against the published ones, typed in independently."""

import pytest
import sympy as sp

from proofs_checks.models.isotropic.theory import isotropic
from proofs_checks.models.ridge.theory import KAPPA, derive_ridge
from symbolic.core.budget import Budget
from symbolic.implicit_curves.curves import curves
from symbolic.implicit_curves.relations import relation_of, special_members
from symbolic.matrices.nodes import EIGENVALUE as x
from symbolic.matrices.spectral import SpectralTrace, TargetForm
from symbolic.modelling.parameters import b, d, lam, n, s2

R, N = sp.symbols("R N", real=True)
COORDINATES = [isotropic().quantities["R"], isotropic().quantities["N"]]


def test_the_derivation_gives_the_published_equivalents():
    g = 1 / (x + KAPPA)
    df2, t = SpectralTrace(x**2 * g**2, d), SpectralTrace(x * g**2, d)
    bias = KAPPA**2 * TargetForm(x * g**2, d) / (1 - df2 / n)
    published = {
        "B_R": bias,
        "V_R": s2 * df2 / (n - df2),
        "B_N": TargetForm(x**2 * g**2, d) + t * bias / n,
        "V_N": s2 * t / (n - df2),
    }
    derived = derive_ridge()[0]
    assert {name: sp.cancel(derived[name] - f) for name, f in published.items()} == dict.fromkeys(
        published, 0
    )


def family():
    (curve,) = curves(COORDINATES, n, [], Budget.of(20))
    return relation_of(curve, (R, N), Budget.of(20))


def test_eliminating_n_gives_the_cubic():
    cubic = (b + R - N) * ((N - b + s2) ** 2 + 4 * b * s2 - (R + s2) ** 2) + 2 * b * (lam / d) * (
        (R - N - b) ** 2 - 4 * b * N
    )
    assert not sp.cancel(family().polynomial / cubic).has(R, N)


@pytest.mark.parametrize("moving", [lam, d])
def test_other_parameters_give_other_cubics(moving):
    (curve,) = curves(COORDINATES, moving, [], Budget.of(20))
    polynomial = relation_of(curve, (R, N), Budget.of(20)).polynomial
    assert sp.Poly(polynomial, R, N).total_degree() == 3
    assert not polynomial.has(moving)
    # At n = 2, d = 2, lam = 1 the fixed point is 1.
    point = {n: 2, d: 2, lam: 1, b: 1, s2: 1, R: sp.Rational(2, 3), N: sp.Rational(2, 3)}
    assert polynomial.subs(point) == 0
    assert polynomial.subs(point | {R: 1}) != 0


def test_the_degenerate_members_are_on_the_right_branches():
    members = special_members(family(), COORDINATES, n, lam, [], (R, N), Budget.of(30))
    expected = [
        ((d > n,), sp.sqrt((N - (b - s2)) ** 2 + 4 * b * s2) - s2),
        ((d < n,), N - b),
        ((), b - N),
        ((), (sp.sqrt(b) - sp.sqrt(N)) ** 2),
    ]
    found = [(member.where, sp.expand(member.branch)) for member in members]
    assert found == [(where, sp.expand(branch)) for where, branch in expected]
