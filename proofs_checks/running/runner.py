"""Running claims under their time limit, side by side."""

import os
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.results import Result
from proofs_checks.kernel.checks import Verdict
from proofs_checks.running import pool, spreading
from proofs_checks.running.spreading import ATTEMPTS, DIED
from symbolic.core.errors import RAISE_FAULTS, InputError, fault_text

_EXAMINE = "proofs_checks.engine.examination:examine"


def run_claim(claim: Claim, run: Run) -> Result:
    """The claim's result. Raises `InputError` if it cannot be read."""
    if claim.fault:
        raise InputError(claim.fault)
    started = time.monotonic()
    latest: dict[str, Any] = {"read_as": claim.text, "verdict": Verdict.UNDECIDED, "detail": ""}
    trouble = ""
    for _ in range(ATTEMPTS):
        try:
            for latest in pool.stream(_EXAMINE, claim, run, seconds=run.timeout):  # noqa: B007
                pass
            trouble = ""
        except pool.OutOfTime:
            trouble = f"The time limit of {run.timeout:g} s ran out. Try a longer --timeout."
        except pool.WorkerDied:
            trouble = f"{DIED} Try a smaller claim."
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
    for _ in range(ATTEMPTS):
        try:
            (value,) = pool.stream(task, *arguments, seconds=run.timeout)
        except pool.OutOfTime:
            raise InputError(
                f"This did not finish within {run.timeout:g} s.", "Try a longer --timeout."
            ) from None
        except pool.WorkerDied:
            continue
        return value
    raise InputError(DIED, "Try a smaller request.")


def _run_numbered(index: int, claim: Claim, run: Run) -> tuple[int, Result]:
    try:
        return index, run_claim(claim, run)
    except InputError as error:
        cause = claim.fault or str(error.inside(claim.place) if claim.place else error)
        invalid = Result(claim=claim, read_as=claim.text, verdict=Verdict.INVALID, detail=cause)
        return index, replace(invalid, seed=run.seed, effort=run.effort)


def run_claims(claims: Sequence[Claim], run: Run) -> Generator[tuple[int, Result], None, None]:
    """Each claim's position and result, as it finishes. One that cannot be read is `invalid`.

    Closing the generator ends the work.
    """
    run = replace(run, claims=max(run.claims, len(claims)))
    if run.scheduler is not None:
        from joblib import Parallel, delayed

        with spreading.cluster(run.scheduler):
            parallel = Parallel(run.jobs or -1, return_as="generator_unordered", batch_size=1)
            yield from parallel(delayed(_run_numbered)(i, c, run) for i, c in enumerate(claims))
    elif len(claims) <= 1 or run.jobs == 1:
        yield from (_run_numbered(index, claim, run) for index, claim in enumerate(claims))
    else:
        with spreading.threads(run.jobs or -1) as threads:
            futures = [threads.submit(_run_numbered, i, c, run) for i, c in enumerate(claims)]
            yield from (future.result() for future in as_completed(futures))


@contextmanager
def backend(run: Run) -> Iterator[None]:
    """Within this, trials that ask for several jobs go to the run's cluster, or to the pool."""
    from numeric.simulation.trials import spread_by

    if run.scheduler is None:
        with spreading.workers() as spread, spread_by(spread):
            yield
    else:
        with spreading.cluster(run.scheduler), spread_by(spreading.on_cluster):
            yield
