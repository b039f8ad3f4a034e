"""From an estimator that is linear in the labels to a model of its risk, norm and training error.

Convention: the risk is <w - beta, Sigma (w - beta)> and excludes s2, N is |w|^2, and `train` is
the mean squared residual on all the samples whose labels w uses. Each is averaged over the noise.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

import sympy as sp
from sympy.core.symbol import Str

from symbolic.core.errors import InputError
from symbolic.equivalents.basis import Atoms
from symbolic.equivalents.equivalent import Equivalent, EquivalentFinder, equivalent
from symbolic.equivalents.naming import named, roots_of
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.resolvents import pushed_through
from symbolic.equivalents.simplifying import Simplifier
from symbolic.equivalents.words import VANISHING, Words, has_role, is_vector
from symbolic.matrices.declared import PseudoInverse
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, Role, transpose
from symbolic.modelling.model import DerivationStep, Model, Quantity
from symbolic.modelling.parameters import s2
from symbolic.spectral.fixed_points import join_chains

_TOTALS = {"R": ("B_R", "V_R"), "N": ("B_N", "V_N")}


@dataclass(frozen=True)
class Estimator:
    """w = the sum of A y over `gains`, which maps each labelled design to its matrix A."""

    gains: Mapping[MatrixAtom, sp.Expr]

    @staticmethod
    def of(vector: sp.Expr, model: Model) -> "Estimator":
        """The estimator that a d x 1 expression in the labels describes."""
        target = Atoms.of(model).target
        samples = dict(_samples(model))
        silent = dict.fromkeys([target, *samples], sp.S.Zero)
        gains = {
            design: gain
            for noise, design in samples.items()
            if (gain := vector.xreplace({**silent, noise: sp.S.One})) != 0
        }
        rebuilt = (gains.get(x, 0) * (x * target + noise) for noise, x in samples.items())
        holds_vectors = any(is_vector(a) for gain in gains.values() for a in gain.atoms(MatrixAtom))
        if not gains or holds_vectors or sp.expand(vector - sp.Add(*rebuilt), deep=True) != 0:
            raise InputError(
                "The estimator must be linear in the labels: a matrix times y, or a sum of such.",
                "Write one such as (X.T*X + lam)^-1*X.T*y. It may not mention beta or noise.",
            )
        return Estimator(gains)

    def definitions(self, model: Model) -> dict[str, sp.Expr]:
        """The observables as matrix expressions in one draw of the designs."""
        target, covariance = Atoms.of(model).target, model.matrices["Sigma"]
        fit = sp.Add(*(gain * design * target for design, gain in self.gains.items()))
        residuals = [_square(x * (target - fit), 1) for x in self.gains]
        for design in self.gains:
            for source, gain in self.gains.items():
                residual = int(design == source) - design * gain
                residuals.append(s2 * _square(residual, source.shape[0]))
        parts = {
            "B_R": _square(fit - target, 1, covariance),
            "V_R": s2 * sum(_square(a, x.shape[0], covariance) for x, a in self.gains.items()),
            "B_N": _square(fit, 1),
            "V_N": s2 * sum(_square(a, x.shape[0]) for x, a in self.gains.items()),
            "train": sp.Add(*residuals) / sum(design.shape[0] for design in self.gains),
        }
        return {name: parts[bias] + parts[rest] for name, (bias, rest) in _TOTALS.items()} | parts

    def on_smaller_grams(self, tall: frozenset[MatrixAtom]) -> "Estimator":
        """The same estimator through the smaller of X'X and XX', which is invertible at lam = 0."""

        def rewritten(gain: sp.Expr) -> sp.Expr:
            if gain.has(PseudoInverse):
                return gain
            try:
                return Words((pushed_through(w, tall), c) for w, c in Words.of(gain)).matrix
            except OutsideCalculus:
                return gain

        return Estimator({design: rewritten(gain) for design, gain in self.gains.items()})


def _samples(model: Model) -> Iterator[tuple[MatrixAtom, MatrixAtom]]:
    """The noise and the design of each vector of labels."""
    for labels in model.matrices.values():
        atoms = labels.atoms(MatrixAtom)
        for noise in (atom for atom in atoms if has_role(atom, Role.NOISE)):
            yield from ((noise, atom) for atom in atoms if has_role(atom, Role.DESIGN))


def _square(matrix: sp.Expr, columns: sp.Expr, weight: sp.Expr = sp.S.One) -> sp.Expr:
    return MatrixTrace(transpose(matrix) * weight * matrix, sp.S(columns))


def estimator_model(estimator: Estimator, base: Model, text: str) -> Model:
    """The model whose quantities are the estimator's equivalents. Each is derived when first used.

    Domain: that of `base`, which names the designs and has a parameter for each symbol.

    >>> from symbolic.matrices.nodes import MatrixInverse
    >>> from symbolic.modelling.parameters import lam
    >>> from proofs_checks.models.ridge.theory import ridge
    >>> X, y = (ridge().matrices[name] for name in "Xy")
    >>> estimator = Estimator.of(MatrixInverse(transpose(X) * X + lam) * transpose(X) * y, ridge())
    >>> estimator_model(estimator, ridge(), "ridge").quantities["B_R"] == ridge().quantities["B_R"]
    True
    """
    base = replace(base, quantities={}, observables=())
    definitions = estimator.definitions(base)
    constants = _fixed_points(estimator, base)

    @cache
    def derived(name: str) -> Equivalent:
        if name not in _TOTALS:
            return equivalent(definitions[name], base)
        bias, variance = map(derived, _TOTALS[name])
        conditions = (*bias.conditions, *variance.conditions)
        return replace(
            bias, expression=bias.expression + variance.expression, conditions=conditions
        )

    @cache
    def formula(name: str) -> sp.Expr:
        try:
            return constants[name] if name in constants else derived(name).guarded
        except OutsideCalculus as refusal:
            return _Underived(Str(refusal.rule), Str(refusal.fix), *base.symbols)

    def derivation(name: str) -> tuple[DerivationStep, ...]:
        if name in _TOTALS:
            return tuple(dict.fromkeys(s for part in _TOTALS[name] for s in derivation(part)))
        if name in constants:
            return ()
        return (
            DerivationStep(f"Averaged over the noise, {name} =", definitions[name]),
            *derived(name).steps,
        )

    theory = replace(
        base,
        name="estimator",
        summary=f"the estimator {text}",
        quantities=_OnDemand((*definitions, *constants), formula),
        observables=tuple(definitions),
        derivation=derivation,
    )
    return _EstimatorModel(**vars(theory))


class _Underived(sp.Expr):
    """Stands for an observable that is outside the calculus, so that it can still be measured."""


class _EstimatorModel(Model):
    def formula(self, quantity: Quantity) -> sp.Expr:
        found = self.quantities[quantity.name]
        if isinstance(found, _Underived):
            raise OutsideCalculus(*map(str, found.args[:2]))
        return super().formula(quantity)


def _fixed_points(estimator: Estimator, model: Model) -> dict[str, sp.Expr]:
    """kappa, df1 and df2 of each fixed point, under the names that `derive` prints."""
    derivation = EquivalentFinder(model)
    smoothers = (MatrixTrace(gain * x, x.shape[1]) for x, gain in estimator.gains.items())
    try:
        ridged = sp.Tuple(*map(derivation.replaced, smoothers))
        traces = join_chains(
            sp.Tuple(*roots_of(ridged)).xreplace({VANISHING: sp.S.Zero})
            if ridged.has(VANISHING)
            else ridged
        )
    except OutsideCalculus:
        return {}
    roots = roots_of(traces)
    names = named(sp.Add(*roots), model).names
    constants = {}
    for root in roots:
        suffix = names[root].removeprefix("kappa")
        constants[names[root]] = root
        constants[f"df1{suffix}"] = root.degrees_of_freedom(root)
        constants[f"df2{suffix}"] = Simplifier(model)(derivation.replaced(_second_freedom(root)))
    return constants


def _second_freedom(root: sp.Expr) -> sp.Expr:
    """tr(H^2) for the H with df1 = tr(H). It is also the derivative of k df1 in the root k."""
    freedom = root.degrees_of_freedom(root)
    if isinstance(freedom, MatrixTrace):
        return MatrixTrace(freedom.args[0] ** 2, freedom.args[1])
    k = sp.Dummy("k", positive=True)
    return (k * root.degrees_of_freedom(k)).diff(k).xreplace({k: root})


class _OnDemand(Mapping[str, sp.Expr]):
    """Formulas by name. A command pays only for those that it uses."""

    def __init__(self, names: tuple[str, ...], formula: Callable[[str], sp.Expr]) -> None:
        self._names, self._formula = names, formula

    def __getitem__(self, name: str) -> sp.Expr:
        if name not in self._names:
            raise KeyError(name)
        return self._formula(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
