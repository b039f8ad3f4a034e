"""Opening a study: build the model, read the texts, and load the spectrum or the data."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from numeric.progress import Progress
from proofs_checks.claims.setup import PER_SAMPLE, Setup
from proofs_checks.studies.conventions import (
    in_convention,
    require_ratio,
    with_advice,
    with_usual_lets,
)
from proofs_checks.studies.extensions import declare
from proofs_checks.studies.fixed_spectrum import refuse_moving_spectrum
from proofs_checks.studies.study import Study
from symbolic.core.errors import InputError, located
from symbolic.language.tree import names, whole
from symbolic.meaning.reading import Context, parse_in
from symbolic.modelling.model import Model
from symbolic.printing.text import to_text

if TYPE_CHECKING:
    from numeric.simulation.experiment import Experiment


def open_study(
    texts: Sequence[str],
    setup: Setup,
    *,
    place: str = "claim",
    swept: Sequence[str] = (),
    any_size: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Study:
    """Read `texts` under a setup. Errors in them are located at `place`.

    The caller will move the names in `swept`. With `any_size` it only wants the theory's values.
    """
    model, experiment = _model(setup)
    model, usual = in_convention(model, setup), frozenset[str]()
    if model is not None and setup.convention == PER_SAMPLE:
        setup, usual = with_usual_lets(setup, model, texts, swept, any_size)
    declared = declare(
        model,
        [*texts, *setup.assume],
        designs=setup.designs,
        matrices=setup.matrices,
        estimator=setup.estimator,
        let=setup.let,
        macros=setup.macros,
        folder=setup.folder,
    )
    own = set(model.symbols if model else ())
    model, experiment = declared.model, declared.experiment or experiment
    read = partial(
        Context.of,
        texts,
        place=place,
        model=model,
        let=setup.let,
        assume=setup.assume,
        integers=setup.integers,
        declare=setup.declare,
        macros=setup.macros,
    )
    try:
        context = read()
    except InputError as error:
        raise with_advice(error, model, setup) from None
    study = Study(
        setup=setup,
        trees=context.subjects,
        context=context,
        experiment=experiment,
        fill=declared.fill,
        usual_lets=usual,
        added=tuple(
            symbol for symbol in (model.symbols if model else ()) if own and symbol not in own
        ),
    )
    if declared.dimension is not None and "d" not in context.scope.definitions:
        study = _with_lets(study, d=str(declared.dimension))
    if model is not None and model.has_spectrum:
        study = _with_spectrum(study) if setup.data is None else _with_data(study, seed, progress)
        refuse_moving_spectrum(study.trees, study.context, study.spectrum_names)
    elif any(part is not None for part in (setup.spectrum, setup.target, setup.data)):
        raise InputError(
            f"{f'Model {model.name}' if model else 'A claim without a model'} takes no spectrum,"
            " target or data.",
            "Use model ridge or features.",
        )
    if any(value.is_negative for value in study.context.fixed.values()):
        from proofs_checks.studies.negative_ridge import require_within_edge

        require_within_edge(study, study.context.fixed)
    return _per_sample(study) if setup.convention == PER_SAMPLE else study


def _per_sample(study: Study) -> Study:
    from numeric.simulation.conventions import per_sample_experiment

    require_ratio(study.context)
    return replace(study, experiment=study.experiment and per_sample_experiment(study.experiment))


def _model(setup: Setup) -> "tuple[Model | None, Experiment | None]":
    if setup.model is None:
        return None, None
    from proofs_checks.models.registry import model_kit

    kit = model_kit(setup.model)
    return kit.theory, kit.experiment


def _with_lets(study: Study, **lets: str) -> Study:
    scope = study.context.scope
    added = {name: parse_in(text, study.model) for name, text in lets.items()}
    scope = replace(scope, definitions={**scope.definitions, **added})
    return replace(study, context=replace(study.context, scope=scope))


def _with_length(study: Study) -> Study:
    length = study.spectrum.length if study.spectrum else None
    if length is None or "d" in study.context.scope.definitions:
        return study
    return _with_lets(study, d=str(length))


def _with_spectrum(study: Study) -> Study:
    from numeric.data.spectra import names_a_file, spectrum_from
    from numeric.spectra.spectrum import INDEX

    given = {"spectrum": study.setup.spectrum, "target": study.setup.target}
    if all(part is None for part in given.values()):
        return replace(study, open_parts=tuple(given))
    parts: dict[str, Any] = dict(given)
    for role, part in given.items():
        if isinstance(part, str) and not names_a_file(part):
            with located(role):
                tree = parse_in(part, study.model, study.setup.macros)
                parts[role] = study.context.in_terms_of(tree, INDEX)
                given[role] = to_text(tree)
                study = replace(study, spectrum_names=study.spectrum_names | names(tree))
    # An open part is marked by a placeholder, which each setting replaces.
    placeholder = 1 / INDEX**2
    labels = {r: str(p) if isinstance(p, str | os.PathLike) else "array" for r, p in given.items()}
    spectrum = spectrum_from(
        placeholder if parts["spectrum"] is None else parts["spectrum"],
        parts["target"],
        label=", target ".join("any" if given[r] is None else labels[r] for r in given),
        folder=study.setup.folder,
        default_target=placeholder,
    )
    open_parts = ["spectrum"] if given["spectrum"] is None else []
    if given["target"] is None and spectrum.target is placeholder:
        open_parts.append("target")
    elif given["target"] is None:
        spectrum = replace(spectrum, label=labels["spectrum"])
    return _with_length(replace(study, spectrum=spectrum, open_parts=tuple(open_parts)))


def _with_data(study: Study, seed: int, progress: Progress | None) -> Study:
    from numeric.estimation.problem import estimate_problem

    setup = study.setup
    if setup.spectrum is not None or setup.target is not None:
        raise InputError("Data fixes the spectrum and the target.", "Give the data, or those two.")
    found = estimate_problem(
        study.require_model(),
        setup.data,
        target_column=setup.target_column,
        activation=setup.activation,
        pool=setup.pool,
        standardize=setup.standardize,
        seed=seed,
        progress=progress,
    )
    noise = study.context.scope.definitions.get("s2", whole(0))
    study = replace(
        study,
        spectrum=found.spectrum,
        experiment=found.experiment,
        residual=found.residual,
        notes=found.notes,
    )
    return _with_length(_with_lets(study, s2=f"{to_text(noise)} + {found.residual!r}"))
