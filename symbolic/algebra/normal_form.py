"""Rewrite an expression over few and independent atoms, so that algebra sees its identities.

Rules such as log(ab) = log a + log b are false for some signs. Each is applied only where the
signs that it needs are proved on the domain, and keeps the value wherever there is one.
"""

from collections.abc import Callable
from functools import reduce

import sympy as sp

from symbolic.algebra.constraints import NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Constraint, Signs
from symbolic.algebra.polynomials import (
    Intractable,
    Polynomial,
    Ring,
    expanded,
    factored,
    factorise,
    is_zero,
)
from symbolic.algebra.signs import SignFinder
from symbolic.core.nodes import Abs, Cases, Floor, Sign, own, with_nodes

_LARGEST_PRIME_TRIED = 10_000
_LONGEST_SHIFT = 40
_LARGEST_MULTIPLE_ANGLE = 12

_REWRITES: dict[type, Callable[..., sp.Expr]] = {
    sp.sinh: lambda u: (sp.exp(u) - sp.exp(-u)) / 2,
    sp.cosh: lambda u: (sp.exp(u) + sp.exp(-u)) / 2,
    sp.tanh: lambda u: (sp.exp(2 * u) - 1) / (sp.exp(2 * u) + 1),
    sp.asinh: lambda u: sp.log(u + sp.sqrt(u**2 + 1)),
    sp.atanh: lambda u: sp.log((1 + u) / (1 - u)) / 2,
    sp.tan: lambda u: sp.sin(u) / sp.cos(u),
    sp.cot: lambda u: sp.cos(u) / sp.sin(u),
    sp.acos: lambda u: sp.pi / 2 - sp.asin(u),
    sp.erf: lambda u: 1 - sp.erfc(u),
    sp.factorial: lambda u: sp.gamma(u + 1),
    sp.re: lambda u: u,
    sp.im: lambda _: sp.S.Zero,
}


