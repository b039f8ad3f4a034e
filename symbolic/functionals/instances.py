"""The values at which an assumption about every index, or every number, is worth taking."""

from collections.abc import Iterable, Iterator

import sympy as sp

from symbolic.algebra.constraints import conjuncts
from symbolic.functionals.functional import is_term
from symbolic.functionals.linearity import LONGEST_UNROLLED
from symbolic.matrices.declared import Entry, ForAll
from symbolic.meaning.chance import depends_on_chance

# For each symbolic part of an index, the least and the greatest number that is added to it.
Spans = dict[sp.Expr, tuple[int, int]]


def one_by_one(assumptions: Iterable[sp.Basic]) -> Iterator[sp.Basic]:
    """Each relation as an assumption of its own, so that it is taken where its own terms occur."""
    for assumption in conjuncts(assumptions):
        if isinstance(assumption, ForAll):
            variable, guard, condition = assumption.args
            yield from (ForAll(variable, guard, part) for part in one_by_one([condition]))
        else:
            yield assumption


def indices_in(part: sp.Basic) -> set[sp.Expr]:
    """The indices of terms and entries, but none that is bound, or that a mean would take in."""
    nodes = list(sp.preorder_traversal(part))
    found = [node.arguments[0] for node in nodes if is_term(node)]
    found += [index for node in nodes if isinstance(node, Entry) for index in node.args[1:]]
    free, found = part.free_symbols, [index for index in found if not depends_on_chance(index)]
    return {sp.expand(index) for index in found if index.free_symbols <= free and index.is_integer}


def spans_of(indices: set[sp.Expr], reach: int) -> Spans:
    """Each span is widened by `reach`, and one of plain numbers then goes down to 0."""
    spans: Spans = {}
    for offset, base in (index.as_coeff_Add() for index in sp.ordered(indices)):
        low, high = spans.get(base, (offset, offset))
        spans[base] = (
            min(low, offset - reach, *([0] if reach and base == 0 else [])),
            max(high, offset + reach),
        )
    return spans


def values_for(assumption: ForAll, spans: Spans, present: sp.Basic) -> list[sp.Expr]:
    """Indices that keep all its terms inside the spans, or numbers that give a present node."""
    variable, _, condition = assumption.args
    if not variable.is_Symbol:
        return []
    moving = [index for index in indices_in(condition) if index.has(variable)]
    if not variable.is_integer:
        return list(sp.ordered(set(_matches(variable, condition, present))))
    shifts = [index - variable for index in moving if not (index - variable).has(variable)]
    values = {
        base + offset - shift
        for base, (low, high) in spans.items()
        for offset in range(low, min(high, low + 2 * LONGEST_UNROLLED) + 1)
        for shift in shifts or [0]
    }

    def stays(value: sp.Expr) -> bool:
        places = ((value + shift).as_coeff_Add() for shift in shifts)
        return all(b in spans and spans[b][0] <= offset <= spans[b][1] for offset, b in places)

    return list(filter(stays, sp.ordered(values)))


def _matches(variable: sp.Symbol, condition: sp.Basic, present: sp.Basic) -> Iterator[sp.Expr]:
    """From exponents and thresholds of random quantities in which the variable is linear."""

    def slots(part: sp.Basic) -> list[sp.Expr]:
        events = (r for case in part.atoms(sp.Piecewise) for r in case.atoms(sp.Rel))
        found = [*(power.args[0] for power in part.atoms(sp.exp)), *(r.lhs - r.rhs for r in events)]
        return list(filter(depends_on_chance, found))

    for pattern in slots(condition):
        line = pattern.as_poly(variable)
        for slot in slots(present) if line is not None and line.degree() == 1 else ():
            slope, start = line.all_coeffs()
            value = sp.cancel((slot - start) / slope)
            if not depends_on_chance(value) and value.free_symbols <= present.free_symbols:
                yield value
