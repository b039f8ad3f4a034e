"""Running claims under their time limit, side by side."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.results import Result
from proofs_checks.kernel.checks import Verdict
from proofs_checks.running import pool
from symbolic.core.errors import RAISE_FAULTS, InputError, fault_text

_EXAMINE = "proofs_checks.engine.examination:examine"
_DIED = "The worker process died, perhaps for want of memory."
_ATTEMPTS = 2
_CONNECT_SECONDS = 10

# Set on Ctrl-C, so that a worker which was ended on purpose is not replaced.
_stopping = threading.Event()


def run_claim(claim: Claim, run: Run) -> Result:
    """The claim's result. Raises `InputError` if it cannot be read."""
    if claim.fault:
        raise InputError(claim.fault)
    started = time.monotonic()
    latest: dict[str, Any] = {"read_as": claim.text, "verdict": Verdict.UNDECIDED, "detail": ""}
    trouble = ""
    for _ in range(_ATTEMPTS):
        try:
            for latest in pool.stream(_EXAMINE, claim, run, seconds=run.timeout):  # noqa: B007
                pass
            trouble = ""
        except pool.OutOfTime:
            trouble = f"The time limit of {run.timeout:g} s ran out. Try a longer --timeout."
        except pool.WorkerDied:
            trouble = f"{_DIED} Try a smaller claim."
            if not _stopping.is_set():
                continue
        except InputError:
            raise
        except Exception as error:  # One claim that breaks a library must not stop a file.
            if os.environ.get(RAISE_FAULTS):
                raise
            trouble = fault_text(error)
        break
    result = Result(
        claim=claim, seed=run.seed, effort=run.effort, seconds=time.monotonic() - started, **latest
    )
    if trouble and result.verdict is Verdict.UNDECIDED:
        return replace(result, detail=trouble)
    if trouble:
        return replace(result, notes=(*result.notes, f"Not every check finished. {trouble}"))
    return result


def run_task(task: str, *arguments: object, run: Run) -> Any:
    """The one value that a task yields, computed in a worker under the run's time limit."""
    try:
        (value,) = pool.stream(task, *arguments, seconds=run.timeout)
    except pool.OutOfTime:
        raise InputError(
            f"This did not finish within {run.timeout:g} s.", "Try a longer --timeout."
        ) from None
    except pool.WorkerDied:
        raise InputError(_DIED, "Try a smaller request.") from None
    return value


def _run_numbered(index: int, claim: Claim, run: Run) -> tuple[int, Result]:
    try:
        return index, run_claim(claim, run)
    except InputError as error:
        cause = claim.fault or str(error.inside(claim.place) if claim.place else error)
        invalid = Result(claim=claim, read_as=claim.text, verdict=Verdict.INVALID, detail=cause)
        return index, replace(invalid, seed=run.seed, effort=run.effort)


def run_claims(claims: Sequence[Claim], run: Run) -> Iterator[tuple[int, Result]]:
    """Each claim's position and result, as it finishes. One that cannot be read is `invalid`."""
    run = replace(run, claims=max(run.claims, len(claims)))
    _stopping.clear()
    try:
        if run.scheduler is None and (len(claims) == 1 or run.jobs == 1):
            yield from (_run_numbered(index, claim, run) for index, claim in enumerate(claims))
            return
        from joblib import Parallel, delayed

        with backend(run, local="threading"):
            parallel = Parallel(run.jobs or -1, return_as="generator_unordered", batch_size=1)
            yield from parallel(delayed(_run_numbered)(i, c, run) for i, c in enumerate(claims))
    except BaseException:
        _stopping.set()
        pool.end_workers()
        raise


@contextmanager
def backend(run: Run, *, local: str = "loky") -> Iterator[None]:
    """Direct joblib to the run's Dask cluster, or else to the `local` backend."""
    from joblib import parallel_config

    if run.scheduler is None:
        with parallel_config(backend=local):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask.", 'Install the extra: pip install ".[dask]".', "scheduler"
        ) from None
    try:
        client = Client(run.scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {run.scheduler}.",
            "Give the address that `dask scheduler` prints, as in tcp://127.0.0.1:8786.",
            "scheduler",
        ) from None
    with client, parallel_config(backend="dask"):
        yield
