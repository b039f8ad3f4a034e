"""Piecewise polynomials in several variables, with their exact integrals."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from random import Random

from generated.grammar import small_number
from generated.terms import Point, Term, call, cases, combine, compare, number, shifted, symbol

# A linear form, as the coefficient of each name; the constant's name is "".
Form = frozenset[tuple[str, Fraction]]
# No linear form that is drawn leaves this range, so it holds every step of a `floor`.
_STEPS = range(-12, 13)


@dataclass(frozen=True)
class Piecewise:
    """A polynomial of at most this degree, wherever none of the `seams` is zero."""

    term: Term
    degree: int
    seams: frozenset[Form] = frozenset()


@dataclass(frozen=True)
class Linear:
    term: Term
    form: Form


def _form(coefficients: Mapping[str, Fraction | int]) -> Form:
    return frozenset((name, Fraction(c)) for name, c in coefficients.items() if c)


def _difference(left: Form, right: Form) -> Form:
    a, b = dict(left), dict(right)
    return _form({name: a.get(name, 0) - b.get(name, 0) for name in a | b})


def _root(seam: Form, name: str) -> Form:
    """The value of `name` at which the seam is zero."""
    slope = dict(seam)[name]
    return _form({other: -c / slope for other, c in seam if other != name})


def _value(form: Form, point: Point) -> Fraction:
    return sum((c * point[name] if name else c for name, c in form), Fraction(0))


def linear(offset: Fraction | int, **slopes: Fraction | int) -> Linear:
    term = None
    for name, slope in slopes.items():
        part = symbol(name) if slope == 1 else combine(number(slope), "*", symbol(name))
        term = part if term is None else combine(term, "+", part)
    term = number(offset) if term is None else shifted(term, offset)
    return Linear(term, _form({"": offset, **slopes}))


@cache
def _open_rule(degree: int) -> list[tuple[Fraction, Fraction]]:
    """Nodes inside (0, 1) and weights, which integrate this degree exactly."""
    nodes = [Fraction(i + 1, degree + 2) for i in range(degree + 1)]
    rule = []
    for node in nodes:
        basis = [Fraction(1)]
        for other in set(nodes) - {node}:
            pairs = zip([0, *basis], [*basis, 0], strict=True)
            basis = [(lower - other * same) / (node - other) for lower, same in pairs]
        rule.append((node, sum(c / (i + 1) for i, c in enumerate(basis))))
    return rule


def integral(body: Piecewise, name: str, low: Linear, high: Linear) -> Piecewise:
    """A reversed range changes the sign."""
    crossed = {seam for seam in body.seams if name in dict(seam)}
    roots = {_root(seam, name) for seam in crossed} | {low.form, high.form}

    def at(point: Point) -> Fraction:
        start, end = _value(low.form, point), _value(high.form, point)
        cuts = {_value(root, point) for root in roots}
        inside = sorted(cut for cut in cuts if min(start, end) <= cut <= max(start, end))
        area = sum(
            (b - a) * weight * body.term.at({**point, name: a + (b - a) * node})
            for a, b in pairwise(inside)
            for node, weight in _open_rule(body.degree)
        )
        return Fraction(area if start <= end else -area)

    text = f"integrate({body.term.text}, {name}, {low.term.text}, {high.term.text})"
    # The result changes its formula only where two cuts pass each other.
    meetings = {_difference(a, b) for a, b in combinations(roots, 2)}
    return Piecewise(Term(text, at), body.degree + 1, (body.seams - crossed) | meetings)


def combined(left: Piecewise, operation: str, right: Piecewise) -> Piecewise:
    degree = (sum if operation == "*" else max)([left.degree, right.degree])
    return Piecewise(combine(left.term, operation, right.term), degree, left.seams | right.seams)


def random_linear(random: Random, names: list[str]) -> Linear:
    """At most 12 in size, while the last name stays within 4 and the others within 2."""
    slopes = {names[-1]: random.choice([1, 1, 1, -1, 2, Fraction(1, 2)])}
    if len(names) > 1 and random.random() < 0.7:
        slopes[random.choice(names[:-1])] = random.choice([-1, -1, 1])
    return linear(Fraction(random.randint(-4, 2), 2), **slopes)


def random_piecewise(random: Random, names: list[str], depth: int) -> Piecewise:
    line = random_linear(random, names)
    if depth == 0:
        return random.choice([Piecewise(line.term, 1), Piecewise(small_number(random), 0)])
    kind = random.choice(["abs", "sign", "max", "min", "floor", "cases", "cases", "+", "*"])
    if kind in ("abs", "sign"):
        return Piecewise(call(kind, line.term), 1, frozenset({line.form}))
    if kind in ("max", "min"):
        other = random.choice([linear(random.randint(0, 1)), random_linear(random, names)])
        seam = _difference(line.form, other.form)
        return Piecewise(call(kind, line.term, other.term), 1, frozenset({seam}))
    if kind == "floor":
        steps = frozenset(_difference(line.form, _form({"": step})) for step in _STEPS)
        whole_part = call(kind, line.term)

        def at(point: Point) -> Fraction:
            assert math.floor(line.term.at(point)) in _STEPS
            return whole_part.at(point)

        return Piecewise(Term(whole_part.text, at), 0, steps)
    if kind != "cases":
        left, right = (random_piecewise(random, names, depth - 1) for _ in range(2))
        return combined(left, kind, right)
    left, right = (random_piecewise(random, names, random.randrange(depth)) for _ in range(2))
    test = compare(line.term, random.choice(["<", "<=", ">", ">=", "<", ">", "=="]), number(0))
    seams = left.seams | right.seams | {line.form}
    return Piecewise(cases(left.term, test, right.term), max(left.degree, right.degree), seams)
