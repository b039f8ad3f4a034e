"""True facts about transcendental atoms, for a solver that sees each atom as a free variable."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import sympy as sp
from flint import arb

from symbolic.algebra.constraints import NONNEGATIVE, POSITIVE, Constraint
from symbolic.algebra.domain import Domain
from symbolic.algebra.smt import Condition

_UNDERSTOOD = (sp.Add, sp.Mul, sp.Abs, sp.sign, sp.Min, sp.Max, sp.floor, sp.ceiling)
_RISING = (sp.exp, sp.log, sp.atan, sp.asin)
_MOST_COMPARED = 6
_BOUND_BITS = 40


def transcendental_atoms(expressions: Iterable[sp.Expr]) -> list[sp.Expr]:
    """The parts that Z3 does not understand, outside any case (where they may be undefined)."""
    found: dict[sp.Expr, None] = {}
    waiting, seen = list(expressions), set()
    while waiting:
        node = waiting.pop()
        if node in seen or node.is_Rational or node.is_Symbol or isinstance(node, sp.Piecewise):
            continue
        seen.add(node)
        if not (isinstance(node, _UNDERSTOOD) or (node.is_Pow and node.exp.is_Rational)):
            found[node] = None
        if node.is_Pow or isinstance(node, (sp.Function, *_UNDERSTOOD)):
            waiting.extend(node.args)
    return list(found)


def is_algebraic(expr: sp.Expr) -> bool:
    """Whether no variable stands inside a function that Z3 does not understand."""
    return not any(atom.free_symbols for atom in transcendental_atoms([expr]))


def lemmas(atoms: list[sp.Expr], domain: Domain) -> Iterator[Condition]:
    """Ranges, tangent lines and monotonicity, each true wherever the atoms are defined."""
    for atom in atoms:
        yield from _range(atom, domain)
        if atom.free_symbols:
            yield from _tangents(atom)
    for first, second in combinations(atoms[:_MOST_COMPARED], 2):
        if first.func == second.func and first.func in (*_RISING, sp.erfc):
            slope = 1 if first.func in _RISING else -1
            yield _same_sign(slope * (first - second), first.args[0] - second.args[0])


def _range(atom: sp.Expr, domain: Domain) -> Iterator[Constraint]:
    yield Constraint(atom, domain.signs(atom))
    interval = domain.interval(atom)
    for side, end in ((1, interval.low), (-1, -interval.high)):
        if abs(end) < 2**_BOUND_BITS:
            scaled = (end * arb(2) ** _BOUND_BITS).lower().floor().lower().unique_fmpz()
            if scaled is not None:
                yield Constraint(
                    side * atom - sp.Rational(int(scaled), 2**_BOUND_BITS), NONNEGATIVE
                )


def _tangents(atom: sp.Expr) -> Iterator[Condition]:
    if isinstance(atom, sp.exp):
        u = atom.args[0]
        yield _touching(atom - 1 - u, u)
        yield _touching(1 - atom * (1 - u), u)
    elif isinstance(atom, sp.log):
        u = atom.args[0]
        yield Constraint(u, POSITIVE)
        yield _touching(u - 1 - atom, u - 1)
        yield _touching(u * atom - u + 1, u - 1)
    elif isinstance(atom, sp.sin | sp.atan):
        yield _same_sign(atom.args[0] - atom, atom.args[0])
    if isinstance(atom, sp.sin | sp.cos):
        u = atom.args[0]
        yield sp.Eq(sp.sin(u) ** 2 + sp.cos(u) ** 2, 1, evaluate=False)
        yield Constraint(sp.cos(u) - 1 + u**2 / 2, NONNEGATIVE)


def _relation(expr: sp.Expr, operator: str) -> sp.Basic:
    return sp.Rel(expr, 0, operator, evaluate=False)


def _either(*cases: tuple[sp.Basic, sp.Basic]) -> sp.Basic:
    return sp.Or(*(sp.And(*case, evaluate=False) for case in cases), evaluate=False)


def _touching(gap: sp.Expr, offset: sp.Expr) -> sp.Basic:
    """`gap` is zero where `offset` is, and positive elsewhere."""
    return _either(
        (_relation(gap, "=="), _relation(offset, "==")),
        (_relation(gap, ">"), _relation(offset, "!=")),
    )


def _same_sign(first: sp.Expr, second: sp.Expr) -> sp.Basic:
    return _either(*((_relation(first, op), _relation(second, op)) for op in ("<", "==", ">")))
