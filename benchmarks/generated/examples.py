"""What a family gives: two claims of known truth about an expression, and a value to print."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from random import Random
from typing import Any

from generated.terms import Condition, Point, Term, Unfit, Value, number, shifted

_GAPS = [Fraction(1), Fraction(1, 2), Fraction(1, 1000), Fraction(1, 10**9), Fraction(1, 10**18)]
_LARGEST = 10**40


class Truth(StrEnum):
    TRUE = "true"
    FALSE = "false"
    NO_VALUE = "without a value somewhere, and false nowhere"


@dataclass(frozen=True)
class Claim:
    """`setup` goes to `check`. `fails_at` says whether a witness is a real counterexample."""

    text: str
    truth: Truth
    setup: Mapping[str, Any] = field(default_factory=dict)
    fails_at: Callable[[Mapping[str, str]], bool] = lambda _: True


@dataclass(frozen=True)
class Example:
    """`value` is that of `expression`, or None if it has none. There may be no expression."""

    claims: tuple[Claim, Claim]
    expression: str
    value: Value | None


@dataclass(frozen=True)
class Family:
    """`weight` is its part of the benchmark's mix.

    The tests take `tested` examples, and fail if less than `least_decided` of them is answered.
    """

    name: str
    make: Callable[[Random], Example]
    weight: int
    tested: int
    least_decided: float

    def example(self, seed: int, position: int) -> Example:
        random = Random(f"{seed} {self.name} {position}")
        while True:
            try:
                return self.make(random)
            except Unfit:
                continue


def gap(random: Random) -> Fraction:
    return random.choice(_GAPS)


def modest(value: Value) -> Value:
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) > _LARGEST:
        raise Unfit("The value is too long to read in a report.")
    return value


def equal_to(random: Random, text: str, closed: Term) -> Example:
    """A true claim and a near miss on an expression that is known to equal `closed`."""
    value = closed.at({})
    if value in (math.inf, -math.inf):
        beyond, within = (">", "<") if value > 0 else ("<", ">")
        far = number(10**6 if value > 0 else -(10**6)).text
        true = random.choice([f"== {closed.text}", f"== {closed.text}", f"{beyond} {far}"])
        false = random.choice([f"{within} {closed.text}", f"!= {closed.text}", f"{within} {far}"])
    else:
        step, exact = gap(random), closed.text
        is_number = exact == number(value).text
        above, below = (
            (number(value + s) if is_number else shifted(closed, s)).text for s in (step, -step)
        )
        pairs = [
            (f"== {exact}", f"== {above}"),
            (f"== {exact}", f"== {below}"),
            (f"< {above}", f"<= {below}"),
            (f"> {below}", f">= {above}"),
        ]
        if is_number:  # A tie with any other closed form tends to use up the time limit.
            pairs += [
                (f"== {exact}", f"!= {exact}"),
                (f"<= {exact}", f"< {exact}"),
                (f">= {exact}", f"> {exact}"),
            ]
        true, false = random.choice(pairs)
    claims = Claim(f"{text} {true}", Truth.TRUE), Claim(f"{text} {false}", Truth.FALSE)
    return Example(claims, text, value)


def about(random: Random, term: Term) -> Example:
    """The example of a term with no free name."""
    value = modest(term.at({}))
    if value in (0, 1) and random.random() < 0.8:
        raise Unfit("Empty ranges would crowd out the rest.")
    return equal_to(random, term.text, number(value))


def without_value(text: str, tempting: Term) -> Example:
    """`tempting` is the value that careless algebra gives."""
    equal, unequal = (Claim(f"{text} {r} {tempting.text}", Truth.NO_VALUE) for r in ("==", "!="))
    return Example((equal, unequal), text, None)


def rational(text: str) -> Fraction | None:
    try:
        return Fraction(text)
    except ValueError:
        return None


def enumerated(statement: Condition, points: Sequence[Point], assume: Sequence[str]) -> Claim:
    """A claim on whole parameters. `points` holds each point of the domain where it could fail."""
    failures, truth = [], Truth.TRUE
    for point in points:
        try:
            if not statement.at(point):
                failures.append(point)
        except ZeroDivisionError:
            truth = Truth.NO_VALUE

    def fails_at(witness: Mapping[str, str]) -> bool:
        # A witness may leave out a name on which the claim does not depend.
        return any(
            all(rational(witness[name]) == point[name] for name in point if name in witness)
            for point in failures
        )

    setup = {"assume": list(assume), "integers": list(points[0])}
    return Claim(statement.text, Truth.FALSE if failures else truth, setup, fails_at)
