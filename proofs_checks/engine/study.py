"""A setup made ready for use: its model built, its texts read, its spectrum loaded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from proofs_checks.claims.results import Condition
from proofs_checks.claims.setup import Setup
from proofs_checks.engine.fixed_spectrum import refuse_moving_spectrum
from proofs_checks.equivalents.declarations import declare
from symbolic.errors import InputError, located
from symbolic.language.reading import Context, notation_of, parse_in
from symbolic.language.tree import Chain, Name, Node, names, whole
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.models.model import Model
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text

if TYPE_CHECKING:
    from numeric.precision.enclosure import Rules
    from numeric.simulation.experiment import Experiment
    from numeric.spectra.spectrum import Setting, Spectrum

Progress = Callable[[int, int], None]


@dataclass(frozen=True, kw_only=True)
class Study:
    """`trees` are the texts that were asked about, and `context` reads them.

    `open_parts` says which of spectrum and target the user left open. `residual` is the part of
    a table's labels that no feature explains; it is already added to s2. `added` are the
    parameters that declarations, or a symbol's place in a resolvent, gave the model.
    """

    setup: Setup
    trees: tuple[Node, ...]
    context: Context
    experiment: "Experiment | None" = None
    spectrum: "Spectrum | None" = None
    open_parts: tuple[str, ...] = ()
    spectrum_names: frozenset[str] = frozenset()
    fill: "Callable[[Setting], Setting]" = lambda setting: setting
    added: tuple[sp.Symbol, ...] = ()
    residual: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> Model | None:
        return self.context.scope.model

    def require_model(self) -> Model:
        if self.model is None:
            raise InputError("This needs a model.", "Name one, as in --model ridge.", "model")
        return self.model

    def complete(self, setting: "Setting") -> "Setting":
        """The setting with the design, and the declared matrices at its dimension."""
        return self.fill(replace(setting, design=self.setup.design))

    def rules(self, setting: "Setting") -> "Rules":
        """How to enclose the theory's sums, traces and fixed points in a setting."""
        from numeric.equivalents.enclosures import equivalent_rules
        from numeric.series.values import SERIES_RULES

        return {**SERIES_RULES, **equivalent_rules(setting)}

    @property
    def matrix_names(self) -> dict[str, Any]:
        """The printers' options for this model's names of the covariance and the target."""
        matrices = self.model.matrices.values() if self.model else ()
        by_role = {atom.role: atom.name for atom in matrices if isinstance(atom, MatrixAtom)}
        return {
            "covariance": by_role.get(Role.COVARIANCE, "Sigma"),
            "target": by_role.get(Role.TARGET, "beta"),
        }

    def latex(self, tree: Node) -> str:
        return to_latex(tree, notation=notation_of(self.model, abbreviations=self.setup.let))

    def conditions(self) -> Iterator[Condition]:
        """The lets, assumptions, integers and declarations as they were read."""
        scope, setup = self.context.scope, self.setup
        for name, tree in scope.definitions.items():
            latex = self.latex(Chain((Name(name), tree), ("==",)))
            yield Condition("let", f"{name} = {to_text(tree)}", latex)
        yield from (Condition("assume", to_text(t), self.latex(t)) for t in self.context.assumed)
        for symbol in self.added:
            if symbol.is_positive and symbol.name not in scope.definitions:
                positive = Chain((Name(symbol.name), whole(0)), (">",))
                yield Condition("assume", to_text(positive), self.latex(positive))
        yield from (Condition("integer", name) for name in sorted(scope.integers))
        stated = {
            "spectrum": self.spectrum and self.spectrum.label,
            "design": setup.design != "gaussian" and setup.design,
            "estimator": setup.estimator,
        }
        yield from (Condition(kind, text) for kind, text in stated.items() if text)
        for name, given in (*setup.designs.items(), *setup.matrices.items()):
            yield Condition("matrix", f"{name}: {given if isinstance(given, str) else 'an array'}")

    def idle_lets(self) -> Iterator[str]:
        for name in self.context.unused_constants(self.trees, self.spectrum_names):
            yield f"let {name} has no effect: it is not a parameter of this model."

    def setting(self, needed: Iterable[sp.Basic], *, moving: Iterable[sp.Symbol] = ()) -> "Setting":
        """The one setting that the lets describe. It must give all that `needed` mentions.

        Symbols in `moving` get their values from the caller, as do lets that depend on them:
        those stay expressions in `Setting.values`.
        """
        from numeric.spectra.spectrum import Setting
        from numeric.spectra.validation import validate
        from symbolic.matrices.spectral import TargetForm

        moved = set(moving)
        values = {s: value for s, value in self.context.fixed.items() if s not in moved}
        everything = sp.Tuple(*needed)
        # Values go into the symbols alone: in a formula, sympy would write out 2^d in full.
        wanted = sp.Tuple(*everything.free_symbols).xreplace(values).free_symbols - moved
        if self.model and self.model.has_spectrum:
            if self.spectrum is None or "spectrum" in self.open_parts:
                raise InputError(
                    f"Model {self.model.name} needs a spectrum.",
                    "Give a formula in k or a file, as in --spectrum 'k^-1.5' --let d=1000.",
                )
            if "target" in self.open_parts and everything.has(TargetForm):
                raise InputError(
                    "This depends on the target, which is not given.",
                    "Give a formula in k or a file, as in --target 'k^-1.1'.",
                )
            wanted |= sp.Tuple(*self.spectrum.symbols).xreplace(values).free_symbols - moved
        if wanted:
            missing = sorted(symbol.name for symbol in wanted)
            raise InputError(
                f"No value is given for {', '.join(missing)}.",
                f"Give each one with let, as in --let {missing[0]}=1.",
            )
        setting = self.complete(Setting(values=values, spectrum=self.spectrum))
        if not any(value.free_symbols for value in values.values()) and not moved:
            validate(setting)
        return setting


