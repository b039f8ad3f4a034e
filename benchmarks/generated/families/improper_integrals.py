"""Improper integrals with a kink or a jump, whose closed forms are worked out by hand."""

from fractions import Fraction
from random import Random

from mpmath import atan, exp, pi

from generated.examples import Example, equal_to
from generated.piecewise import integral, linear, random_piecewise
from generated.terms import Term, constant, number, shifted


def _kinked(c: int) -> list[tuple[str, Term]]:
    def decay(multiple: int, offset: int) -> Term:
        return shifted(constant(f"{multiple}*exp(-{c})", lambda: multiple * exp(-c)), offset)

    return [
        (f"abs(x - {c})*exp(-x), x, 0, oo", decay(2, c - 1)),
        (f"max(x, {c})*exp(-x), x, 0, oo", decay(1, c)),
        (f"min(x, {c})*exp(-x), x, 0, oo", decay(-1, 1)),
        (f"sign(x - {c})*exp(-x), x, oo, 0", decay(-2, 1)),
        (
            f"floor(x/{c})*exp(-x), x, 0, oo",
            constant(f"1/(exp({c}) - 1)", lambda: 1 / (exp(c) - 1)),
        ),
        (f"exp(-abs(x - {c})), x, -oo, oo", number(2)),
        (f"max(x, {c})/x^3, x, 1, oo", number(Fraction(c * c + 1, 2 * c))),
        (f"1/max(abs(x), {c})^2, x, -oo, oo", number(Fraction(4, c))),
        (f"1/sqrt(abs(x - {c * c})), x, 0, {c * c + 1}", number(2 * c + 2)),
    ]


def _tails(c: int) -> list[tuple[str, Term]]:
    """Each integrand with its integral from c."""
    return [
        ("1/x^2", number(Fraction(1, c))),
        ("1/(x + 1)^3", number(Fraction(1, 2 * (c + 1) ** 2))),
        ("exp(-x)", constant(f"exp(-{c})", lambda: exp(-c))),
        ("2*x*exp(-x^2)", constant(f"exp(-{c * c})", lambda: exp(-c * c))),
        ("1/(1 + x^2)", constant(f"pi/2 - atan({c})", lambda: pi / 2 - atan(c))),
    ]


def make(random: Random) -> Example:
    c = random.randint(1, 4)
    if random.random() < 0.4:
        arguments, known = random.choice(_kinked(c))
        return equal_to(random, f"integrate({arguments})", known)
    tail, known = random.choice(_tails(c))
    head, start = random_piecewise(random, ["x"], random.randint(0, 1)), random.randint(-1, 1)
    area = integral(head, "x", linear(start), linear(c)).term.at({})
    text = f"integrate(cases({head.term.text}, x < {c}, {tail}), x, {start}, oo)"
    return equal_to(random, text, shifted(known, area))
