"""Claims about every spectrum as claims about a few positive numbers.

Each fixed point becomes a free variable, and its equation then gives n or lam without radicals.
Each sum over the spectrum becomes a combination of basis sums, of which only the signs and the
Cauchy-Schwarz inequality are kept. So a proof carries over to every spectrum, but a
counterexample may belong to none.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.algebra.polynomials import Intractable
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Comparison, Problem
from symbolic.matrices.filters import Filtered, entire_at_zero
from symbolic.matrices.spectral import (
    EffectiveRidge,
    FixedPoint,
    SpectralSum,
    SpectralTrace,
    TargetForm,
)
from symbolic.spectral.basis import in_common_basis
from symbolic.spectral.segments import without_entries
from symbolic.spectral.threshold import without_removable_poles

_MOST_ROOTS = 4
_FALSE = Comparison(sp.S.Zero, sp.S.One, "==")


@dataclass(frozen=True, kw_only=True)
class RootCase:
    """One case of a problem, free of spectral sums. `facts` may be added to its assumptions."""

    description: str
    problem: Problem
    facts: tuple[sp.Basic, ...] = ()
    equations: tuple[tuple[sp.Expr, sp.Expr], ...] = field(default=(), repr=False)

    def map(self, values: dict[sp.Basic, sp.Expr]) -> "RootCase":
        try:
            problem = self.problem.map(lambda part: part.xreplace(values))
        except TypeError:  # sympy refuses to compare a value that is not a number
            raise OutOfReach from None
        if problem.statement.has(sp.nan, sp.zoo):
            problem = replace(problem, statement=_FALSE)
        return replace(
            self,
            problem=problem,
            facts=tuple(fact.xreplace(values) for fact in self.facts),
            equations=tuple((a.xreplace(values), b.xreplace(values)) for a, b in self.equations),
        )


def regimes(problem: Problem, *, has_zeros: bool = False) -> list[RootCase]:
    """Cases that cover the problem. With `has_zeros`, eigenvalues or the target may be 0."""
    problem, cut = without_entries(problem, has_zeros=has_zeros)
    parts = problem.parts
    bound = {symbol for o in problem.obligations for symbol in (*o.bound, *dict(o.near))}
    nodes = sp.Tuple(*parts.atoms(EigenvalueBinder))
    moves_inside = not nodes.free_symbols <= parts.free_symbols - bound
    if moves_inside or parts.has(FixedPoint) or len(nodes.atoms(EffectiveRidge)) > _MOST_ROOTS:
        raise OutOfReach
    cases = _name_roots(_name_filters(RootCase(description="", problem=problem)), 1, has_zeros)
    if cut is not None:
        cases = (c.map({s: cut.in_parts(s) for s in _parts(c).atoms(SpectralSum)}) for c in cases)
    return [_eliminate(_name_sums(case, has_zeros or cut is not None)) for case in cases]


def _parts(regime: RootCase) -> sp.Tuple:
    return sp.Tuple(*regime.problem.parts, *(s for pair in regime.equations for s in pair))


def _name_filters(regime: RootCase) -> RootCase:
    """Of a sum with a function of X'X, only linearity and an evident sign are kept."""
    nodes = _parts(regime).atoms(Filtered)
    if any(None in map(entire_at_zero, node.factors[1::2]) for node in nodes):
        raise OutOfReach
    opened = {node: node.by_terms() for node in nodes}
    letters = {
        part: sp.Dummy("filtered", real=True) for part in sp.Tuple(*opened.values()).atoms(Filtered)
    }
    values = {node: terms.xreplace(letters) for node, terms in opened.items()}
    regime = regime.map(values)
    signs = (value >= 0 for node, value in values.items() if _is_nonnegative(node))
    assumptions = (*regime.problem.assumptions, *signs)
    return replace(regime, problem=replace(regime.problem, assumptions=assumptions))


def _is_nonnegative(node: Filtered) -> bool:
    outer, first, middle, second = node.factors
    signed = [outer, middle] if first == second else [outer, first] if second == 1 else [-1]
    domain = Domain.of([], node.free_symbols | {EIGENVALUE})
    return all(-1 not in domain.signs(sp.S(factor)) for factor in signed)


def _name_roots(regime: RootCase, number: int, has_zeros: bool) -> Iterator[RootCase]:
    roots = _parts(regime).atoms(EffectiveRidge)
    innermost = [root for root in roots if not sp.Tuple(*root.args).has(EffectiveRidge)]
    if not innermost:
        yield regime
        return
    root = min(innermost, key=sp.default_sort_key)
    for case in _cases_of(root, regime, number, has_zeros):
        yield from _name_roots(case, number + 1, has_zeros)


