"""Assertions on claims and snapshots."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from proofs_checks.api.checking import check
from proofs_checks.claims.results import Result
from proofs_checks.claims.setup import SetupOptions
from proofs_checks.claims.wording import failure_message


def assert_holds(
    claim: object,
    *,
    expect: str = "holds",
    seed: int = 0,
    effort: str = "normal",
    timeout: float | None = None,
    **setup: Unpack[SetupOptions],
) -> Result:
    """Fail, with the witness and both sides, unless the claim is proved or supported.

    `expect="proved"` asks for a proof. An undecided claim never passes.

    >>> assert_holds("log(x) <= x - 1", assume="x > 0").verdict
    <Verdict.PROVED: 'proved'>
    """
    __tracebackhide__ = True
    result = check(claim, expect=expect, seed=seed, effort=effort, timeout=timeout, **setup)
    if not result.as_expected:
        raise AssertionError(failure_message(result))
    return result


def assert_snapshot(
    path: str | Path,
    formulas: Mapping[str, object],
    *,
    update: bool = False,
    **setup: Unpack[SetupOptions],
) -> None:
    """Fail unless each formula means what the snapshot recorded. `update` records them."""
    __tracebackhide__ = True
    from proofs_checks.api.snapshots import snapshot

    comparison = snapshot(path=path, formulas=formulas, update=update, **setup)
    if not (update or comparison.unchanged):
        raise AssertionError(str(comparison))
