"""Columns of a finished table, as the data of a figure."""

from collections.abc import Mapping, Sequence

import numpy as np

from numeric.figures.data import Axis, Line, Plot
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError, suggest


def plot_of_columns(
    columns: Mapping[str, Array], names: Sequence[str], axis: Axis, each: str | None
) -> Plot:
    """A curve for each value in the column `each`. A column `R_sim` gives the points of `R`."""
    for name in (*names, axis.name):
        if name not in columns:
            raise InputError(f"There is no column '{name}'.", suggest(str(name), columns))
    places = columns[axis.name]
    family = columns[each] if each else np.zeros(len(places))
    simulated = [name for name in names if f"{name}_sim" in columns]
    lines = []
    for member in dict.fromkeys(family.tolist()):
        rows = family == member
        lines.append(
            Line(
                label=f"{each} = {member:g}" if each else "",
                places=places[rows],
                regimes=np.zeros(rows.sum()),
                has_pole=False,
                theory={name: columns[name][rows] for name in names},
                mean={name: columns[f"{name}_sim"][rows] for name in simulated},
                stderr={name: columns[f"{name}_stderr"][rows] for name in simulated},
            )
        )
    axis = Axis(name=axis.name, is_logarithmic=axis.is_logarithmic and not (places <= 0).any())
    return Plot(axis=axis, lines=tuple(lines), expressions=tuple(names))
