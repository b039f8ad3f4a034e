"""Claims files: TOML with one [[claim]] table for each claim. They hold data, never code."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import fields, replace
from decimal import Decimal
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from proofs_checks.claims.claim import Claim
from proofs_checks.claims.escapes import require_no_lost_command, with_escapes_marked
from proofs_checks.claims.setup import Setup, files_named, texts
from proofs_checks.claims.text_files import read_text
from symbolic.core.errors import InputError, located, suggest

FORMAT = 1
SUFFIX = ".claims.toml"

Table = Mapping[str, Any]

_TEXT_KEYS = ("name", "claim", "formula", "model", "expect", "source", "note")
_NOT_IN_FILES = (
    "data",
    "target_column",
    "activation",
    "pool",
    "standardize",
    "folder",
    "read_from",
)
_SETUP_KEYS = tuple(key.name for key in fields(Setup) if key.name not in _NOT_IN_FILES)
_ABOUT_KEYS = ("expect", "source", "note")
_CLAIM_KEYS = ("name", "claim", "steps", *_ABOUT_KEYS, *_SETUP_KEYS)
_FORMULA_KEYS = ("name", "formula", "source", "note", *_SETUP_KEYS)
_FILE_KEYS = ("claim", "formula", "format", *_ABOUT_KEYS, *_SETUP_KEYS)
_HEADER = re.compile(r"^[ \t]*\[\[\s*claim\s*\]\]", re.MULTILINE)


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """A TOML file's content, with decimals kept exact, and its text."""
    text = read_text(path)
    try:
        return tomllib.loads(text, parse_float=Decimal), text
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is not valid TOML: {error}.",
            _likely_fix(text, str(error)),
            str(path),
        ) from None


def require_format(version: object, known: int) -> None:
    if version == known:
        return
    if isinstance(version, int) and version > known:
        rule = f"This file has format {version}, and this release reads format {known}."
        raise InputError(rule, "Upgrade phicurve.")
    rule = "It must be a number." if isinstance(version, str) else f"There is no format {version}."
    raise InputError(rule, f"Write format = {known}, without quotes.", "format")


def _likely_fix(text: str, message: str) -> str:
    """Name what an editor or a web page tends to leave at the place of a TOML error."""
    place = re.search(r"line (\d+), column (\d+)", message)
    found = place and text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    if found == "`":
        return "Remove the Markdown fence."
    if found and not found.isascii():
        return f"Retype the {unicodedata.name(found, 'character').lower()} there as plain text."
    return "Put text in straight quotes, and LaTeX in 'single quotes'."


class NamedFormula(NamedTuple):
    name: str
    text: str
    setup: Setup


def read_claims(path: Path) -> tuple[Claim, ...]:
    """The claims of a file. One that cannot be read keeps its place, with a `fault`."""
    return read_file(path)[0]


def read_file(path: Path) -> tuple[tuple[Claim, ...], tuple[NamedFormula, ...]]:
    """The claims of a file, and the named formulas that a snapshot records."""
    document, text = read_toml(path)
    with located(str(path)):
        _require_layout(document)
        marked = with_escapes_marked(text) or document
        shared = _shared_setup(document, marked, path)
        formulas = _formulas(document.get("formula", []), marked.get("formula", []), shared)
    tables = document.get("claim", [])
    starts = [0, *(header.start() for header in _HEADER.finditer(text))]
    lines = [1 + n for n in accumulate(text.count("\n", *span) for span in pairwise(starts))]
    defaults = {key: document[key] for key in _ABOUT_KEYS if key in document}
    claims: dict[str, Claim] = {}
    for index, table in enumerate(tables):
        where = f"line {lines[index]}" if len(lines) == len(tables) else f"claim {index + 1}"
        place = f"{path}, {where}"
        name = str(table.get("name") or f"{path.name.removesuffix('.toml')}-{index + 1}")
        try:
            if name in claims:
                taken, name = name, f"{name}-{index + 1}"
                raise InputError(f"The name '{taken}' is used twice.", "Rename one of the claims.")
            setup = _setup(table, marked["claim"][index], _CLAIM_KEYS, shared)
            claims[name] = _claim({**defaults, **table}, name, place, setup)
        except InputError as error:
            fault = str(error.inside(place))
            claims[name] = Claim(name=name, steps=(), setup=shared, place=place, fault=fault)
    return tuple(claims.values()), formulas


