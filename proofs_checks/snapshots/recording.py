"""What a formula means, and its values at a few points. These tasks run in a worker."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import sympy as sp

from numeric.sampling.points import feasible_points
from proofs_checks.claims.setup import TOTAL, Setup
from proofs_checks.formulas.values import Formula, certify
from proofs_checks.kernel.wording import point_text
from proofs_checks.methods.spectra.theory import ModelTheory
from proofs_checks.snapshots.storage import RecordedFormula, ReferenceValue
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.errors import InputError
from symbolic.core.statements import Comparison, Problem
from symbolic.matrices.declared import has_sorts
from symbolic.printing.from_sympy import expression_text
from symbolic.printing.text import to_text

DIGITS = 30
_POINTS = 3
_CANDIDATES = 12
_SECONDS = 10.0
_GENERIC = [sp.Rational(n, 10) for n in (7, 23, 13, 3, 31, 59)] + [sp.S(n) for n in (5, 11, 3, 17)]
_CARRIED = ("spectrum", "target", "estimator", "designs", "matrices")


def record_formula(name: str, text: str, setup: Setup) -> Iterator[RecordedFormula]:
    if not isinstance(setup.model, str | None) or setup.data is not None:
        raise InputError("A snapshot holds text, not a user's model or data.", "Pass the formula.")
    study = open_study([text], setup, place=f"formula {name}")
    expression = study.context.expression(study.trees[0])[0]

    def written(part: sp.Basic) -> str:
        return expression_text(part, model=study.model, **study.matrix_names)

    context = study.context
    sorts = [c.text for c in study.conditions() if c.kind in ("declare", "inferred")]
    stated: dict[str, Any] = {
        "model": setup.model,
        "convention": setup.convention != TOTAL and setup.convention,
        "let": {symbol.name: written(value) for symbol, value in context.fixed.items()},
        "assume": [*map(to_text, context.assumed)]
        if sorts
        else [*map(written, context.conditions())],
        "declare": sorts,
        "integers": sorted(context.scope.integers - set(context.scope.definitions)),
    }
    for name_used in sorted(context.scope.reached_from(study.spectrum_names) & set(setup.let)):
        stated["let"].setdefault(name_used, setup.let[name_used])
    stated |= {key: _storable(getattr(setup, key)) for key in _CARRIED}
    found = (_reference(text, setup, point) for point in _points(expression, study))
    # No table of numbers gives a vector or a function a value, so there a proof must do.
    references = () if has_sorts(expression) else tuple(islice(filter(None, found), _POINTS))
    if not (references or has_sorts(expression)):
        rule = "No point was found at which it has a value."
        raise InputError(rule, "State its domain with assume.", f"formula {name}")
    yield RecordedFormula(
        name=name,
        written=text,
        meaning=written(expression),
        setup={key: value for key, value in stated.items() if value},
        reference=references,
    )


def _storable(given: Any) -> Any:
    if given is None or isinstance(given, str):
        return given
    if isinstance(given, Mapping):
        return {key: _storable(value) for key, value in given.items()}
    return str(given) if hasattr(given, "__fspath__") else np.asarray(given, dtype=float).tolist()


def _points(expression: sp.Expr, study: Study) -> Iterator[dict[str, str]]:
    context, budget = study.context, Budget.of(_SECONDS)
    conditions = context.conditions()
    if study.model is None:
        symbols = sorted(sp.Tuple(expression, *conditions).free_symbols, key=str)
        prefer = {symbol: _GENERIC[i:] + _GENERIC[:i] for i, symbol in enumerate(symbols)}
        points = feasible_points(conditions, symbols, budget, prefer=prefer)
        yield from map(point_text, islice(points, _CANDIDATES))
        return
    statement = Comparison(expression, sp.S.Zero, "==")
    problem = Problem(statement=statement, assumptions=conditions, sizes=context.sizes)
    needed = Formula.read(study.trees[0], study).expression
    free = {symbol.name for symbol in needed.xreplace(context.fixed).free_symbols}
    free |= {symbol.name for symbol in (study.spectrum.symbols if study.spectrum else ())}
    theory = ModelTheory.of(problem, study)
    for setting in theory.settings.mild(_POINTS, budget):
        kept = (free - set(context.scope.definitions)) | set(study.open_parts)
        yield {key: value for key, value in theory.sample(setting).described.items() if key in kept}


def _reference(text: str, setup: Setup, point: dict[str, str]) -> ReferenceValue | None:
    with suppress(InputError):
        return ReferenceValue(at=point, value=next(value_at(text, setup, point)))
    return None


def value_at(text: str, setup: Setup, point: Mapping[str, str]) -> Iterator[str]:
    """The formula's value at a point. What the setup itself fixes takes precedence."""
    parts = {
        key: value for key, value in point.items() if key in ("spectrum", "target") and setup.model
    }
    lets = {key: value for key, value in point.items() if key not in parts}
    unset: dict[str, Any] = {
        key: value for key, value in parts.items() if getattr(setup, key) is None
    }
    values = next(certify([text], replace(setup, let={**lets, **setup.let}, **unset), DIGITS, 0))[0]
    yield values[text]
