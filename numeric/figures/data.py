"""What a figure shows, as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

from numeric.spectra.spectrum import Array


@dataclass(frozen=True, kw_only=True)
class Axis:
    name: str
    is_logarithmic: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    """One curve of a family: quantities by name at `places` on the axis, nan where unknown.

    `regimes` is -1 below the interpolation threshold, 1 above, and 0 on it or if there is none.
    """

    label: str
    places: Array
    regimes: Array
    has_pole: bool
    theory: Mapping[str, Array]
    mean: Mapping[str, Array]
    stderr: Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Reference:
    """A limiting curve in the plane of norm and risk."""

    label: str
    norm: Array
    risk: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Plot:
    """The curves, and the `expressions` among their quantities that the user asked for."""

    axis: Axis
    lines: tuple[Line, ...]
    expressions: tuple[str, ...]
    references: tuple[Reference, ...] = ()
