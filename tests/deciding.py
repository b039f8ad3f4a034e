"""The engine in this process, for tests that patch it or look at one layer."""

from dataclasses import replace
from types import SimpleNamespace

from numeric.sampling.trial import Truth
from proofs_checks.claims.setup import Setup
from proofs_checks.engine.deciding import checks_of
from proofs_checks.kernel.certify import certify
from proofs_checks.kernel.verdicts import finding_of, including
from proofs_checks.studies.opening import open_study
from symbolic.core.budget import Budget


def decided(claim, *, seconds=30, searching=True, **setup):
    """The final finding on one relation."""
    study = open_study([claim], Setup.of(setup))
    (link,) = study.context.links(study.trees[0])
    checks = ()
    for check in checks_of(link, study, replace(Budget.of(seconds), searching=searching)):
        checks = including(checks, check)
    return finding_of(claim, checks)


def by_layer(claim, **options):
    return {check.layer: check for check in decided(claim, **options).checks}


def as_check(evidence, layer):
    """Evidence about random matrices as the kernel reports it. Neither evaluator has a say."""
    silent = SimpleNamespace(
        relies_on=(),
        edges=lambda _: (),
        by_mpmath=lambda *_: Truth.UNKNOWN,
        by_arb=lambda _: Truth.UNKNOWN,
    )
    return evidence and certify(replace(evidence, layer=layer), silent, Budget.of(1))[0]
