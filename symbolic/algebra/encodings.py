"""Several ways to put one question to Z3. Each is quick on claims where another times out."""

from collections.abc import Callable, Iterator

import sympy as sp

from symbolic.algebra.constraints import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Constraint,
    by_name,
    times,
)
from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import Intractable, Ring, coefficients, factorise
from symbolic.algebra.signs import SignFinder
from symbolic.core.nodes import Sign

Substitution = dict[sp.Symbol, sp.Expr]
# Constraints, and how to get the original variables from the new ones.
Encoding = tuple[list[Constraint], Substitution]
_MOST_ROOTS_REMOVED = 3


def essential(constraint: Constraint, finder: SignFinder) -> Constraint:
    """The constraint as a polynomial, less its factors of known sign: the same where defined."""
    constant, factors = factorise(constraint.expr)
    kept = [Sign(constant)]
    for factor, power in factors:
        signs = finder.signs(factor)
        if power < 0:
            signs &= NONZERO
        if signs in (POSITIVE, NEGATIVE):
            kept.append(sp.Integer(min(signs)) ** power)
        elif power % 2 or (power > 0 and 0 in signs):
            kept.append(factor ** (2 - power % 2))
    return Constraint(sp.Mul(*kept), constraint.signs)


def direct(denial: Constraint, finder: SignFinder) -> Encoding | None:
    return [*finder.domain.constraints, denial], {}


def cleared(denial: Constraint, finder: SignFinder) -> Encoding | None:
    """Without denominators. The domain's own factors stay, as they are what gives the signs."""
    constraints = [part for c in finder.domain.constraints for part in _without_denominator(c)]
    constraints += [
        Constraint(f, NONZERO)
        for f, power in factorise(denial.expr)[1]
        if power < 0 and 0 in finder.signs(f)
    ]
    return [*constraints, essential(denial, finder)], {}


def parametrised(denial: Constraint, finder: SignFinder) -> Encoding | None:
    """With a new variable for each root, in which the root and an old variable are rational."""
    back: Substitution = {}
    for _ in range(_MOST_ROOTS_REMOVED):
        change = next(without_a_root(denial, finder), None)
        if change is None:
            break
        denial, domain, values = change
        finder = SignFinder(domain)
        back = {old: new.xreplace(values) for old, new in back.items()} | values
    encoding = cleared(denial, finder) if back else None
    return None if encoding is None else (encoding[0], back)


def without_a_root(
    constraint: Constraint, finder: SignFinder
) -> Iterator[tuple[Constraint, Domain, Substitution]]:
    """The constraint and the domain after each change of variable that makes a root rational."""
    for x, value, root, new_root, provisos in _changes(constraint.expr, finder):
        if not any(choice.has(x) for choice in finder.domain.choices):
            rewrite = _rewriter(x, value, root, new_root)
            moved = [Constraint(rewrite(c.expr), c.signs) for c in finder.domain.constraints]
            moved += [Constraint(new_root, NONNEGATIVE), *provisos]
            changed = Constraint(rewrite(constraint.expr), constraint.signs)
            yield changed, Domain(moved, finder.domain.choices), {x: value}


ENCODINGS: dict[str, Callable[[Constraint, SignFinder], Encoding | None]] = {
    "denominators cleared": cleared,
    "roots parametrised": parametrised,
    "direct": direct,
}


def _without_denominator(constraint: Constraint) -> list[Constraint]:
    try:
        ring = Ring(constraint.expr)
        top, bottom = map(ring.expression, ring.quotient(constraint.expr))
    except Intractable:
        return [constraint]
    if bottom.is_Rational:
        return [Constraint(top / bottom, constraint.signs)]
    product = top if times(constraint.signs, NEGATIVE) == constraint.signs else top * bottom
    return [Constraint(product, constraint.signs), Constraint(bottom, NONZERO)]


def _rewriter(
    x: sp.Symbol, value: sp.Expr, root: sp.Expr, new_root: sp.Expr
) -> Callable[[sp.Expr], sp.Expr]:
    def rewrite(expr: sp.Expr) -> sp.Expr:
        powers = {
            power: new_root ** (power.exp / root.exp)
            for power in expr.atoms(sp.Pow)
            if power.base == root.base and not power.exp.is_Integer
            if (power.exp / root.exp).is_Integer
        }
        return expr.xreplace({**powers, x: value})

    return rewrite


def _changes(
    expr: sp.Expr, finder: SignFinder
) -> Iterator[tuple[sp.Symbol, sp.Expr, sp.Expr, sp.Expr, list[Constraint]]]:
    """Each (variable, its new value, root, its new value, what else is known of the new one)."""
    w = sp.Dummy("w", real=True)
    for root in Ring(expr).atoms:
        if not (root.is_Pow and root.exp.is_Rational):
            continue
        for x in by_name(root.free_symbols):
            polynomial = coefficients(root.base, x, most=2) or []
            if len(polynomial) == 2 and 0 not in finder.signs(polynomial[1]):
                constant, slope = polynomial
                yield x, (w ** (1 / root.exp) - constant) / slope, root, w, []
            elif len(polynomial) == 3 and root.exp == sp.S.Half:
                # Euler's substitution w = root + a*x + b/(2a), for root^2 = a^2 x^2 + b x + c.
                c, b, square = polynomial
                a = _square_root(square)
                if a is not None and 0 not in finder.signs(a):
                    offset = c - b**2 / (4 * square)
                    if 0 not in finder.signs(offset):
                        value = ((w - offset / w) / 2 - b / (2 * a)) / a
                        # w has the sign of a*x + b/(2a) unless the root is the larger.
                        lean = finder.signs(a * x + b / (2 * a))
                        positive = finder.signs(offset) == POSITIVE or lean <= NONNEGATIVE
                        signs = POSITIVE if positive else NONZERO
                        yield x, value, root, (w + offset / w) / 2, [Constraint(w, signs)]


def _square_root(expr: sp.Expr) -> sp.Expr | None:
    constant, factors = factorise(expr)
    if not sp.sqrt(constant).is_Rational or any(power % 2 for _, power in factors):
        return None
    return sp.Mul(sp.sqrt(constant), *(factor ** (power // 2) for factor, power in factors))
