"""A whole model from a user's formulas and experiment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import sympy as sp

from numeric.precision_lock import sole_use_of_flint
from proofs_checks.claims.setup import as_text, texts
from proofs_checks.experiments.functions import Function, experiment_of, require_signature
from proofs_checks.models.registry import ModelKit
from symbolic.core.errors import InputError, suggest
from symbolic.language.tree import Name
from symbolic.meaning.reading import parse_in, read_expression
from symbolic.modelling.model import Model, Parameter

Growth = Mapping[str, int] | Sequence[str]


@sole_use_of_flint()
def define_model(
    name: str,
    *,
    parameters: Sequence[str],
    formulas: Mapping[str, object],
    experiment: Function | None = None,
    observables: Sequence[str] | None = None,
    sizes: Sequence[str] = (),
    growth: Growth = (),
) -> ModelKit:
    """A model to pass as `model=`, or to name on the command line as `--model FILE.py:NAME`.

    `parameters` are positive, and those in `sizes` are whole. `formulas` may use the parameters
    and each other. `experiment(rng, **parameters)` makes one draw and returns a dict of the
    `observables`, by default all formulas. `growth` names the parameters that are multiplied by
    m as the problem grows m-fold, or maps them to powers of m. With it the formulas are limits
    of a growing problem; without it they are exact means.

    >>> model = define_model("mean", parameters=["n"], sizes=["n"], formulas={"error": "1/n"},
    ...                      experiment=lambda rng, n: rng.normal(size=n).mean() ** 2)
    >>> model.theory.quantities["error"]
    1/n
    """
    if not isinstance(formulas, Mapping) or not formulas:
        raise InputError("This must be a dict of formulas.", 'Write {"R": "1/n"}.', "formulas")
    names = texts(parameters, "parameters")
    _require_names([*names, *formulas])
    powers = powers_of(growth)
    whole = frozenset(texts(sizes, "sizes"))
    measured = tuple(formulas) if observables is None else texts(observables, "observables")
    require_among(whole, names, "sizes")
    require_among(powers, names, "growth")
    require_among(measured, formulas, "observables")
    for size in whole:
        if powers.get(size, 0) < 0:
            raise InputError(f"The size {size} cannot shrink.", "Give it a power >= 0.", "growth")
    bare = Model(
        name=name,
        summary="a user's model",
        parameters=tuple(_parameter(key, key in whole, powers.get(key, 0)) for key in names),
        quantities={},
    )
    model = replace(bare, quantities=_read_formulas(formulas, bare))
    if experiment is None:
        return ModelKit(model)
    require_signature(experiment, names)
    return ModelKit(
        replace(model, observables=measured), experiment_of(experiment, measured, whole)
    )


def powers_of(growth: Growth) -> dict[str, int]:
    if not isinstance(growth, Mapping):
        return dict.fromkeys(texts(growth, "growth"), 1)
    for name, power in growth.items():
        if not isinstance(power, int):
            fix = 'Use whole powers: {"n": 2, "d": 1} lets d grow like the root of n.'
            raise InputError(f"{name} cannot grow like m^{power!r}.", fix, "growth")
    return dict(growth)


def require_among(names: Iterable[str], known: Iterable[str], where: str) -> None:
    choices = list(known)
    for name in sorted(set(names) - set(choices)):
        raise InputError(f"'{name}' is not defined.", suggest(name, choices), where)


def _require_names(names: Sequence[str]) -> None:
    for name in names:
        if not (isinstance(name, str) and name.isidentifier()) or (
            parse_in(name, None) != Name(name) or name in ("pi", "oo", "size")
        ):
            raise InputError(f"{name!r} cannot be a name.", "Choose another, such as s2.")
        if names.count(name) > 1:
            raise InputError(f"'{name}' is defined twice.", "Rename one of them.")


def _parameter(name: str, is_size: bool, growth: int) -> Parameter:
    return Parameter(
        symbol=sp.Symbol(name, positive=True),
        meaning="a size" if is_size else "a parameter",
        is_size=is_size,
        growth=growth,
        may_be_zero=not is_size,
    )


def _read_formulas(formulas: Mapping[str, object], model: Model) -> dict[str, sp.Expr]:
    let = {name: as_text(formula, f"formula {name}") for name, formula in formulas.items()}
    quantities = {name: read_expression(name, model=model, let=let) for name in let}
    for name, formula in quantities.items():
        unknown = (symbol.name for symbol in formula.free_symbols)
        require_among(unknown, [*(p.name for p in model.parameters), *let], f"formula {name}")
    return quantities
