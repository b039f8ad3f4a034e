"""The quantities of ridge regression that stay finite at the interpolation threshold.

There lam = 0 and n is the rank, so kappa and n - df2 are both 0. As lam falls to 0 their ratio
is at most 1/tr(Sigma (Sigma + kappa)^-2), so a term with more factors kappa than divisors
n - df2 tends to 0. That is why the biases have values there.
"""

from collections.abc import Iterable

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.spectral import EffectiveRidge


def has_room(root: EffectiveRidge, domain: Domain) -> bool:
    """Whether d is certainly at most each size, so that the root falls to 0 with lam."""
    n, p, d = root.args[1:4]
    return d is not sp.oo and all(s is sp.oo or -1 not in domain.signs(s - d) for s in (n, p))


def without_removable_poles(formula: sp.Basic, roots: Iterable[sp.Expr]) -> sp.Basic:
    """The formula where the `roots` are 0, less the divisors that a power of one outweighs.

    A divisor of the user's own must be shown not to be 0 separately.

    >>> kappa = EffectiveRidge(0, 2, sp.oo, 2, 1)
    >>> spare = 2 - 2 / (1 + kappa) ** 2
    >>> without_removable_poles(kappa**2 / spare + 1 / spare, [kappa]) == kappa**2 + 1 / spare
    True
    """
    of_ridge = [r for r in roots if isinstance(r, EffectiveRidge) and r.args[2] is sp.oo]

    def lightened(product: sp.Expr) -> sp.Expr:
        powers = product.as_powers_dict()
        for root in (root for root in of_ridge if root in powers):
            poles = {
                base: exponent
                for base, exponent in powers.items()
                if exponent.is_negative and base.has(root) and not base.is_positive
            }
            if root not in poles and sp.Add(powers[root], *poles.values()).is_positive:
                return sp.Mul(*(f for f in product.args if f.as_base_exp()[0] not in poles))
        return product

    return rewrite_nodes(formula, sp.Mul, lightened) if of_ridge else formula
