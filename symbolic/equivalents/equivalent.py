"""The deterministic equivalent of a random scalar expression."""

from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from symbolic.algebra.polynomials import Intractable, is_zero
from symbolic.core.nodes import Cases
from symbolic.core.rewriting import rewrite_nodes
from symbolic.equivalents.accuracy import ErrorOrder
from symbolic.equivalents.calculus import Calculus
from symbolic.equivalents.growth import Growth, NoLeadingTerm
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.simplifying import Simplifier
from symbolic.equivalents.words import VANISHING
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, Mean, OperatorNorm, Role
from symbolic.modelling.model import DerivationStep, Measured, Model, Quantity, is_random
from symbolic.spectral.fixed_points import join_chains

_JUMPS = (sp.floor, sp.ceiling, sp.sign, sp.Piecewise)


@dataclass(frozen=True, kw_only=True)
class Equivalent:
    """A formula whose ratio to the random expression tends to 1 where the `conditions` hold."""

    expression: sp.Expr
    conditions: tuple[sp.Basic, ...]
    steps: tuple[DerivationStep, ...]

    @property
    def guarded(self) -> sp.Expr:
        """The formula, undefined where the conditions fail."""
        return Cases((self.expression, sp.And(*self.conditions)))


def equivalent(expression: sp.Expr, model: Model) -> Equivalent:
    """Replace every random trace and bilinear form by its deterministic equivalent.

    Convention: X'X is not divided by n, and `mean` and the noise are averaged out.
    Domain: sums, products and continuous functions of traces of words in the designs, their
    resolvents, deterministic matrices, the target and the noise. Else `OutsideCalculus`.
    Source: the first-order equivalent of a sample covariance's resolvent, for block matrices.

    >>> from symbolic.meaning.reading import read_expression
    >>> from proofs_checks.models.ridge.theory import ridge
    >>> variance = read_expression("s2*tr(Sigma*X.T*X*(X.T*X + lam)^-2)", model=ridge())
    >>> equivalent(variance, ridge()).expression == ridge().quantities["V_R"]
    True
    """
    derivation = EquivalentFinder(model)
    formula = derivation.formula(expression)
    # A ridge that stays fixed as the problem grows has no order to count, yet has a formula.
    with suppress(NoLeadingTerm):
        ErrorOrder(Growth(model, _vanishes), derivation.formula).require(expression)
    return Equivalent(
        expression=join_chains(formula),
        conditions=derivation.conditions,
        steps=tuple(derivation.steps(expression)),
    )


class EquivalentFinder:
    """Equivalents of the parts of one expression, which share their fixed points."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._calculus, self._simplify = Calculus(model), Simplifier(model)
        self._formulas: dict[sp.Expr, sp.Expr] = {}

    @property
    def conditions(self) -> tuple[sp.Basic, ...]:
        return tuple(c for c in dict.fromkeys(self._calculus.conditions) if c is not sp.true)

    def formula(self, expression: sp.Expr) -> sp.Expr:
        """The equivalent, simplified. A deterministic expression keeps its form."""
        if expression not in self._formulas:
            replaced = self.replaced(expression)
            is_derived = expression.has(MatrixAtom) and is_random(expression)
            formula = self._simplify(replaced) if is_derived else replaced
            self._formulas[expression] = _without_ridge(formula, expression)
        return self._formulas[expression]

    def replaced(self, expression: sp.Expr) -> sp.Expr:
        """The equivalent as the calculus gives it."""
        _refuse_other_operations(expression)
        named = rewrite_nodes(expression, Measured, lambda node: Quantity(*node.args))
        plain = rewrite_nodes(self._model.expand(named), Mean, lambda node: node.args[0])
        plain = rewrite_nodes(plain, sp.Piecewise, self._unguarded)
        return rewrite_nodes(plain, MatrixTrace, lambda node: self._calculus.of_trace(*node.args))

    def _unguarded(self, cases: sp.Piecewise) -> sp.Expr:
        """A formula that is defined in one case only, with that case among the conditions."""
        if len(cases.args) > 1:
            return cases
        self._calculus.conditions += sp.And.make_args(cases.args[0].cond)
        return cases.args[0].expr

    def steps(self, expression: sp.Expr) -> list[DerivationStep]:
        atoms = expression.atoms(MatrixAtom)
        steps = []
        if any(atom.role is Role.NOISE for atom in atoms):
            steps.append(
                DerivationStep(
                    "Average the noise: dot(noise, A*noise) ~ s2*tr(A), and odd terms drop"
                )
            )
        for name in self._model.covariances:
            if any(atom.name == name for atom in atoms):
                text = (
                    f"Replace {name}, whose m rows have covariance C, by ({name}.T*{name} + M)^-1 ~"
                    " (e*C + M)^-1 with m/e = 1 + tr(C*(e*C + M)^-1), for a block-triangular M"
                    " that holds the whole word. Here C ="
                )
                steps.append(DerivationStep(text, self._model.covariances[name]))
        return steps


def _without_ridge(formula: sp.Expr, expression: sp.Expr) -> sp.Expr:
    """A simplified formula is continuous at the ridge 0 wherever it has a value."""
    if (limit := formula.xreplace({VANISHING: sp.S.Zero})).has(sp.nan, sp.zoo):
        raise OutsideCalculus.because(expression, "its formula has no limit as the ridge vanishes")
    return limit


def _refuse_other_operations(node: sp.Basic) -> None:
    """Equivalence passes through continuous functions only."""
    if not is_random(node):
        return
    if isinstance(node, OperatorNorm):
        raise OutsideCalculus.because(node, "an extreme eigenvalue is not a trace")
    is_function = isinstance(node, sp.Function) and not isinstance(node, _JUMPS)
    kinds = (sp.Add, sp.Mul, sp.Pow, sp.Min, sp.Max, Mean, MatrixTrace, Measured)
    if not (is_function or isinstance(node, kinds) or node.is_commutative is False):
        raise OutsideCalculus.because(node, "it is not a continuous function of traces")
    for part in node.args:
        _refuse_other_operations(part)


def _vanishes(expression: sp.Expr) -> bool:
    try:
        return is_zero(expression)
    except Intractable:
        return False
