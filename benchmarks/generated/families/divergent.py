"""Totals that are infinite, and totals that diverge without a sign and so have no value."""

import math
from random import Random

from generated.examples import Example, equal_to, without_value
from generated.families.series import settling_factor
from generated.terms import number

_INFINITE = [
    "sum({factor}/k, k, 1, oo)",
    "sum({factor}/sqrt(k), k, 1, oo)",
    "sum({factor}*k/(k + {c}), k, 1, oo)",
    "sum({factor}*(1 + (-1)^k)/k, k, 1, oo)",
    "sum(max((-1)^k, 0), k, {c}, oo)",
    "sum(floor(k/{c})/k^2, k, 1, oo)",
    "sum(sin(k)^2, k, {c}, oo)",
    "product(1 + {c}/k, k, 1, oo)",
    "integrate(sign(x - {c})/x, x, 1, oo)",
    "integrate(min(x, {c})/x^2, x, 0, oo)",
    "integrate(1/abs(x - {c}), x, 0, 5)",
    "integrate(1/(x - {c})^2, x, 0, 5)",
    "integrate(1/(1 - x + floor(x)), x, 0, {c})",
]
_WITHOUT_SIGN = [
    "sum({factor}*(-1)^k, k, 1, oo)",
    "sum({factor}*(-2)^k, k, 1, oo)",
    "sum((-1)^k*k/(k + {c}), k, 1, oo)",
    "integrate(sin({c}*x), x, 0, oo)",
    "integrate(1/(x - {c}), x, 0, 2*{c})",
    "integrate(x/({c} + x^2), x, -oo, oo)",
    "integrate(sign(x)*{c}, x, -oo, oo)",
]


def make(random: Random) -> Example:
    parts = {"factor": settling_factor(random).text, "c": random.randint(1, 4)}
    if random.random() < 0.3:
        return without_value(random.choice(_WITHOUT_SIGN).format(**parts), number(0))
    text = random.choice(_INFINITE).format(**parts)
    if random.random() < 0.3:
        return equal_to(random, f"1 - {text}", number(-math.inf))
    return equal_to(random, text, number(math.inf))
