"""Enclosures of an expression further and further along a path. They are evidence, not proof."""

from collections.abc import Iterator
from functools import partial

import sympy as sp
from flint import arb

from numeric.balls.balls import UNKNOWN
from numeric.balls.enclosure import Undefined, Unsupported, enclose
from symbolic.asymptotics.cases import TOTALS
from symbolic.asymptotics.paths import Path
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.statements import Point

# The times tried are 2 to these powers, plus 1 to miss the jumps of floor(log(t)/log(2)).
# Sums and integrals cost too much beyond the first few.
_DOUBLINGS = (3, 4, 6, 12, 24, 48, 96, 192, 768, 3072, 12288)
_DOUBLINGS_WITH_TOTALS = (3, 6, 9, 14, 24, 48, 96)
# Towers of exponentials can be computed only this far.
_EARLY_TIMES = (3, 4, 5, 6, 7, 8)
_GOOD_BITS = 30
_SECONDS_A_VALUE = 0.7
_TIMES_TO_FAIL = 4


def along(
    expression: sp.Expr, path: Path, point: Point, budget: Budget, *, early: bool = False
) -> Iterator[arb]:
    """Values at later and later times, until they cannot be computed.

    The expression may hold the path's time as well as its variable.
    """
    costly, found = expression.has(*TOTALS), False
    late = [2**doublings + 1 for doublings in (_DOUBLINGS_WITH_TOTALS if costly else _DOUBLINGS)]
    for turn, time in enumerate(map(sp.Integer, _EARLY_TIMES if early else late)):
        doublings = int(time).bit_length() - 1
        values = {
            **point,
            path.time: time,
            path.variable: path.position.xreplace({path.time: time}),
        }
        precisions = (
            (40, 64 + 2 * doublings) if costly else (128 + 2 * doublings, 8192 + 16 * doublings)
        )
        seconds = min(_SECONDS_A_VALUE, budget.remaining)
        value = attempt(partial(_sharply, expression, values, precisions), seconds)
        if value is not None and value.is_finite():
            found = True
            yield value
        elif found or value is None or turn >= _TIMES_TO_FAIL:
            return


def _sharply(expression: sp.Expr, values: Point, precisions: tuple[int, ...]) -> arb:
    for bits in precisions:
        try:
            value = enclose(expression, values, bits=bits)
        except (Undefined, Unsupported):
            break
        if value.rel_one_accuracy_bits() >= _GOOD_BITS:
            return value
    return UNKNOWN


def estimate(expression: sp.Expr, path: Path, point: Point, budget: Budget) -> arb:
    """A guess at the limit, as a ball; not finite unless the values settle on every residue."""
    guess = None
    for residue in path.residues(expression):
        values = list(along(expression, residue, point, budget))[-3:]
        if len(values) < 3:
            return UNKNOWN
        earlier, later = abs(values[1] - values[0]), abs(values[2] - values[1])
        if later > earlier / 2:
            return UNKNOWN
        ball = values[2] + arb(0, 2 * later.upper())
        guess = ball if guess is None else guess.union(ball)
    return guess
