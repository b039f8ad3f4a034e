"""Tables of inputs and labels: from a file, from arrays, or built in."""

import os
import re
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numeric.data.files import read_tables
from numeric.data.table import Table, table_of
from numeric.data.vectors import array_name, choose_vector, find_array, vector_of
from numeric.spectra.spectrum import Array
from symbolic.core.errors import InputError, suggest

Data: TypeAlias = str | os.PathLike[str] | tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """One row of `inputs` for each label. `notes` say what was left out or changed."""

    name: str
    inputs: Array
    labels: Array
    notes: tuple[str, ...] = ()

    def standardized(self) -> "Dataset":
        """Inputs of mean 0 and variance 1, and labels of mean 0: the models have no intercept."""
        inputs = self.inputs - self.inputs.mean(axis=0)
        varies = np.ptp(self.inputs, axis=0) > 0
        spread = np.sqrt(np.einsum("ij,ij->j", inputs, inputs) / len(inputs))
        inputs *= np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        return replace(self, inputs=inputs, labels=self.labels - self.labels.mean())


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    pixels, digit = load_digits(return_X_y=True)
    # Uncentred, the images lie in a narrow cone, and many ReLU features vanish on nearly all.
    inputs = (pixels - pixels.mean(axis=0)) / 16
    note = "The inputs are the 64 pixels over 16 and the label is the digit, all centred."
    return Dataset(name="digits", inputs=inputs, labels=digit - digit.mean(), notes=(note,))


def _gaussian() -> Dataset:
    inputs = np.random.default_rng(0).standard_normal((2000, 20))
    labels = inputs[:, 0] + np.abs(inputs[:, 1])
    note = "Inputs are 2,000 standard normal points in 20 dimensions; the label is x1 + |x2|."
    return Dataset(name="gaussian", inputs=inputs, labels=labels, notes=(note,))


_BUILT_IN = {"digits": _digits, "gaussian": _gaussian}


def load_dataset(data: Data, *, target_column: str | None = None) -> Dataset:
    """A built-in table by name, a pair (inputs, labels), or a file with its `target_column`.

    >>> load_dataset("gaussian").inputs.shape
    (2000, 20)
    """
    if isinstance(data, tuple):
        return _from_arrays(*data)
    if isinstance(data, str) and data in _BUILT_IN:
        if target_column is not None:
            rule = f"The built-in table '{data}' has its own labels."
            raise InputError(rule, "Leave the target column out.", "target column")
        return _BUILT_IN[data]()
    if not isinstance(data, str | os.PathLike):
        fix = "Give a path, the name of a built-in table, or a tuple (inputs, labels)."
        raise InputError(f"A {type(data).__name__} is not a table of data.", fix, "data")
    path = Path(os.path.expanduser(data))
    if not path.suffix and not os.path.exists(path):
        raise InputError(f"'{data}' is no file or built-in table.", suggest(str(data), _BUILT_IN))
    tables = read_tables(path)
    if target_column is None:
        first = tables[0]
        choices = ", ".join(map(array_name, tables)) if tables[1:] else first.listing(first.columns)
        fix = f"Name it with --target-column: {choices}."
        raise InputError("Which column holds the labels?", fix, str(path))
    if len(tables) == 1:
        return _from_columns(tables[0], tables[0].find(target_column))
    return _from_archive(tables, target_column, str(path))


def _from_arrays(inputs: ArrayLike, labels: ArrayLike) -> Dataset:
    return _paired(table_of(inputs, "inputs"), vector_of(labels, "labels").values, "data")


def _from_archive(tables: list[Table], key: str, name: str) -> Dataset:
    target = find_array(tables, key)
    labels = choose_vector([target]).values
    others = [table for table in tables if table is not target]
    matching = [table for table in others if len(table.values) == len(labels)] or others
    if len(matching) > 1 and all(table.width == 1 for table in matching):
        columns = np.hstack(
            [table.values for table in matching if len(table.values) == len(labels)]
        )
        return _paired(table_of(columns, name), labels, name)
    matrices = [table for table in matching if table.width > 1] or matching
    if len(matrices) > 1:
        keys = ", ".join(map(array_name, matrices))
        rule = f"The file is ambiguous: any of {keys} could be the inputs."
        raise InputError(rule, "Save only the inputs and the labels.", name)
    return _paired(matrices[0], labels, name)


def _paired(inputs: Table, labels: Array, name: str) -> Dataset:
    if len(inputs.values) != len(labels):
        rule = f"The lengths differ: {len(inputs.values)} rows of inputs and {len(labels)} labels."
        raise InputError(rule, "Give one label for each row.", inputs.source)
    inputs.require_numbers(inputs.columns)
    return Dataset(name=name, inputs=inputs.values, labels=labels)


def _row_names(table: Table) -> list[int]:
    """The columns that the header marks as an index, which may be shuffled and have gaps."""
    unnamed = takewhile(lambda name: re.fullmatch(r"#?|Unnamed: [\d.]+", name), table.names)
    whole = [c for c in table.named(["index", "idx"]) if (table.values[:, c] % 1 == 0).all()]
    distinct = [c for c in whole if len(np.unique(table.values[:, c])) == len(table.values)]
    return [*range(len(list(unnamed))), *table.named(["id"]), *distinct]


def _from_columns(table: Table, target: int) -> Dataset:
    text = [column for column in table.first_text if table.is_text(column)]
    numbering = [table.index_column(), *_row_names(table)]
    left_out = [c for c in table.columns if c != target and (c in text or c in numbering)]
    used = [column for column in table.columns if column != target and column not in left_out]
    table.require_numbers(sorted([target, *used]))
    if not used:
        raise InputError("The table has no column of inputs beside the labels.", where=table.source)
    note = f"Left out, as text or row numbers: column {table.listing(left_out)}."
    return Dataset(
        name=table.source,
        inputs=table.values.take(used, axis=1),
        labels=table.values[:, target].copy(),
        notes=(note,) if left_out else (),
    )
