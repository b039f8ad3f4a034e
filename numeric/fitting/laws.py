"""Fitting the two scaling laws to positive data, by least squares in log(loss).

The intervals assume that the law is right and that the errors in log(loss) are independent and
of one size. For the classical law they come from linearising at the optimum.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from numeric.fitting.regression import (
    UNKNOWN,
    Interval,
    Solution,
    are_collinear,
    correlation,
    regress,
    varies,
)
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError

NORM_LAW = "loss = A n^-a N^-b"
CLASSICAL_LAW = "loss = A n^-a + B p^-b + C"

# The classical law has local optima, so it is started from the best few of these exponents.
_STARTING_EXPONENTS = (0.05, 0.15, 0.3, 0.5, 0.8, 1.2, 2.0, 3.0)
_STARTS = 4
_LARGEST_EXPONENT = 20.0


@dataclass(frozen=True, kw_only=True)
class LawFit:
    """One law fitted to `points` rows. `scatter` is the typical relative misfit of a row.

    Unless `separable`, the data cannot tell a from b, and `notes` say why.
    """

    law: str
    parameters: Mapping[str, Interval]
    confidence: float
    points: int
    scatter: float
    separable: bool
    notes: tuple[str, ...] = ()


def fit_norm_law(loss: Array, samples: Array, norm: Array, *, confidence: float = 0.95) -> LawFit:
    """Fit loss = A n^-a N^-b.

    >>> n, N = np.array([[10.0, 10, 100, 100], [1, 4, 1, 4]])
    >>> round(fit_norm_law(3 / n * N**0.5, n, N).parameters["b"].value, 6)
    -0.5
    """
    logs = {"n": np.log(samples), "N": np.log(norm)}
    moving = _moving(logs, len(loss), parameters_each=1)
    if len(moving) == 2 and not are_collinear(*logs.values()):
        solution = regress(np.log(loss), -logs["n"], -logs["N"], confidence=confidence)
        a, b = solution.interval(0, 1), solution.interval(0, 0, 1)
        notes = _noise_notes(a, b)
        parameters = {"A": solution.interval(1).exp(), "a": a, "b": b}
        return _result(NORM_LAW, parameters, solution, separable=not notes, notes=notes)
    solution = regress(np.log(loss), -logs[moving[0]], confidence=confidence)
    parameters = dict.fromkeys("Aab", UNKNOWN)
    if len(moving) == 2:
        power = np.polyfit(logs["n"], logs["N"], 1)[0]
        combination = f"a {'-' if power < 0 else '+'} {abs(power):.4g} b"
        parameters[combination] = solution.interval(0, 1)
        note = f"{_collinear_note(logs)} Only {combination} is determined; vary N at fixed n."
    else:
        parameters["a" if moving == ["n"] else "b"] = solution.interval(0, 1)
        note = _constant_note(logs, moving[0], absorbed_by="A")
    return _result(NORM_LAW, parameters, solution, separable=False, notes=(note,))


def fit_classical_law(
    loss: Array, samples: Array, width: Array, *, confidence: float = 0.95
) -> LawFit:
    """Fit loss = A n^-a + B p^-b + C, with A, B > 0 and a, b, C >= 0."""
    logs = {"n": np.log(samples), "p": np.log(width)}
    moving = _moving(logs, len(loss), parameters_each=2)
    solution = _sum_of_powers(loss, [logs[name] for name in moving], confidence)
    parameters = dict.fromkeys(["A", "a", "B", "b", "C"], UNKNOWN)
    if len(moving) == 2 and are_collinear(*logs.values()):
        note = f"{_collinear_note(logs)} Either term could be either cause; vary p at fixed n."
        return _result(CLASSICAL_LAW, parameters, solution, separable=False, notes=(note,))
    unit = float(np.median(loss))
    for position, name in enumerate(moving):
        factor, exponent = ("A", "a") if name == "n" else ("B", "b")
        earlier = [0.0] * (2 * position)
        parameters[factor] = _scaled(solution.interval(*earlier, 1, logs[name].mean()).exp(), unit)
        parameters[exponent] = solution.interval(*earlier, 0, 1)
    parameters["C"] = _scaled(solution.interval(*[0.0] * (2 * len(moving)), 1), unit)
    if len(moving) == 1:
        notes: tuple[str, ...] = (_constant_note(logs, moving[0], absorbed_by="C"),)
    else:
        notes = _noise_notes(parameters["a"], parameters["b"])
    open_ones = [name for name in "ab" if _is_open(parameters[name])]
    if open_ones:
        notes += (f"The data leave {' and '.join(open_ones)} open: try more sizes, further apart.",)
    return _result(CLASSICAL_LAW, parameters, solution, separable=not notes, notes=notes)


def _sum_of_powers(loss: Array, logs: list[Array], confidence: float) -> Solution:
    """Fit log factor and exponent of each term, then C, in units that make them all near 1."""
    response, centred = loss / np.median(loss), np.array([log - log.mean() for log in logs])

    def terms(parameters: Array) -> Array:
        return np.asarray(np.exp(parameters[0:-1:2, None] - parameters[1::2, None] * centred))

    def residuals(parameters: Array) -> Array:
        return np.asarray(np.log((terms(parameters).sum(axis=0) + parameters[-1]) / response))

    def jacobian(parameters: Array) -> Array:
        each = terms(parameters)
        rates = [
            rate for term, log in zip(each, centred, strict=True) for rate in (term, -term * log)
        ]
        return np.asarray(
            np.column_stack([*rates, np.ones(len(loss))])
            / (each.sum(axis=0) + parameters[-1])[:, None]
        )

    def start(exponents: tuple[float, ...]) -> Array:
        basis = np.vstack([np.exp(-np.array(exponents)[:, None] * centred), np.ones(len(loss))])
        *factors, floor = optimize.nnls((basis / response).T, np.ones(len(loss)))[0]
        pairs = np.column_stack([np.log(np.maximum(factors, 1e-6)), exponents])
        return np.append(pairs, floor)

    starts = map(start, itertools.product(_STARTING_EXPONENTS, repeat=len(logs)))
    bounds = ([-np.inf, 0] * len(logs) + [0], [np.inf, _LARGEST_EXPONENT] * len(logs) + [np.inf])
    optima = [
        optimize.least_squares(
            residuals, guess, jacobian, bounds, xtol=1e-14, ftol=1e-14, gtol=1e-14
        )
        for guess in sorted(starts, key=lambda guess: np.sum(residuals(guess) ** 2))[:_STARTS]
    ]
    best = min(optima, key=lambda optimum: optimum.cost).x
    return Solution(
        parameters=best, jacobian=jacobian(best), residuals=residuals(best), confidence=confidence
    )


def _moving(logs: Mapping[str, Array], rows: int, *, parameters_each: int) -> list[str]:
    """The causes that vary, once it is clear that the rows outnumber the parameters."""
    moving = [name for name, log in logs.items() if varies(log)]
    if not moving:
        raise InputError(f"Neither {' nor '.join(logs)} varies.", "Give rows of different sizes.")
    needed = parameters_each * len(moving) + 2
    if rows < needed:
        rule = f"{rows} rows cannot give intervals for {needed - 1} parameters."
        raise InputError(rule, f"Give at least {needed}.")
    return moving


def _scaled(interval: Interval, unit: float) -> Interval:
    return Interval(interval.value * unit, max(interval.low, 0.0) * unit, interval.high * unit)


def _is_open(interval: Interval) -> bool:
    return not math.isnan(interval.value) and interval.high - interval.low > _LARGEST_EXPONENT


def _collinear_note(logs: Mapping[str, Array]) -> str:
    first, second = logs
    return (
        f"The data cannot separate a from b: log {first} and log {second} are collinear "
        f"(correlation {correlation(*logs.values()):.5f}), as along one schedule."
    )


def _constant_note(logs: Mapping[str, Array], moving: str, *, absorbed_by: str) -> str:
    (constant,) = set(logs) - {moving}
    return (
        f"The data cannot separate a from b: {constant} is constant or not given, so the fit is "
        f"in {moving} alone, and {absorbed_by} absorbs the rest."
    )


def _noise_notes(a: Interval, b: Interval) -> tuple[str, ...]:
    if a.contains(0) and b.contains(0):
        return ("The data cannot separate a from b: within the scatter, either could be 0.",)
    return ()


def _result(
    law: str,
    parameters: Mapping[str, Interval],
    solution: Solution,
    *,
    separable: bool,
    notes: tuple[str, ...],
) -> LawFit:
    return LawFit(
        law=law,
        parameters=parameters,
        confidence=solution.confidence,
        points=len(solution.residuals),
        scatter=solution.scatter,
        separable=separable,
        notes=notes,
    )
