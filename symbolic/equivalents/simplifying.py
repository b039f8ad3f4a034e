"""Shortens a derived equivalent to the form that a paper would print."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import combinations
from typing import Any

import sympy as sp

from symbolic.algebra.polynomials import Intractable, Ring, factorise
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.equivalents.basis import TRACES, Atoms, Frame, framed, in_basis, outermost, substitute
from symbolic.matrices.filters import Filtered
from symbolic.matrices.nodes import has_random_matrix
from symbolic.matrices.spectral import ROOTS, SpectralTrace
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import n
from symbolic.spectral.basis import split_constant

# A formula past these sizes stays as it was derived: no rewriting would make it readable.
_MOST_TERMS = 60
_MOST_ROOTS_IN_BASIS = 2
_MOST_TERMS_PAIRED = 8
_MOST_OPERANDS_FACTORED = 8

# A term, and the summand that it would add to a joint trace.
_Member = tuple[sp.Expr, sp.Expr]


class Simplifier:
    """Rewrites formulas with the fixed-point equations and the relations between traces."""

    def __init__(self, model: Model) -> None:
        self._atoms = Atoms.of(model)
        self._norm = model.target_norm
        self._sizes = {parameter.symbol for parameter in model.parameters if parameter.is_size}

    def __call__(self, expression: sp.Expr) -> sp.Expr:
        if not expression.args or isinstance(expression, (*TRACES, *ROOTS, Filtered)):
            return expression
        if not is_arithmetic(expression):
            return expression.func(*map(self, expression.args))
        inner = {node: self(node) for node in operands(expression)}
        expression = substitute(expression, inner)
        ridges = self._ridges(expression)
        for symbol, value in ridges:
            expression = substitute(expression, {symbol: value})
        try:
            expression = self._shortest(expression)
        except Intractable:
            expression = self._by_parts(_distributed(expression), {})
        for symbol, value in reversed(ridges):
            expression = _restore(expression, symbol, value)
        return expression

    def normal_form(self, expression: sp.Expr) -> sp.Expr:
        """A rational function of independent traces and roots. Raises `Intractable`."""
        expression = self._in_basis(expression)
        for symbol, value in self._ridges(expression):
            expression = substitute(expression, {symbol: value})
        return self._in_basis(expression)

    def _ridges(self, expression: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        """Fixed-point equations solved for a factor of their ridge, in the order to apply them.

        With lam = kappa (n - df1) put in, kappa/lam is no longer 0/0 at lam = 0.
        """
        solved: dict[sp.Expr, sp.Expr] = {}
        for root in sorted(_roots_in_reach(expression), key=_outer_first):
            ridge = root.args[0]
            for factor in sp.Mul.make_args(ridge):
                is_free = factor.is_Symbol or isinstance(factor, ROOTS)
                if is_free and factor not in self._sizes and factor not in solved:
                    solved[factor] = root.penalty(root) * factor / ridge
                    break
        return list(solved.items())

    def _in_basis(self, expression: sp.Expr) -> sp.Expr:
        """The expression in independent traces. The dimension is one of them: tr(I)."""
        dimension = self._atoms.covariance.shape[0]
        if outermost(expression, (SpectralTrace,)):
            expression = substitute(expression, {dimension: SpectralTrace(1, dimension)})
        plain = (node for node in outermost(expression, TRACES) if not has_random_matrix(node))
        traces = sp.sift(plain, lambda node: framed(node)[0])
        for nodes in traces.values():
            expression = in_basis(expression, nodes, self._atoms)
        return expression

    def _shortest(self, expression: sp.Expr) -> sp.Expr:
        terms = _terms(expression)
        candidates = [self._by_forms(self._merged(terms))]
        forms = [node for node in outermost(expression, TRACES) if framed(node)[0].is_form]
        if len(forms) > 1 and self._suits_basis(expression):
            with suppress(Intractable):
                terms = _terms(in_basis(candidates[0], forms, self._atoms))
                whole = self._by_forms(terms)
                candidates.append(sp.Add(*self._merged(list(sp.Add.make_args(whole)))))
        return min(candidates, key=_length)

    def _by_parts(self, node: sp.Expr, done: dict[sp.Expr, sp.Expr]) -> sp.Expr:
        """A long formula keeps its nesting, and only its small sums are factored."""
        if node not in done and is_arithmetic(node):
            done[node] = part = node.func(*(self._by_parts(arg, done) for arg in node.args))
            if part.is_Add and len(operands(part)) <= _MOST_OPERANDS_FACTORED:
                with suppress(Intractable):
                    done[node] = min(self._factored(part), part, key=_length)
        return done.get(node, node)

    def _suits_basis(self, expression: sp.Expr) -> bool:
        return len(_roots_in_reach(expression)) <= _MOST_ROOTS_IN_BASIS

    def _by_forms(self, terms: list[sp.Expr]) -> sp.Expr:
        """One term for each product of forms in the target, with its coefficient shortened."""
        groups = sp.sift(
            terms, lambda term: sp.Mul(*filter(self._holds_form, sp.Mul.make_args(term)))
        )
        return sp.Add(
            *(
                forms * self._coefficient(sp.Add(*(term / forms for term in like)))
                for forms, like in groups.items()
            )
        )

    def _holds_form(self, factor: sp.Expr) -> bool:
        forms = (framed(node)[0].is_form for node in outermost(factor, TRACES))
        return any(forms) or factor.as_base_exp()[0] == self._norm

    def _coefficient(self, total: sp.Expr) -> sp.Expr:
        candidates = [sp.factor_terms(total, clear=False) if total.is_Add else total]
        with suppress(Intractable):
            if len(outermost(total, TRACES)) <= 2 * _MOST_TERMS_PAIRED:
                candidates.insert(0, self._factored(total))
            if self._suits_basis(total):
                candidates.insert(0, self._factored(self._in_basis(total)))
        return min(candidates, key=_length)

    def _factored(self, expression: sp.Expr) -> sp.Expr:
        constant, factors = factorise(expression)
        product = [constant]
        for factor, power in factors:
            terms = list(sp.Add.make_args(factor))
            if len(terms) > _MOST_TERMS:
                raise Intractable
            factor = sp.Add(*self._merged(terms))
            sign = _leading_sign(factor)
            product += [sp.S(sign) ** power, (sign * factor) ** power]
        return sp.Mul(*product)

    def _merged(self, terms: list[sp.Expr]) -> list[sp.Expr]:
        """The terms, with those joined that differ in one trace and add up to a simple one."""
        while merger := next(self._mergers(terms), None):
            used, joined = merger
            terms = [*(term for term in terms if term not in used), joined]
            terms = list(sp.Add.make_args(sp.Add(*terms)))
        return terms

    def _mergers(self, terms: list[sp.Expr]) -> Iterator[tuple[list[sp.Expr], sp.Expr]]:
        groups: dict[tuple[Frame, sp.Expr], list[_Member]] = {}
        for term in terms:
            scalars, others = sp.sift(sp.Mul.make_args(term), _is_plain_scalar, binary=True)
            for node in {factor.as_base_exp()[0] for factor in others if _is_trace_power(factor)}:
                frame, gaps = framed(node)
                if len(gaps) == 1:
                    member = (term, sp.Mul(*scalars) * gaps[0])
                    groups.setdefault((frame, sp.Mul(*others) / node), []).append(member)
        for (frame, cofactor), members in sorted(groups.items(), key=_largest_first):
            for chosen in _subsets(members):
                summand = _monomial(sp.Add(*(summand for _, summand in chosen)))
                if summand is not None:
                    constant, function = split_constant(summand)
                    trace = frame.filled([function], self._atoms)
                    yield [term for term, _ in chosen], constant * cofactor * trace


def is_arithmetic(node: sp.Expr) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer))


@lru_cache(maxsize=4096)
def operands(node: sp.Expr) -> frozenset[sp.Expr]:
    """The largest parts that are not sums, products or whole powers."""
    if is_arithmetic(node):
        return frozenset().union(*map(operands, node.args))
    return frozenset([node])


def _roots_in_reach(expression: sp.Expr) -> list[sp.Expr]:
    """The roots in the formula and in its traces, but not those within other roots."""
    traces = outermost(expression, TRACES)
    return outermost(sp.Tuple(expression, *(trace.args[0] for trace in traces)), ROOTS)


def _outer_first(root: sp.Expr) -> tuple[object, ...]:
    """A root whose ridge is another root comes after it, and a plain ridge before a multiple."""
    ridge = root.args[0]
    return len(ridge.atoms(*ROOTS)), sp.count_ops(ridge), sp.default_sort_key(root)


def _terms(expression: sp.Expr) -> list[sp.Expr]:
    """The expression multiplied out, with each denominator kept whole."""
    masks: dict[sp.Expr, sp.Expr] = {}

    @cache
    def masked(node: sp.Expr) -> sp.Expr:
        if node.is_Pow and node.exp.is_Integer and node.exp < 0 and node.base.is_Add:
            return masks.setdefault(node.base, sp.Dummy()) ** node.exp
        return node.func(*map(masked, node.args)) if is_arithmetic(node) else node

    hidden = masked(expression)
    ring = Ring(hidden)
    top, bottom = ring.quotient(hidden)
    if len(top) > _MOST_TERMS:
        raise Intractable
    bases = {mask: base for base, mask in masks.items()}
    below = ring.expression(bottom)
    return [(term / below).xreplace(bases) for term in sp.Add.make_args(ring.expression(top))]


@lru_cache(maxsize=4096)
def _distributed(expression: sp.Expr) -> sp.Expr:
    """Multiplied out just so far that n - df1 cancels against its inverse, which may be 1/0."""
    if expression.is_Add:
        return sp.Add(*map(_distributed, expression.args))
    factors = sp.Mul.make_args(expression)
    for factor in factors if expression.is_Mul else ():
        if factor.is_Add and _has_pole(factor):
            others = sp.Mul(*(other for other in factors if other is not factor))
            return sp.Add(*(_distributed(others * term) for term in factor.args))
    return expression


@lru_cache(maxsize=4096)
def _has_pole(node: sp.Expr) -> bool:
    """Whether a term is divided by a root, or by its n - df1: either may be 0 at lam = 0."""
    if node.is_Add or node.is_Mul:
        return any(map(_has_pole, node.args))
    if not (node.is_Pow and node.exp.is_negative):
        return False
    roots = node.base.atoms(*ROOTS)
    return any(node.base in sp.Mul.make_args(root.penalty(root)) for root in roots)


@lru_cache(maxsize=4096)
def _restore(expression: sp.Expr, symbol: sp.Expr, value: sp.Expr) -> sp.Expr:
    """Write kappa (n - df1) as lam again, wherever a product holds all of it."""
    if isinstance(expression, (*TRACES, *ROOTS)) or not expression.args:
        return expression
    expression = expression.func(*(_restore(part, symbol, value) for part in expression.args))
    needed = [factor for factor in sp.Mul.make_args(value) if _holds_trace_or_root(factor)]
    while expression.is_Mul and all(_power_in(expression, factor) > 0 for factor in needed):
        expression *= symbol / value
    return expression


def _power_in(product: sp.Expr, base: sp.Expr) -> int:
    power = sp.S(product.as_powers_dict().get(base, 0))
    return int(power) if power.is_Integer else 0


def _holds_trace_or_root(factor: sp.Expr) -> bool:
    return bool(outermost(factor, (*TRACES, *ROOTS)))


def _is_trace_power(factor: sp.Expr) -> bool:
    base, exponent = factor.as_base_exp()
    return isinstance(base, TRACES) and bool(exponent.is_Integer and exponent > 0)


def _is_plain_scalar(factor: sp.Expr) -> bool:
    """A number or a power of a root: what may move into a trace when two are joined."""
    return bool(factor.is_number) or isinstance(factor.as_base_exp()[0], ROOTS)


def _largest_first(group: tuple[object, list[_Member]]) -> tuple[int, Any]:
    return -len(group[1]), sp.default_sort_key([term for term, _ in group[1]])


def _subsets(members: list[_Member]) -> Iterator[Sequence[_Member]]:
    if len(members) > 2:
        yield members
    if len(members) <= _MOST_TERMS_PAIRED:
        yield from combinations(members, 2)


@lru_cache(maxsize=4096)
def _monomial(summand: sp.Expr) -> sp.Expr | None:
    """The summand in factors, if none of those above the line is a sum with the eigenvalue."""
    constant, factors = factorise(summand)
    if any(power > 0 and f.is_Add and EIGENVALUE in f.free_symbols for f, power in factors):
        return None
    return sp.Mul(constant, *(factor**power for factor, power in factors))


def _leading_sign(factor: sp.Expr) -> int:
    """-1 if the sum reads df2 - n: the term with the fewest traces should be the positive one."""
    terms = sorted(sp.Add.make_args(factor), key=sp.default_sort_key)
    first = min(terms, key=lambda term: (len(outermost(term, TRACES)), not term.has(n)))
    return -1 if first.could_extract_minus_sign() else 1


@lru_cache(maxsize=4096)
def _length(expression: sp.Expr) -> int:
    """How long the formula is on the page, where a trace or a root is one name."""
    if isinstance(expression, (*TRACES, *ROOTS)) or not expression.args:
        return int(not expression.is_number)
    return sum(map(_length, expression.args)) + int(expression.is_Add)
