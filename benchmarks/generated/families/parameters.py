"""Claims over a few whole values of one or two parameters, decided by enumeration."""

from fractions import Fraction
from random import Random

from generated.examples import Example, enumerated, gap, modest
from generated.grammar import nested_total, term, wrapped
from generated.terms import Point, Unfit, cases, compare, number, substituted, symbol


def _domain(random: Random) -> tuple[list[Point], list[str]]:
    low = random.choice([-2, -1, 0, 0, 1])
    high = low + random.randint(2, 4)
    span = [Fraction(n) for n in range(low, high + 1)]
    line = [{"n": n} for n in span]
    return random.choice(
        [
            (line, [f"{low} <= n <= {high}"]),
            (line, [f"n > {low - 1}", f"2*n < {2 * high + 1}"]),
            (line[:1] + line[2:], [f"{low} <= n <= {high}", f"n != {low + 1}"]),
            ([{"n": Fraction(n)} for n in range(-2, 3)], ["n^2 <= 4"]),
            (
                [{"m": m, "n": n} for n in span[:3] for m in span if m <= n],
                [f"{low} <= m <= n <= {low + 2}"],
            ),
        ]
    )


def make(random: Random) -> Example:
    points, assume = _domain(random)
    names = list(points[0])
    if random.random() < 0.25:
        left = wrapped(random, names, term(random, names, 2))
    else:
        left = nested_total(random, names, random.choice([1, 1, 2]))
    values = [modest(left.at(point)) for point in points]
    if len(set(values)) == 1:
        raise Unfit("The parameters do not matter.")
    if len(names) == 1 and random.random() < 0.4:
        missed = list(values)
        missed[random.choice([0, -1])] += gap(random)
        statements = []
        for table in (values, missed):
            right = number(table[0])
            for point, value in zip(points[1:], table[1:], strict=True):
                right = cases(number(value), compare(symbol("n"), "==", number(point["n"])), right)
            statements.append(compare(left, "==", right))
    else:
        relation, extreme = random.choice([("<", max(values)), (">", min(values))])
        near_miss = random.choice([relation, "!="])
        statements = [compare(left, r, number(extreme)) for r in (f"{relation}=", near_miss)]
    true, false = (enumerated(statement, points, assume) for statement in statements)
    sample = substituted(left, random.choice(points))
    return Example((true, false), sample.text, sample.at({}))
