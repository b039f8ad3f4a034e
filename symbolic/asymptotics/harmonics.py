"""Polynomials in sines and cosines, and what their oscillation does to a sum or an integral."""

import sympy as sp
from sympy.simplify.fu import TR8, TRpower

from symbolic.asymptotics.expansion import Expander
from symbolic.asymptotics.monomials import VARIABLE, Monomial
from symbolic.core.errors import OutOfReach

_ROUNDS = 4


def harmonics(polynomial: sp.Expr, x: sp.Symbol) -> list[tuple[sp.Expr, sp.Expr]] | None:
    """Constant weights, each with 1, a sine or a cosine, that add up to the polynomial.

    >>> x = sp.Symbol("x", real=True)
    >>> harmonics(sp.sin(x) ** 2, x)
    [(1/2, 1), (-1/2, cos(2*x))]
    """
    for _ in range(_ROUNDS):
        polynomial = sp.expand(polynomial)
        terms = [term.as_independent(x, as_Add=False) for term in sp.Add.make_args(polynomial)]
        if all(wave == 1 or isinstance(wave, sp.sin | sp.cos) for _, wave in terms):
            return terms
        polynomial = TR8(TRpower(polynomial))
    return None


def drift(coefficient: sp.Expr, monomial: Monomial, of: Expander, *, discrete: bool) -> int:
    """The sign of the infinity to which a term adds up whose monomial alone does; 0 if none.

    An oscillating coefficient counts by its mean, and the rest converges by Dirichlet's test.
    One that keeps its sign is at least a multiple of its square.
    """
    signs = of.case.signs(coefficient) if coefficient.has(*of.waves) else frozenset({0})
    if len(signs) == 1:
        return of.case.sign(coefficient)
    t, side = of.variable, 0 if {1, -1} <= signs else sum(signs)
    weight = coefficient.xreplace(of.phases)
    if side and weight.has(sp.Abs):
        factors = (f.as_base_exp() for f in sp.Mul.make_args(weight))
        weight = side * sp.Mul(
            *((b.args[0] if isinstance(b, sp.Abs) else b) ** (2 * n) for b, n in factors)
        )
    terms = None if weight.has(*of.waves) else harmonics(weight, t)
    if terms is None or not all(isinstance(generator, int) for generator, _ in monomial.powers):
        raise OutOfReach("a total of oscillating terms")
    converges = True
    for phase in (wave.args[0] for _, wave in terms if wave != 1):
        speed, power = phase.as_independent(t, as_Add=True)[1].as_coeff_exponent(t)
        if speed.has(t) or not of.case.knows(power > 0) or (discrete and power != 1):
            raise OutOfReach("an oscillation of uneven speed")
        if of.case.is_zero(sp.sin(speed / 2) if discrete else speed):
            raise OutOfReach("an oscillation that stands still")
        converges &= of.compare(monomial, VARIABLE ** (power - 1)) < 0
    mean = of.case.sign(sp.Add(*(size for size, wave in terms if wave == 1)))
    if not mean and (side or not converges):
        raise OutOfReach("an oscillation that does not die down")
    return mean