def _require_layout(document: Table) -> None:
    require_format(document.get("format", FORMAT), FORMAT)
    for key in document.keys() - set(_FILE_KEYS):
        fix = "Put it under a [[claim]] line." if key in _CLAIM_KEYS else suggest(key, _FILE_KEYS)
        raise InputError(f"'{key}' is not a key of a claims file.", fix)
    for key in ("claim", "formula"):
        tables = document.get(key, [])
        if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise InputError(f"'{key}' must be a list of tables.", f"Begin each with [[{key}]].")
    if not (document.get("claim") or document.get("formula")):
        raise InputError("The file holds no claims.", "Begin each with a line [[claim]].")


def _shared_setup(document: Table, marked: Table, path: Path) -> Setup:
    """What the top of the file sets. It also knows every file that any of the tables names."""
    folder = path.parent.absolute()
    tables = (*document.get("claim", ()), *document.get("formula", ()))
    named = dict.fromkeys(
        file for table in tables for file in files_named({**table, "read_from": ()}, folder)
    )
    top = {key: document[key] for key in (*_ABOUT_KEYS, *_SETUP_KEYS) if key in document}
    return _setup(
        top, marked, _FILE_KEYS, Setup(folder=folder, read_from=(path.absolute(), *named))
    )


def _formulas(tables: list[Table], marked: list[Table], shared: Setup) -> tuple[NamedFormula, ...]:
    formulas: dict[str, NamedFormula] = {}
    for number, table in enumerate(tables, start=1):
        try:
            setup = _setup(table, marked[number - 1], _FORMULA_KEYS, shared)
            if not {"name", "formula"} <= table.keys() or table["name"] in formulas:
                raise InputError("It needs a formula and a name of its own.", "Give both keys.")
        except InputError as error:
            raise error.inside(f"formula {number}") from None
        formulas[table["name"]] = NamedFormula(table["name"], table["formula"], setup)
    return tuple(formulas.values())


def _claim(table: Table, name: str, place: str, setup: Setup) -> Claim:
    if ("claim" in table) == ("steps" in table):
        raise InputError("A claim needs either 'claim' or 'steps'.", "Give exactly one of them.")
    return Claim(
        name=name,
        steps=texts(table.get("steps", table.get("claim")), "steps"),
        setup=setup,
        place=place,
        **{key: table[key] for key in _ABOUT_KEYS if key in table},
    )


def _setup(table: Table, marked: Table, allowed: tuple[str, ...], shared: Setup) -> Setup:
    """The table's setup on top of the file's, once every key has been found valid."""
    for key, value in table.items():
        if key not in allowed:
            raise InputError(f"'{key}' is not a key here.", suggest(key, allowed))
        if key in _TEXT_KEYS and not isinstance(value, str):
            raise InputError("This must be text.", "Put it in quotes.", key)
    require_no_lost_command("macros", marked.get("macros"))
    given = {key: table[key] for key in _SETUP_KEYS if key in table}
    own = Setup.of({**given, "folder": shared.folder, "read_from": shared.read_from})
    setup = replace(shared, **{key: _merged(key, shared, own) for key in given})
    for key in table:
        require_no_lost_command(key, marked[key], setup.macros)
    return setup


def _merged(key: str, shared: Setup, own: Setup) -> Any:
    """Lists, tables and macros add to the file's. Any other value takes its place."""
    first, second = getattr(shared, key), getattr(own, key)
    if key == "macros":
        return f"{first}\n{second}".strip()
    if isinstance(first, tuple):
        return (*first, *(item for item in second if item not in first))
    return {**first, **second} if isinstance(first, dict) and isinstance(second, dict) else second
