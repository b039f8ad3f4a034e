"""`fit`: scaling laws fitted to a curve or to a table of runs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numeric.data.files import read_tables
from numeric.data.table import Table, table_of
from numeric.data.vectors import array_name, choose_vector
from numeric.fitting.laws import LawFit, fit_classical_law, fit_norm_law
from numeric.spectra.spectrum import Array
from proofs_checks.curves.result import Curve
from symbolic.core.errors import InputError, suggest

Runs: TypeAlias = str | os.PathLike[str] | Curve | Mapping[str, ArrayLike]

# Each law by name: its fit, and the cause that it has beside the number of samples.
_LAWS = {"norm": (fit_norm_law, "norm"), "classical": (fit_classical_law, "width")}
# A column is found by its symbol, in which case matters, or else by one of these words.
_COLUMNS = {
    "loss": ("R", ("loss", "risk", "test loss", "test error", "error")),
    "samples": ("n", ("samples", "sample size", "tokens")),
    "norm": ("N", ("norm", "capacity")),
    "width": ("p", ("width", "parameters", "params", "features")),
}


@dataclass(frozen=True, kw_only=True)
class Fits:
    """The fit of each law by name. `columns` says which column played each role."""

    laws: Mapping[str, LawFit]
    columns: Mapping[str, str]
    notes: tuple[str, ...] = ()

    def __getitem__(self, law: str) -> LawFit:
        return self.laws[law]


def fit(
    table: Runs,
    *,
    law: str | None = None,
    loss: str | None = None,
    samples: str | None = None,
    norm: str | None = None,
    width: str | None = None,
    confidence: float = 0.95,
) -> Fits:
    """Fit loss = A n^-a N^-b (`norm`), loss = A n^-a + B p^-b + C (`classical`), or both.

    `table` is a file, a `Curve` or columns by name. The other texts name its columns, by
    default R or loss, n, N and p. A size that has no column is taken to be constant.

    >>> runs = {"n": [10, 10, 40, 40], "N": [1, 9, 1, 9], "loss": [4, 12, 2, 6]}
    >>> round(fit(runs, law="norm")["norm"].parameters["a"].value, 6)
    0.5
    """
    if law is not None and law not in _LAWS:
        raise InputError(f"There is no law '{law}'.", suggest(law, _LAWS), "law")
    if not 0 < confidence < 1:
        raise InputError(
            f"{confidence} is not between 0 and 1.", "For 95%, give 0.95.", "confidence"
        )
    runs = _as_table(table)
    chosen = {"loss": loss, "samples": samples, "norm": norm, "width": width}
    columns = _roles(runs, chosen)
    laws, obstacles = {}, {}
    for name in [law] if law else _LAWS:
        fit_law, cause = _LAWS[name]
        try:
            values = [_positive(runs, columns.get(role)) for role in ("loss", "samples", cause)]
            laws[name] = fit_law(*values, confidence=confidence)
        except InputError as error:
            obstacles[name] = error
    if not laws:
        raise next(iter(obstacles.values()))
    return Fits(
        laws=laws,
        columns={role: runs.name(column) for role, column in columns.items()},
        notes=tuple(f"The {name} law was not fitted. {why}" for name, why in obstacles.items()),
    )


def _as_table(table: Runs) -> Table:
    if isinstance(table, str | os.PathLike):
        source, tables = str(table), read_tables(Path(table).expanduser())
        if len(tables) == 1:
            return tables[0]
        columns = {array_name(array): choose_vector([array]).values for array in tables}
    else:
        source = "table"
        columns = {str(name): table_of(table[name], str(name)).values for name in table}
    lengths = {len(column) for column in columns.values()}
    if len(lengths) != 1 or any(column.size != len(column) for column in columns.values()):
        rule = "The columns must be vectors of one length."
        raise InputError(rule, "Give one entry for each run in each column.", source)
    return Table(
        source=source,
        values=np.column_stack(list(columns.values())),
        rows=range(1, lengths.pop() + 1),
        names=tuple(columns),
    )


def _roles(table: Table, chosen: Mapping[str, str | None]) -> dict[str, int]:
    """The column of each role that has one. A column that the user named plays no other."""
    roles = {role: table.find(name) for role, name in chosen.items() if name is not None}
    for role, (symbol, words) in _COLUMNS.items():
        exact = [column for column, name in enumerate(table.names) if name == symbol]
        free = [column for column in exact or table.named(words) if column not in roles.values()]
        if role not in roles and len(free) > 1:
            rule = f"The file is ambiguous: any of {table.listing(free)} could be the {role}."
            raise InputError(rule, f"Choose with --{role}.", table.source)
        if role not in roles and free:
            roles[role] = free[0]
    if "loss" not in roles or len(roles) == 1:
        missing = "a size or the norm" if "loss" in roles else "the loss"
        fix = f"Name it with --loss, --samples, --norm or --width: {table.listing(table.columns)}."
        raise InputError(f"No column was recognised as {missing}.", fix, table.source)
    return {role: roles[role] for role in _COLUMNS if role in roles}


def _positive(table: Table, column: int | None) -> Array:
    if column is None:
        return np.ones(len(table.values))
    table.require_numbers([column])
    values = table.values[:, column]
    if values.min() <= 0:
        rule = f"{values.min():g} is not positive, so no power law passes through it."
        raise InputError(rule, "Delete the row.", table.place(int(values.argmin()), column))
    return values
