"""A user's function of (rng, **parameters) as an experiment."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.simulation.experiment import Cost, Draw, Experiment, Request
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError

Function = Callable[..., Any]


def experiment_of(
    function: Function, observables: tuple[str, ...], sizes: frozenset[str]
) -> Experiment:
    """`function` returns a number for each observable, by name; for just one, the bare number."""
    calls = _Calls(function, observables, sizes)
    return Experiment(prepare=calls.prepare, cost=calls.cost, opaque=True)


def require_signature(function: object, parameters: Iterable[str]) -> None:
    names = list(parameters)
    fix = f"Define it as f({', '.join(['rng', *names])})."
    if not callable(function):
        raise InputError(f"{function!r} is not a function.", fix, "experiment")
    try:
        inspect.signature(function).bind(None, **dict.fromkeys(names))
    except TypeError as error:
        raise InputError(f"It does not fit the parameters: {error}.", fix, "experiment") from None
    except ValueError:  # a compiled function may have no signature
        return


@dataclass(frozen=True)
class _Calls:
    function: Function
    observables: tuple[str, ...]
    sizes: frozenset[str]

    def cost(self, request: Request) -> Cost:
        """A guess: that it fills a matrix of its two largest sizes."""
        sizes = sorted(map(request.size, self.sizes))[-2:] or [0]
        entries = sizes[0] * sizes[-1]
        one = Cost.of(entries=entries, flops=2 * entries * sizes[0], floats_held=0)
        return Cost(seconds=one.seconds * request.count, bytes=one.bytes)

    def prepare(self, request: Request) -> Draw:
        variants = [
            {
                name: int(values[index]) if name in self.sizes else float(values[index])
                for name, values in request.variants.items()
            }
            for index in range(request.count)
        ]

        def draw(rng: np.random.Generator) -> dict[str, Array]:
            start, rows = rng.bit_generator.state, []
            for arguments in variants:
                rng.bit_generator.state = start  # the variants share one draw
                rows.append(self._call(rng, arguments))
            return dict(zip(self.observables, np.array(rows).T, strict=True))

        return draw

    def _call(self, rng: np.random.Generator, arguments: Mapping[str, float]) -> list[float]:
        try:
            with redirect_stdout(sys.stderr):  # standard output may have to hold only JSON
                returned = self.function(rng, **arguments)
        except Exception as error:
            at = ", ".join(f"{name}={value}" for name, value in arguments.items())
            raise InputError(
                f"It raised {type(error).__name__}: {error}.",
                f"Call it with {at or 'a generator'} to see where.",
                "experiment",
            ) from error
        if len(self.observables) == 1 and not isinstance(returned, Mapping):
            returned = {self.observables[0]: returned}
        if not isinstance(returned, Mapping) or not set(self.observables) <= set(returned):
            raise InputError(
                f"It must return a dict with the keys {', '.join(self.observables)}.",
                "Return them all, or name those that it measures in observables.",
                "experiment",
            )
        return [_number(returned[name]) for name in self.observables]


def _number(value: object) -> float:
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "fiub":
        found = f"an array of shape {array.shape}" if array.size != 1 else repr(value)
        raise InputError(f"It returned {found}.", "Return one real number a draw.", "experiment")
    return float(array.item())
