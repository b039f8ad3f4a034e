"""Totals with a division by zero that algebra would cancel, in their range or just outside it."""

from fractions import Fraction
from random import Random

from generated.examples import Example, about, enumerated, without_value
from generated.grammar import term
from generated.terms import (
    Term,
    Unfit,
    call,
    cases,
    combine,
    compare,
    number,
    power,
    shifted,
    substituted,
    symbol,
    total,
)


def _disguised(random: Random, plain: Term, zero: Term) -> Term:
    """A term that equals `plain` except where `zero` is 0."""
    inverse = combine(number(1), "/", zero)
    one = combine(zero, "/", zero)
    return random.choice(
        [
            combine(one, "*", plain),
            combine(combine(plain, "*", zero), "/", zero),
            combine(plain, "+", combine(inverse, "-", inverse)),
            combine(plain, "+", combine(number(0), "*", inverse)),
            combine(plain, "*", combine(zero, "*", power(zero, number(-1)))),
            combine(plain, "*", call("sign", power(inverse, number(2)))),
            cases(combine(one, "*", plain), compare(zero, "!=", number(0)), plain),
            cases(combine(one, "*", plain), compare(zero, ">=", number(0)), plain),
        ]
    )


def make(random: Random) -> Example:
    kind, pole = random.choice(["sum", "sum", "product"]), random.randint(0, 4)
    plain = term(random, ["k"], random.choice([0, 1]))
    body = _disguised(random, plain, shifted(symbol("k"), -pole))
    has_parameter = random.random() < 0.3
    ends = number(random.randint(0, 2)), symbol("n") if has_parameter else number(3)
    left, cancelled = (total(kind, each, "k", *ends) for each in (body, plain))
    if not has_parameter:
        if left.value({}) is None:
            return without_value(left.text, number(cancelled.at({})))
        return about(random, left)
    last = pole + random.randint(-1, 1)
    points = [{"n": Fraction(n)} for n in range(-1, last + 1)]
    if len(points) < 2:
        raise Unfit("The parameter has one value.")
    # The second claim seems to fail at the last point, which is a witness only if it has a value.
    statements = (
        compare(left, "==", cancelled),
        compare(left, "!=", number(cancelled.at(points[-1]))),
    )
    first, second = (enumerated(s, points, [f"-1 <= n <= {last}"]) for s in statements)
    sample = substituted(left, points[-1])
    return Example((first, second), sample.text, sample.value({}))
