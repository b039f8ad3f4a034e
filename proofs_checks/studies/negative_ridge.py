"""Refusing a negative ridge that lies beyond the edge of the spectrum."""

from collections.abc import Mapping

import sympy as sp

from numeric.balls.digits import digits
from numeric.balls.errors import Undefined, Unsupported
from numeric.spectra.spectrum import Setting
from proofs_checks.studies.study import Study
from symbolic.core.definedness import BEYOND_THE_EDGE
from symbolic.core.errors import InputError
from symbolic.matrices.spectral import EffectiveRidge, SpectrumEdge

_DIGITS = 8


def require_within_edge(study: Study, values: Mapping[sp.Symbol, sp.Expr]) -> None:
    """It can tell only if the sizes and the spectrum are given."""
    if "spectrum" in study.open_parts or (study.spectrum and study.spectrum.at(values).symbols):
        return
    known = {symbol: value for symbol, value in values.items() if value.is_number}
    rules = study.rules(Setting(values=known, spectrum=study.spectrum))
    for root in sp.Tuple(*study.require_model().quantities.values()).atoms(EffectiveRidge):
        if root.free_symbols <= set(known) and root.args[0].xreplace(known).is_negative:
            try:
                digits(root, known, 1, rules=rules)
            except Undefined as error:
                fix = "Past it X'X + lam is not positive definite. Choose a ridge nearer to 0."
                rule = f"This is {error}."
                if (scale := study.require_model().ridge_scale) != 1:
                    edge = -SpectrumEdge(root.args[1], *root.args[3:]) / scale
                    place = digits(edge, known, _DIGITS, rules=rules)
                    rule = f"This is {BEYOND_THE_EDGE}, which is at {place}."
                    fix = fix.replace("X'X", f"X'X/{scale}")
                raise InputError(rule, fix, "lam") from None
            except Unsupported:
                continue
