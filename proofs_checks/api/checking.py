"""`check` and `verify`."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Unpack

from proofs_checks.claims.claim import Claim, Run, RunOptions
from proofs_checks.claims.results import Result, Results
from proofs_checks.claims.selection import Source, select
from proofs_checks.claims.setup import Setup, SetupOptions, texts, with_facts_of
from proofs_checks.running.runner import run_claim, run_claims
from symbolic.core.errors import InputError


def check(
    claim: object,
    *,
    name: str = "claim",
    expect: str = "holds",
    seed: int = 0,
    effort: str = "normal",
    timeout: float | None = None,
    **setup: Unpack[SetupOptions],
) -> Result:
    """Decide one claim: text, a sympy relation, or a list of the steps of a proof.

    A false claim is a verdict; a claim that cannot be read raises `InputError`.

    >>> check("R == b - N", model="isotropic", let={"lam": "d*s2/b"}).verdict
    <Verdict.PROVED: 'proved'>
    >>> check("x^2 > x", assume=["x >= 1"]).witness
    {'x': '1'}
    """
    if isinstance(claim, bool):
        rule = f"Python has already turned the claim into {claim}."
        raise InputError(rule, "Pass text, or write sympy.Eq(a, b) for a == b.", "claim")
    options = with_facts_of(Setup.of(setup), claim, setup.get("assume"))
    stated = Claim(name=name, steps=texts(claim, "claim"), setup=options, expect=expect)
    return run_claim(stated, Run.of(seed=seed, effort=effort, timeout=timeout))


def verify(
    *sources: Source,
    on_result: Callable[[Result], None] | None = None,
    **options: Unpack[RunOptions],
) -> Results:
    """Check the claims of files, folders or names in the catalogue; by default all of it.

    `on_result` is called as each claim finishes. A claim that cannot be read gets the verdict
    `invalid`, and the others still run.

    >>> verify("optimal-ridge-line").as_expected
    True
    """
    return verify_claims(select(sources), Run.of(**options), on_result)


def verify_claims(
    claims: Sequence[Claim], run: Run, on_result: Callable[[Result], None] | None = None
) -> Results:
    finished: dict[int, Result] = {}
    with closing(run_claims(claims, run)) as arriving:
        for index, result in arriving:
            finished[index] = result
            if on_result is not None:
                on_result(result)
    return Results(tuple(finished[index] for index in range(len(claims))))
