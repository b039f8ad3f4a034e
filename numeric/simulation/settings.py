"""Turn a setting into one that can be drawn, and evaluate the theory in it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import sympy as sp

from numeric.balls.enclosure import Rules, Undefined, Unsupported, enclose
from numeric.equivalents.enclosures import equivalent_rules
from numeric.equivalents.given import moved_to
from numeric.simulation.experiment import Unmeasurable
from numeric.spectra.spectrum import Setting
from symbolic.core.nodes import Ceiling
from symbolic.modelling.model import Model, Parameter
from symbolic.modelling.parameters import d

_PRECISIONS = (96, 384, 1536)
_FLOAT_BITS = 50


def drawable(
    model: Model, setting: Setting, *, dimension_per_size: int, longest_per_size: float = math.inf
) -> Setting:
    """The setting with d = oo cut to a multiple of the largest size, and its spectrum fixed.

    So is a spectrum longer than `longest_per_size` times that size.
    A spectrum that mentions a parameter keeps this value of it as the problem grows.
    """
    if setting.spectrum is None:
        return setting
    values = dict(setting.values)
    largest = _largest_size((p for p in model.parameters if p.symbol != d), setting)
    if float(values[d]) >= longest_per_size * float(largest):
        values[d] = dimension_per_size * Ceiling(largest)
    return replace(moved_to(setting, values), spectrum=setting.spectrum.at(setting.values))


def _largest_size(parameters: Iterable[Parameter], setting: Setting) -> sp.Expr:
    sizes = [setting.values[p.symbol] for p in parameters if p.is_size]
    return max((size for size in sizes if size is not sp.oo), default=sp.S.One)


class Theory:
    """The values of deterministic expressions in one setting, right to a float's precision."""

    def __init__(self, model: Model, setting: Setting) -> None:
        self.model, self.setting = model, moved_to(setting, setting.values)
        self._known: dict[sp.Expr, float] = {}

    @cached_property
    def rules(self) -> Rules:
        return equivalent_rules(self.setting)

    @property
    def largest_size(self) -> float:
        return float(_largest_size(self.model.parameters, self.setting))

    def __call__(self, expression: sp.Expr) -> float:
        if expression not in self._known:
            self._known[expression] = self._evaluate(self.model.expand(expression))
        return self._known[expression]

    def _evaluate(self, expression: sp.Expr) -> float:
        exact = self.setting.values.get(expression, expression)
        if exact.is_Number:
            return float(exact)
        # A ball cannot hold oo, but sympy simplifies 1/oo and the spectral nodes accept it.
        expression = expression.xreplace(
            {s: v for s, v in self.setting.values.items() if v is sp.oo}
        )
        for bits in _PRECISIONS:
            try:
                ball = enclose(expression, self.setting.values, bits=bits, rules=self.rules)
            except (Undefined, Unsupported) as error:
                raise Unmeasurable(f"The formula has no value here: {error}.") from error
            if ball.is_finite() and ball.rel_accuracy_bits() >= _FLOAT_BITS:
                return float(ball)
            # Far below any term that a float could hold beside it: an exact cancellation.
            if ball.is_finite() and ball.contains(0) and float(ball.rad()) < 1e-80:
                return 0.0
        raise Unmeasurable("The formula has no finite value here.")
