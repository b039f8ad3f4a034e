"""Compare a floating-point function with its formula, and find the input where it is worst."""

import inspect
import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random
from typing import Any, Unpack

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable

from numeric.precision_lock import sole_use_of_flint
from proofs_checks.claims.setup import Setup, SetupOptions, as_text
from proofs_checks.models.registry import GENERAL_REGRESSION
from proofs_checks.testing.reference import Reference
from proofs_checks.testing.storage import passing_storage
from proofs_checks.testing.strategies import model_inputs, reals, spectra
from symbolic.core.errors import InputError, suggest

DOUBLE_DIGITS = 16.0
# A simpler input may be this many digits less bad than the worst one.
_SLACK = 0.5
_FEWEST_COMPARED = 0.05


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """The worst of the `examples` that were compared: its `inputs`, and the two values there."""

    digits_lost: float
    inputs: Mapping[str, Any]
    got: float | str
    exact: Decimal
    examples: int = 1


@sole_use_of_flint()
@passing_storage()
def assert_matches(
    function: Callable[..., Any],
    formula: object,
    *,
    domain: Mapping[str, Any] | None = None,
    digits: float = 12,
    atol: float = 0.0,
    examples: int = 300,
    seed: int = 0,
    **setup: Unpack[SetupOptions],
) -> Accuracy:
    """Fail unless `function` gives the formula to `digits` significant digits over the domain.

    `domain` maps each symbol to a range (low, high) or a hypothesis strategy; a model supplies
    its own. The function gets the values that its signature names. Errors up to `atol` pass.

    >>> assert_matches(np.log1p, "log(1 + x)", domain={"x": (1e-20, 1)}).digits_lost < 1
    True
    """
    __tracebackhide__ = True
    if not 0 < digits <= DOUBLE_DIGITS:
        raise InputError(f"A float does not have {digits} digits.", "Ask for 1 to 16.", "digits")
    options = Setup.of(setup)
    reference = Reference(as_text(formula, "formula"), options)
    inputs = _inputs(domain or {}, reference, options)

    def compare(drawn: Mapping[str, Any]) -> Accuracy | None:
        return _compare(function, reference, drawn, list(domain or ()), atol)

    worst, count = _worst(inputs, compare, examples, seed)
    if worst is None or count < min(examples * _FEWEST_COMPARED, len(reference.names) + 1):
        raise AssertionError(
            f"Only {count} inputs could be compared: elsewhere the formula has no value or an"
            " assumption fails. Narrow the domain."
        )
    allowed = DOUBLE_DIGITS - digits
    if worst.digits_lost > allowed:
        worst = _simplest(
            inputs, compare, worst, max(allowed, worst.digits_lost - _SLACK), examples, seed
        )
        place = ", ".join(f"{name}={_shown(value)}" for name, value in worst.inputs.items())
        raise AssertionError(
            f"{getattr(function, '__name__', 'The function')} loses {worst.digits_lost:.1f} of"
            f" {DOUBLE_DIGITS:.0f} digits ({allowed:g} allowed) at {place}\n"
            f"  returned  {worst.got}\n  exact     {worst.exact:.17g}"
        )
    return replace(worst, examples=count)


def _shown(value: object) -> str:
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


def _inputs(
    domain: Mapping[str, Any], reference: Reference, setup: Setup
) -> st.SearchStrategy[dict[str, Any]]:
    model, scope = reference.study.model, reference.study.context.scope
    built_in = [parameter.name for parameter in model.parameters] if model else []
    for name in sorted(set(reference.names) - {*domain, *built_in}):
        raise InputError(f"There is no range for {name}.", f'Add "{name}": (low, high).', "domain")
    for name in sorted(set(domain) - {*reference.names, *built_in}):
        raise InputError(f"The formula has no {name}.", suggest(name, reference.names), "domain")
    own = {name: _strategy(name, given, name in scope.integers) for name, given in domain.items()}

    @st.composite
    def inputs(draw: st.DrawFn) -> dict[str, Any]:
        drawn = draw(model_inputs(setup.model or GENERAL_REGRESSION)) if model else {}
        drawn |= {name: draw(strategy) for name, strategy in own.items()}
        drawn = {name: value for name, value in drawn.items() if name not in scope.definitions}
        if "eigenvalues" in drawn and not reference.study.open_parts:
            del drawn["eigenvalues"], drawn["coefficients"]
        elif "eigenvalues" in drawn and (size := reference.length(drawn)) != len(
            drawn["eigenvalues"]
        ):
            drawn["eigenvalues"], drawn["coefficients"] = draw(
                spectra(min_size=size, max_size=size)
            )
        return drawn

    return inputs()


