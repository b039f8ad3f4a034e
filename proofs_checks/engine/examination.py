"""Check one claim from start to end. This runs in a worker, which reports as it goes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp

from proofs_checks.claims.claim import Claim, Run
from proofs_checks.claims.setup import Setup
from proofs_checks.claims.wording import INFERRED
from proofs_checks.engine.at_zero import findings_at_zero, zero_cases
from proofs_checks.engine.deciding import checks_of
from proofs_checks.engine.misreadings import on_convention, on_names
from proofs_checks.kernel.checks import Check, Finding, Verdict
from proofs_checks.kernel.verdicts import finding_of, finding_of_steps, including, weakest_of
from proofs_checks.studies.opening import open_study
from proofs_checks.studies.study import Study
from symbolic.algebra.constraints import brief
from symbolic.core.budget import Budget, Effort
from symbolic.core.errors import InputError
from symbolic.core.statements import SIZE, Comparison, Rate
from symbolic.language.tree import Asymptotic, Call, Chain, Node, names, walk
from symbolic.matrices.nodes import Mean
from symbolic.meaning.cautions import cautions
from symbolic.meaning.statements import Link
from symbolic.modelling.model import is_random
from symbolic.printing.text import to_text

# Processor seconds that the methods of one relation share.
_SECONDS = {Effort.QUICK: 8.0, Effort.NORMAL: 30.0, Effort.THOROUGH: 200.0}
# Methods wind up at this share of the time limit, before the worker has to be ended.
_SHARE_OF_TIMEOUT = 0.8
_CONTINUES = re.compile(r"(\s*\$*\s*&?\s*)(?=[=<>≤≥≠~]|!=|\\(?:[lg]eq?(?:slant)?|neq?|sim)\b)")
_PREVIOUS = "0"


def examine(claim: Claim, run: Run) -> Iterator[dict[str, Any]]:
    """The fields of the claim's `Result`, again each time that more is known."""
    study = _open(claim, run.seed)
    links = _links(study)
    read_as = "\n".join(map(to_text, study.trees))
    unchecked = "It was not reached."
    steps = [
        Finding(read_as=to_text(ln.tree), verdict=Verdict.UNDECIDED, detail=unchecked)
        for ln in links
    ]
    mentioned = study.context.scope.reached_from(n for tree in study.trees for n in names(tree))
    as_read = {
        "conditions": tuple(study.conditions()),
        "notes": (*study.notes, *_notes(study, links)),
        "trees": study.trees,
        "latex": tuple(map(study.latex, study.trees)),
        "quantities": tuple(
            q for q in (study.model.quantities if study.model else ()) if q in mentioned
        ),
    }

    found: list[str] = []
    doubts = list(on_names(study, links))

    def so_far() -> dict[str, Any]:
        whole = finding_of_steps(read_as, steps)
        cautioned = tuple(doubts) if whole.verdict is Verdict.REFUTED else ()
        hints = (*(hint for check in whole.checks for hint in check.hints), *found)
        return (
            vars(whole)
            | as_read
            | {
                "steps": tuple(steps) if len(steps) > 1 else (),
                "hints": tuple(dict.fromkeys(hints)),
                "cautions": cautioned,
            }
        )

    yield so_far()
    total = Budget.of(
        run.timeout * _SHARE_OF_TIMEOUT,
        seed=run.seed,
        effort=run.effort,
        claims=run.claims * len(links),
    )
    total = replace(total, searching=run.searching)

    def reopen(setup: Setup) -> Study:
        return _open(replace(claim, setup=setup), run.seed)

    def share(index: int, cases: int = 1) -> Budget:
        fair_share = total.remaining / min(2, len(links) - index) / cases
        return total.at_most(min(_SECONDS[run.effort], fair_share))

    def decide(index: int, setup: Setup) -> Finding:
        case = reopen(setup)
        *_, last = _findings(_links(case)[index], case, share(index, 1 + len(zero_cases(study))))
        return last

    failed = []
    for index, link in enumerate(links):
        # These come first, so that no report so far claims more than has been checked.
        at_zero = list(findings_at_zero(study, steps[index].read_as, partial(decide, index)))
        for finding in _findings(link, study, share(index)):
            steps[index] = weakest_of([finding, *at_zero])
            yield so_far()
        if finding.verdict is Verdict.REFUTED:
            failed.append(link)
    if failed and run.hints and claim.expect != "refuted":
        from proofs_checks.engine.hints import hints_for

        doubts[:0] = on_convention(study, claim.setup, reopen, total)
        yield so_far()
        # A variant that cannot be read says nothing against the claim itself.
        with suppress(InputError):
            for hint in hints_for(failed[0], study, total):
                found.append(hint)
                yield so_far()


