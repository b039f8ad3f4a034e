"""Snapshot files: TOML that people can read and review in a diff."""

from dataclasses import MISSING, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import tomli_w

from numeric.files import write_atomically
from proofs_checks.claims.files import read_toml, require_format
from proofs_checks.kernel.checks import Verdict
from symbolic.core.errors import InputError, located

FORMAT = 1
SUFFIX = ".snapshot.toml"
_HEADER = "# A phicurve snapshot. To change it, run `phicurve snapshot --update`.\n"


@dataclass(frozen=True, kw_only=True)
class ReferenceValue:
    """A value at a point, which may also name a spectrum and a target."""

    at: dict[str, str]
    value: str


@dataclass(frozen=True, kw_only=True)
class RecordedFormula:
    """`meaning` is the formula with abbreviations put in; `setup` is what it is read under."""

    name: str
    written: str
    meaning: str
    setup: dict[str, Any] = field(default_factory=dict)
    reference: tuple[ReferenceValue, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RecordedClaim:
    name: str
    statement: str
    verdict: str


@dataclass(frozen=True, kw_only=True)
class Record:
    """`source` is the claims file that it was made from, relative to the snapshot."""

    source: str = ""
    formulas: tuple[RecordedFormula, ...] = ()
    claims: tuple[RecordedClaim, ...] = ()


Part = TypeVar("Part", ReferenceValue, RecordedFormula, RecordedClaim, Record)


def write_record(path: Path, record: Record) -> None:
    tables = [("formula", entry) for entry in record.formulas] + [
        ("claim", c) for c in record.claims
    ]
    parts = [
        tomli_w.dumps({"format": FORMAT} | ({"source": record.source} if record.source else {}))
    ]
    for key, entry in tables:
        lines = (f"{name} = {_inline(value)}\n" for name, value in asdict(entry).items() if value)
        parts.append(f"[[{key}]]\n{''.join(lines)}")
    write_atomically(path, (_HEADER + "\n".join(parts)).encode())


def _inline(value: Any, depth: int = 0) -> str:
    """A value on one line, except that each reference value gets a line of its own."""
    if isinstance(value, dict):
        pairs = (f"{_key(key)} = {_inline(part, depth + 1)}" for key, part in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        items = [_inline(part, depth + 1) for part in value]
        return (
            f"[{', '.join(items)}]"
            if depth
            else "[\n" + "".join(f"    {i},\n" for i in items) + "]"
        )
    return tomli_w.dumps({"v": value}).removeprefix("v = ").rstrip("\n")


def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def read_record(path: Path) -> Record:
    if not path.exists():
        raise InputError("There is no snapshot here.", "Record one with --update.", str(path))
    document, _ = read_toml(path)
    if "format" not in document:
        raise InputError("This is not a snapshot: it has no format.", "Check the path.", str(path))
    with located(str(path)):
        require_format(document.pop("format"), FORMAT)
    try:
        formulas = []
        for entry in document.pop("formula", ()):
            values = tuple(_made(ReferenceValue, r) for r in entry.get("reference", ()))
            formulas.append(_made(RecordedFormula, {**entry, "reference": values}))
        claims = tuple(_made(RecordedClaim, entry) for entry in document.pop("claim", ()))
        for claim in claims:
            Verdict(claim.verdict)
        return _made(Record, {**document, "formulas": tuple(formulas), "claims": claims})
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"The snapshot is damaged: {error}.",
            "Restore it from version control, or record it again with --update.",
            str(path),
        ) from None


def _made(kind: type[Part], table: dict[str, Any]) -> Part:
    known = {each.name: each for each in fields(kind)}
    for key in table.keys() - known.keys():
        raise ValueError(f"'{key}' is not a key here")
    for key, each in known.items():
        if key not in table and each.default is each.default_factory is MISSING:
            raise ValueError(f"an entry has no '{key}'")
        if each.type is str and not isinstance(table.get(key, ""), str):
            raise ValueError(f"'{key}' is not in quotes")
    return kind(**table)


def names_a_source(path: Path) -> bool:
    """Whether the snapshot can be checked on its own. A damaged one can: it fails."""
    try:
        return bool(read_record(path).source)
    except InputError:
        return True


def require_replaceable(path: Path) -> None:
    """Only a snapshot may be replaced by one. A damaged one is known by its name."""
    if (
        not path.is_file()
        or not path.stat().st_size
        or path.resolve().name.lower().endswith(SUFFIX)
    ):
        return
    try:
        read_record(path)
    except InputError:
        raise InputError(
            f"The snapshot would overwrite {path}, which is not a snapshot.", "Give another path."
        ) from None