def _strategy(name: str, given: Any, is_integer: bool) -> st.SearchStrategy[Any]:
    if isinstance(given, st.SearchStrategy):
        return given
    try:
        low, high = given
        return st.integers(math.ceil(low), math.floor(high)) if is_integer else reals(low, high)
    except (TypeError, ValueError, OverflowError):
        fix = "Give finite ends (low, high), or a hypothesis strategy."
        raise InputError(f"{given!r} is not a range.", fix, f"domain {name}") from None


def _compare(
    function: Callable[..., Any],
    reference: Reference,
    inputs: Mapping[str, Any],
    order: list[str],
    atol: float,
) -> Accuracy | None:
    exact = reference.value(inputs)
    if exact is None or not (exact == 0 or sys.float_info.min <= abs(exact) <= sys.float_info.max):
        return None
    available = reference.arguments(inputs)
    by_position, by_name = _call(function, available, order)
    shown = {name: available[name] for name in (*by_position, *by_name)}
    values = {n: np.float64(v) if isinstance(v, float) else v for n, v in shown.items()}
    try:
        with np.errstate(all="ignore"):
            got = function(*(values[n] for n in by_position), **{n: values[n] for n in by_name})
        got = float(np.asarray(got).item())
    except Exception as error:
        return Accuracy(digits_lost=DOUBLE_DIGITS, inputs=shown, got=repr(error), exact=exact)
    error_size = abs(Decimal(got) - exact) if math.isfinite(got) else Decimal("Infinity")
    if error_size <= atol:
        lost = 0.0
    else:
        relative = error_size / abs(exact) if exact else Decimal(1)
        lost = min(max(DOUBLE_DIGITS + float(relative.log10()), 0.0), DOUBLE_DIGITS)
    return Accuracy(digits_lost=lost, inputs=shown, got=got, exact=exact)


def _call(
    function: Callable[..., Any], available: Mapping[str, Any], order: list[str]
) -> tuple[list[str], list[str]]:
    """The names to pass by position, and by keyword. Unknown names take the domain's order."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        return order, []
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    required = [p.name for p in named if p.default is p.empty]
    if any(p.kind is p.VAR_KEYWORD for p in parameters) and not named:
        return [], list(available)
    if named and set(required) <= set(available):
        passed = [p for p in named if p.name in available]
        by_position = [p.name for p in passed if p.kind is p.POSITIONAL_ONLY]
        return by_position, [p.name for p in passed if p.name not in by_position]
    if len(required) not in (0, len(order)):
        missing = sorted(set(required) - set(available))[0]
        raise InputError(
            f"The function takes '{missing}', which has no value.", suggest(missing, available)
        )
    return order, []


def _settings(examples: int, *phases: hypothesis.Phase) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=examples,
        phases=(hypothesis.Phase.generate, *phases),
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )


Compare = Callable[[Mapping[str, Any]], Accuracy | None]


def _worst(
    inputs: st.SearchStrategy[dict[str, Any]], compare: Compare, examples: int, seed: int
) -> tuple[Accuracy | None, int]:
    seen: list[Accuracy] = []

    @hypothesis.seed(seed)
    @_settings(examples, hypothesis.Phase.target)
    @hypothesis.given(inputs)
    def explore(drawn: dict[str, Any]) -> None:
        found = compare(drawn)
        hypothesis.assume(found is not None)
        if found is not None:
            seen.append(found)
            hypothesis.target(found.digits_lost)

    with suppress(Unsatisfiable):
        explore()
    return max(seen, key=lambda found: found.digits_lost, default=None), len(seen)


def _simplest(
    inputs: st.SearchStrategy[dict[str, Any]],
    compare: Compare,
    worst: Accuracy,
    lost: float,
    examples: int,
    seed: int,
) -> Accuracy:
    def is_as_bad(drawn: dict[str, Any]) -> bool:
        found = compare(drawn)
        return found is not None and found.digits_lost > lost

    with suppress(NoSuchExample, Unsatisfiable):
        options = _settings(examples, hypothesis.Phase.shrink)
        return (
            compare(hypothesis.find(inputs, is_as_bad, settings=options, random=Random(seed)))
            or worst
        )
    return worst
