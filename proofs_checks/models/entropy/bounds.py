"""What an entropy constant C implies: sample sizes, and when it beats two simpler bounds.

In an entropy bound eps is a radius in L2. In a sample size it is an excess risk, which is a
squared radius. The domain is d >= 6, 0 < eps <= 1 and C > 0. Source: docs/entropy-proofs.md.
"""

from dataclasses import dataclass

import sympy as sp

from proofs_checks.models.entropy.theory import d, entropy_exponent

eps = sp.Symbol("eps", positive=True)

# The S of log N <= S log(2d) / eps^2, from Gaussian comparison.
GAUSSIAN_FACTOR = 16 * sp.pi * sp.log(2)


@dataclass(frozen=True)
class PowerLaw:
    """factor * eps^-exponent."""

    factor: sp.Expr
    exponent: sp.Expr

    @property
    def value(self) -> sp.Expr:
        return self.factor * eps**-self.exponent

    def beats(self, steeper: "PowerLaw") -> sp.Expr:
        """The eps below which this law is smaller than one with a larger exponent.

        >>> PowerLaw(sp.Integer(100), sp.Integer(1)).beats(PowerLaw(sp.S.One, sp.Integer(3)))
        1/10
        """
        return (steeper.factor / self.factor) ** (1 / (steeper.exponent - self.exponent))


def entropy_bound(constant: sp.Expr) -> PowerLaw:
    """The bound on log N(eps) for two-layer ReLU networks of path norm at most 1.

    >>> entropy_bound(sp.Integer(5)).value.subs({d: 6, eps: sp.Rational(1, 4)})
    40
    """
    return PowerLaw(constant, entropy_exponent(d))


def samples_by_balancing(entropy: PowerLaw) -> PowerLaw:
    """The n that solves n t^2 = log N(t) at the excess risk t^2 = eps.

    >>> sp.factor(samples_by_balancing(entropy_bound(sp.S.One)).exponent)
    2*(d + 1)/(d + 2)
    """
    return PowerLaw(entropy.factor, 1 + entropy.exponent / 2)


def plain_bound(factor: sp.Expr = sp.S.One) -> PowerLaw:
    """factor * log(2d) / eps^2, which bounds log N(eps) if the factor is `GAUSSIAN_FACTOR`.

    >>> plain_bound().value
    log(2*d)/eps**2
    """
    return PowerLaw(factor * sp.log(2 * d), sp.Integer(2))


# The kernel's lower bound has an unknown constant. Taking it as 1 makes comparisons illustrative.
KERNEL_SAMPLES = PowerLaw(sp.S.One, d)
