"""A study along a sweep: its points, and the value of any formula at them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import sympy as sp

from numeric.equivalents.floats import EquivalentEvaluator
from numeric.fast.evaluation import FloatEvaluator, Sweep, decimal_of
from numeric.progress import Progress
from numeric.spectra.spectrum import Array, Setting
from numeric.spectra.validation import validate
from proofs_checks.claims.setup import Setup
from proofs_checks.curves.ranges import MAX_POINTS, Range
from proofs_checks.formulas.values import in_theory, open_expressions
from proofs_checks.studies.negative_ridge import require_within_edge
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.core.errors import InputError, located, suggest
from symbolic.core.nodes import Floor, Min
from symbolic.language.tree import Call, Node, Power, names, walk
from symbolic.meaning.reading import parse_in
from symbolic.modelling.model import Model, Parameter
from symbolic.modelling.parameters import d, lam, n, p, s2
from symbolic.printing.text import to_text


@dataclass(frozen=True, kw_only=True, eq=False)
class Course:
    """`swept` runs through `grid`, once for each value in `family` of the symbol `each`.

    `setting` holds the constant parameters, and `dependent` those that move with the sweep.
    `against` holds the expression that figures run along, if the user chose one.
    """

    study: Study
    formulas: Mapping[str, sp.Expr]
    swept: sp.Symbol
    grid: Range
    each: sp.Symbol | None
    family: Array
    setting: Setting
    dependent: Mapping[sp.Symbol, sp.Expr]
    against: Mapping[str, sp.Expr]

    @property
    def model(self) -> Model | None:
        return self.study.model

    @property
    def regulariser(self) -> sp.Symbol | None:
        """The ridge, or else the stopping time."""
        parameters = self.model.parameters if self.model else ()
        return next((p.symbol for p in parameters if p.symbol == lam or p.is_stopping_time), None)

    @property
    def is_regression(self) -> bool:
        """Whether the model has a risk and a norm that depend on n samples and a regulariser."""
        model = self.model
        has_both = model and {"R", "N"} <= set(model.quantities) and n in model.symbols
        return bool(has_both) and self.regulariser is not None

    @property
    def sweeps_a_size(self) -> bool:
        parameter = _parameter(self.model, self.swept)
        return bool(self.swept.is_integer or (parameter and parameter.is_size))

    @cached_property
    def points(self) -> Sweep:
        """All rows: the sweep for the first member of the family, then for the next."""
        members = np.arange(len(self.family)).repeat(len(self.grid.values))
        return self.at(np.tile(self.grid.values, len(self.family)), members)

    def at(self, places: Array, members: np.ndarray) -> dict[sp.Symbol, Array]:
        """The points with these values of the swept symbol, on these members of the family."""
        return {self.swept: places} | ({self.each: self.family[members]} if self.each else {})

    def knows(self, *symbols: sp.Symbol) -> bool:
        """Whether all of them have values. Only those that the expressions need must have one."""
        return set(symbols) <= {*self.setting.values, *self.dependent, *self.points}

    def moves(self, formula: sp.Expr) -> bool:
        """Whether a formula in the parameters mentions the swept symbol, even through a let."""
        return bool(formula.xreplace(self.dependent).has(self.swept))

    def quantity(self, name: str) -> sp.Expr:
        return self.study.require_model().quantities[name]

    @cached_property
    def capacity(self) -> sp.Expr | None:
        """How many directions the estimator fits, if the model says. It interpolates above n."""
        if not (self.model and self.is_regression and d in self.model.symbols):
            return None
        eigenvalues = self.setting.spectrum and self.setting.spectrum.eigenvalues
        sizes = [size for size in (p, d) if size in self.model.symbols]
        if not self.knows(n, *sizes):
            return None
        if isinstance(eigenvalues, np.ndarray):
            sizes.append(np.count_nonzero(eigenvalues))
        return Min(*sizes)

    @cached_property
    def _evaluator(self) -> FloatEvaluator:
        return EquivalentEvaluator(self.setting)

    def values(
        self, formulas: Sequence[sp.Expr], points: Sweep, progress: Progress | None = None
    ) -> list[Array]:
        """The formulas at the points. A symbol that the points fix no longer follows its let."""
        following = {s: value for s, value in self.dependent.items() if s not in points}
        moved = [sp.S(formula).xreplace(following) for formula in formulas]
        return self._evaluator.evaluate(moved, points, progress=progress)


def open_course(
    texts: Sequence[str],
    grid: Range,
    family: Range | None,
    setup: Setup,
    *,
    against: str | None,
    whole_sizes: bool,
    seed: int,
) -> Course:
    """Read the expressions (by default all quantities) and the names that move."""
    ranges = {"sweep": grid} | ({"each": family} if family else {})
    if len(grid.values) * len(family.values if family else [0]) > MAX_POINTS:
        raise InputError(f"That is more than {MAX_POINTS:,} points.", "Ask for fewer.", "each")
    moving = [_symbol(given.name, setup, where) for where, given in ranges.items()]
    if len(set(moving)) < len(moving):
        raise InputError(f"{grid.name} is already swept.", "Name another parameter.", "each")
    if setup.data is not None and s2 in moving:
        raise InputError("Data fixes s2, as what no feature explains.", "Sweep another parameter.")
    overridden = {symbol.name for symbol in moving} | {given.name for given in ranges.values()}
    setup = replace(setup, let={k: v for k, v in setup.let.items() if k not in overridden})
    swept, any_size = [symbol.name for symbol in moving], not whole_sizes and against is None
    texts, study = open_expressions(texts, setup, swept=swept, any_size=any_size, seed=seed)
    read = [study.context.expression(tree)[0] for tree in study.trees]
    formulas = {text: in_theory(e, study) for text, e in zip(texts, read, strict=True)}
    moving = [study.context.scope.symbol(symbol.name) for symbol in moving]
    for where, symbol in zip(ranges, moving, strict=True):
        _require_used(symbol, list(formulas.values()), study, where)
        ranges[where] = _admitted(ranges[where], symbol, study.model, whole_sizes, where)
    along = {} if against is None else {against: _axis_formula(against, moving[0], study)}
    needed = [*formulas.values(), *along.values()]
    setting, dependent = _split(study.setting(needed, moving=moving), moving)
    for where, symbol in zip(ranges, moving, strict=True):
        with located(where):
            _admit_negative(symbol, ranges[where].values.min(), study, setting)
    course = Course(
        study=study,
        formulas=formulas,
        swept=moving[0],
        grid=ranges["sweep"],
        each=moving[1] if family else None,
        family=ranges["each"].values if family else np.zeros(1),
        setting=setting,
        dependent=dependent,
        against=along,
    )
    _validate_ends(course)
    return course


def _symbol(name: str, setup: Setup, where: str) -> sp.Symbol:
    bare = Setup(model=setup.model, convention=setup.convention, macros=setup.macros)
    study = open_study([name], bare, place=where, swept=[name])
    symbol = study.context.expression(study.trees[0])[0]
    if not symbol.is_Symbol or not symbol.is_commutative:
        raise InputError(f"'{name}' is not a parameter.", "Name one, such as lam or n.", where)
    return symbol


def _axis_formula(text: str, swept: sp.Symbol, study: Study) -> sp.Expr:
    with located("against"):
        tree = parse_in(text, study.model, study.setup.macros, study.setup.let)
        formula = in_theory(study.context.expression(tree)[0], study)
    parts = sp.Tuple(*formula.free_symbols, *(study.spectrum.symbols if study.spectrum else ()))
    lets = {symbol: value for symbol, value in study.context.fixed.items() if symbol != swept}
    if not parts.xreplace(lets).has(swept):
        fix = "Name a let that follows it, as in --let 'gamma=d/n' --against gamma."
        raise InputError(f"'{text}' does not depend on {swept}.", fix, "against")
    return formula


def _parameter(model: Model | None, symbol: sp.Symbol) -> Parameter | None:
    return next((q for q in (model.parameters if model else ()) if q.symbol == symbol), None)


def _require_used(symbol: sp.Symbol, formulas: list[sp.Expr], study: Study, where: str) -> None:
    parts = [*formulas, *study.context.fixed.values()]
    parts += [*(study.spectrum.symbols if study.spectrum else ())]
    used = sp.Tuple(*parts, *(study.model.symbols if study.model else ())).free_symbols
    if symbol not in used:
        fix = suggest(symbol.name, sorted(s.name for s in used)) if used else "Use it in one."
        raise InputError(f"No expression depends on '{symbol.name}'.", fix, where)


def _admitted(
    given: Range, symbol: sp.Symbol, model: Model | None, whole_sizes: bool, where: str
) -> Range:
    """The range within the parameter's domain, rounded if only whole numbers make sense."""
    parameter, values = _parameter(model, symbol), given.values
    counts_terms = bool(model and model.has_spectrum and symbol == d)
    must_be_whole = parameter and parameter.is_size and (whole_sizes or parameter.minimum)
    if symbol.is_integer or counts_terms or must_be_whole:
        values = values.round()
    if parameter:
        try:
            parameter.checked(decimal_of(values.min()))
        except InputError as error:
            raise error.inside(where) from None
    return replace(given, name=symbol.name, values=values)


