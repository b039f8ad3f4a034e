"""Integrals of piecewise polynomials: alone, nested, or inside a sum or a product."""

from fractions import Fraction
from random import Random

from generated.examples import Example, about
from generated.piecewise import Linear, combined, integral, linear, random_piecewise
from generated.terms import number, total


def _ends(random: Random, outer: str | None = None) -> list[Linear]:
    """A range within [-2, 3] that may be empty or reversed, or move with an outer variable."""
    low = Fraction(random.choice([-2, -1, 0, 0, 0, 1]), random.choice([1, 1, 2]))
    ends = [linear(low), linear(min(low + random.choice([0, 1, 1, 2, 2, 3]), 2))]
    if outer and random.random() < 0.5:
        ends[1] = linear(random.choice([0, 0, 1]), **{outer: 1})
    return ends[::-1] if random.random() < 0.15 else ends


def make(random: Random) -> Example:
    shape = random.choices(["single", "nested", "total"], [7, 1, 2])[0]
    if shape == "single":
        body = random_piecewise(random, ["x"], random.choice([1, 2, 2]))
        return about(random, integral(body, "x", *_ends(random)).term)
    outer = "x" if shape == "nested" else "k"
    inner = integral(random_piecewise(random, [outer, "y"], 1), "y", *_ends(random, outer))
    body = combined(random_piecewise(random, [outer], 0), "*", inner)
    if shape == "nested":
        return about(random, integral(body, outer, *_ends(random)).term)
    kind = random.choice(["sum", "sum", "product"])
    return about(random, total(kind, body.term, outer, number(random.randint(0, 1)), number(2)))
