"""The sequences of settings along which a limit is taken."""

import math
from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from numeric.simulation.experiment import Unmeasurable
from numeric.simulation.settings import Theory
from numeric.simulation.skeleton import needs_draws
from proofs_checks.methods.simulation.subject import Simulated
from symbolic.core.statements import SIZE, Rate
from symbolic.matrices.nodes import MatrixFunction, MatrixInverse
from symbolic.modelling.model import Measured
from symbolic.modelling.parameters import d
from symbolic.modelling.question import Question

# The setting at step m of a path, for m = 1, 2, ...
Path = Callable[[int], Theory]

# One size must be this many times any other scale before it counts as large.
_HEAD_START = 4
_FAR = (2**36, 2**48)


def size_path(subject: Simulated) -> Path:
    """The size ladder: everything grows together."""

    def at(growth: int) -> Theory:
        setting = subject.setting.grown(subject.model, growth)
        values = {**setting.values, SIZE: sp.Integer(growth)}
        return Theory(subject.model, replace(setting, values=values))

    return at


def parameter_path(question: Question, rate: Rate, subject: Simulated) -> Path:
    """One size grows from beyond every other scale of the problem, and the rest stay."""
    model, setting = subject.model, subject.setting
    sizes = [parameter.symbol for parameter in model.parameters if parameter.is_size]
    followers = {s: value for s, value in question.fixed.items() if value.has(rate.variable)}
    if rate.point is not sp.oo or not (rate.variable in sizes or set(followers) & set(sizes)):
        raise Unmeasurable("A simulation can follow a limit only as a size tends to oo.")
    fixed_length = setting.matrices or (setting.spectrum and setting.spectrum.length)
    if fixed_length and (rate.variable == d or d in followers):
        raise Unmeasurable("An array fixes d, so d cannot grow.")
    start = _HEAD_START * math.ceil(_largest_scale(rate, subject, {rate.variable, *followers}))
    for value in followers.values():  # d = n/3 must stay whole
        start *= math.lcm(*(number.q for number in value.atoms(sp.Rational) if number.q < 100))

    def at(step: int) -> Theory:
        values = {**setting.values, rate.variable: sp.Integer(start * step)}
        values |= {symbol: value.xreplace(values) for symbol, value in followers.items()}
        if any(
            question.theory(a).xreplace(values) is sp.false for a in question.problem.assumptions
        ):
            raise Unmeasurable(f"The assumptions fail as {rate.variable} grows.")
        spectrum = subject.stated.spectrum and subject.stated.spectrum.at(values)
        return Theory(model, replace(setting, values=values, spectrum=spectrum))

    return at


def _largest_scale(rate: Rate, subject: Simulated, moving: set[sp.Symbol]) -> float:
    """The size below which some other number of the problem may still dominate."""
    setting, both = subject.setting, sp.Tuple(rate.left, rate.right)
    sizes = {parameter.symbol for parameter in subject.model.parameters if parameter.is_size}
    numbers = [
        setting.values[s] for s in (both.free_symbols | sizes) - moving if s in setting.values
    ]
    numbers += [number for side in both if needs_draws(side) for number in side.atoms(sp.Rational)]
    scale = max((abs(float(number)) for number in numbers if number.is_finite), default=1.0)
    if setting.spectrum and d not in moving and both.has(MatrixInverse, MatrixFunction, Measured):
        # A ridge matters until the samples outweigh it in the weakest direction.
        eigenvalues = setting.spectrum.arrays(int(setting.values[d]))[0]
        scale /= min(1.0, eigenvalues[eigenvalues > 0].min(initial=1.0))
    return max(scale, 1.0)


def leading_term(
    expression: sp.Expr, subject: Simulated, path: Path | None
) -> tuple[float, float] | None:
    """(c, p) with expression ~ c m^p along the path; None if that is not so, or not known.

    Without a path, it is the size ladder, on which only the theory's own matrices are kept.
    """
    if needs_draws(expression):
        return None
    bare = replace(subject, setting=replace(subject.setting, matrices={}))
    try:
        near, far = ((path or size_path(bare))(step)(expression) for step in _FAR)
    except Unmeasurable:
        return None
    if not (near * far > 0 and math.isfinite(far)):
        return None
    exponent = math.log(far / near) / math.log(_FAR[1] / _FAR[0])
    simple = round(exponent * 120) / 120
    # A logarithm would show as about 0.03, less a multiple of 1/120.
    is_power = abs(exponent - simple) < 1e-5
    return (far / float(_FAR[1]) ** simple, simple) if is_power else None