class Normaliser:
    """Normal forms on one domain.

    >>> from symbolic.algebra.domain import Domain
    >>> x = sp.Symbol("x", real=True)
    >>> Normaliser(SignFinder(Domain.of([x < 1]))).normal(sp.sqrt(x**2 - 2 * x + 1))
    1 - x
    """

    def __init__(self, finder: SignFinder) -> None:
        self._signs = finder.signs
        self._known: dict[sp.Expr, sp.Expr] = {}

    def normal(self, expr: sp.Expr) -> sp.Expr:
        if not expr.args:
            return expr
        if expr not in self._known:
            try:
                self._known[expr] = self._rewrite(expr)
            except Intractable:
                self._known[expr] = expr
        return self._known[expr]

    def vanishes(self, expr: sp.Expr) -> bool:
        """Whether the normal form of `expr` is zero."""
        normal = self.normal(expr)
        if is_zero(normal):
            return True
        for merge in (self._common_exponents, _common_angles):
            merged = merge(normal)
            if merged != normal and is_zero(merged):
                return True
            normal = merged
        return False

    def _rewrite(self, expr: sp.Expr) -> sp.Expr:
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.normal, expr.args))
        if expr.is_Pow:
            return self._power(expr.base, self.normal(expr.exp))
        if expr.func in _REWRITES:
            return self.normal(_REWRITES[expr.func](*expr.args))
        if isinstance(expr, sp.log):
            return self._log(expr.args[0])
        if isinstance(expr, sp.Piecewise):
            return self._cases(expr)
        if not isinstance(expr, sp.Function | sp.Min | sp.Max):
            return expr
        arguments = [self.normal(argument) for argument in expr.args]
        rule = _FUNCTION_RULES.get(expr.func)
        found = None if rule is None else rule(self, *arguments)
        return own(expr.func(*map(expanded, arguments))) if found is None else found

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        if exponent.is_Integer:
            return self.normal(base) ** exponent
        if exponent.is_Rational:
            return self._root(self.normal(base), exponent)
        if self._signs(base) == POSITIVE:
            return self._exp(exponent * self._log(base))
        if self._signs(base) == ZERO and self._signs(exponent) == POSITIVE:
            return sp.S.Zero
        whole, rest = expanded(exponent).as_coeff_Add()
        if base.is_Rational and base < 0 and whole.is_Integer:
            return base**whole * sp.S.NegativeOne**rest * self._power(-base, rest)
        return self.normal(base) ** expanded(exponent)

    def _split(self, expr: sp.Expr, allowed: Signs) -> tuple[list[tuple[sp.Expr, int]], sp.Expr]:
        """`expr` as powers of factors whose signs are `allowed`, times a rest."""
        constant, factors = factorise(expr)
        if constant == 0:
            return [], constant
        parts = [(sp.Integer(p), k) for p, k in _prime_powers(abs(constant))]
        rest = Sign(constant)
        for factor, power in factors:
            signs = self._signs(factor) - (ZERO if power < 0 else frozenset())
            if signs <= allowed:
                parts.append((factor, power))
            elif frozenset(-sign for sign in signs) <= allowed:
                parts.append((-factor, power))
                rest *= sp.S.NegativeOne**power
            else:
                rest *= factor**power
        return parts, rest

    def _root(self, base: sp.Expr, exponent: sp.Rational) -> sp.Expr:
        # A factor that may vanish hides the sign of the rest, so it is taken out only with all.
        parts, rest = self._split(base, NONNEGATIVE)
        if not self._signs(rest) <= NONNEGATIVE:
            parts, rest = self._split(base, POSITIVE)
        if rest.is_Rational and rest < 0:
            return base**exponent
        squares = [f for f in sp.Mul.make_args(rest) if f.is_Pow and f.exp.is_even]
        if sp.Mul(*squares) == rest:
            parts, rest = parts + [(Abs(f.base), int(f.exp)) for f in squares], sp.S.One
        return sp.Mul(*(self._plain_root(f, k * exponent) for f, k in parts), rest**exponent)

    def _plain_root(self, factor: sp.Expr, exponent: sp.Rational) -> sp.Expr:
        if isinstance(factor, sp.exp):
            return sp.exp(factor.args[0] * exponent)
        if factor.is_Pow and factor.exp.is_Rational and not factor.exp.is_Integer:
            return factor.base ** (factor.exp * exponent)
        return factor**exponent

    def _log(self, argument: sp.Expr) -> sp.Expr:
        if isinstance(argument, sp.exp):
            return self.normal(argument.args[0])
        if argument.is_Pow and self._signs(argument.base) == POSITIVE:
            return self.normal(argument.exp) * self._log(argument.base)
        if argument.is_Mul and all(self._signs(part) == POSITIVE for part in argument.args):
            return sp.Add(*map(self._log, argument.args))
        # Where the logarithm is defined no factor vanishes.
        normal = self.normal(argument)
        parts, rest = self._split(normal, NONNEGATIVE)
        if rest.is_Rational and rest <= 0:
            return sp.log(normal)
        return sp.Add(*(power * self._plain_log(factor) for factor, power in parts), sp.log(rest))

    def _plain_log(self, factor: sp.Expr) -> sp.Expr:
        if isinstance(factor, sp.exp):
            return factor.args[0]
        if factor.is_Pow and factor.exp.is_Rational and not factor.exp.is_Integer:
            return factor.exp * self._log(factor.base)
        if isinstance(factor, sp.gamma) and self._signs(factor.args[0]) == POSITIVE:
            return sp.loggamma(factor.args[0])
        return sp.log(factor)

    def _exp(self, exponent: sp.Expr) -> sp.Expr:
        ring = Ring(exponent)
        return self._exponentials(ring, *ring.quotient(exponent))

    def _exponentials(self, ring: Ring, top: Polynomial, bottom: Polynomial) -> sp.Expr:
        """exp(top/bottom) with one factor for each monomial of the quotient and the remainder."""
        whole, remainder = divmod(top, bottom)
        below = ring.expression(bottom)
        terms = [*sp.Add.make_args(ring.expression(whole))]
        terms += [term / below for term in sp.Add.make_args(ring.expression(remainder))]
        return sp.Mul(*(self._exponential(term) for term in terms))

    def _exponential(self, term: sp.Expr) -> sp.Expr:
        multiple, rest = term.as_coeff_Mul(rational=True)
        if isinstance(rest, sp.log):
            return self._power(rest.args[0], multiple)
        if isinstance(rest, sp.loggamma):
            return sp.gamma(rest.args[0]) ** multiple
        return sp.exp(term)

    def _common_exponents(self, expr: sp.Expr) -> sp.Expr:
        """Put all exponents over one denominator, so that a/(a+b) and b/(a+b) add up to 1."""
        powers = sorted(expr.atoms(sp.exp), key=sp.default_sort_key)
        if len(powers) < 2:
            return expr
        ring = Ring(*(power.args[0] for power in powers))
        quotients = [ring.quotient(power.args[0]) for power in powers]
        common = reduce(lambda a, b: a * b / a.gcd(b), (bottom for _, bottom in quotients))
        return expr.xreplace(
            {
                power: self._exponentials(ring, top * (common / bottom), common)
                for power, (top, bottom) in zip(powers, quotients, strict=True)
            }
        )

    def _cases(self, expr: sp.Piecewise) -> sp.Expr:
        """Drop the leading cases that never apply, and take one that always does."""
        for index, (value, condition) in enumerate(expr.args):
            if condition is sp.true:
                return self.normal(value)
            if not condition.is_Relational:
                return Cases(*expr.args[index:])
            constraint = Constraint.of(condition)
            signs = self._signs(constraint.expr)
            if signs <= constraint.signs:
                return self.normal(value)
            if signs & constraint.signs:
                return Cases(*expr.args[index:])
        return expr

    def _abs(self, argument: sp.Expr) -> sp.Expr | None:
        signs = self._signs(argument)
        if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
            return argument if signs <= NONNEGATIVE else -argument
        return Abs(factored(argument))

    def _sign(self, argument: sp.Expr) -> sp.Expr | None:
        signs = self._signs(argument)
        return sp.Integer(min(signs)) if len(signs) == 1 else None

    def _largest(self, *values: sp.Expr) -> sp.Expr | None:
        for value in values:
            if all(self._signs(value - other) <= NONNEGATIVE for other in values):
                return value
        return None

    def _smallest(self, *values: sp.Expr) -> sp.Expr | None:
        largest = self._largest(*(-value for value in values))
        return None if largest is None else -largest

    def _gamma(self, argument: sp.Expr) -> sp.Expr | None:
        """Move the argument to the least shift by a whole number that stays positive."""
        constant, rest = expanded(argument).as_coeff_Add(rational=True)
        if rest == 0 or abs(constant) > _LONGEST_SHIFT or self._signs(argument) != POSITIVE:
            return None
        for start in (rest + constant % 1 + k for k in range(int(Floor(constant)) + 1)):
            if self._signs(start) == POSITIVE:
                steps = int(rest + constant - start)
                return sp.gamma(start) * sp.Mul(*(start + k for k in range(steps)))
        if constant >= 0:
            return None
        steps = -int(Floor(constant))
        return sp.gamma(rest + constant % 1) / sp.Mul(*(argument + k for k in range(steps)))

    def _log_gamma(self, argument: sp.Expr) -> sp.Expr | None:
        shifted = self._gamma(argument)
        return None if shifted is None else self._log(shifted)

    def _binomial(self, top: sp.Expr, bottom: sp.Expr) -> sp.Expr | None:
        if bottom.is_Integer and 0 <= bottom <= _LONGEST_SHIFT:
            return sp.Mul(*((top - k) / (k + 1) for k in range(bottom)))
        if top.is_integer and bottom.is_integer and self._signs(top) <= NONNEGATIVE:
            beyond = (-bottom - 1, bottom - top - 1)
            if any(self._signs(distance) <= NONNEGATIVE for distance in beyond):
                return sp.S.Zero
        arguments = (top + 1, bottom + 1, top - bottom + 1)
        if any(self._signs(argument) != POSITIVE for argument in arguments):
            return None
        whole, first, second = map(sp.gamma, arguments)
        return self.normal(whole / (first * second))


