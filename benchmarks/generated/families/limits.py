"""Limits at jumps and at infinity, and limits that do not pass under a sum or an integral."""

import math
from fractions import Fraction
from random import Random

import mpmath

from generated.examples import Example, equal_to
from generated.piecewise import random_piecewise
from generated.terms import Term, constant, number


def _at_infinity(a: int, b: int) -> list[tuple[str, Term]]:
    ratio = number(Fraction(a, b))
    return [
        (f"floor({a}*n)/({b}*n + 1)", ratio),
        (f"max({a}*n, 100)/abs(7 - {b}*n)", ratio),
        (f"({a}*n + sin(n))/({b}*n)", ratio),
        (f"binomial(n, {a})/n^{a}", number(Fraction(1, math.factorial(a)))),
        (f"n^{a}/(n^{b} + 1)", number(math.inf if a > b else int(a == b))),
        (f"(1 + {a}/n)^({b}*n)", constant(f"exp({a * b})", lambda: mpmath.exp(a * b))),
        (f"sum(k^{a}, k, {b}, n)/n^{a + 1}", number(Fraction(1, a + 1))),
        (f"sum(cases({a}/n, k <= {b}*n, 0), k, 1, oo)", number(a * b)),
        (f"sum(cases({a}, k == n + {b}, 0), k, 1, n + 9)", number(a)),
        (f"sum(min(k, n)*{a}/2^k, k, 1, oo)", number(2 * a)),
        (f"integrate(cases({a}*n, {b}*n*x < 1, 0), x, 0, 1)", ratio),
        (f"integrate(max({a} - abs(x - n), 0), x, 0, oo)", number(a * a)),
        (f"integrate({a}*n*exp(-{b}*n*x), x, 0, 1)", ratio),
        (f"integrate({a}*n*x^({b}*n), x, 0, 1)", ratio),
    ]


def make(random: Random) -> Example:
    if random.random() < 0.5:
        text, known = random.choice(_at_infinity(random.randint(1, 4), random.randint(1, 4)))
        return equal_to(random, f"limit({text}, n, oo)", known)
    body, point = random_piecewise(random, ["x"], 2), Fraction(random.randint(-2, 4), 2)
    # Seams lie far more than these steps apart, so the polynomial extrapolates exactly.
    steps = body.degree + 1
    value = sum(
        (-1) ** (i + 1) * math.comb(steps, i) * body.term.at({"x": point + Fraction(i, 10**6)})
        for i in range(1, steps + 1)
    )
    return equal_to(random, f"limit({body.term.text}, x, {point})", number(value))