def _cases_of(
    root: EffectiveRidge, regime: RootCase, number: int, has_zeros: bool
) -> Iterator[RootCase]:
    lam, n, p, d, shape = root.args
    if not shape.is_positive or (has_zeros and not lam.is_positive):
        raise OutOfReach
    suffix = "" if number == 1 else f"_{number}"
    value = sp.Dummy(("kappa" if p is sp.oo else "nu2") + suffix, positive=True)
    sizes = {"n": n} if p is sp.oo else {"n": n, "p": p}
    freedom = root.degrees_of_freedom(value)

    def case(
        text: str, value: sp.Expr, *more: tuple[sp.Expr, sp.Expr], given: sp.Basic
    ) -> RootCase:
        problem = replace(regime.problem, assumptions=(*regime.problem.assumptions, given))
        if value.is_zero:
            statement = problem.statement.map(lambda side: without_removable_poles(side, [root]))
            problem = replace(problem, statement=statement)
        described = "; ".join(filter(None, (regime.description, text)))
        wider = RootCase(
            description=described, problem=problem, equations=(*regime.equations, *more)
        )
        return wider.map({root: value})

    # What each size has to spare over df1 is 0 or positive, and lam is their product, scaled.
    for spares in product((True, False), repeat=len(sizes)):
        if (all(spares) and lam.is_zero) or (not all(spares) and lam.is_positive):
            continue
        spare = [
            sp.Dummy(f"{name}_spare{suffix}", positive=True) if has_spare else sp.S.Zero
            for name, has_spare in zip(sizes, spares, strict=True)
        ]
        equations = [(size, freedom + s) for size, s in zip(sizes.values(), spare, strict=True)]
        equations.append((lam, value * sp.Mul(*spare) / (1 if p is sp.oo else p)))
        signs = (f"df1 {'<' if s else '='} {name}" for name, s in zip(sizes, spares, strict=True))
        yield case(f"{value.name} > 0, {', '.join(signs)}", value, *equations, given=sp.true)
    if not lam.is_positive and d is not sp.oo:
        too_few = sp.And(*(d <= size for size in sizes.values()))
        yield case(f"{value.name} = 0", sp.S.Zero, (lam, sp.S.Zero), given=too_few)
    # The cases above presume that the root exists, which is among the things to be proved.
    outside = sp.Or(lam < 0, *(size <= 0 for size in sizes.values()))
    if outside is not sp.false:
        yield case(f"{value.name} does not exist", sp.Dummy(value.name, real=True), given=outside)


def _name_sums(regime: RootCase, has_zeros: bool) -> RootCase:
    sums = _parts(regime).atoms(SpectralSum)
    if any(node.summand.has(EigenvalueBinder) for node in sums):
        raise OutOfReach
    lengths = {node.dimension for node in sums if isinstance(node, SpectralTrace)} - {sp.oo}
    plain = _parts(regime).xreplace({node: sp.Dummy() for node in sums})
    counts = {SpectralTrace(1, d): d for d in lengths if plain.has(d) or d.is_number}
    try:
        combinations = in_common_basis(sums | set(counts))
    except Intractable:
        raise OutOfReach from None
    basis = sorted(sp.Tuple(*combinations.values()).atoms(SpectralSum), key=sp.default_sort_key)
    letters = {node: _letter(node, index, has_zeros) for index, node in enumerate(basis, 1)}
    regime = replace(
        regime,
        equations=(*((d, count) for count, d in counts.items()), *regime.equations),
        facts=tuple(_cauchy_schwarz(letters)),
    )
    return regime.map({node: value.xreplace(letters) for node, value in combinations.items()})


def _letter(node: SpectralSum, index: int, has_zeros: bool) -> sp.Symbol:
    name = f"{'form' if isinstance(node, TargetForm) else 'trace'}_{index}"
    if node.summand.is_positive and not has_zeros:
        return sp.Dummy(name, positive=True)
    return sp.Dummy(name, **{"nonnegative" if node.summand.is_nonnegative else "real": True})


def _cauchy_schwarz(letters: dict[SpectralSum, sp.Symbol]) -> Iterator[sp.Basic]:
    """The sums of x^a w(x), for a weight w >= 0, are log-convex in a."""
    families: dict[tuple[object, ...], dict[sp.Expr, sp.Symbol]] = defaultdict(dict)
    for node, letter in letters.items():
        power = node.summand.as_powers_dict().get(EIGENVALUE, sp.S.Zero)
        if letter.is_nonnegative:
            families[type(node), node.dimension, node.summand / EIGENVALUE**power][power] = letter
    for family in families.values():
        for power, letter in family.items():
            if power - 1 in family and power + 1 in family:
                yield letter**2 <= family[power - 1] * family[power + 1]


def _solved(left: sp.Expr, right: sp.Expr) -> dict[sp.Basic, sp.Expr]:
    """The equation solved for its left side, or for one of the positive factors of that."""
    factors = sp.Mul.make_args(left)
    for factor in factors if all(f.is_positive for f in factors) else (left,):
        symbol, power = factor.as_base_exp()
        value = right / sp.Mul(*(f for f in factors if f != factor and factor != left))
        is_plain = power == 1 or (power == -1 and symbol.is_positive)
        if symbol.is_Symbol and is_plain and not symbol.is_integer and not value.has(symbol):
            return {symbol: value**power}
    return {}


def _eliminate(regime: RootCase) -> RootCase:
    """Use each equation to replace the symbol on its left, or else keep it as an assumption."""
    while regime.equations:
        (left, right), *rest = regime.equations
        regime = replace(regime, equations=tuple(rest))
        keeps_sign = right.is_positive or not left.is_positive
        if keeps_sign and (solution := _solved(left, right)):
            regime = regime.map(solution)
        else:
            assumptions = (*regime.problem.assumptions, sp.Eq(left, right))
            regime = replace(regime, problem=replace(regime.problem, assumptions=assumptions))
    return regime
