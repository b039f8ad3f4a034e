"""Nested sums and products with no free name."""

from random import Random

from generated.examples import Example, about
from generated.grammar import nested_total, wrapped


def make(random: Random) -> Example:
    term = nested_total(random, [], random.choice([1, 1, 2, 2, 2, 2, 3]))
    return about(random, wrapped(random, [], term) if random.random() < 0.25 else term)
