"""A formula's true value at floating-point inputs, which count as exact."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import sympy as sp

from numeric.spectra.spectrum import Setting, Spectrum
from proofs_checks.claims.setup import Setup
from proofs_checks.formulas.values import Formula
from proofs_checks.studies.opening import open_study
from symbolic.core.errors import InputError
from symbolic.modelling.parameters import d

_DIGITS = 25
ARRAYS = ("eigenvalues", "coefficients")


class Reference:
    def __init__(self, formula: str, setup: Setup) -> None:
        self.study = open_study([formula], setup, place="formula")
        self._formula = Formula.read(self.study.trees[0], self.study)
        self._fixed = self.study.context.fixed
        spectrum = self.study.spectrum.symbols if self.study.spectrum else ()
        needed = sp.Tuple(self._formula.expression, *spectrum).xreplace(self._fixed)
        self.names = sorted(symbol.name for symbol in needed.free_symbols)

    def arguments(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The inputs, with the parameters that `let` fixes and the spectrum that was given."""
        setting = self._setting(inputs)
        values = setting.values
        known = {s.name: int(v) if v.is_Integer else float(v) for s, v in values.items()}
        if setting.spectrum is not None and values.get(d, sp.oo) is not sp.oo:
            arrays = setting.spectrum.at(values).arrays(int(values[d]))
            return {**known, **inputs, **dict(zip(ARRAYS, arrays, strict=True))}
        return {**known, **inputs}

    def length(self, inputs: Mapping[str, Any]) -> int:
        """The number of eigenvalues at these inputs."""
        length = self._setting(inputs).values[d]
        if not length.is_Integer:
            raise InputError("A drawn spectrum needs a whole, finite d.", "Give the spectrum.")
        return int(length)

    def value(self, inputs: Mapping[str, Any]) -> Decimal | None:
        """None where an assumption fails or the formula has no certified value."""
        try:
            return Decimal(self._formula.digits(self._setting(inputs), _DIGITS))
        except InputError:
            return None

    def _setting(self, inputs: Mapping[str, Any]) -> Setting:
        symbol = self.study.context.scope.symbol
        point = {
            symbol(n): sp.Rational(*np.asarray(v).item().as_integer_ratio())
            for n, v in inputs.items()
            if n not in ARRAYS
        }
        fixed = {s: value.xreplace(point) for s, value in self._fixed.items()}
        values = {**point, **{s: value for s, value in fixed.items() if not value.free_symbols}}
        spectrum = self.study.spectrum
        if "eigenvalues" in inputs and self.study.open_parts:
            eigenvalues, target = (np.asarray(inputs[name], dtype=float) for name in ARRAYS)
            drawn = Spectrum(eigenvalues=eigenvalues, target=target, label="drawn")
            if spectrum is not None and "spectrum" not in self.study.open_parts:
                drawn = replace(drawn, eigenvalues=spectrum.eigenvalues)
            if spectrum is not None and "target" not in self.study.open_parts:
                drawn = replace(drawn, target=spectrum.target)
            spectrum = drawn
        return self.study.complete(Setting(values=values, spectrum=spectrum))