def open_study(
    texts: Sequence[str],
    setup: Setup,
    *,
    place: str = "claim",
    seed: int = 0,
    progress: Progress | None = None,
) -> Study:
    """Read `texts` under a setup. Errors in them are located at `place`."""
    model, experiment = _model(setup)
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
    trees = []
    for number, text in enumerate(texts, start=1):
        with located(place if len(texts) == 1 else f"{place} {number}"):
            trees.append(parse_in(text, model, setup.macros, setup.let))
    context = Context.of(
        trees,
        model=model,
        let=setup.let,
        assume=setup.assume,
        integers=setup.integers,
        macros=setup.macros,
    )
    study = Study(
        setup=setup,
        trees=tuple(trees),
        context=context,
        experiment=experiment,
        fill=declared.fill,
        added=tuple(
            symbol for symbol in (model.symbols if model else ()) if own and symbol not in own
        ),
    )
    if declared.dimension is not None and "d" not in context.scope.definitions:
        study = _with_lets(study, d=str(declared.dimension))
    if model is not None and model.has_spectrum:
        study = _with_spectrum(study) if setup.data is None else _with_data(study, seed, progress)
        refuse_moving_spectrum(trees, study.context, study.spectrum_names)
    elif any(part is not None for part in (setup.spectrum, setup.target, setup.data)):
        raise InputError(
            f"{f'Model {model.name}' if model else 'A claim without a model'} takes no spectrum,"
            " target or data.",
            "Use model ridge or features.",
        )
    return study


def _model(setup: Setup) -> "tuple[Model | None, Experiment | None]":
    if setup.model is None:
        return None, None
    from proofs_checks.engine.subjects import subject_of

    subject = subject_of(setup.model)
    return subject.theory, subject.experiment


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
            try:
                tree = parse_in(part, study.model, study.setup.macros)
                parts[role] = study.context.in_terms_of(tree, INDEX)
                given[role] = to_text(tree)
                study = replace(study, spectrum_names=study.spectrum_names | names(tree))
            except InputError as error:
                raise error.inside(role) from None
    # An open part is marked by a placeholder, which each setting replaces.
    placeholder = 1 / INDEX**2
    labels = {
        r: str(p) if isinstance(p, str) or hasattr(p, "parts") else "array"
        for r, p in given.items()
    }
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
    from numeric.data.estimation import estimate_problem

    setup = study.setup
    if setup.spectrum is not None or setup.target is not None:
        raise InputError("Data fixes the spectrum and the target.", "Give the data, or those two.")
    found = estimate_problem(
        study.require_model().name,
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
