"""Ways for a variable to approach a point, each as a function of a time that tends to infinity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp

from symbolic.asymptotics.cases import Case
from symbolic.asymptotics.expansion import deepening
from symbolic.core.nodes import Abs, Sign

_LONGEST_PERIOD = 12
# Inside a limit the variable may be taken this far out, or one over this close to its point.
_NEARNESS = 1000


@dataclass(frozen=True)
class Path:
    """`variable` is `position`, an expression in the positive symbol `time`."""

    variable: sp.Symbol
    position: sp.Expr
    time: sp.Symbol

    @staticmethod
    def to(variable: sp.Symbol, point: sp.Expr, side: int = 1) -> "Path":
        """All the way to `point`: from above if `side` is 1, from below if it is -1."""
        whole = {"integer": True} if variable.is_integer and point.is_infinite else {}
        time = sp.Dummy(variable.name, positive=True, **whole)
        position = Sign(point) * time if point.is_infinite else point + side / time
        return Path(variable, position, time)

    def along(self, expression: sp.Basic) -> sp.Basic:
        return expression.xreplace({self.variable: self.position})

    def time_at(self, value: sp.Expr) -> sp.Expr:
        """The time at which a direct path is at `value`."""
        offset, motion = self.position.as_independent(self.time, as_Add=True)
        scale, power = motion.as_coeff_exponent(self.time)
        return ((value - offset) / scale) ** (1 / power)

    def residues(self, expression: sp.Basic, case: Case | None = None) -> list["Path"]:
        """Paths that together cover this one, on which (-1)^n and floor(n/2) are smooth."""
        moved = self.along(expression)
        powers = (p for p in moved.atoms(sp.Pow) if p.exp.has(self.time) and p.exp.is_integer)
        rates = [
            p.exp / 2
            for p in powers
            if p.base.is_negative
            or (case and not p.base.has(self.time) and -1 in case.signs(p.base))
        ]
        rates += [wave.args[0] / (2 * sp.pi) for wave in moved.atoms(sp.sin, sp.cos)]
        rates += [step.args[0] for step in moved.atoms(sp.floor, sp.ceiling)]
        slopes = (rate.diff(self.time) for rate in rates if rate.is_polynomial(self.time))
        period = sp.ilcm(1, 1, *(slope.q for slope in slopes if slope.is_Rational))
        if not self.time.is_integer or period > _LONGEST_PERIOD:
            return [self]
        return [self._timed(period * self.time + rest, self.time) for rest in range(period)]

    def probes(self, expression: sp.Basic) -> Iterator["Path"]:
        """Sequences on this path along which one oscillation stands still."""
        if self.time.is_integer:
            return
        count = sp.Dummy("m", integer=True, positive=True)
        moved = self.along(expression)
        for wave in sorted(moved.atoms(sp.sin, sp.cos, sp.floor, sp.ceiling), key=str):
            motion = wave.args[0].as_independent(self.time, as_Add=True)[1]
            scale, power = motion.as_coeff_exponent(self.time)
            if scale.is_number and scale != 0 and power.is_positive:
                period = 2 * sp.pi if isinstance(wave, sp.sin | sp.cos) else 1
                for quarter in range(4):
                    phase = period * count + sp.Rational(quarter, 4) * period
                    yield self._timed((phase / Abs(scale)) ** (1 / power), count)

    def _timed(self, time: sp.Expr, new_time: sp.Symbol) -> "Path":
        return Path(self.variable, self.position.xreplace({self.time: time}), new_time)


def approaching(case: Case, variable: sp.Symbol, point: sp.Expr) -> Case:
    """The case as seen from inside a limit: signs that involve `variable` are eventual ones."""
    path = Path.to(variable, point)

    def eventual_sign(quantity: sp.Expr) -> int:
        return deepening(path.time, case, lambda of: of.sign(of(path.along(quantity))))

    if point.is_infinite:
        near = [Sign(point) * variable > _NEARNESS]
    else:
        near = [variable > point, (variable - point) * _NEARNESS < 1]
    return replace(case.within(variable, *near), moving={**case.moving, variable: eventual_sign})


def limit_along(expression: sp.Expr, path: Path, case: Case) -> sp.Expr:
    return deepening(path.time, case, lambda of: of.destination(of(path.along(expression))))
