"""A claim about vectors with a symbol for each length, and with the facts that it may need."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

import sympy as sp

from symbolic.algebra.constraints import Constraint, conjuncts
from symbolic.core.relations import relation
from symbolic.vectors.gram import GramProblem, Vectors
from symbolic.vectors.norms import power_facts, size_of, triangle_facts
from symbolic.vectors.psd import psd_facts

_LARGEST_BY_MINORS = 4
_BETWEEN = "Use the inequalities between norms"


def relaxations(vectors: Vectors) -> Iterator[tuple[str, GramProblem]]:
    """Problems with facts in place of blocks, each of which implies the claim."""
    problem = vectors.problem
    pairs, between = list(_cauchy_schwarz(problem)), list(_between_norms(vectors))
    basis, every = _squares(vectors, written=False), _squares(vectors, written=True)
    loose, _ = _with_lengths(problem, [*pairs, *between], every, loose=True)
    yield _BETWEEN if between else "Use Cauchy-Schwarz", loose
    yield "Use Cauchy-Schwarz", _with_lengths(problem, pairs, basis)[0]
    if vectors.scalars.norms:
        yield _BETWEEN, _with_lengths(problem, [*pairs, *between], basis)[0]
    if 2 < max(map(len, problem.blocks), default=0) <= _LARGEST_BY_MINORS:
        minors = [fact for block in problem.blocks for fact in psd_facts(block, len(block))]
        text = "No minor of a Gram matrix is negative"
        yield text, _with_lengths(problem, [*pairs, *minors], basis)[0]


def in_lengths(vectors: Vectors) -> tuple[GramProblem, list[sp.Symbol]]:
    """The problem with all facts about its norms, and their symbols."""
    facts = [*_cauchy_schwarz(vectors.problem), *_between_norms(vectors)]
    problem, lengths = _with_lengths(vectors.problem, facts, _squares(vectors, written=True))
    return problem, [*lengths, *vectors.scalars.norms.values()]


def _squares(vectors: Vectors, *, written: bool) -> list[sp.Expr]:
    """Numbers that are certain to have a root."""
    diagonal = [row[k] for block in vectors.problem.blocks for k, row in enumerate(block)]
    more = [vectors.scalars.dot(v, v) for v in vectors.written] if written else []
    return list(dict.fromkeys([*(x for x in diagonal if x.is_Symbol), *more]))


def _with_lengths(
    problem: GramProblem, facts: Iterable[sp.Basic], squares: list[sp.Expr], *, loose: bool = False
) -> tuple[GramProblem, list[sp.Symbol]]:
    """If `loose`, only facts about the lengths that the claim speaks of are kept."""
    lengths = {x: sp.Dummy(f"length{k + 1}", nonnegative=True) for k, x in enumerate(squares)}
    plain = {x: length**2 for x, length in lengths.items() if x.is_Symbol}

    def rooted(parts: Iterable[sp.Basic]) -> sp.Tuple:
        whole = sp.Tuple(*parts)
        powers = (p for p in whole.atoms(sp.Pow) if p.base in lengths and (2 * p.exp).is_odd)
        return whole.xreplace({p: lengths[p.base] ** (2 * p.exp) for p in powers}).xreplace(plain)

    claim, known = rooted([problem.goal.expr, *problem.assumptions]), rooted(facts)
    used, present = claim.free_symbols, claim.free_symbols | known.free_symbols
    ties = rooted(
        relation(length**2, "==", square)
        for square, length in lengths.items()
        if square not in plain and length in present
    )
    if loose:
        absent = {x for x in present - used if x.is_nonnegative}
        known = [fact for fact in known if not fact.free_symbols & absent]
        known = [
            f for f in known if not (own := f.free_symbols & {*problem.unknowns}) or own & used
        ]
        ties = [tie for tie in ties if tie.free_symbols <= used]
    blocks = tuple([list(sp.Tuple(*row).xreplace(plain)) for row in b] for b in problem.blocks)
    goal, assumed = Constraint(claim[0], problem.goal.signs), conjuncts([*claim[1:], *known, *ties])
    found = [length for square, length in lengths.items() if square in plain or length in present]
    return replace(problem, goal=goal, assumptions=tuple(assumed), blocks=blocks), found


def _cauchy_schwarz(problem: GramProblem) -> Iterator[sp.Basic]:
    """The signs of the diagonals, and a bound on each entry that the claim speaks of."""
    used = sp.Tuple(problem.goal.expr, *problem.assumptions).free_symbols
    for block in problem.blocks:
        yield from psd_facts(block, 1)
        for i, j in combinations(range(len(block)), 2):
            entry, first, second = block[i][j], block[i][i], block[j][j]
            if entry.free_symbols & set(problem.unknowns) <= used:
                if first.is_Atom and second.is_Atom:
                    yield from _within(entry, sp.sqrt(first) * sp.sqrt(second))
                else:
                    yield relation(entry**2, "<=", first * second)


def _between_norms(vectors: Vectors) -> Iterator[sp.Basic]:
    scalars, problem, two = vectors.scalars, vectors.problem, sp.S(2)
    if scalars.norms:
        yield from power_facts(scalars, vectors.written, vectors.numbers)
        return
    whole = sp.Tuple(problem.goal.expr, *problem.assumptions)
    roots = {p.base: sp.Dummy() for p in whole.atoms(sp.Pow) if not p.exp.is_Integer}
    outside = whole.xreplace(roots).free_symbols
    measured = [v for v in vectors.written if scalars.dot(v, v) in roots]
    yield from triangle_facts(scalars, measured, two)
    for u, v in combinations(measured, 2):
        if size_of(u) == size_of(v) and len(u) + len(v) > 2:
            inner = scalars.dot(u, v)
            if inner.free_symbols & set(scalars.entries.values()) & outside:
                yield from _within(inner, scalars.norm(u, two) * scalars.norm(v, two))


def _within(value: sp.Expr, bound: sp.Expr) -> Iterator[sp.Basic]:
    return (relation(side * value, "<=", bound) for side in (1, -1))
