"""Random terms in whole variables, the last of which is the innermost index."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from generated.terms import (
    RELATIONS,
    Condition,
    Term,
    binomial,
    call,
    cases,
    combine,
    compare,
    join,
    number,
    power,
    shifted,
    symbol,
    total,
)

_INDICES = "kji"


def small_number(random: Random) -> Term:
    return number(Fraction(random.randint(-3, 4), random.choice([1, 1, 1, 2, 3])))


def whole(random: Random, names: Sequence[str]) -> Term:
    """A whole number that passes through zero near the usual ranges."""
    if not names:
        return number(random.randint(-2, 4))
    term = symbol(random.choice([*names, names[-1]]))
    others = [name for name in names if name != term.text]
    if others and random.random() < 0.3:
        term = combine(term, random.choice("+--"), symbol(random.choice(others)))
    elif random.random() < 0.15:
        term = combine(number(random.choice([2, -1])), "*", term)
    return shifted(term, random.choice([0, 0, 0, -1, -2, -3, 1]))


def condition(random: Random, names: Sequence[str]) -> Condition:
    def comparison() -> Condition:
        relation = random.choice(list(RELATIONS))
        return compare(whole(random, names), relation, whole(random, names[:-1]))

    if random.random() < 0.2:
        return join(comparison(), random.choice(["and", "or"]), comparison())
    return comparison()


def term(random: Random, names: Sequence[str], depth: int) -> Term:
    """A term that has a value everywhere."""
    if depth == 0:
        return whole(random, names) if random.random() < 0.75 else small_number(random)

    def part() -> Term:
        return term(random, names, random.randrange(depth))

    def ratio() -> Term:
        return combine(part(), "/", number(random.choice([2, 3, -2])))

    makers = [
        lambda: combine(part(), random.choice("+-**"), part()),
        lambda: combine(part(), "/", shifted(call("abs", part()), 1)),
        lambda: cases(part(), condition(random, names), part()),
        lambda: cases(number(1), condition(random, names), number(0)),
        lambda: call(random.choice(["abs", "sign"]), part()),
        lambda: call(random.choice(["max", "min"]), part(), part()),
        lambda: call(random.choice(["floor", "floor", "ceil"]), ratio()),
        lambda: binomial(whole(random, names), whole(random, random.choice([names, []]))),
        lambda: combine(power(number(-1), whole(random, names)), "*", part()),
        lambda: power(number(random.choice([2, -2, Fraction(1, 2)])), whole(random, names)),
        lambda: power(part(), number(random.choice([2, 3]))),
    ]
    return random.choice(makers)()


def bounds(random: Random, names: Sequence[str]) -> tuple[Term, Term]:
    """The ends of a short range, which may be empty or reversed."""
    start = random.choice([0, 0, 1, 1, 1, 2, -1, -2])
    low, high = number(start), number(start + random.choice([-3, -1, 0, 1, 2, 2, 3, 3, 3, 4, 4]))
    if not names or random.random() < 0.35:
        return low, high
    return (low, whole(random, names)) if random.random() < 0.75 else (whole(random, names), high)


def nested_total(random: Random, names: Sequence[str], levels: int) -> Term:
    """Sums and products, `levels` deep."""
    index = next(name for name in _INDICES if name not in names)
    inside = [*names, index]
    if levels == 1:
        body = term(random, inside, random.choice([1, 2, 2]))
    else:
        body = wrapped(random, inside, nested_total(random, inside, levels - 1))
    kind = random.choice(["sum", "sum", "sum", "product"])
    return total(kind, body, index, *bounds(random, names))


def wrapped(random: Random, names: Sequence[str], inner: Term) -> Term:
    """`inner` as a factor, an argument or a side of a condition."""

    def other() -> Term:
        return term(random, names, random.choice([0, 0, 1]))

    makers = [
        lambda: inner,
        lambda: combine(other(), "*", inner),
        lambda: combine(other(), random.choice("+-*"), inner),
        lambda: call(random.choice(["abs", "sign", "floor"]), inner),
        lambda: call(random.choice(["max", "min"]), inner, other()),
        lambda: power(inner, number(2)),
        lambda: cases(other(), compare(inner, random.choice(list(RELATIONS)), other()), other()),
    ]
    return random.choice(makers)()
