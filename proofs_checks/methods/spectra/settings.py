"""Concrete settings that meet a claim's assumptions.

A claim that leaves the spectrum open is tried on several unlike ones, because an error in a
power of Sigma is invisible at Sigma = I.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice, permutations, product
from random import Random
from typing import TypeVar

import sympy as sp

from numeric.balls.digits import truth
from numeric.balls.enclosure import Rules
from numeric.balls.errors import Undefined, Unsupported
from numeric.equivalents.given import MOST_ROWS
from numeric.sampling.points import points_of
from numeric.sampling.region import Region
from numeric.series.ranges import range_of
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from numeric.spectra.validation import validate
from proofs_checks.methods.spectra.sample_matrices import with_sample_matrices
from symbolic.algebra.domain import Domain
from symbolic.algebra.exact import prove_exactly
from symbolic.core.budget import Budget
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError, contradiction
from symbolic.core.statements import SIZE, Comparison, Point, Problem
from symbolic.equivalents.words import has_role
from symbolic.matrices.entries import Coefficient, Eigenvalue
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, OperatorNorm, Role
from symbolic.matrices.spectral import EffectiveRidge, OverTarget
from symbolic.modelling.model import is_random
from symbolic.modelling.parameters import d, lam
from symbolic.modelling.question import Question
from symbolic.printing.from_sympy import expression_text

T = TypeVar("T")

_k, _Q = INDEX, sp.Rational
# Pairs of eigenvalues and target. The first few are mild enough to simulate at small sizes.
_FINITE = (
    (4 / _k, 1 / sp.sqrt(_k)),
    (_Q(1, 5) + _k / 40, _Q(1, 4)),
    (3 / sp.sqrt(_k), _k / 40),
    (sp.S(3), sp.S.One),
    (1 / _k**2, 1 / _k),
    (_k**3, 1 / _k**4),
    (1000 / _k**8, _k**8),
    (1 / (1000 * _k), sp.S(30)),
    (1000 * _k, _Q(1, 30)),
)
_SUMMABLE = ((4 / _k**2, 1 / _k), (_k ** _Q(-3, 2), _k ** _Q(-11, 10)), (9 / _k**3, 1 / _k**2))
_MILD = 3
# Sizes in the order of the model's parameters, far enough apart to avoid every threshold.
_MILD_SIZES = ((20, 36, 56), (36, 20, 48), (24, 40, 12), (40, 12, 24), (12, 48, 28))
_LEAST_SIZES = ((1, 2, 3), (3, 1, 2), (2, 2, 1))
_MILD_VALUES = (sp.S(3), sp.S(2), _Q(1, 2), _Q(3, 2), sp.S(5), _Q(3, 4))
_LONGEST_TRIED = 200
# Wishes for the sizes and for lam: thresholds, and very many eigenvalues or samples.
_FEW, _MANY, _TINY = sp.S(5), sp.S(10) ** 9, _Q(1, 10**30)
_CORNERS = (
    ((_FEW, _FEW, _FEW), _TINY),
    ((_FEW, _FEW, 2 * _FEW), _TINY),
    ((_MANY, _MANY, _MANY), sp.S.One),
    ((_FEW, _MANY, _FEW), sp.S.One),
    ((_MANY, _FEW, _FEW), sp.S.One),
)
_MOST_MISSES = 60
_MOST_LISTED = 5000
_SECONDS_FOR_CONTRADICTION = 0.5


def is_plain(condition: sp.Basic) -> bool:
    """Whether it involves neither a spectrum nor a draw."""
    return not (is_random(condition) or condition.has(EigenvalueBinder, MatrixTrace, OperatorNorm))


@dataclass(frozen=True, kw_only=True)
class SettingSource:
    """The settings of a question. `open_parts` of the `spectrum` may be anything.

    `complete` adds to a setting what the caller knows, such as the design.
    """

    question: Question
    spectrum: Spectrum | None = None
    open_parts: tuple[str, ...] = ()
    complete: Callable[[Setting], Setting] = lambda setting: setting
    rules: Callable[[Setting], Rules] = spectral_rules

    @cached_property
    def open_matrices(self) -> list[str]:
        """The given matrices that have no value."""
        known, matrices = (
            set(self.complete(Setting(values={})).matrices),
            self.question.model.matrices,
        )
        return [
            n for n, matrix in matrices.items() if has_role(matrix, Role.GIVEN) and n not in known
        ]

    def symbols(self, needed: sp.Basic) -> list[sp.Symbol]:
        """The free symbols to which a setting must give values, for `needed` to have one."""
        question = self.question
        conditions = [a for a in question.problem.assumptions if not self._is_domain(a)]
        length = [d] if question.model.has_spectrum else []
        parts = sp.Tuple(
            needed, *conditions, *length, *(self.spectrum.symbols if self.spectrum else ())
        )
        return sorted(question.theory(parts).free_symbols - {SIZE}, key=str)

    def refuse_contradiction(self, budget: Budget) -> None:
        conditions = self.plain_conditions()
        absurd = Comparison(sp.S.Zero, sp.S.One, "==")
        empty = Problem(statement=absurd, assumptions=tuple(conditions))
        if conditions and prove_exactly(empty, budget.at_most(_SECONDS_FOR_CONTRADICTION)).proved:
            raise contradiction()

    def mild(self, count: int, budget: Budget) -> list[Setting]:
        """Unlike settings of moderate size with a value for every parameter, to simulate."""
        return self._near(_MILD_SIZES, count, budget)

    def least(self, budget: Budget) -> list[Setting]:
        """Settings with one or a few rows and columns, where exact statements tend to fail."""
        return self._near(_LEAST_SIZES, len(_LEAST_SIZES), budget)

    def _near(self, rows: Sequence[Sequence[int]], count: int, budget: Budget) -> list[Setting]:
        question = self.question
        symbols = self.symbols(sp.Tuple(*question.model.symbols, *question.problem.symbols))
        region = self._region(symbols)
        sizes = [p.symbol for p in question.model.parameters if p.is_size]
        others = [symbol for symbol in symbols if symbol not in sizes]
        rows = [self._arranged(row, sizes) for row in rows]
        found: dict[str, Setting] = {}
        spectra = self._spectra()[:_MILD]
        for turn in range(_MOST_MISSES):
            wishes = {s: _rotated(_MILD_VALUES, 2 * turn + i) for i, s in enumerate(others)}
            for place, size in enumerate(sizes):
                wishes[size] = [sp.S(row[place % 3]) for row in _rotated(rows, turn)]
            wishes = {symbol: wish for symbol, wish in wishes.items() if symbol in symbols}
            seeded = replace(budget, seed=turn)
            for point in islice(points_of(region, seeded, wildness=0, prefer=wishes), 1):
                spectrum = spectra[(len(found) + turn // len(rows)) % len(spectra)]
                if setting := self._admitted(point, spectrum):
                    found.setdefault(str(setting.describe()), setting)
            settled = turn >= count and found and not symbols
            if len(found) >= count or settled or budget.spent:
                break
        return list(found.values())

    def _arranged(self, row: Sequence[int], sizes: Sequence[sp.Symbol]) -> Sequence[int]:
        """The row in an order that the assumptions allow. A solver would pick adjacent sizes."""
        conditions = self.plain_conditions()
        for order in permutations(row):
            values = dict(zip(sizes, map(sp.S, order), strict=False))
            with suppress(TypeError):  # sympy refuses to compare a value that is not a number
                if all(condition.xreplace(values) is not sp.false for condition in conditions):
                    return order
        return row

    def searched(self, needed: sp.Basic, budget: Budget) -> Iterator[Setting]:
        """Settings in which to look for a counterexample: simple ones first, then extreme ones."""
        symbols = self.symbols(needed)
        spectra, misses = self._spectra(), 0
        region, rng = self._region(symbols), Random(budget.seed)
        points = points_of(region, budget, wildness=0.4)
        if not symbols:
            points = iter([{}] * len(spectra))
        for point, spectrum in zip(points, cycle(spectra)):
            if self.question.model.has_spectrum and point.get(d, 0) > _LONGEST_TRIED:
                shorter = {symbol: [value] for symbol, value in point.items()}
                shorter[d] = [sp.S(rng.randint(2, 12)), sp.S(_LONGEST_TRIED), point[d]]
                point = next(points_of(region, budget, prefer=shorter), point)
            setting = self._admitted(point, spectrum)
            misses = 0 if setting else misses + 1
            if setting:
                yield setting
            if misses > _MOST_MISSES:
                return

    def extreme(self, needed: sp.Basic, budget: Budget) -> Iterator[Setting]:
        """Settings in the corners of the domain, which a random search seldom meets."""
        symbols = self.symbols(needed)
        region = self._region(symbols)
        sizes = [p.symbol for p in self.question.model.parameters if p.is_size]
        # A fixed point on a very long spectrum would take seconds.
        is_slow = self.question.model.has_spectrum and needed.has(EffectiveRidge)
        for spectrum, (row, ridge) in product(self._spectra(), _CORNERS):
            wishes = {**dict(zip(sizes, row, strict=False)), lam: ridge}
            prefer = {symbol: [wish] for symbol, wish in wishes.items() if symbol in symbols}
            for point in islice(points_of(region, budget, prefer=prefer), 1 if prefer else 0):
                too_long = is_slow and point.get(d, 0) > _LONGEST_TRIED
                if not too_long and (setting := self._admitted(point, spectrum)):
                    yield setting

    def listed(self, needed: sp.Basic) -> Iterator[Setting | None] | None:
        """Every setting, if there are finitely many and few; None stands for one left unclear."""
        depends = {"spectrum": (EigenvalueBinder, OperatorNorm), "target": (OverTarget,)}
        if any(needed.has(*depends[part], MatrixTrace) for part in self.open_parts):
            return None
        if any(atom.name in self.open_matrices for atom in needed.atoms(MatrixAtom)):
            return None
        ranges = [self._range(symbol) for symbol in self.symbols(needed)]
        known = [values for values in ranges if values is not None]
        if len(known) < len(ranges) or sp.Mul(*(len(r) for r in known)) > _MOST_LISTED:
            return None
        points = (
            dict(zip(self.symbols(needed), map(sp.S, row), strict=True)) for row in product(*known)
        )
        settings = (self._setting(point, self._spectra()[0]) for point in points)
        verdicts = ((setting, self._meets(setting)) for setting in settings)
        return (setting if meets else None for setting, meets in verdicts if meets is not False)

    def _range(self, symbol: sp.Symbol) -> range | None:
        if not (symbol.is_integer or symbol in self.question.integers):
            return None
        span = range_of(symbol, self.plain_conditions())
        low, high = max(span.low, 1) if symbol.is_positive else span.low, span.high
        return range(math.ceil(low), math.floor(high) + 1) if high - low <= _MOST_LISTED else None

    def _is_domain(self, condition: sp.Basic) -> bool:
        return any(condition == p.admits(p.symbol) for p in self.question.model.parameters)

    def plain_conditions(self) -> list[sp.Basic]:
        conditions = map(self.question.theory, self.question.problem.assumptions)
        return [c for c in conditions if is_plain(c) and c is not sp.true]

    def _region(self, symbols: Sequence[sp.Symbol]) -> Region:
        question = self.question
        plain = [c for c in self.plain_conditions() if c.free_symbols <= set(symbols)]
        whole = (question.problem.sizes | question.integers) & set(symbols)
        return Region(Domain.of(plain, symbols), symbols, whole)

    def _spectra(self) -> list[Spectrum | None]:
        if not self.open_parts:
            return [self.spectrum]
        spectra: list[Spectrum | None] = []
        is_finite = self.question.fixed.get(d) is not sp.oo
        for eigenvalues, target in _FINITE if is_finite else _SUMMABLE:
            # Whoever numbers the eigenvalues means them in falling order.
            rises = eigenvalues.subs(_k, 2) > eigenvalues.subs(_k, 1)
            if rises and self.question.problem.parts.has(Eigenvalue):
                continue
            # A claim on single coefficients can turn on their signs.
            if len(spectra) % 2 and is_finite and self.question.problem.parts.has(Coefficient):
                target *= (-1) ** _k
            if self.spectrum and "spectrum" not in self.open_parts:
                eigenvalues = self.spectrum.eigenvalues
            if self.spectrum and "target" not in self.open_parts:
                target = self.spectrum.target
            texts = (
                expression_text(p) if isinstance(p, sp.Expr) else "as given"
                for p in (eigenvalues, target)
            )
            spectra.append(
                Spectrum(eigenvalues=eigenvalues, target=target, label=", target ".join(texts))
            )
        return spectra

    def _setting(self, point: Point, spectrum: Spectrum | None) -> Setting:
        fixed = {
            symbol: value.xreplace(dict(point)) for symbol, value in self.question.fixed.items()
        }
        known = {symbol: value for symbol, value in fixed.items() if not value.free_symbols}
        setting = self.complete(Setting(values={**point, **known}, spectrum=spectrum))
        return with_sample_matrices(setting, self.open_matrices) if self.open_matrices else setting

    def _admitted(self, point: Point, spectrum: Spectrum | None) -> Setting | None:
        # A size that a let computes from free symbols must come out whole too.
        for size in self.question.problem.sizes & set(self.question.fixed):
            value = self.question.fixed[size]
            if value.free_symbols and value.xreplace(dict(point)).is_integer is False:
                return None
        setting = self._setting(point, spectrum)
        is_too_long = setting.matrices and point.get(d, 0) > MOST_ROWS
        return setting if not is_too_long and self._meets(setting) else None

    def _meets(self, setting: Setting) -> bool | None:
        try:
            validate(setting)
        except InputError:
            if not self.question.fixed.get(d, d).free_symbols and not (
                self.spectrum and self.spectrum.symbols
            ):
                raise
            return None
        rules = self.rules(setting)
        conditions = (
            self.question.theory(a) for a in self.question.problem.assumptions if not is_random(a)
        )
        answers: set[bool | None] = set()
        for condition in (c for c in conditions if c.free_symbols <= set(setting.values)):
            try:
                answers.add(truth(condition, setting.values, rules=rules, max_bits=256))
            except Undefined:
                answers.add(False)
            except Unsupported:
                answers.add(None)
        return False if False in answers else None if None in answers else True


def _rotated(items: Sequence[T], turn: int) -> list[T]:
    start = turn % len(items)
    return [*items[start:], *items[:start]]
