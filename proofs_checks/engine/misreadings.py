"""Signs that a refuted claim was not read as its author meant. They are shown before all else."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs_checks.claims.setup import CONVENTIONS, PER_SAMPLE, Setup
from proofs_checks.engine.deciding import checks_of
from proofs_checks.kernel.checks import Check, Verdict
from proofs_checks.kernel.verdicts import finding_of, including
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import InputError
from symbolic.language.tree import names
from symbolic.meaning.statements import Link

_SECONDS = {Effort.QUICK: 2.0, Effort.NORMAL: 6.0, Effort.THOROUGH: 40.0}


def on_names(study: Study, links: Sequence[Link]) -> Iterator[str]:
    """The names whose meaning was guessed, and those that the model does not have."""
    scope, model = study.context.scope, study.model
    yield from study.context.guesses
    if model is None:
        return
    yield from study.idle_lets()
    constrained = scope.reached_from(name for tree in study.context.assumed for name in names(tree))
    known = {*constrained, *(parameter.name for parameter in model.parameters), "size"}
    parts = [*(link.problem.statement for link in links), *study.context.fixed.values()]
    for name in sorted({symbol.name for part in parts for symbol in part.free_symbols} - known):
        yield f"{name} is not a name of model {model.name}, so it stands for every real number."


def on_convention(
    study: Study, setup: Setup, reopen: Callable[[Setup], Study], budget: Budget
) -> Iterator[str]:
    """Says so if the whole claim holds in the other convention."""
    if study.model is None or not study.model.conventions:
        return
    (other,) = set(CONVENTIONS) - {setup.convention}
    share = budget.at_most(_SECONDS[budget.effort])
    with suppress(InputError):
        restated = reopen(replace(setup, convention=other))
        verdicts = set()
        for link in (link for tree in restated.trees for link in restated.context.links(tree)):
            verdicts.add(_verdict(link, restated, share))
            if not verdicts <= {Verdict.PROVED, Verdict.SUPPORTED}:
                return
        standing = Verdict.SUPPORTED if Verdict.SUPPORTED in verdicts else Verdict.PROVED
        gram = "X'X/n" if other == PER_SAMPLE else "X'X"
        yield (
            f"It holds in the other convention ({standing}), where lam stands beside {gram}."
            f" Add --convention {other}, or the key convention."
        )


def _verdict(link: Link, study: Study, budget: Budget) -> Verdict:
    checks: tuple[Check, ...] = ()
    for check in checks_of(link, study, budget):
        checks = including(checks, check)
        if check.verdict in (Verdict.PROVED, Verdict.REFUTED):
            break
    return finding_of("", checks).verdict
