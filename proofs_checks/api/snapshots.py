"""`snapshot`: record formulas and verdicts, and notice when they change."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn, Unpack

from numeric.files import require_writable
from numeric.progress import Progress, counting
from proofs_checks.api.checking import verify_claims
from proofs_checks.claims.claim import Run
from proofs_checks.claims.files import NamedFormula, read_file
from proofs_checks.claims.results import Result
from proofs_checks.claims.setup import Setup, SetupOptions, as_text, with_facts_of
from proofs_checks.kernel.checks import Verdict
from proofs_checks.running.runner import run_task
from proofs_checks.snapshots.comparing import Entry, compare_claim, compare_formula
from proofs_checks.snapshots.storage import (
    SUFFIX,
    Record,
    RecordedClaim,
    read_record,
    require_replaceable,
    write_record,
)
from symbolic.core.errors import InputError

_RECORD = "proofs_checks.snapshots.recording:record_formula"


@dataclass(frozen=True, kw_only=True)
class SnapshotComparison:
    """One entry for each formula and claim. `updated` says that the file was written."""

    path: Path
    entries: tuple[Entry, ...]
    updated: bool = False

    def __bool__(self) -> NoReturn:
        raise TypeError("A comparison is not true or false; use .unchanged.")

    @property
    def unchanged(self) -> bool:
        return all(entry.passed for entry in self.entries)

    def __str__(self) -> str:
        lines = [f"{'ok    ' if e.passed else 'FAILED'} {e.name}: {e.detail}" for e in self.entries]
        if self.updated:
            return "\n".join([*lines, f"Wrote {self.path}."])
        advice = [] if self.unchanged else [f"If that is intended, update {self.path.name}."]
        return "\n".join([*lines, *advice])

    def as_dict(self) -> dict[str, Any]:
        entries = [asdict(entry) for entry in self.entries]
        return {"path": str(self.path), "updated": self.updated, "entries": entries}


def snapshot(
    source: str | Path | None = None,
    *,
    path: str | Path | None = None,
    formulas: Mapping[str, object] | None = None,
    update: bool = False,
    seed: int = 0,
    effort: str = "normal",
    timeout: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **setup: Unpack[SetupOptions],
) -> SnapshotComparison:
    """Compare a claims file, or `formulas` read under the other options, with their snapshot.

    The snapshot of NAME.claims.toml is NAME.snapshot.toml, unless `path` says otherwise. An
    equivalent rewrite passes; a change of meaning, a weaker verdict or a lost entry does not.
    Nothing is written unless `update` is set; then a claim that is not as expected fails.
    """
    run = Run.of(seed=seed, effort=effort, timeout=timeout, jobs=jobs)
    source, path = _paths(source, path, has_formulas=bool(formulas))
    old = Record() if update else read_record(path)
    claims, named = read_file(source) if source else ((), ())
    options = with_facts_of(Setup.of(setup), *(formulas or {}).values())
    named += tuple(
        NamedFormula(n, as_text(f, f"formula {n}"), options) for n, f in (formulas or {}).items()
    )
    if update:
        used = [claim.setup for claim in claims] + [formula.setup for formula in named]
        require_writable(path, {file for each in used for file in each.inputs})
        require_replaceable(path)
    results = verify_claims(claims, run, counting(progress, len(claims))).results if claims else ()
    if invalid := [result for result in results if result.verdict is Verdict.INVALID]:
        raise InputError(invalid[0].detail)
    new = Record(
        source=Path(os.path.relpath(source, path.parent)).as_posix()
        if source and not formulas
        else "",
        formulas=tuple(run_task(_RECORD, f.name, f.text, f.setup, run=run) for f in named),
        claims=tuple(map(_recorded, results)),
    )
    if not update:
        setups = {formula.name: formula.setup for formula in named}
        reasons = {result.name: result.detail for result in results}
        return SnapshotComparison(
            path=path, entries=tuple(_entries(old, new, setups, reasons, run))
        )
    write_record(path, new)
    recorded = [
        Entry(name=f.name, passed=True, detail=f"recorded {f.meaning}") for f in new.formulas
    ]
    recorded += map(_recorded_entry, results)
    return SnapshotComparison(path=path, entries=tuple(recorded), updated=True)


def _paths(
    source: str | Path | None, path: str | Path | None, *, has_formulas: bool
) -> tuple[Path | None, Path]:
    if source is not None and str(source).lower().endswith(SUFFIX) and path is None:
        source, path = None, source
    if source is not None:
        stem = re.sub(r"(\.claims)?\.toml$", "", Path(source).name, flags=re.IGNORECASE)
        path = Path(path or Path(source).parent / f"{stem}{SUFFIX}")
        if path.resolve() == Path(source).resolve():
            raise InputError("The snapshot would overwrite the claims.", "Give another path.")
        return Path(source), path
    if path is None:
        raise InputError("There is nothing to compare.", "Name a claims file or a snapshot.")
    if has_formulas:
        return None, Path(path)
    if not (recorded := read_record(Path(path)).source):
        raise InputError("This snapshot names no claims file.", "Pass its formulas.", str(path))
    return Path(path).parent / recorded, Path(path)


def _recorded(result: Result) -> RecordedClaim:
    statement = "; ".join((*result.read_as.splitlines(), *map(str, result.conditions)))
    return RecordedClaim(name=result.name, statement=statement, verdict=str(result.verdict))


def _recorded_entry(result: Result) -> Entry:
    detail = f"recorded as {result.verdict}"
    if not result.as_expected:
        detail += f", which is not as expected ('{result.claim.expect}'). {result.detail}"
    return Entry(name=result.name, passed=result.as_expected, detail=detail, witness=result.witness)


def _entries(
    old: Record, new: Record, setups: Mapping[str, Setup], reasons: Mapping[str, str], run: Run
) -> Iterator[Entry]:
    formulas, claims = {f.name: f for f in new.formulas}, {c.name: c for c in new.claims}
    gone = "it is recorded, but no longer there"
    for formula in old.formulas:
        if (current := formulas.pop(formula.name, None)) is None:
            yield Entry(name=formula.name, passed=False, detail=gone)
        else:
            yield compare_formula(formula, current, setups[formula.name], run)
    for claim in old.claims:
        if (now := claims.pop(claim.name, None)) is None:
            yield Entry(name=claim.name, passed=False, detail=gone)
        else:
            yield compare_claim(claim, now, reasons[claim.name])
    for name in (*formulas, *claims):
        yield Entry(name=name, passed=True, detail="new, and not recorded yet")
