"""Digits of an extremum without parameters: boxes near its peak, and the prover everywhere else."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from flint import arb

from numeric.extrema.leads import height, profile
from numeric.extrema.peaks import peak
from proofs_checks.sorts.extrema.premises import QUICK, Premises, holds_at, joined, quiet
from symbolic.algebra.candidates import edges
from symbolic.algebra.constraints import brief
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.extrema.nodes import Extremum
from symbolic.matrices.declared import has_sorts

# How far below the peak the rest is proved to lie, as a share of the heights that were seen.
_DROPS = (0.1, 0.002)


@dataclass(frozen=True)
class Core:
    """An interval inside the range, outside which `step` shows every point to lose."""

    node: Extremum
    low: sp.Expr
    high: sp.Expr
    step: Step

    def enclose(self, bits: int) -> arb:
        node = self.node
        found = peak(node.side * node.body, node.variable, self.low, self.high, bits)
        return found.place if node.is_point else node.side * found.value


def is_constant(node: Extremum) -> bool:
    return not (node.free_symbols or has_sorts(sp.Tuple(*node.args)))


def core_of(node: Extremum, premises: Premises) -> Core | None:
    if not is_constant(node) or node.variable.is_integer:
        return None
    x, body, ends = node.variable, node.side * node.body, edges(node, premises.domain)
    if not (heights := profile(body, x, node.guard, ends)):
        return None
    top = max(heights, key=heights.__getitem__)
    closed = [end for end in ends if holds_at(node.guard, {x: end})]
    for drop in _DROPS:
        margin = drop * min(heights[top] - min(heights.values()), abs(heights[top]) or 1)
        level = sp.Rational(f"{heights[top] - margin / 2:.6g}")
        order = list(heights)
        near = [i for i, at in enumerate(order) if heights[at] >= heights[top] - margin]
        low = order[near[0] - 1] if near[0] else _nearest(closed, order[0])
        high = order[near[-1] + 1] if order[near[-1] + 1 :] else _nearest(closed, order[-1])
        words = f"{node.word}(...) is found by boxes from {brief(low)} to {brief(high)}"
        proofs = _proofs(node, premises, (low, top, high), level)
        if step := joined(words, map(quiet, proofs), Rule.BOXES):
            return Core(node, low, high, step)
    return None


def _nearest(ends: list[sp.Expr], point: sp.Expr) -> sp.Expr:
    return next((e for e in ends if abs(height(e - point, {}) or 0) < 1e-5), point)


def _proofs(
    node: Extremum, premises: Premises, places: tuple[sp.Expr, ...], level: sp.Expr
) -> Iterator[Step | None]:
    x, body, (low, top, high) = node.variable, node.side * node.body, places
    between = relation(x, ">=", low) & relation(x, "<=", high)
    yield premises.prove(between.xreplace({x: top}) & relation(node.moved(body, top), ">", level))
    yield premises.where(between).prove(node.guard, QUICK)
    yield premises.where(between).defined(sp.Tuple(body, node.guard))
    for outside in (relation(x, "<", low), relation(x, ">", high)):
        yield premises.where(node.guard, outside).prove(relation(body, "<=", level))