_FUNCTION_RULES: dict[type, Callable[..., sp.Expr | None]] = with_nodes(
    {
        sp.exp: Normaliser._exp,
        sp.Abs: Normaliser._abs,
        sp.sign: Normaliser._sign,
        sp.Max: Normaliser._largest,
        sp.Min: Normaliser._smallest,
        sp.gamma: Normaliser._gamma,
        sp.loggamma: Normaliser._log_gamma,
        sp.binomial: Normaliser._binomial,
    }
)


def _prime_powers(number: sp.Rational) -> list[tuple[int, int]]:
    return [
        (prime, side * power)
        for side, whole in ((1, number.p), (-1, number.q))
        for prime, power in sp.factorint(
            whole, limit=_LARGEST_PRIME_TRIED, use_rho=False, use_pm1=False, use_ecm=False
        ).items()
    ]


def _common_angles(expr: sp.Expr) -> sp.Expr:
    """Write all sines and cosines in those of a few basic angles."""
    waves = sorted(expr.atoms(sp.sin, sp.cos), key=sp.default_sort_key)
    terms = {w: [t.as_coeff_Mul(rational=True) for t in sp.Add.make_args(w.args[0])] for w in waves}
    units: dict[sp.Expr, sp.Rational] = {}
    for multiple, angle in (term for wave in waves for term in terms[wave]):
        units[angle] = units.get(angle, sp.S.Zero).gcd(multiple)
    markers = {angle: sp.Dummy(real=True) for angle in units}
    back = {marker: units[angle] * angle for angle, marker in markers.items()}
    rewritten = {}
    for wave in waves:
        steps = [(multiple / units[angle], markers[angle]) for multiple, angle in terms[wave]]
        if sum(abs(count) for count, _ in steps) <= _LARGEST_MULTIPLE_ANGLE:
            argument = sp.Add(*(count * marker for count, marker in steps))
            rewritten[wave] = sp.expand_trig(wave.func(argument)).xreplace(back)
    return expr.xreplace(rewritten)
