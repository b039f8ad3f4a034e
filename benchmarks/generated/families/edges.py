"""Textbook identities on an unbounded range, which starts at their edge or one step too early."""

from fractions import Fraction
from itertools import count
from random import Random

from generated.examples import Example, enumerated
from generated.terms import (
    Term,
    binomial,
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

_K, _J, _ZERO, _ONE, _TWO = symbol("k"), symbol("j"), number(0), number(1), number(2)


def _identities(n: Term) -> list[tuple[Term, Term]]:
    """Each holds for every n >= 1, and fails at some n a little below."""

    def summed(body: Term, low: Term = _ONE) -> Term:
        return total("sum", body, "k", low, n)

    sign, choose = power(number(-1), _K), binomial(n, _K)
    triangle = combine(combine(n, "*", shifted(n, 1)), "/", _TWO)
    diagonal = total("sum", cases(_ONE, compare(_J, "==", _K), _ZERO), "j", _ONE, n)
    return [
        (summed(_K), triangle),
        (summed(shifted(combine(_TWO, "*", _K), -1)), power(n, _TWO)),
        (summed(choose, _ZERO), power(_TWO, n)),
        (summed(combine(sign, "*", choose), _ZERO), _ZERO),
        (summed(combine(_K, "*", choose), _ZERO), combine(n, "*", power(_TWO, shifted(n, -1)))),
        (summed(power(_TWO, _K), _ZERO), shifted(power(_TWO, shifted(n, 1)), -1)),
        (summed(combine(_K, "*", diagonal)), triangle),
        (summed(call("max", _K, _TWO)), shifted(triangle, 1)),
        (summed(call("sign", shifted(_K, -1))), shifted(n, -1)),
        (summed(call("abs", shifted(_K, -1)), _ZERO), shifted(combine(triangle, "-", n), 1)),
        (summed(sign), combine(shifted(power(number(-1), n), -1), "/", _TWO)),
        (total("product", combine(shifted(_K, 1), "/", _K), "k", _ONE, n), shifted(n, 1)),
        (total("product", shifted(_K, -1), "k", _ONE, n), _ZERO),
        (call("sign", total("product", number(-2), "k", _ONE, n)), power(number(-1), n)),
        (call("abs", binomial(n, number(3))), binomial(n, number(3))),
    ]


def make(random: Random) -> Example:
    offset = random.randint(-3, 3)
    left, right = random.choice(_identities(shifted(symbol("n"), -offset)))
    identity = compare(left, "==", right)
    broken = next(n for n in count(offset, -1) if not identity.at({"n": Fraction(n)}))
    true, false = (
        enumerated(identity, [{"n": Fraction(n)} for n in range(low, offset + 9)], [f"n >= {low}"])
        for low in (broken + 1, broken)
    )
    sample = substituted(left, {"n": Fraction(broken + random.randint(0, 5))})
    return Example((true, false), sample.text, sample.at({}))
