"""`Filtered` nodes by the trapezoid rule on a large circle in kappa, where no root is needed.

The filter cancels there, and more so at long times: then the work runs out, and mpmath abstains.
"""

from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

from numeric.direct.arithmetic import Arithmetic
from numeric.direct.rounded import BIT, Finite, Rounded, size_of
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import OutOfReach
from symbolic.matrices.filters import Repeated

# An eigenvalue, how often it occurs, its weight, and the value of the middle factor there.
Entry = tuple[Finite, Finite, Finite, Finite]

_FIRST_COUNT = 16
# The circle is this many times as far out as the roots that it must enclose.
_CLEARANCE = 3
_STEPS_AN_ENTRY, _STEPS_A_PAIR = 6, 16


def filtered_sum(
    of: Arithmetic,
    n: Finite,
    entries: Sequence[Entry],
    filters: Sequence[sp.Expr],
    values: dict[str, Finite],
) -> Rounded:
    """Half as many nodes again raise the relative error to a power of 1.5 or more."""
    mp = of.mp

    def number(value: Finite) -> Any:
        if (rounded := of.rounded(value)).slack > rounded.size - (of.goal + 8) * BIT and value != 0:
            raise OutOfReach("a filter of values that are known only roughly")
        return mp.make_mpf(rounded.raw)

    columns = [list(map(number, column)) for column in zip(*entries, strict=True)]
    known = {name: number(value) for name, value in values.items()}
    functions = [_function(mp, f, known) for f in filters]
    count, before = _FIRST_COUNT, None
    while True:
        pairs = 2 * count**2 * (len(filters) - 1)
        of.spend(
            _STEPS_AN_ENTRY * count * len(filters) * (len(entries) + 4) + _STEPS_A_PAIR * pairs
        )
        value, spread = _on_circle(mp, number(n), columns, functions, count)
        result = Rounded(mp.mpf(value)._mpf_, of.bits)
        noise = size_of(Rounded(mp.mpf(spread)._mpf_, of.bits)) - (of.bits - 16) * BIT
        if before is not None:
            change = size_of(result - before)
            if change < result.size - of.goal * 3 // 4 * BIT or change < noise:
                error = result.size - int(1.35 * (result.size - change))
                return result.widened(max(error, noise))
        count, before = count * 3 // 2, result


def _on_circle(
    mp: Any, n: Any, columns: list[list[Any]], functions: list[Callable[[Any], Any]], count: int
) -> tuple[Any, Any]:
    """The sum, and that of the sizes of its terms."""
    x, counts, weights, middle = columns
    radius = _CLEARANCE * (max(x) + mp.fdot(counts, x) / n)
    loops = []
    # Two loops are turned against each other, so that their points differ.
    for turn, function in enumerate(functions):
        nodes = []
        for k in range(count + turn):
            kappa = radius * mp.expjpi(mp.mpf(2 * k + 1 - turn) / (2 * count))
            g = [1 / (eigenvalue + kappa) for eigenvalue in x]
            shares = [eigenvalue * entry for eigenvalue, entry in zip(x, g, strict=True)]
            first = mp.fdot(counts, shares)
            second = mp.fdot(counts, [share * share for share in shares])
            lam = kappa * (n - first)
            step = kappa / (2 * count) / (2 if turn and k in (0, count) else 1)
            factor = function(-lam) * (n - second) / (n - first) * step
            weighted = [w * entry for w, entry in zip(weights, g, strict=True)]
            sums = mp.fsum(weighted), mp.fdot(weighted, middle), mp.fdot(weighted, x)
            crossed = mp.fdot([c * m for c, m in zip(counts, middle, strict=True)], shares)
            nodes.append((kappa, factor, lam, *sums, crossed))
        loops.append(nodes)
    if len(loops) == 1:
        terms = [node[1] * node[3] for node in loops[0]]
    else:
        others = [*loops[1], *([mp.conj(part) for part in node] for node in loops[1])]
        terms = [_paired(node, other) for node in loops[0] for other in others]
    return 2 * mp.fsum(terms).real, 2 * mp.fsum(terms, absolute=True)


def _paired(one: Sequence[Any], other: Sequence[Any]) -> Any:
    """A trace of g1 g2 is a divided difference of traces of g, and n - df2 one of lam."""
    kappa, _, lam, _, direct, left, right = (b - a for a, b in zip(one, other, strict=True))
    return one[1] * other[1] * (left * right / lam - direct) / kappa


def _function(mp: Any, formula: sp.Expr, known: dict[str, Any]) -> Callable[[Any], Any]:
    if formula == EIGENVALUE:
        return lambda s: s
    if formula.is_Symbol or formula.is_Rational:
        constant = known[formula.name] if formula.is_Symbol else mp.mpf(formula.p) / formula.q
        return lambda _: constant
    operations = {sp.Add: mp.fsum, sp.Mul: mp.fprod, sp.exp: lambda parts: mp.exp(*parts)}
    operations |= dict.fromkeys((sp.Pow, Repeated), lambda parts: mp.power(*parts))
    if type(formula) not in operations:
        raise OutOfReach("this filter")
    parts = [_function(mp, part, known) for part in formula.args]
    return lambda s: operations[type(formula)]([part(s) for part in parts])
