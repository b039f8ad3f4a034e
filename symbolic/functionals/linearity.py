"""The normal form: every sum and mean is of one monomial, all of whose factors move with it."""

from collections.abc import Iterator, Mapping
from itertools import combinations, groupby
from math import factorial, prod
from typing import Protocol

import sympy as sp
from sympy.utilities.iterables import connected_components, multiset_partitions

from symbolic.core.definedness import obligations_of
from symbolic.core.nodes import Max, Product
from symbolic.core.relations import relation
from symbolic.functionals.chances import are_independent, is_one_family, two_points, variables
from symbolic.functionals.expansion import expanded
from symbolic.functionals.functional import (
    FUNCTIONALS,
    SUMS,
    Functional,
    is_term,
    is_transparent,
    outermost,
    outside_means,
    pulled_out,
)
from symbolic.matrices.declared import Declared, Expectation
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse, MatrixTrace, transpose

LONGEST_UNROLLED = 12
_MOST_INDICES = 4
_MEAN = Functional()


class Knowledge(Protocol):
    """What is assumed. `values` are those that equations give to sums and means."""

    @property
    def conditions(self) -> tuple[sp.Basic, ...]: ...

    @property
    def values(self) -> Mapping[sp.Expr, sp.Expr]: ...

    def knows(self, condition: sp.Basic) -> bool: ...

    def assuming(self, *conditions: sp.Basic) -> "Knowledge": ...

    def normal(self, part: sp.Basic) -> sp.Basic: ...


def normal_form(part: sp.Basic, known: Knowledge) -> sp.Basic:
    """It has the value of `part` wherever that has one. Parts go through `known.normal`."""
    if isinstance(part, (*FUNCTIONALS, Product)):
        functional, body = Functional.apart(part)
        functional = Functional(functional.index, tuple(map(sp.expand, functional.ends)))
        if isinstance(part, Product):
            return _product(functional, body, known)
        return _applied(functional, body, known)
    if not (is_transparent(part) and part.has(*FUNCTIONALS, Product, Declared)):
        return part
    parts = [known.normal(inner) for inner in part.args]
    if isinstance(part, Declared):
        parts[-1] = sp.Tuple(*map(expanded, parts[-1]))
    return part.func(*parts)


def _indices(functional: Functional, known: Knowledge) -> list[sp.Expr] | None:
    """All indices of a range that is known to be short."""
    if functional.ends and (count := functional.mass).is_Integer and count <= LONGEST_UNROLLED:
        return [functional.ends[0] + step for step in range(count)]
    return [] if functional.ends and known.knows(relation(functional.mass, "<=", 0)) else None


def _product(functional: Functional, body: sp.Expr, known: Knowledge) -> sp.Expr:
    if (indices := _indices(functional, known)) is not None:
        return sp.Mul(*(known.normal(body.xreplace({functional.index: i})) for i in indices))
    inside = known.assuming(*functional.inside)
    if inside.knows(relation(body, ">", 0)):
        return sp.exp(_applied(functional, sp.log(inside.normal(body)), known))
    return functional.ranged(Product, inside.normal(body))


def _applied(functional: Functional, body: sp.Expr, known: Knowledge) -> sp.Expr:
    if (indices := _indices(functional, known)) is not None:
        return sp.Add(*(known.normal(body.xreplace({functional.index: i})) for i in indices))
    inside = known.assuming(*functional.inside)
    terms = sp.Add.make_args(expanded(inside.normal(body), inside.knows))
    return sp.Add(*(_of_monomial(functional, term, known) for term in terms))


