"""`simulate`: measured quantities with standard errors."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from numeric.precision_lock import sole_use_of_flint
from numeric.progress import Progress, watched
from proofs_checks.claims.claim import Run
from proofs_checks.claims.setup import Setup, SetupOptions, texts
from proofs_checks.running.runner import backend


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A mean over the trials. `stderr` is None where an error bar would mean nothing.

    `theory` is the model's formula, if it has one here. A deterministic equivalent differs from
    the true mean by O(1/n), so with many trials it need not lie within the error bar.
    """

    mean: float
    stderr: float | None
    theory: float | None


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """Estimates by name."""

    estimates: Mapping[str, Estimate]
    trials: int
    seed: int
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@sole_use_of_flint()
def simulate(
    *expressions: object,
    trials: int = 20,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **setup: Unpack[SetupOptions],
) -> Simulation:
    """Measure random expressions, or by default all of a model's observables, on common draws.

    The draws depend on the seed, never on `jobs`, which by default uses every core for long
    work. `progress` is called with the trials done and their total.

    >>> values = {"n": 2000, "d": 1000, "lam": 0, "b": 1, "s2": 1}
    >>> round(simulate(model="isotropic", let=values)["R"].mean, 1)
    1.0
    """
    from proofs_checks.experiments.measuring import measure

    run = Run.of(seed=seed, timeout=timeout, jobs=jobs, scheduler=scheduler)
    asked, report = texts(expressions, "expression"), watched(progress, timeout)
    with backend(run):
        workers = jobs or (-1 if scheduler else None)
        found, theory, notes = measure(asked, Setup.of(setup), trials, seed, workers, report)
    estimates = {
        name: Estimate(
            mean=float(mean[0]),
            stderr=None if math.isnan(found.stderr[name][0]) else float(found.stderr[name][0]),
            theory=theory[name],
        )
        for name, mean in found.mean.items()
    }
    return Simulation(
        estimates=estimates, trials=trials, seed=seed, warnings=found.warnings, notes=notes
    )
