"""Sums over a power-law spectrum, and the fixed point of ridge regression, to leading order.

With eigenvalues x_k = c k^-alpha and weights w k^-gamma, consider the sum over k >= 1 of
weight * x^a/(x + kappa)^b, and let sigma = a + (gamma - 1)/alpha. It converges iff sigma > 0.
As kappa -> 0 it is, to leading order,

    sigma < b:  w c^(a - sigma) kappa^(sigma - b) Beta(sigma, b - sigma)/alpha   (a Riemann sum)
    sigma = b:  w c^(a - b) log(1/kappa)/alpha                                   (a harmonic sum)
    sigma > b:  w c^(a - b) zeta(1 + alpha (sigma - b))                          (its value at 0)

and as kappa -> oo it is w c^a zeta(1 + alpha sigma)/kappa^b. For sequences that are only
asymptotic to power laws the same holds, with the convergent sum itself in place of the zeta value.
"""

from dataclasses import dataclass, field

import sympy as sp

from symbolic.asymptotics.cases import Case
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import OutOfReach
from symbolic.matrices.spectral import SpectralTrace, TargetForm
from symbolic.spectral.power_laws.leading import (
    Leading,
    compare_orders,
    growth,
    logarithm,
    raised,
    require_positive,
    smaller,
)
from symbolic.spectral.power_laws.sequences import UNWEIGHTED, PowerSequence

RELIES_ON = (
    "a sum over a power law is asymptotic to a Beta integral, a logarithm or a zeta value, "
    "by dominated convergence (docs/scaling.md)"
)


@dataclass(frozen=True, kw_only=True)
class Shift:
    """The kappa of a sum. `freedom` is df1 at it, where a fixed point ties that to n or p."""

    value: Leading
    freedom: Leading | None = None


@dataclass(frozen=True)
class PowerLawSums:
    """The leading terms for one spectrum in one case.

    Special values enter as positive dummies, so that signs stay algebraic; `constants` maps each
    value to its dummy. A dummy that is not listed there has no closed form.
    """

    law: PowerSequence | None
    case: Case
    constants: dict[sp.Expr, sp.Dummy] = field(default_factory=dict)

    @property
    def spectrum(self) -> PowerSequence:
        if self.law is None:
            raise OutOfReach("Exponents are derived only for a spectrum like c*k^-alpha.")
        return self.law

    def named(self, positive_value: sp.Expr) -> sp.Expr:
        return self.constants.setdefault(positive_value, sp.Dummy("C", positive=True))

    def spelled_out(self, expression: sp.Expr) -> sp.Expr:
        """The expression with their values in place of the dummies."""
        for value, dummy in reversed(self.constants.items()):
            expression = expression.xreplace({dummy: value})
        return expression

    def sigma(self, weights: PowerSequence, a: sp.Expr) -> sp.Expr:
        """The exponent sigma of a sum, once it is clear that the sum converges."""
        scale, alpha = self.spectrum.scale, self.spectrum.decay
        if self.case.sign(scale) <= 0 or self.case.sign(alpha - 1) <= 0:
            raise OutOfReach("At d = oo the eigenvalues must be positive and fall faster than 1/k.")
        sigma = sp.cancel(a + (weights.decay - 1) / alpha)
        if self.case.sign(sigma) <= 0:
            raise OutOfReach("A sum over the spectrum diverges at d = oo. Assume more decay.")
        return sigma

    def moment(self, weights: PowerSequence, a: sp.Expr) -> Leading:
        """The sum of weight * x^a."""
        sigma = self.sigma(weights, a)
        if not (weights.exact and self.spectrum.exact):
            return self.convergent(weights, EIGENVALUE**a)
        zeta = sp.zeta(sp.expand(1 + self.spectrum.decay * sigma))
        return Leading(weights.scale * self.spectrum.scale**a * self.named(zeta))

    def convergent(self, weights: PowerSequence, summand: sp.Expr) -> Leading:
        """A convergent sum of weight * `summand`, a positive function, with no closed form."""
        if self.case.sign(weights.scale) == 0:
            return Leading(sp.S.Zero)
        kind = SpectralTrace if weights == UNWEIGHTED else TargetForm
        return Leading(self.named(kind(summand, sp.oo)))

    def vanishing(self, weights: PowerSequence, a: sp.Expr, b: sp.Expr, shift: Shift) -> Leading:
        """The sum of weight * x^a/(x + kappa)^b, for b > 0 and a kappa that tends to 0."""
        c, alpha, case = self.spectrum.scale, self.spectrum.decay, self.case
        sigma = self.sigma(weights, a)
        excess = case.sign(sp.cancel(sigma - b))
        if excess > 0:
            return self.moment(weights, a - b)
        if excess == 0:
            return Leading(-weights.scale * c ** (a - b) / alpha) * logarithm(shift.value, case)
        if weights == UNWEIGHTED and a.is_Integer and b.is_Integer:
            # As multiples of df1, these cancel against n and p as they should.
            ratio = sp.rf(1 - 1 / alpha, a - 1) * sp.rf(1 / alpha, b - a) / sp.factorial(b - 1)
            freedom = shift.freedom or self._freedom(shift.value)
            return Leading(ratio) * freedom * raised(shift.value, a - b, case)
        beta = self.named(sp.gamma(sigma) * sp.gamma(b - sigma) / sp.gamma(b))
        factor = weights.scale * c ** (a - sigma) * beta / alpha
        return Leading(factor) * raised(shift.value, sigma - b, case)

    def _freedom(self, kappa: Leading) -> Leading:
        """df1 ~ (c/kappa)^(1/alpha) (pi/alpha)/sin(pi/alpha)."""
        return Leading(self._unit_freedom()) * raised(kappa, -1 / self.spectrum.decay, self.case)

    def _unit_freedom(self) -> sp.Expr:
        c, alpha = self.spectrum.scale, self.spectrum.decay
        return self.named(c ** (1 / alpha) * sp.pi / alpha / sp.sin(sp.pi / alpha))

    def fixed_point(self, lam: Leading | None, n: Leading, p: Leading | None) -> Shift:
        """The root of lam = kappa (n - df1)(1 - df1/p). None stands for lam = 0 and for p = oo.

        The root is at least lam/n. If df1 there is small beside m = min(n, p), the ridge sets
        kappa ~ lam/n. If it is large, df1 ~ m sets kappa, as without a ridge. In between, df1
        is a share of m that solves a transcendental equation.
        """
        case = self.case
        self.sigma(UNWEIGHTED, sp.S.One)
        limit = require_positive(n, case, "n")
        if p is not None:
            limit = smaller(limit, require_positive(p, case, "p"), case)
        by_ridge = lam and require_positive(lam, case, "lam") * raised(n, -sp.S.One, case)
        if by_ridge and growth(by_ridge, case) > 0 and growth(limit, case) >= 0:
            return Shift(value=by_ridge)
        if growth(limit, case) <= 0:
            raise OutOfReach("Power-law exponents need n and p to grow. Tie p to n with a let.")
        crowding = compare_orders(self._freedom(by_ridge), limit, case) if by_ridge else 1
        if by_ridge and crowding < 0:
            return Shift(value=by_ridge)
        share = sp.S.One if crowding > 0 else 1 / (1 + sp.Dummy("z", positive=True))
        freedom = Leading(share) * limit
        alpha = self.spectrum.decay
        scale = self.named((self._unit_freedom() / freedom.coefficient) ** alpha)
        return Shift(
            value=Leading(scale, -alpha * limit.power, -alpha * limit.logs), freedom=freedom
        )
