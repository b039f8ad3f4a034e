"""Series with known sums, changed at finitely many terms."""

from fractions import Fraction
from random import Random

import mpmath

from generated.examples import Example, equal_to
from generated.grammar import term
from generated.terms import (
    Term,
    call,
    cases,
    combine,
    compare,
    constant,
    number,
    shifted,
    symbol,
)

_SETTLED = 8  # Every factor is 1 from this index on.
# Each term as text and as a function, and its sum from k = 1.
_SERIES = [
    ("1/2^k", lambda k: Fraction(1, 2**k), number(1)),
    ("(-1/3)^k", lambda k: Fraction(-1, 3) ** k, number(Fraction(-1, 4))),
    ("k/2^k", lambda k: k / 2**k, number(2)),
    ("1/(k*(k + 1))", lambda k: 1 / (k * (k + 1)), number(1)),
    ("binomial(k, 2)/2^k", lambda k: k * (k - 1) / 2 / 2**k, number(2)),
    ("floor(k/2)/2^k", lambda k: Fraction(k // 2, 2**k), number(Fraction(2, 3))),
    ("sum(1/2^k, j, 1, k)", lambda k: k / 2**k, number(2)),
    ("1/k^2", lambda k: 1 / k**2, constant("pi^2/6", lambda: mpmath.pi**2 / 6)),
    ("1/k^3", lambda k: 1 / k**3, constant("zeta(3)", lambda: mpmath.zeta(3))),
    ("1/(k*2^k)", lambda k: 1 / (k * 2**k), constant("log(2)", lambda: mpmath.log(2))),
    ("(-1)^k/k", lambda k: (-1) ** k / k, constant("-log(2)", lambda: -mpmath.log(2))),
    ("(-1)^k/k^2", lambda k: (-1) ** k / k**2, constant("-pi^2/12", lambda: -(mpmath.pi**2) / 12)),
    (
        "(-1)^k/(2*k - 1)",
        lambda k: (-1) ** k / (2 * k - 1),
        constant("-pi/4", lambda: -mpmath.pi / 4),
    ),
]


def settling_factor(random: Random) -> Term:
    """A term in k >= 1 that is 1 for all large k."""
    k, last = symbol("k"), random.randint(1, 4)
    edge, between = number(last), shifted(k, -last - Fraction(1, 2))
    return random.choice(
        [
            combine(call("max", k, edge), "/", k),
            combine(call("min", k, edge), "/", edge),
            call("sign", shifted(k, -last)),
            combine(call("abs", between), "/", between),
            call("min", call("floor", combine(k, "/", edge)), number(1)),
            cases(number(1), compare(k, ">", edge), number(0)),
            cases(term(random, ["k"], 1), compare(k, random.choice(["==", "<="]), edge), number(1)),
        ]
    )


def make(random: Random) -> Example:
    text, plain, known = random.choice(_SERIES)
    factor, start = settling_factor(random), random.choice([1, 1, 1, 2, 3])
    change = sum(
        plain(k) * ((factor.at({"k": k}) if k >= start else 0) - 1)
        for k in map(Fraction, range(1, _SETTLED))
    )
    return equal_to(random, f"sum({factor.text}*{text}, k, {start}, oo)", shifted(known, change))
