"""Nonlinear random features: phi(x, w) = activation(<x, w>), with Gaussian weights w."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import sympy as sp

from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError, suggest
from symbolic.meaning.reading import read_expression

Activation: TypeAlias = Callable[[Array], Array]

_FORMULAS = {"relu": "max(x, 0)", "erf": "erf(x)", "tanh": "tanh(x)", "linear": "x"}


@dataclass(frozen=True, kw_only=True)
class FeatureMap:
    """The weights are N(0, `scale`^2) in each of `dimension` coordinates."""

    activation: Activation
    dimension: int
    scale: float

    @staticmethod
    def suited_to(inputs: Array, activation: Activation) -> "FeatureMap":
        """The map under which <x, w> has mean square 1 on these inputs, whatever their units."""
        scale = np.sqrt(len(inputs)) / np.linalg.norm(inputs)
        return FeatureMap(activation=activation, dimension=inputs.shape[1], scale=float(scale))

    def draw_weights(self, rng: np.random.Generator, count: int) -> Array:
        return self.scale * rng.standard_normal((self.dimension, count))

    def features(self, inputs: Array, weights: Array) -> Array:
        """One row for each input and one column for each weight vector."""
        arguments = inputs @ weights
        fix = "Give a function that maps each entry of a numpy array to a finite number."
        try:
            with np.errstate(all="ignore"):
                values = np.asarray(self.activation(arguments), dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"It fails on an array: {error}.", fix, "activation") from error
        if values.shape != arguments.shape:
            rule = f"It turns an array of shape {arguments.shape} into one of shape {values.shape}."
            raise InputError(rule, fix, "activation")
        if not np.isfinite(values).all():
            rule = f"It has no finite value at x = {arguments[~np.isfinite(values)][0]:.6g}."
            raise InputError(rule, fix, "activation")
        return values


def activation_of(given: str | Activation) -> Activation:
    """An activation from its name, a formula in x, or a function of numpy arrays.

    >>> activation_of("max(x, 0)^2")(np.array([-1.0, 3.0])).tolist()
    [0.0, 9.0]
    """
    if not isinstance(given, str):
        return given
    fix = f"{suggest(given, _FORMULAS)} A formula in x will also do."
    if re.fullmatch(r"\w{2,}", given) and given.lower() not in _FORMULAS:
        raise InputError(f"There is no activation '{given}'.", fix, "activation")
    formula = read_expression(_FORMULAS.get(given.lower(), given))
    if [symbol.name for symbol in formula.free_symbols] != ["x"]:
        raise InputError(f"'{given}' must mention x and no other symbol.", where="activation")
    function: Activation = sp.lambdify(
        list(formula.free_symbols), formula, ["scipy", "numpy"], dummify=True
    )
    return function
