"""One relation from its problem to its checks: the theory, the driver, then the kernel."""

from collections.abc import Iterator
from pkgutil import resolve_name

from numeric.sampling.points import edge_points
from proofs_checks.engine.driver import solve
from proofs_checks.kernel.certify import certify
from proofs_checks.kernel.checks import Check
from proofs_checks.kernel.evidence import Evidence, Sample
from proofs_checks.kernel.written import Written
from proofs_checks.methods.inquiry import Theory
from proofs_checks.methods.listing import THEORIES
from proofs_checks.studies.study import Study
from symbolic.core.budget import Budget
from symbolic.core.statements import Problem
from symbolic.meaning.statements import Link


def theory_of(problem: Problem, study: Study) -> Theory | None:
    """None for a problem about real numbers alone."""
    paths = (path for applies, path in THEORIES if applies(problem, study))
    return next((resolve_name(path)(problem, study) for path in paths), None)


def checks_of(link: Link, study: Study, budget: Budget) -> Iterator[Check]:
    """The checks as they are made; within a layer, a later one is the better."""
    return (check for _, check in certified(link, study, budget))


def certified(link: Link, study: Study, budget: Budget) -> Iterator[tuple[Evidence, Check]]:
    """Each check with the evidence of which the kernel made it."""
    problem, theory = link.problem, theory_of(link.problem, study)
    written = Written(
        tree=link.tree,
        context=study.context,
        problem=theory.problem if theory else problem,
        edges=theory.edges if theory else lambda share: map(Sample, edge_points(problem, share)),
        relies_on=theory.relies_on if theory else (),
    )
    for evidence in solve(problem, budget, theory):
        yield from ((evidence, check) for check in certify(evidence, written, budget))
