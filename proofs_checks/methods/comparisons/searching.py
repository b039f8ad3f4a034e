"""What a search among points has found, as evidence."""

from numeric.sampling.search import Search
from numeric.sampling.shrinking import shrink
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Sample, Stuck, Support, Witness, hole_at
from proofs_checks.kernel.wording import named_place
from symbolic.core.budget import Budget

_SEARCH = "counterexample search"
_SHRINK_SECONDS = 0.6
NO_POINT = "No point that meets the assumptions was found. Check that one exists."


def searched(search: Search, budget: Budget, *, has_proof: bool = False) -> Evidence:
    layer = Layer.PRECISION
    if search.witness is not None:
        simplest = shrink(search, search.witness, budget.at_most(_SHRINK_SECONDS))
        return Witness(Sample(simplest), layer=layer, method="enclosure at a witness")
    if search.undefined_at is not None:
        return hole_at(Sample(search.undefined_at), "a part of it is not a real number", layer)
    if not search.passed:
        detail = "The two sides could not be compared at any point. Try fixing some values."
        detail = NO_POINT if search.inside is None else detail
        return Stuck(layer=layer, method=_SEARCH, detail=detail)
    signs = {trial.left_is_larger for trial in search.passed if trial.margin > 0}
    if search.comparison.operator == "!=" and len(signs) > 1 and not has_proof:
        detail = "Each side is the larger somewhere, so they may meet. Try < or > on each part."
        return Stuck(layer=layer, method=_SEARCH, detail=detail)
    if search.comparison.operator == "!=" and not has_proof and (tie := search.unseparated()):
        detail = f"The sides could not be told apart{named_place(Sample(tie).described)}."
        return Stuck(layer=layer, method=_SEARCH, detail=detail)
    points, least = len(search.passed), min(trial.digits for trial in search.passed)
    detail = f"It held at {points} point{'s' * (points > 1)}, to at least {least} digits."
    return Support(layer=layer, method=_SEARCH, detail=detail, points=points, digits=least)
