"""What holds between the norms and inner products of some vectors, in every dimension."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, permutations, product

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import factored, is_zero
from symbolic.core.nodes import Abs
from symbolic.core.relations import relation
from symbolic.vectors.combinations import Combination, rows, summed
from symbolic.vectors.scalars import Scalars, is_unit

_MOST_VECTORS, _LONGEST_POLYGON = 9, 5


def size_of(vector: Combination) -> sp.Expr | None:
    return rows(next(iter(vector))[0])


def triangle_facts(
    scalars: Scalars, vectors: Sequence[Combination], power: sp.Expr
) -> Iterator[sp.Basic]:
    """In a sum of vectors that vanishes, none is longer than the others together."""
    for polygon in _vanishing_sums(vectors[:_MOST_VECTORS]):
        sides = [Abs(weight) * scalars.norm(vector, power) for weight, vector in polygon]
        yield from (relation(2 * side, "<=", sp.Add(*sides)) for side in sides)


def _vanishing_sums(vectors: Sequence[Combination]) -> Iterator[list[tuple[sp.Expr, Combination]]]:
    found: list[set[int]] = []
    for count in range(2, _LONGEST_POLYGON + 1):
        for chosen in combinations(range(len(vectors)), count):
            words = [word for k in chosen for word in vectors[k]]
            if any(words.count(w) == 1 for w in words) or any(f <= {*chosen} for f in found):
                continue
            table = sp.Matrix(
                [[vectors[k].get(w, 0) for k in chosen] for w in dict.fromkeys(words)]
            )
            for weights in table.nullspace(iszerofunc=is_zero)[:1]:
                below = sp.Mul(*{sp.denom(factored(weight)) for weight in weights})
                polygon = [
                    (factored(below * weight), vectors[k])
                    for weight, k in zip(weights, chosen, strict=True)
                ]
                total = summed((w, weight * c) for weight, v in polygon for w, c in v.items())
                if all(map(is_zero, total.values())):
                    found.append({*chosen})
                    yield polygon


def power_facts(
    scalars: Scalars, vectors: Sequence[Combination], numbers: Domain
) -> Iterator[sp.Basic]:
    """The triangle and Hoelder inequalities, and the order of the norms, with its factors of d.

    Each norm that is written has a power of at least 1, or it would have no value.
    """
    powers = list(dict.fromkeys([*(power for _, power in scalars.norms), sp.S(2)]))
    pairs = [(p, q) for p, q in product(powers, powers) if _is_at_most(p, q, numbers)]
    dual = [(p, q) for p, q in product(powers, powers) if _are_dual(p, q, numbers)]
    for power in powers:
        yield from triangle_facts(scalars, vectors, power)
    for vector in vectors:
        norms = {power: scalars.norm(vector, power) for power in powers}
        for p, q in pairs:
            yield relation(norms[q], "<=", norms[p])
            yield relation(norms[p], "<=", size_of(vector) ** (1 / p - 1 / q) * norms[q])
        for p, q, r in permutations(powers, 3):
            if (p, q) in pairs and (q, r) in pairs and not sp.Tuple(p, q, r).free_symbols:
                share = (1 / q - 1 / r) / (1 / p - 1 / r)
                above, below = share.as_numer_denom()
                bound = norms[p] ** above * norms[r] ** (below - above)
                yield relation(norms[q] ** below, "<=", bound)
    units = [v for v in vectors if len(v) == 1 and all(len(w) == 1 and is_unit(*w) for w in v)]
    for u, v in combinations_with_replacement(vectors, 2):
        if size_of(u) == size_of(v):
            inner = Abs(scalars.dot(u, v))
            for p, q in dual:
                yield relation(inner, "<=", scalars.norm(u, p) * scalars.norm(v, q))
            for power in powers if u in units or v in units else ():
                yield relation(inner, "<=", scalars.norm(u, power) * scalars.norm(v, power))


def _is_at_most(p: sp.Expr, q: sp.Expr, numbers: Domain) -> bool:
    return p != q and p is not sp.oo and (q is sp.oo or p == 1 or -1 not in numbers.signs(q - p))


def _are_dual(p: sp.Expr, q: sp.Expr, numbers: Domain) -> bool:
    gap = 1 / p + 1 / q - 1
    assumed = (c.expr for c in numbers.constraints if c.signs == {0})
    return is_zero(gap) or any(factored(gap / zero).is_Rational for zero in assumed)
