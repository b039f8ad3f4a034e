"""Refusing a spectrum that is no covariance, and explaining a value that does not exist."""

import numpy as np
import sympy as sp
from flint import ctx

from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.spectra.ball_sums import BallSpectrum
from numeric.spectra.enclosures import spectral_rules
from numeric.spectra.spectrum import Setting, Spectrum
from symbolic.core.errors import InputError
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.modelling.parameters import d
from symbolic.printing.from_sympy import expression_text

_BITS = 64
# Of a long formula, the first terms, the last, and one an octave are tried here. Any other bad
# term is found when a sum reaches it.
_HEAD = 256
_OCTAVES_OF_INFINITY = 64


def validate(setting: Setting) -> None:
    """Raise `InputError` for a negative or undefined eigenvalue, or an infinite trace.

    The target need not be square-summable: a sum over it that diverges is refused when asked for.

    >>> from numeric.spectra.spectrum import INDEX
    >>> harmonic = Spectrum(eigenvalues=1 / INDEX, target=sp.S.One, label="1/k")
    >>> validate(Setting(values={d: sp.Integer(100)}, spectrum=harmonic))
    >>> validate(Setting(values={d: sp.oo}, spectrum=harmonic))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    symbolic.core.errors.InputError: With d = oo a sum over the spectrum diverges: ...
    """
    if setting.spectrum is None:
        return
    spectrum = setting.spectrum.at(setting.values)
    _validate_arrays(spectrum)
    dimension = setting.values.get(d, spectrum.length)
    if dimension is None or not sp.S(dimension).is_number or spectrum.symbols:
        return
    with ctx.workprec(_BITS):
        balls = BallSpectrum(spectrum, spectrum.distinct(sp.S(dimension)))
        octaves = _OCTAVES_OF_INFINITY if balls.count is None else balls.count.bit_length() - 1
        head = min(_HEAD, balls.count or _HEAD)
        later = [2**octave for octave in range(_HEAD.bit_length(), octaves + 1)]
        for first, last in [(1, head), *((k, k) for k in [*later, balls.count or head])]:
            balls.eigenvalues(first, last)
            balls.weights(first, last)
        if balls.count is None:
            _validate_trace(balls)


def _validate_arrays(spectrum: Spectrum) -> None:
    parts = {"spectrum": spectrum.eigenvalues, "target": spectrum.target}
    arrays = {role: part for role, part in parts.items() if isinstance(part, np.ndarray)}
    if len({len(array) for array in arrays.values()}) > 1:
        raise InputError(
            f"The spectrum has {len(arrays['spectrum'])} entries and the target "
            f"{len(arrays['target'])}.",
            "Give one coefficient for each eigenvalue.",
        )
    for role, array in arrays.items():
        bad = ~np.isfinite(array) | ((array < 0) & (role == "spectrum"))
        if bad.any():
            place = int(bad.argmax())
            raise InputError(
                f"Entry {place + 1} of the {role} is {array[place]}.",
                "Entries must be finite numbers, and eigenvalues at least 0.",
            )


def _validate_trace(balls: BallSpectrum) -> None:
    try:
        balls.total(lambda eigenvalue: eigenvalue, weighted=False)
    except Unsupported:
        raise InputError(
            "With d = oo the eigenvalues must have a finite sum, and that of "
            f"{expression_text(balls.spectrum.eigenvalues)} diverges or cannot be bounded.",
            "Give d a finite value, or use powers, logarithms and exponentials of k with a finite "
            "sum, such as k^-1.5, 1/(k*log(k + 1)^2) or 2^-k.",
        ) from None


def threshold_error(expression: sp.Expr, setting: Setting) -> InputError | None:
    """The error to show for an undefined value, if the setting is an interpolation threshold."""
    of = Encloser(setting.values, bits=_BITS, rules=spectral_rules(setting))
    with ctx.workprec(_BITS):
        if not any(_at_threshold(root, of) for root in expression.atoms(EffectiveRidge)):
            return None
    return InputError(
        "This is the interpolation threshold: lam = 0 with exactly as many samples as fitted "
        "directions. There the formula divides by zero, and the variances are as a rule infinite.",
        "Let lam be positive, however small, move n off the threshold, or ask for "
        "limit(..., lam, 0).",
    )


def _at_threshold(root: EffectiveRidge, of: Encloser) -> bool:
    lam, n, p = root.args[:3]
    try:
        if not of.sharp(lam).is_zero():
            return False
        if not of(root).is_zero():
            return of.signs(n, p) == {0}
        return any(of.signs(root.degrees_of_freedom(root), size) == {0} for size in (n, p))
    except (Undefined, Unsupported):
        return False
