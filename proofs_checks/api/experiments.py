"""A user's experiment against their formula."""

from collections.abc import Mapping
from functools import partial
from numbers import Integral, Real

from proofs_checks.api.checking import check
from proofs_checks.claims.results import Result
from proofs_checks.claims.setup import as_text
from proofs_checks.experiments.definition import Growth, define_model, powers_of, require_among
from proofs_checks.experiments.functions import Function, require_signature
from symbolic.language.tree import names
from symbolic.meaning.reading import parse_in

_OBSERVABLE = "experiment"


def check_experiment(
    experiment: Function,
    formula: object,
    *,
    parameters: Mapping[str, object],
    growth: Growth = (),
    name: str = "experiment",
    seed: int = 0,
    effort: str = "normal",
    timeout: float | None = None,
) -> Result:
    """Is `formula` the mean of `experiment(rng, **parameters)`, which returns one number?

    Without `growth` the mean is taken at these parameters, exactly. With it, as in
    `growth=["n", "d"]`, the claim is that their ratio tends to 1 as those grow together.

    >>> def largest(rng, n):
    ...     return rng.uniform(size=n).max()
    >>> check_experiment(largest, "n/(n + 1)", parameters={"n": 5}).verdict
    <Verdict.SUPPORTED: 'supported'>
    """
    require_signature(experiment, parameters)
    text, powers = as_text(formula, "formula"), powers_of(growth)
    numbers = {key: value for key, value in parameters.items() if _is_number(value)}
    # A model's parameters are positive. Other arguments, arrays too, are simply passed on.
    positive = {key: value for key, value in numbers.items() if float(value) > 0}  # type: ignore[arg-type]
    require_among(powers, positive, "growth")
    mentioned = numbers.keys() & names(parse_in(text, None))
    constants = {key: numbers[key] for key in mentioned - positive.keys()}
    model = define_model(
        name,
        parameters=list(positive),
        formulas={**constants, _OBSERVABLE: text},
        experiment=partial(
            experiment, **{k: v for k, v in parameters.items() if k not in positive}
        ),
        observables=[_OBSERVABLE],
        sizes=[key for key, value in positive.items() if isinstance(value, Integral)],
        growth=powers,
    )
    relation = "~" if any(powers.values()) else "=="
    claim = f"mean(measured({_OBSERVABLE})) {relation} {text}"
    return check(
        claim, name=name, model=model, let=positive, seed=seed, effort=effort, timeout=timeout
    )


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
