"""A setup made ready for use: its model built, its texts read, its spectrum loaded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from proofs_checks.claims.results import Condition
from proofs_checks.claims.setup import TOTAL, Setup
from symbolic.core.errors import InputError
from symbolic.language.heads import as_stated
from symbolic.language.tree import Chain, Name, Node, call, names, whole
from symbolic.matrices.nodes import MatrixAtom, Mean, Role
from symbolic.meaning.cautions import assumed_down_to_zero, narrowed
from symbolic.meaning.reading import Context
from symbolic.modelling.model import Model
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text

if TYPE_CHECKING:
    from numeric.balls.enclosure import Rules
    from numeric.simulation.experiment import Experiment
    from numeric.spectra.spectrum import Setting, Spectrum


@dataclass(frozen=True, kw_only=True)
class Study:
    """`trees` are the texts that were asked about, and `context` reads them.

    `open_parts` says which of spectrum and target the user left open. `residual` is the part of
    a table's labels that no feature explains; it is already added to s2. `added` are the
    parameters that declarations, or a symbol's place in a resolvent, gave the model.
    `usual_lets` are the names that the convention defines.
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
    usual_lets: frozenset[str] = frozenset()
    residual: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> Model | None:
        return self.context.scope.model

    def require_model(self) -> Model:
        if self.model is None:
            raise InputError("This needs a model.", "Name one, as in --model ridge.", "model")
        return self.model

    def with_entries(self, formula: sp.Basic) -> sp.Basic:
        """The formula with what the spectrum and the target say of Sigma[k, k] and beta[k]."""
        return self.spectrum.with_entries(formula, self.open_parts) if self.spectrum else formula

    def complete(self, setting: "Setting") -> "Setting":
        """The setting with the design, and the declared matrices at its dimension."""
        return self.fill(replace(setting, design=self.setup.design))

    def rules(self, setting: "Setting") -> "Rules":
        """How to enclose the theory's sums, traces and fixed points in a setting."""
        from numeric.equivalents.enclosures import equivalent_rules
        from numeric.series.values import SERIES_RULES

        return {**SERIES_RULES, **equivalent_rules(setting)}

    def with_exact_means(self, part: sp.Basic) -> sp.Basic:
        """With a formula for each mean of a polynomial in a Gaussian design of finite size."""
        if self.model is None or not part.has(Mean) or self.setup.design != "gaussian":
            return part
        from symbolic.laws.designs import with_exact_means

        return part if sp.oo in self.context.fixed.values() else with_exact_means(part, self.model)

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
        return to_latex(tree, notation=self.context.notation)

    def conditions(self) -> Iterator[Condition]:
        """The lets, assumptions, integers and declarations as they were read."""
        scope, setup = self.context.scope, self.setup
        if setup.convention != TOTAL:
            yield Condition("convention", setup.convention)
        stated = (*self.trees, *self.context.assumed)
        used = {*self.spectrum_names, *(s.name for s in self.context.fixed)}
        idle = self.usual_lets - scope.reached_from(used.union(*map(names, stated)))
        for name, tree in (item for item in scope.definitions.items() if item[0] not in idle):
            sides = as_stated(name, tree)
            latex = self.latex(Chain(sides, ("==",)))
            yield Condition("let", " = ".join(map(to_text, sides)), latex)
        for name, declared in scope.declarations.items():
            traits = (
                call(t.name, *t.parameters) if t.parameters else Name(t.name)
                for t in declared.traits
            )
            kind = "inferred" if declared.inferred else "declare"
            yield Condition(kind, f"{name}: {', '.join(map(to_text, traits))}")
        yield from (Condition("assume", to_text(t), self.latex(t)) for t in self.context.assumed)
        closed = {p.name for p in assumed_down_to_zero(self.context.assumed, scope)}
        signs = {s.name: ">" for s in self.added if s.is_positive and s.name not in closed}
        signs |= {p.name: ">=" for p in narrowed(self.context.assumed, scope)}
        for name in (name for name in signs if name not in scope.definitions):
            implied = Chain((Name(name), whole(0)), (signs[name],))
            yield Condition("assume", to_text(implied), self.latex(implied))
        yield from (Condition("integer", name) for name in sorted(scope.integers))
        parts = {
            "spectrum": self.spectrum and self.spectrum.label,
            "design": setup.design != "gaussian" and setup.design,
            "estimator": setup.estimator,
        }
        yield from (Condition(kind, text) for kind, text in parts.items() if text)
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
        from symbolic.matrices.spectral import OverTarget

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
            if "target" in self.open_parts and everything.has(OverTarget):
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
