"""Sums of one body over different ranges, written in the pieces that they share."""

from functools import cmp_to_key
from itertools import pairwise

import sympy as sp

from symbolic.core.nodes import Product
from symbolic.core.relations import relation
from symbolic.functionals.functional import (
    RANGED,
    SUMS,
    Functional,
    is_transparent,
    outermost,
    pulled_out,
)
from symbolic.functionals.instances import indices_in
from symbolic.functionals.linearity import Knowledge

_PLACE = sp.Dummy("i", integer=True)


def common_pieces(parts: sp.Basic, known: Knowledge) -> dict[sp.Expr, sp.Expr]:
    """Shifts, telescoping and split ranges: the totals that change, and what they become."""
    families: dict[tuple[bool, sp.Expr], dict[sp.Expr, tuple[sp.Expr, sp.Expr]]] = {}
    for node in outermost(parts, RANGED):
        body, before, last = _unshifted(node)
        families.setdefault((isinstance(node, Product), body), {})[node] = before, last
    pieces = {}
    for (is_product, body), spans in families.items():
        if len(spans) < 2:
            continue
        ends = sorted({end for span in spans.values() for end in span}, key=sp.default_sort_key)
        cuts = sorted(ends, key=cmp_to_key(lambda a, b: -1 if _at_most(a, b, known) else 1))
        for node, (before, last) in spans.items():
            between = (c for c in cuts if _at_most(before, c, known) and _at_most(c, last, known))
            steps = list(pairwise([before, *(c for c in between if c not in (before, last)), last]))
            if len(steps) == 1 or all(_at_most(a, b, known) for a, b in steps):
                totals = (
                    _total(Functional(_PLACE, (a + 1, b)), body, is_product) for a, b in steps
                )
                pieces[node] = known.normal((sp.Mul if is_product else sp.Add)(*totals))
    return pieces


def _total(functional: Functional, body: sp.Expr, is_product: bool) -> sp.Expr:
    return functional.ranged(Product, body) if is_product else functional(body)


def _at_most(first: sp.Expr, second: sp.Expr, known: Knowledge) -> bool:
    return known.knows(relation(sp.expand(second - first), ">=", 0))


def _unshifted(node: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """The body with its first term at the index itself, and the index before and at the end."""
    functional, body = Functional.apart(node)
    index, (low, high) = functional.index, functional.ends
    places = [
        (place, sign)
        for place in indices_in(body)
        for sign in (1, -1)
        if not (place - sign * index).has(index)
    ]
    # The choice is the same for a body and for its shift by a number.
    place, sign = min(places, key=lambda p: _rank(p[0], index), default=(index, 1))
    shift = place - sign * index
    low, high = (sp.expand(place.xreplace({index: end})) for end in (low, high)[::sign])
    return body.xreplace({index: sign * (_PLACE - shift)}), low - 1, high


def _rank(place: sp.Expr, index: sp.Symbol) -> tuple[str, sp.Expr]:
    offset, moving = place.xreplace({index: _PLACE}).as_coeff_Add()
    return str(moving), offset


def by_columns(node: sp.Expr) -> sp.Expr:
    """The sum over low <= j <= i <= high, with i inside. Any other sum stays as it is."""
    rows, body = Functional.apart(node)
    for inner in outermost(body, SUMS):
        columns, kernel = Functional.apart(inner)
        kernel = pulled_out(body, inner, kernel)
        (low, high), (first, last) = rows.ends, columns.ends
        if kernel is not None and (lag := rows.index - last).is_Integer and first + lag == low:
            later = Functional(rows.index, (columns.index + lag, high))
            return Functional(columns.index, (first, high - lag))(later(kernel))
    return node


def one_further(part: sp.Basic, n: sp.Symbol, known: Knowledge) -> sp.Basic:
    """The expression at n + 1, with the new last term of each total apart from the others."""
    if isinstance(part, RANGED) and n in part.free_symbols:
        functional, body = Functional.apart(part)
        low, high = functional.ends
        if (high - n).is_Integer and not low.has(n) and _at_most(low, high + 1, known):
            is_product = isinstance(part, Product)
            earlier = one_further(body, n, known.assuming(*functional.inside))
            last = body.xreplace({n: n + 1}).xreplace({functional.index: high + 1})
            total = _total(functional, earlier, is_product)
            return total * last if is_product else total + last
    if is_transparent(part) and part.has(*RANGED):
        return part.func(*(one_further(inner, n, known) for inner in part.args))
    return part.xreplace({n: n + 1})