def _of_monomial(functional: Functional, term: sp.Expr, known: Knowledge) -> sp.Expr:
    numbers, word = term.args_cnc()
    fixed = sp.Mul(*(f for f in numbers if not functional.moves(f)))
    moving = [f for f in numbers if functional.moves(f)]
    may_lack_value = obligations_of(fixed) or term.has(MatrixInverse, MatrixFunction)
    # An empty sum has a value although its factor may have none.
    if (
        may_lack_value
        and (not known.knows(relation(functional.mass, ">", 0)))
        and (
            term.has(MatrixInverse, MatrixFunction)
            or not all(not o.bound and known.knows(o.condition) for o in obligations_of(fixed))
        )
    ):
        return functional(term)
    traces = [f for f in moving if isinstance(f, MatrixTrace)]
    if not word and len(traces) == 1:
        left, middle, right = _ends(functional, sp.Mul.make_args(traces[0].args[0]))
        if left * right != 1:
            inner = sp.Mul(*(f for f in moving if f != traces[0])) * middle
            whole = left * _node(functional, inner, known) * right
            return fixed * expanded(MatrixTrace(whole, traces[0].args[1]))
    left, middle, right = _ends(functional, word)
    return fixed * left * _node(functional, sp.Mul(*moving) * middle, known) * right


def _ends(functional: Functional, word: list[sp.Expr]) -> tuple[sp.Expr, sp.Expr, sp.Expr]:
    """A word's still factors on the left, the part that moves, and those on the right."""
    places = [place for place, factor in enumerate(word) if functional.moves(factor)]
    first, last = (places[0], places[-1] + 1) if places else (0, 0)
    return sp.Mul(*word[:first]), sp.Mul(*word[first:last]), sp.Mul(*word[last:])


def _node(functional: Functional, body: sp.Expr, known: Knowledge) -> sp.Expr:
    if not functional.moves(body):
        is_ordered = known.knows(relation(functional.mass, ">=", 0))
        return body * (functional.mass if is_ordered else Max(functional.mass, 0))
    node = _in_order(functional, body) if functional.ends else _mean(body, known)
    return known.values.get(node, node)


def _in_order(functional: Functional, body: sp.Expr) -> sp.Expr:
    """Of the two orders of a double sum over a rectangle, always the same one."""
    if isinstance(body, SUMS) and not functional.moves(body.args[1]):
        inner, kernel = Functional.apart(body)
        return min(functional(body), inner(functional(kernel)), key=sp.default_sort_key)
    return functional(body)


def _mean(body: sp.Expr, known: Knowledge) -> sp.Expr:
    for rule in (_of_sums, _of_exponentials, _of_two_points, _of_independent_parts):
        if (value := rule(body, known)) is not None:
            return known.normal(value)
    first, *others = variables(body)
    if (
        not others
        and first.is_any("iid")
        and is_one_family({first})
        and (first.free_symbols <= body.free_symbols)
    ):
        alike = first.func(*first.args[:-1], sp.Tuple(1))
        body = outside_means(body, {first: alike, transpose(first): transpose(alike)})
    return _MEAN(body)


def _of_sums(kernel: sp.Expr, known: Knowledge) -> sp.Expr | None:
    """The mean of a product of sums is a multiple sum of means."""
    sums: list[Functional] = []
    while len(sums) < _MOST_INDICES:
        for node in filter(_MEAN.moves, outermost(kernel, SUMS)):
            functional, body = Functional.apart(node)
            is_fixed = not _MEAN.moves(node.args[1])
            if is_fixed and (opened := pulled_out(kernel, node, body)) is not None:
                kernel = opened
                sums.append(functional)
                break
        else:
            break
    if len(sums) > 1 and all(each.ends == sums[0].ends for each in sums):
        return sp.Add(*_by_coincidences(sums, kernel, known))
    return _nested(sums, _MEAN(kernel)) if sums else None


def _nested(sums: list[Functional], body: sp.Expr) -> sp.Expr:
    for functional in reversed(sums):
        body = functional(body)
    return body


