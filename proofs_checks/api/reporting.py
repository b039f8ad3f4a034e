"""`--report`: results as a document."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from numeric.files import require_writable, write_atomically
from numeric.progress import Progress
from proofs_checks.api.derivation import derive
from proofs_checks.claims.claim import Run
from proofs_checks.claims.results import Result, Results
from proofs_checks.claims.setup import TOTAL
from proofs_checks.formulas.derivation import Derivation
from proofs_checks.kernel.checks import Verdict
from proofs_checks.reports.contents import whole_report
from proofs_checks.running.runner import run_task
from symbolic.core.errors import InputError

_FORMATS = {".html": "as_html", ".htm": "as_html", ".md": "as_markdown", ".tex": "as_latex"}
_SCRIPT = "proofs_checks.reports.scripts:script_for"


def require_report_path(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            f"'{path.name}' names no format.", "End it in .html, .md or .tex.", "report"
        )
    require_writable(path, inputs)


def report(
    results: Result | Results,
    path: str | Path,
    *,
    title: str = "Verification report",
    progress: Progress | None = None,
) -> None:
    """Write the results as .html, .md or .tex: a summary, then each claim with its evidence."""
    path = Path(path)
    results = Results((results,)) if isinstance(results, Result) else results
    require_report_path(path, {file for result in results for file in result.claim.setup.inputs})
    scripts = {}
    for index, result in enumerate(results):
        if result.verdict is Verdict.REFUTED:
            with suppress(InputError):
                scripts[index] = run_task(_SCRIPT, result, run=Run())
        if progress is not None:
            progress(index + 1, len(results))
    blocks = whole_report(results, title, scripts, _derivations(results))
    writer = import_module(f"proofs_checks.reports.{_FORMATS[path.suffix.lower()]}")
    write_atomically(path, writer.page(blocks, title).encode(errors="replace"))


def _derivations(results: Results) -> dict[str, Derivation]:
    """For each built-in model, the derivation of the quantities that the claims name."""
    used: dict[tuple[str, str], dict[str, None]] = {}
    for result in results:
        setup = result.claim.setup
        if isinstance(setup.model, str) and setup.estimator is None and result.quantities:
            named = used.setdefault((setup.model, setup.convention), {})
            named.update(dict.fromkeys(result.quantities))
    return {
        model + f", {convention}" * (convention != TOTAL): derive(
            *quantities, model=model, convention=convention
        )
        for (model, convention), quantities in used.items()
    }
