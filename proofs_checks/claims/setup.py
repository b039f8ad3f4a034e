"""Everything under which a text is read: the model, lets, assumptions, spectrum and data."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from numbers import Number
from pathlib import Path
from typing import Any, TypedDict

from numeric.precision_lock import sole_use_of_flint
from proofs_checks.claims.text_files import macros_file, read_text
from symbolic.core.errors import InputError, located, suggest

DESIGNS = ("gaussian", "rademacher", "uniform")
CONVENTIONS = TOTAL, PER_SAMPLE = ("total", "per-sample")


class SetupOptions(TypedDict, total=False):
    """The keyword arguments that the public functions share. See `Setup`."""

    model: Any
    convention: str
    let: Mapping[str, Any]
    assume: str | Sequence[Any]
    integers: str | Sequence[str]
    declare: str | Sequence[str]
    spectrum: Any
    target: Any
    design: str
    macros: str | os.PathLike[str]
    estimator: str | None
    designs: Mapping[str, str]
    matrices: Mapping[str, Any]
    data: Any
    target_column: str | None
    activation: Any
    pool: int | None
    standardize: bool


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The shared options as plain data.

    `model` is a built-in model's name or a user's model. `spectrum` and `target` are formulas
    in k, paths (relative to `folder`) or arrays. `design` is the law of a design's entries.
    `convention` says whether lam stands beside X'X or beside X'X/n.
    `read_from` holds the files that were read to make it.
    """

    model: Any = None
    convention: str = TOTAL
    let: Mapping[str, str] = field(default_factory=dict)
    assume: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    declare: tuple[str, ...] = ()
    spectrum: Any = None
    target: Any = None
    design: str = "gaussian"
    macros: str = ""
    estimator: str | None = None
    designs: Mapping[str, str] = field(default_factory=dict)
    matrices: Mapping[str, Any] = field(default_factory=dict)
    data: Any = None
    target_column: str | None = None
    activation: Any = None
    pool: int | None = None
    standardize: bool = False
    folder: Path = field(default_factory=Path.cwd)
    read_from: tuple[Path, ...] = ()

    @staticmethod
    def of(options: Mapping[str, Any]) -> "Setup":
        """The setup from keyword arguments or a file's keys, with their types checked."""
        given = {key: value for key, value in options.items() if value is not None}
        for key in given.keys() - {f.name for f in fields(Setup)}:
            raise InputError(
                f"'{key}' is not an option.", suggest(key, SetupOptions.__annotations__)
            )
        for key in given.keys() & {"let", "designs", "matrices"}:
            if not isinstance(given[key], Mapping):
                raise InputError("This must be a table.", f'Write {key} = {{ x = "..." }}.', key)
        for key in given.keys() & {"let", "designs"}:
            given[key] = {str(k): as_text(v, f"{key} {k}") for k, v in given[key].items()}
        for key in given.keys() & {"assume", "integers", "declare"}:
            given[key] = texts(given[key], key)
        if path := macros_file(given.get("macros"), given.get("folder", Path())):
            with located("macros"):
                # An old preamble may have comments in another encoding.
                given["macros"] = read_text(path, errors="replace")
            given["read_from"] = (*given.get("read_from", ()), path.absolute())
        for key in given.keys() & {"convention", "design", "macros", "estimator", "target_column"}:
            if not isinstance(given[key], str):
                raise InputError("This must be text.", "Put it in quotes.", key)
        for key in given.keys() & {"spectrum", "target"}:
            if isinstance(given[key], Number) or _is_sympy(given[key]):
                given[key] = as_text(given[key], key)
        for key, choices in {"design": DESIGNS, "convention": CONVENTIONS}.items():
            if (choice := given.get(key, choices[0])) not in choices:
                raise InputError(f"There is no {key} '{choice}'.", suggest(choice, choices), key)
        return Setup(**given)

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that no output may replace."""
        return files_named(vars(self), self.folder)

    @property
    def model_name(self) -> str | None:
        if self.model is None or isinstance(self.model, str):
            return self.model
        return str(self.model.theory.name)


def files_named(options: Mapping[str, Any], folder: Path = Path()) -> tuple[Path, ...]:
    """The existing files that options were read from or name, whole or as FILE:COLUMN."""
    values = [options.get(key) for key in ("spectrum", "target", "data", "macros")]
    values += options.get("read_from", ())
    if isinstance(matrices := options.get("matrices"), Mapping):
        values += matrices.values()
    names = (os.path.expanduser(v) for v in values if isinstance(v, str | os.PathLike))
    paths = (folder / part for name in names for part in (name, name.rpartition(":")[0]))
    return tuple(filter(os.path.isfile, paths))


def _is_sympy(value: object) -> bool:
    return hasattr(value, "free_symbols")


def as_text(value: object, where: str) -> str:
    """Text of the claim language, from text, a number or a sympy object."""
    if isinstance(value, str):
        return value
    if _is_sympy(value):
        from symbolic.printing.from_sympy import expression_text

        with sole_use_of_flint():
            return expression_text(value)
    if isinstance(value, Number) and not isinstance(value, bool | complex) and value == value:
        return {math.inf: "oo", -math.inf: "-oo"}.get(value, str(value))  # type: ignore[call-overload,no-any-return]
    raise InputError(
        f"{value!r} is neither a formula nor a number.", 'Write it as text, such as "x > 0".', where
    )


def with_facts_of(setup: Setup, *values: object) -> Setup:
    """The setup, assuming what sympy objects say of their symbols: a sort, sign or being whole."""
    parts = [part for v in values for part in (v if isinstance(v, list | tuple) else [v])]
    symbols: list[Any] = sorted({s for p in parts for s in getattr(p, "free_symbols", ())}, key=str)
    signs = {
        "positive": ">",
        "negative": "<",
        "nonnegative": ">=",
        "nonpositive": "<=",
        "nonzero": "!=",
    }
    assume, integers = list(setup.assume), list(setup.integers)
    declare = list(setup.declare)
    for part in filter(_is_sympy, parts):
        declare += _sorts_in(part)
    for symbol in symbols:
        if symbol.is_Matrix or not symbol.is_commutative or getattr(symbol, "is_Indexed", False):
            continue
        name = as_text(symbol, "claim")
        # A sequence's sign is on its label, and holds for every term.
        is_label = f"{name}: sequence" in declare
        subject, scope = (f"{name}[i]", " for all i") if is_label else (name, "")
        known = (
            f"{subject} {sign} 0{scope}"
            for fact, sign in signs.items()
            if symbol.assumptions0.get(fact)
        )
        assume += islice(known, 1)
        integers += [name] if symbol.is_integer and not is_label else []
    declared = tuple(dict.fromkeys(declare))
    return replace(setup, assume=tuple(assume), integers=tuple(integers), declare=declared)


def _sorts_in(expression: Any) -> Iterator[str]:
    import sympy as sp

    for matrix in sp.ordered(expression.atoms(sp.MatrixSymbol)):
        rows, columns = (as_text(size, "claim") for size in matrix.shape)
        shape = f"vector({rows})" if columns == "1" else f"matrix({rows}, {columns})"
        yield f"{matrix.name}: {shape}"
    for symbol in sp.ordered(expression.atoms(sp.Symbol)):
        yield from [] if symbol.is_commutative else [f"{symbol.name}: matrix"]
    for term in sp.ordered(expression.atoms(sp.Indexed)):
        yield f"{term.base.label}: sequence"


def texts(values: object, where: str) -> tuple[str, ...]:
    """A list of texts; a single one may stand for the list."""
    if isinstance(values, Mapping):
        raise InputError("This must be a list.", f'Write {where} = ["..."].', where)
    many = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(as_text(value, where) for value in (values if many else [values]))  # type: ignore[attr-defined]
