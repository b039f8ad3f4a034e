"""The pytest plugin: each claim of a `*claims.toml` file is a test, and so is each snapshot.

It is loaded into every pytest run, so it imports nothing but pytest until such a file turns up.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from proofs_checks.claims.claim import Claim


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("phicurve", "claims files")
    group.addoption("--claims-seed", type=int, default=0, help="The seed of every random choice.")
    group.addoption("--claims-effort", default="normal", choices=("quick", "normal", "thorough"))
    group.addoption("--claims-timeout", type=float, help="The limit on a claim, in seconds.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name.lower().endswith("claims.toml"):
        return ClaimsFile.from_parent(parent, path=file_path)
    if file_path.name.lower().endswith(".snapshot.toml"):
        return SnapshotFile.from_parent(parent, path=file_path)
    return None


def _options(config: pytest.Config) -> dict[str, Any]:
    return {name: config.getoption(f"claims_{name}") for name in ("seed", "effort", "timeout")}


def _load_packages() -> None:
    try:
        resolve_name("phicurve._packages:load_packages")()
    except ImportError as error:
        raise pytest.Collector.CollectError(str(error)) from None


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        _load_packages()
        from proofs_checks.claims.files import read_claims
        from symbolic.core.errors import InputError

        try:
            claims = read_claims(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for claim in claims:
            failure = partial(self._failure, claim, len(claims))
            yield Item.from_parent(self, name=claim.name, failure=failure)

    def _failure(self, claim: "Claim", count: int) -> str | None:
        from dataclasses import replace

        from proofs_checks.claims.claim import Run
        from proofs_checks.claims.wording import failure_message
        from proofs_checks.running.runner import run_claim

        result = run_claim(claim, replace(Run.of(**_options(self.config)), claims=count))
        return None if result.as_expected else f"{claim.place}: {failure_message(result)}"


class SnapshotFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        _load_packages()
        from proofs_checks.snapshots.storage import names_a_source

        # One that names no claims file is checked by the Python test that made it.
        if names_a_source(self.path):
            yield Item.from_parent(self, name="snapshot", failure=self._failure)

    def _failure(self) -> str | None:
        from proofs_checks.api.snapshots import snapshot

        comparison = snapshot(path=self.path, **_options(self.config))
        return None if comparison.unchanged else str(comparison)


class Item(pytest.Item):
    """A test that fails with the text that `failure` returns, or on bad input."""

    def __init__(self, *, failure: Callable[[], str | None], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._failure = failure

    def runtest(self) -> None:
        from symbolic.core.errors import InputError

        try:
            message = self._failure()
        except InputError as error:
            message = f"invalid: {error}"
        if message is not None:
            pytest.fail(message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