def _links(study: Study) -> list[Link]:
    return [link for tree in study.trees for link in study.context.links(tree)]


def _findings(link: Link, study: Study, budget: Budget) -> Iterator[Finding]:
    """What is known of one relation after each check; at least one finding."""
    checks: tuple[Check, ...] = ()
    is_limit_law = _is_limit_law(link, study)
    for check in checks_of(link, study, budget):
        checks = including(checks, check)
        yield finding_of(to_text(link.tree), checks, is_limit_law=is_limit_law)
    if not checks:
        yield finding_of(to_text(link.tree), ())


def _open(claim: Claim, seed: int) -> Study:
    """Read the steps. One that begins with a relation continues the step before it."""
    continued = [bool(index and _CONTINUES.match(text)) for index, text in enumerate(claim.steps)]
    texts = [
        _CONTINUES.sub(rf"\g<1>{_PREVIOUS} ", text, count=1) if continues else text
        for text, continues in zip(claim.steps, continued, strict=True)
    ]
    study = open_study(texts, claim.setup, place="claim" if len(texts) == 1 else "step", seed=seed)
    trees = list(study.trees)
    for index in (index for index, continues in enumerate(continued) if continues):
        trees[index] = _continuing(trees[index - 1], trees[index], index + 1)
    # A first line may be a bare expression from which the second continues.
    kept = [
        tree
        for tree, continues in zip(trees, [*continued[1:], False], strict=True)
        if isinstance(tree, Chain | Asymptotic) or not continues
    ]
    return replace(study, trees=tuple(kept))


def _continuing(before: Node, step: Node, number: int) -> Node:
    if isinstance(step, Asymptotic):
        relation = _continuing(before, step.relation, number)
        return replace(step, relation=relation) if isinstance(relation, Chain) else step
    before = before.relation if isinstance(before, Asymptotic) else before
    if not isinstance(step, Chain):
        raise InputError(
            "This cannot continue the step before.", "Write both sides.", f"step {number}"
        )
    last = before.operands[-1] if isinstance(before, Chain) else before
    return replace(step, operands=(last, *step.operands[1:]))


def _is_limit_law(link: Link, study: Study) -> bool:
    statement = link.problem.statement
    if isinstance(statement, Comparison):
        statement = statement.map(study.with_exact_means)
    is_exact = isinstance(statement, Comparison) and not statement.has(Mean)
    return not is_exact and is_random(sp.Tuple(statement.left, statement.right))


def _on_constants(link: Link, study: Study) -> Iterator[str]:
    rate = link.problem.statement
    if not isinstance(rate, Rate) or rate.kind in ("~", "o"):
        return
    free = study.context.scope.reached_from(study.spectrum_names) - {"k", "pi", "oo"}
    free |= {symbol.name for symbol in rate.free_symbols}
    fixed = sorted(free - {rate.variable.name, *study.context.scope.definitions})
    if fixed and rate.variable != SIZE:
        yield f"The hidden constant may depend on {', '.join(fixed)}."
    if any(isinstance(part, Call) and part.function == "Otilde" for part in walk(link.tree)):
        yield f"f == Otilde(g) is checked as log(1 + abs(f/g)) == O({brief(rate.right)})."


def _notes(study: Study, links: Sequence[Link]) -> Iterator[str]:
    """What a user may not expect about the way that the claim was read."""
    scope, model = study.context.scope, study.model
    yield from cautions(study.trees, study.context.assumed, scope)
    yield from dict.fromkeys(note for link in links for note in _on_constants(link, study))
    if inferred := [c.text for c in study.conditions() if c.kind == "inferred"]:
        yield f"{INFERRED}: {'; '.join(inferred)}."
    if model is None:
        return
    yield from on_names(study, links)
    calls = (part for tree in study.trees for part in walk(tree) if isinstance(part, Call))
    for call in (call for call in calls if call.function in ("diff", "limit")):
        (moving,) = names(call.arguments[1])
        for symbol in study.context.fixed:
            if scope.parameter(moving) and moving in scope.reached_from([symbol.name]) - {
                symbol.name
            }:
                yield (
                    f"{call.function} in {moving} acts before let fixes {symbol.name}. To move"
                    f" both, write at(f, {symbol.name}, {to_text(scope.definitions[symbol.name])})"
                    " inside it."
                )
