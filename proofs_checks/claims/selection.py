"""Finding claims by file, folder or name in the catalogue."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from proofs_checks.claims.claim import Claim
from proofs_checks.claims.files import SUFFIX, read_claims
from proofs_checks.claims.setup import Setup
from proofs_checks.models.registry import FOLDER
from symbolic.core.errors import InputError, suggest

Source = str | Path | Claim


@cache
def catalogue() -> dict[str, tuple[Claim, ...]]:
    """The built-in claims, by subject."""
    paths = sorted(FOLDER.glob(f"*/*{SUFFIX}"), key=lambda path: path.name)
    return {path.name.removesuffix(SUFFIX): read_claims(path) for path in paths}


def select(sources: Iterable[Source]) -> tuple[Claim, ...]:
    """The claims of each file, folder, subject, name or pattern of names; by default all."""
    built_in = [claim for claims in catalogue().values() for claim in claims]
    claims = tuple(claim for source in list(sources) or built_in for claim in _claims(source))
    if not claims:
        raise InputError("There are no claims to check.", "Begin each with a line [[claim]].")
    return claims


def _claims(source: Source) -> tuple[Claim, ...]:
    if isinstance(source, Claim):
        return (source,)
    subjects, text = catalogue(), str(source)
    if isinstance(source, str) and source in subjects and not Path(source).exists():
        return subjects[source]
    built_in = [claim for claims in subjects.values() for claim in claims]
    try:
        if Path(source).is_dir():
            return _in_folder(Path(source))
        if Path(source).exists():
            return read_claims(Path(source))
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", "Check the path.", text) from None
    if named := tuple(claim for claim in built_in if fnmatchcase(claim.name, text)):
        return named
    if isinstance(source, Path) or text.endswith(".toml") or "/" in text:
        raise InputError("There is no such file or folder.", "Check the path.", text)
    fix = suggest(text, [*subjects, *(claim.name for claim in built_in)])
    raise InputError(
        f"'{text}' is not a file, a folder or a name in the catalogue.",
        fix
        if fix.startswith("Did")
        else "See `phicurve list`; for a formula use `phicurve check`.",
    )


def _in_folder(folder: Path) -> tuple[Claim, ...]:
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().endswith("claims.toml")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and "site-packages" not in path.relative_to(folder).parts
    )
    if not paths:
        raise InputError(
            "The folder holds no claims file.", f"Name each one NAME{SUFFIX}.", str(folder)
        )
    return tuple(claim for path in paths for claim in _read_or_fault(path))


def _read_or_fault(path: Path) -> tuple[Claim, ...]:
    try:
        return read_claims(path)
    except InputError as error:
        setup = Setup(read_from=(path.absolute(),))
        return (Claim(name=path.name, steps=(), setup=setup, place=str(path), fault=str(error)),)
