"""From one candidate to exact instances: one for each way in which its sequences may go on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq

from numeric.balls.enclosure import Unsupported
from numeric.candidates.arrays import Array, whole
from numeric.candidates.building import Builder
from numeric.candidates.scores import Stage
from numeric.instances.formulas import with_arguments
from numeric.instances.values import (
    TERM_INDEX,
    Concrete,
    Draws,
    Exact,
    Instance,
    Profile,
    Random,
    Separable,
    Terms,
    entries_of,
    exact,
    in_sympy,
    named_law,
)
from symbolic.core.statements import Point
from symbolic.language.declarations import FUNCTION_CLASSES, LAWS
from symbolic.matrices.declared import Declared
from symbolic.matrices.nodes import transpose

_MOST_CONTINUATIONS = 24


def instances_at(stage: Stage, coordinates: Array) -> tuple[Point, list[Instance]]:
    """Raises `Unsupported` if the candidate has no exact form."""
    subject, layout = stage.subject, stage.layout
    try:
        with np.errstate(all="ignore"):
            builder = Builder(layout, stage.exactly(coordinates)[None])
            stage.build(builder)
            options = [list(_values(builder, node)) for node in subject.nodes.values()]
            point = {x: sp.Rational(builder(x, layout.wholes)[0, 0]) for x in subject.symbols}
    except (ArithmeticError, ValueError, AttributeError) as error:
        raise Unsupported("a candidate has no exact value") from error
    ranks = sorted(islice(product(*(range(len(each)) for each in options)), 4000), key=sum)
    chosen = (map(list.__getitem__, options, rank) for rank in ranks[:_MOST_CONTINUATIONS])
    return point, [dict(zip(subject.nodes, values, strict=True)) for values in chosen]


def _values(builder: Builder, node: Any) -> Iterator[Concrete]:
    layout = builder.layout
    if node.is_any(*FUNCTION_CLASSES):
        yield _function(builder, node)
    elif node.is_any(*LAWS):
        (name,) = node.traits.keys() & LAWS
        given = [exact(builder(part, layout.wholes)[0, 0]) for part in node.traits[name]]
        shape: Any = tuple(
            whole(size, layout.wholes) for size in node.args[2:4] * (not node.is_commutative)
        )
        if (law := named_law(node.name, name, given, shape or None)) is None:
            raise Unsupported("too many outcomes")
        yield Draws(law) if node.arguments else law
    elif not node.arguments:
        yield _concrete(builder, builder.value_of(node)[0], layout.source_of(node.name))
    elif layout.subject.is_drawn(node) and layout.window:
        law = _concrete(builder, builder.value_of(node)[-1], (node.name, layout.window[-1]))
        yield Draws(law if isinstance(law, Random) else Random(node.name, (fmpq(1),), (law,)))
    else:
        yield from _sequences(builder, transpose(node) if getattr(node, "transposed", 0) else node)


def _concrete(builder: Builder, array: Array, source: Any) -> Exact | Random:
    values = array[0]
    if (values == values[:1]).all():
        return exact(values[0])
    if source not in builder.masses:
        raise Unsupported("a value depends on other random names")
    masses = builder.masses[source][0]
    firsts = np.unique(picks := builder.layout.picks(source, len(masses)), return_index=True)[1]
    if not (values == values[firsts][picks]).all():
        raise Unsupported("a value depends on several sources of chance")
    kept = [k for k, mass in enumerate(masses) if mass]
    name = source if isinstance(source, str) else source[0]
    return Random(
        name, tuple(exact(masses[k]) for k in kept), tuple(exact(values[firsts[k]]) for k in kept)
    )


def _function(builder: Builder, node: Any) -> Separable:
    if node.name not in builder.profiles:
        size = builder.layout.columns.get((node.name, 0), slice(0, 1))
        builder.profiles[node.name] = builder.new_profiles(node, size.stop - size.start)
    constant, *fields = builder.profiles[node.name]
    profiles = []
    for row in np.stack(np.broadcast_arrays(*fields), axis=-1)[0, 0]:
        slope, curvature, *rest = map(exact, row)
        knots = tuple(
            (rest[k], rest[k + 1], rest[k + 2]) for k in (0, 3) if any(rest[k + 1 : k + 3])
        )
        profiles.append(Profile(slope, curvature, knots))
    return Separable(exact(constant[0, 0]), tuple(profiles))


def _sequences(builder: Builder, node: Any) -> Iterator[Terms]:
    """By an equation that defines it; constant; zero; along a fence; geometric."""
    layout, subject = builder.layout, builder.layout.subject
    window, arrays = layout.window or range(0), builder.value_of(node)

    def listed(count: int) -> Terms:
        source = layout.source_of(node.name)
        return Terms(window[0], tuple(_concrete(builder, x, source) for x in arrays[:count]))

    fences = [
        f for f in subject.fences if f.atom.name == node.name and f.variable and not f.of_norm
    ]
    formulas = [
        f.limit.xreplace({f.variable: TERM_INDEX + f.variable - f.atom.arguments[0]})
        for f in fences
    ]
    for fence, formula in zip(fences, formulas, strict=True):
        shift = int(fence.atom.arguments[0] - fence.variable)
        places = [{fence.variable: k - shift} for k in window]
        free = [not (layout.covers(fence.guard, p) and layout.fits(fence.limit, p)) for p in places]
        if fence.side == 0 and not free[-1]:
            count = max((k + 1 for k, is_free in enumerate(free) if is_free), default=1)
            terms = replace(listed(count), after=formula)
            is_closed = layout.is_endless_before and not formula.has(Declared)
            yield replace(terms, before=formula) if is_closed else terms
    try:
        terms = listed(len(window))
    except Unsupported:
        return
    yield terms
    if not any(
        term.name == node.name for each in subject.quantified for term in each.atoms(Declared)
    ):
        return
    # With a recursion the window has one term to spare, from which on its input may vanish.
    has_spare = any(f.is_recursion for f in subject.fences) and not any(f.side == 0 for f in fences)
    before = sp.S.Zero if layout.is_endless_before else None
    yield replace(listed(len(window) - has_spare), after=sp.S.Zero, before=before)
    yield from (
        replace(terms, after=f) for f, fence in zip(formulas, fences, strict=True) if fence.side
    )
    for ratio in dict.fromkeys([*_last_ratio(terms), sp.S.Half, sp.Integer(2)]):
        after, earlier = (
            with_arguments(node, k) * ratio ** (TERM_INDEX - k)
            for k in map(sp.Integer, (terms.last, terms.first))
        )
        yield replace(terms, after=after)
        if layout.is_endless_before:
            yield replace(terms, after=after, before=earlier)
    yield replace(
        terms, after=with_arguments(node, sp.Integer(terms.last)) / (TERM_INDEX - terms.last + 1)
    )


def _last_ratio(terms: Terms) -> Iterator[sp.Rational]:
    ends = [entries_of(term)[0] for term in terms.listed[-2:] if not isinstance(term, Random)]
    if len(ends) == 2 and all(ends) and ends[0] != ends[1]:
        yield in_sympy(ends[1] / ends[0])