def _admit_negative(symbol: sp.Symbol, least: float, study: Study, setting: Setting) -> None:
    """A sweep may take the ridge below 0. Where a size moves too, it loses only its own points."""
    if study.model is None or least >= 0 or _parameter(study.model, symbol) is None:
        return
    calls = (node for tree in study.trees for node in walk(tree) if _may_use_a_sign(node))
    if study.context.scope.reached_from(x for c in calls for x in names(c)) & {"lam", "kappa"}:
        raise InputError(
            "Inside a function or a root, lam and kappa are taken to be positive.",
            "Give a negative ridge by a let, as in --let lam=-c --assume 'c > 0', and sweep c.",
        )
    require_within_edge(study, {**setting.values, symbol: decimal_of(least)})


def _may_use_a_sign(node: Node) -> bool:
    if isinstance(node, Power):
        return not re.fullmatch(r"-?\d+", to_text(node.exponent))
    return isinstance(node, Call) and node.function not in ("diff", "tr", "dot")


def _split(setting: Setting, moving: list[sp.Symbol]) -> tuple[Setting, dict[sp.Symbol, sp.Expr]]:
    dependent = {s: value for s, value in setting.values.items() if value.has(*moving)}
    if setting.spectrum and d in dependent:
        dependent[d] = Floor(dependent[d] + sp.S.Half)
    constant = {s: value for s, value in setting.values.items() if s not in dependent}
    spectrum = setting.spectrum and setting.spectrum.at(dependent)
    return replace(setting, values=constant, spectrum=spectrum), dependent


def _validate_ends(course: Course) -> None:
    for row in (0, -1):
        point = {symbol: decimal_of(values[row]) for symbol, values in course.points.items()}
        for symbol, formula in course.dependent.items():
            if parameter := _parameter(course.model, symbol):
                point[symbol] = parameter.checked(formula.xreplace(point))
        validate(replace(course.setting, values={**course.setting.values, **point}))
