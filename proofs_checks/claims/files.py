"""Claims files: TOML with one [[claim]] table for each claim. They hold data, never code."""

import codecs
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from proofs_checks.claims.claim import Claim
from proofs_checks.claims.setup import Setup, texts
from symbolic.core.errors import InputError, suggest

FORMAT = 1
SUFFIX = ".claims.toml"
MAX_FILE_BYTES = 20_000_000

_TEXT_KEYS = ("name", "claim", "formula", "model", "expect", "source", "note")
_SETUP_KEYS = (
    *("model", "let", "assume", "integers", "spectrum", "target", "design", "macros"),
    *("estimator", "designs", "matrices"),
)
_CLAIM_KEYS = ("name", "claim", "steps", "expect", "source", "note", *_SETUP_KEYS)
_FORMULA_KEYS = ("name", "formula", "source", "note", *_SETUP_KEYS)
_FILE_KEYS = ("claim", "formula", "format", "macros", "let")
_HEADER = re.compile(r"^[ \t]*\[\[\s*claim\s*\]\]", re.MULTILINE)
# In "..." TOML reads the \b of \beta, the \f of \frac and so on as control characters.
_EATEN_COMMAND = re.compile(r"[\b\f]|\t(?:heta|au|imes|op|ext|ilde|frac)|\r(?:ho|ight|angle)")


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """A TOML file's content, with decimals kept exact, and its text."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            limit = f"The file is larger than {MAX_FILE_BYTES // 10**6} MB."
            raise InputError(limit, "Split it, or keep long spectra in .npy files.", str(path))
        raw = path.read_bytes()
        wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = re.sub(r"\r\n?", "\n", raw.decode("utf-16" if wide else "utf-8-sig"))
        return tomllib.loads(text, parse_float=Decimal), text
    except OSError as error:
        raise InputError(
            f"Cannot read it: {error.strerror}.", "Check the path.", str(path)
        ) from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(
            "The file is not UTF-8.", "Save it as UTF-8.", f"{path}, line {line}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is not valid TOML: {error}.",
            _likely_fix(text, str(error)),
            str(path),
        ) from None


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
    try:
        _require_layout(document)
        keys = {key: document.get(key) for key in ("macros", "let")}
        shared = Setup.of({**keys, "folder": path.parent.absolute()})
        formulas = _formulas(document.get("formula", []), shared)
    except InputError as error:
        raise error.inside(str(path)) from None
    tables = document.get("claim", [])
    lines = [text.count("\n", 0, header.start()) + 1 for header in _HEADER.finditer(text)]
    claims: dict[str, Claim] = {}
    for index, table in enumerate(tables):
        where = f"line {lines[index]}" if len(lines) == len(tables) else f"claim {index + 1}"
        place = f"{path}, {where}"
        name = str(table.get("name") or f"{path.name.removesuffix('.toml')}-{index + 1}")
        try:
            if name in claims:
                taken, name = name, f"{name}-{index + 1}"
                raise InputError(f"The name '{taken}' is used twice.", "Rename one of the claims.")
            claims[name] = _claim(table, name, place, shared)
        except InputError as error:
            claims[name] = Claim(name=name, steps=(), place=place, fault=str(error.inside(place)))
    return tuple(claims.values()), formulas


def _require_layout(document: Mapping[str, Any]) -> None:
    version = document.get("format", FORMAT)
    if version != FORMAT:
        raise InputError(
            f"This file has format {version!r}, and this release reads format {FORMAT}.",
            "Upgrade phicurve.",
        )
    for key in document.keys() - set(_FILE_KEYS):
        fix = "Put it under a [[claim]] line." if key in _CLAIM_KEYS else suggest(key, _FILE_KEYS)
        raise InputError(f"'{key}' is not a key of a claims file.", fix)
    for key in ("claim", "formula"):
        tables = document.get(key, [])
        if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise InputError(f"'{key}' must be a list of tables.", f"Begin each with [[{key}]].")
    if not (document.get("claim") or document.get("formula")):
        raise InputError("The file holds no claims.", "Begin each with a line [[claim]].")


def _formulas(tables: list[dict[str, Any]], shared: Setup) -> tuple[NamedFormula, ...]:
    formulas: dict[str, NamedFormula] = {}
    for number, table in enumerate(tables, start=1):
        try:
            setup = _setup(table, _FORMULA_KEYS, shared)
            if not {"name", "formula"} <= table.keys() or table["name"] in formulas:
                raise InputError("It needs a formula and a name of its own.", "Give both keys.")
        except InputError as error:
            raise error.inside(f"formula {number}") from None
        formulas[table["name"]] = NamedFormula(table["name"], table["formula"], setup)
    return tuple(formulas.values())


def _claim(table: Mapping[str, Any], name: str, place: str, shared: Setup) -> Claim:
    setup = _setup(table, _CLAIM_KEYS, shared)
    if ("claim" in table) == ("steps" in table):
        raise InputError("A claim needs either 'claim' or 'steps'.", "Give exactly one of them.")
    return Claim(
        name=name,
        steps=texts(table.get("steps", table.get("claim")), "steps"),
        setup=setup,
        place=place,
        **{key: table[key] for key in ("expect", "source", "note") if key in table},
    )


def _setup(table: Mapping[str, Any], allowed: tuple[str, ...], shared: Setup) -> Setup:
    """The table's setup on top of the file's, once every key has been found valid."""
    for key, value in table.items():
        if key not in allowed:
            raise InputError(f"'{key}' is not a key here.", suggest(key, allowed))
        if key in _TEXT_KEYS and not isinstance(value, str):
            raise InputError("This must be text.", "Put it in quotes.", key)
        if any(_EATEN_COMMAND.search(text) for text in _strings(value)):
            raise InputError(
                'Inside "double quotes" TOML has turned a backslash into a control character.',
                "Put LaTeX in 'single quotes'.",
                key,
            )
    own = Setup.of({key: table.get(key) for key in _SETUP_KEYS})
    macros = f"{shared.macros}\n{own.macros}".strip()
    return replace(own, let={**shared.let, **own.let}, macros=macros, folder=shared.folder)


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [text for part in parts for text in _strings(part)]
    return [value] if isinstance(value, str) else []
