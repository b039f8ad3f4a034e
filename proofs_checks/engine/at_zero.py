"""A model's free parameters are positive, so where an assumption lets in 0, that is a case."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from proofs_checks.claims.setup import Setup
from proofs_checks.kernel.checks import Finding, Verdict
from proofs_checks.studies.study import Study
from symbolic.core.errors import InputError, contradiction
from symbolic.meaning.cautions import assumed_down_to_zero


def zero_cases(study: Study) -> list[tuple[str, ...]]:
    """Each choice of the parameters to be 0."""
    free = [p.name for p in assumed_down_to_zero(study.context.assumed, study.context.scope)]
    return [case for count in range(len(free)) for case in combinations(free, count + 1)]


def findings_at_zero(
    study: Study, read_as: str, decide: Callable[[Setup], Finding]
) -> Iterator[Finding]:
    """What `decide` finds in each case that the assumptions admit."""
    for case in zero_cases(study):
        zeros = dict.fromkeys(case, "0")
        try:
            found = decide(replace(study.setup, let={**study.setup.let, **zeros}))
        except InputError as error:
            if error.where.startswith("assumption") or error.rule == contradiction().rule:
                continue
            found = Finding(read_as=read_as, verdict=Verdict.UNDECIDED, detail=error.rule)
        checks = tuple(
            replace(
                check,
                witness=None if check.witness is None else {**check.witness, **zeros},
                undefined_at=None
                if check.undefined_at is None
                else {**check.undefined_at, **zeros},
            )
            for check in found.checks
        )
        where = " = ".join((*case, "0"))
        yield replace(
            found, checks=checks, detail=f"The assumptions let in {where}. {found.detail}"
        )
