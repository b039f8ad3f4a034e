"""Cut the range of a total where its terms switch branch or have a pole."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cmp_to_key, reduce
from itertools import pairwise

import sympy as sp

from symbolic.asymptotics.cases import Case, tidy
from symbolic.asymptotics.convergence import Total
from symbolic.asymptotics.jumps import jumps
from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Ceiling, Floor
from symbolic.core.relations import relation
from symbolic.totals.breakpoints import breakpoints, real_roots, switches

_MOST_TURNS = 8


def smooth_pieces(total: Total, case: Case) -> Iterator[Total]:
    """An integral with low < high, cut at kinks and poles, with the branch of each piece chosen."""
    x, total = total.index, replace(total, body=_isolated(total.body, total.index, case))
    cuts: list[sp.Expr] = []
    roots = {root for quantity in switches(total.body) for root in real_roots(quantity, x)}
    if not total.inside(case).is_defined(total.body):
        roots |= set(breakpoints(total.body, x))
    for root in sorted(roots, key=sp.default_sort_key):
        if not (root.free_symbols <= total.node.free_symbols and case.is_defined(root)):
            continue
        ends = ((total.low, 1), (total.high, -1))
        inside = all(end.is_infinite or case.sign(root - end) == side for end, side in ends)
        if inside and not any(case.is_zero(root - cut) for cut in cuts):
            cuts.append(root)

    def order(first: sp.Expr, second: sp.Expr) -> int:
        return case.sign(first - second)

    cuts.sort(key=cmp_to_key(order))
    for low, high in pairwise([total.low, *cuts, total.high]):
        piece = replace(total, low=low, high=high)
        piece = replace(piece, body=one_branch(total.body, piece.inside(case)))
        # A switch such as |x| - t shows its root only once the one inside it is resolved.
        is_simpler = 0 < len(set(switches(piece.body))) < len(set(switches(total.body)))
        yield from smooth_pieces(piece, case) if is_simpler else [piece]


def one_branch(expression: sp.Expr, case: Case) -> sp.Expr:
    """The expression with each abs, sign, min, max and cases resolved where the case can."""

    def resolve(node: sp.Expr) -> sp.Expr:
        try:
            if isinstance(node, sp.Piecewise):
                return next((value for value, test in node.args if case.holds(test)), node)
            if isinstance(node, sp.sign):
                return sp.Integer(case.sign(node.args[0]))
            options = (node.args[0], -node.args[0]) if isinstance(node, sp.Abs) else node.args
            side = -1 if isinstance(node, sp.Min) else 1
            return reduce(lambda a, b: a if _not_below(side * (a - b), case) else b, options)
        except OutOfReach:
            return node

    kinds = (sp.Piecewise, sp.sign, sp.Abs, sp.Min, sp.Max)
    return expression.replace(lambda node: isinstance(node, kinds), resolve)


def _not_below(quantity: sp.Expr, case: Case) -> bool:
    return not case.knows(relation(quantity, "<=", 0)) and case.holds(relation(quantity, ">=", 0))


def _isolated(body: sp.Expr, x: sp.Symbol, case: Case) -> sp.Expr:
    """With exp(u) < c written as u < log(c), and log(u) < c as u < exp(c)."""

    def isolate(test: sp.Rel) -> sp.Basic:
        call, level = (test := test.reversed if test.rhs.has(x) else test).args
        if level.has(x) or not call.has(x) or not level.free_symbols <= body.free_symbols:
            return test
        if isinstance(call, sp.exp) and case.knows(level > 0):
            return test.func(call.args[0], sp.log(level))
        return test.func(call.args[0], sp.exp(level)) if isinstance(call, sp.log) else test

    return body.replace(lambda node: node.is_Relational, isolate)


def stretches(total: Total, case: Case) -> list[Total] | None:
    """A sum cut at one switch of its terms, if that leaves fewer in each part."""
    k, before = total.index, set(switches(total.body))
    for root in sp.ordered({root for quantity in before for root in real_roots(quantity, k)}):
        if not root.free_symbols <= total.node.free_symbols or not case.is_defined(root):
            continue
        if root.is_integer:
            options = [(root - 1, root)]
        elif root.is_number or (case.moving and jumps(total.body, k)):
            options = [(Floor(root),), (Ceiling(root) - 1,)]
        else:
            continue
        with suppress(OutOfReach):
            if total.low is not -sp.oo and not case.holds(root >= total.low):
                continue
            if total.high is not sp.oo and not case.holds(root <= total.high):
                continue
            for cuts in options:
                ends = pairwise([total.low - 1, *cuts, total.high])
                parts = [_resolved(replace(total, low=a + 1, high=b), case) for a, b in ends]
                if all(len(set(switches(part.body))) < len(before) for part in parts):
                    return parts
    return None


def _resolved(part: Total, case: Case) -> Total:
    if part.high - part.low == -1:
        return replace(part, body=sp.S.Zero)
    return replace(part, body=one_branch(part.body, part.inside(case)))


def in_half_angles(total: Total, case: Case) -> list[tuple[Total, Total]] | None:
    """A fraction in sin(u) and cos(u), cut at the poles of t = tan(u/2): pieces in x and in t."""
    x, t = total.index, sp.Dummy("t", real=True)
    angles = {wave.args[0] for wave in total.body.atoms(sp.sin, sp.cos, sp.tan) if wave.has(x)}
    if len(angles) != 1 or not (u := angles.pop()).is_polynomial(x) or not u.diff(x).is_positive:
        return None
    sine, cosine = sp.Dummy(), sp.Dummy()
    body = total.body.xreplace({sp.sin(u): sine, sp.cos(u): cosine, sp.tan(u): sine / cosine})
    first, last = ((u.xreplace({x: end}) / sp.pi + 1) / 2 for end in (total.low, total.high))
    if body.has(x) or u.diff(x).has(x) or body.is_polynomial(sine, cosine):
        return None
    if not (body.is_rational_function(sine, cosine) and first.is_number and last.is_number):
        return None
    if not (last - first).is_finite or last - first > _MOST_TURNS:
        return None
    body = body.xreplace({sine: 2 * t / (1 + t**2), cosine: (1 - t**2) / (1 + t**2)})
    body = tidy(sp.cancel(2 * body / ((1 + t**2) * u.diff(x))))
    turns = [first, *map(sp.Integer, range(Floor(first) + 1, Ceiling(last))), last]
    pieces = []
    for pair in pairwise(turns):
        ends = [sp.expand(x + ((2 * turn - 1) * sp.pi - u) / u.diff(x)) for turn in pair]
        low, high = (
            side * sp.oo if turn.is_Integer else sp.tan(sp.expand((turn - sp.S.Half) * sp.pi))
            for turn, side in zip(pair, (-1, 1), strict=True)
        )
        pieces.append((replace(total, low=ends[0], high=ends[1]), Total(body, t, low, high, False)))
    return pieces