def _by_coincidences(
    sums: list[Functional], kernel: sp.Expr, known: Knowledge
) -> Iterator[sp.Expr]:
    """Take each way in which the indices may coincide, with the mean where the others differ.

    A sum over distinct indices is one over all indices, by Moebius inversion on partitions.
    """

    def merged(body: sp.Expr, blocks: list[list[Functional]]) -> tuple[list[Functional], sp.Expr]:
        same = {each.index: block[0].index for block in blocks for each in block}
        return [block[0] for block in blocks], body.xreplace(same)

    for blocks in _partitions(sums):
        distinct, body = merged(kernel, blocks)
        differ = (relation(a.index, "!=", b.index) for a, b in combinations(distinct, 2))
        inside = (condition for each in distinct for condition in each.inside)
        mean = known.assuming(*inside, *differ).normal(_MEAN(body))
        for coarser in _partitions(distinct) if mean != 0 else ():
            weight = prod((-1) ** (len(b) - 1) * factorial(len(b) - 1) for b in coarser)
            yield weight * _nested(*merged(mean, coarser))


def _partitions(sums: list[Functional]) -> Iterator[list[list[Functional]]]:
    for blocks in multiset_partitions(len(sums)):
        yield [[sums[place] for place in block] for block in blocks]


def _of_exponentials(body: sp.Expr, known: Knowledge) -> sp.Expr | None:
    """The generating function of a sum of independent terms is the product of theirs."""
    factors, exponents, whole = sp.Mul.make_args(body), [], None
    for factor in factors:
        nodes = [*filter(_MEAN.moves, outermost(factor, SUMS))]
        if not isinstance(factor, sp.exp) or len(nodes) != 1:
            return None
        functional, term = Functional.apart(nodes[0])
        whole = whole or functional
        exponent = pulled_out(factor.args[0], nodes[0], whole.own(functional, term))
        if exponent is None or functional.ends != whole.ends or _MEAN.moves(nodes[0].args[1]):
            return None
        exponents.append(exponent)
    random = variables(sp.Tuple(*exponents))
    if (
        whole
        and is_one_family(random)
        and all(is_term(v) and v.arguments == (whole.index,) for v in random)
    ):
        return whole.ranged(Product, Expectation(sp.exp(sp.Add(*exponents))))
    return None


def _of_two_points(body: sp.Expr, known: Knowledge) -> sp.Expr | None:
    everyone = variables(body)
    for variable in sorted(everyone, key=sp.default_sort_key):
        is_free = two_points(variable) and variable.free_symbols <= body.free_symbols
        groups = [{variable}, everyone - {variable}]
        if is_free and are_independent(groups, known.knows, known.conditions):
            chances = two_points(variable).items()
            try:
                total = sp.Add(
                    *(p * _MEAN(outside_means(body, {variable: sp.S(v)})) for v, p in chances)
                )
            except TypeError:  # sympy refuses to compare what is not a real number
                return None
            return None if total.has(sp.nan, sp.zoo, sp.I) else total
    return None


def _of_independent_parts(body: sp.Expr, known: Knowledge) -> sp.Expr | None:
    """Factors that share no variable with the others, and are independent of them."""
    if isinstance(body, MatrixTrace):
        split = _of_independent_parts(body.args[0], known)
        return None if split is None else MatrixTrace(split, body.args[1])
    factors = list(sp.Mul.make_args(body))
    random = [variables(factor) for factor in factors]
    places = list(range(len(factors)))
    links = [(a, b) for a, b in combinations(places, 2) if random[a] & random[b]]
    for part in connected_components((places, links)):
        others = [place for place in places if place not in part]
        groups = [set[sp.Expr]().union(*(random[p] for p in side)) for side in (part, others)]
        runs = [
            key for key, _ in groupby(p in part for p in places if not factors[p].is_commutative)
        ]
        if (
            all(groups)
            and len(runs) <= 2
            and are_independent(groups, known.knows, known.conditions)
        ):
            sides = (others, sorted(part)) if runs[:1] == [False] else (sorted(part), others)
            return sp.Mul(*(_MEAN(sp.Mul(*(factors[p] for p in side))) for side in sides))
    return None
