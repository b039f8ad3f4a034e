"""Draws of any random scalar expressions in one setting."""

from collections.abc import Iterator, Sequence

import numpy as np
import sympy as sp

from numeric.simulation.experiment import Cost, Experiment, UndefinedOnDraw, Unmeasurable
from numeric.simulation.matrices.atoms import fixed_value, shape_of, upright
from numeric.simulation.matrices.averaging import averaged, is_linear
from numeric.simulation.matrices.program import DrawProgram
from numeric.simulation.observables import Observation
from numeric.simulation.settings import Theory
from numeric.simulation.skeleton import DRAWN, Skeleton
from numeric.simulation.streams import Stream
from numeric.simulation.threshold import threshold_caution
from numeric.simulation.trials import Trials, run_trials
from numeric.spectra.spectrum import Array
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.nodes import MatrixAtom, MatrixInverse, Role
from symbolic.modelling.model import Measured

# The relative rounding error allowed for in any measured value.
_ROUNDING = 1e-8


class Sampler:
    """Draws of `means`, of which only expectations matter, followed by `singles`, as they are."""

    def __init__(
        self,
        experiment: Experiment | None,
        theory: Theory,
        means: Sequence[sp.Expr],
        singles: Sequence[sp.Expr] = (),
    ) -> None:
        self.theory = theory
        columns = [*means, *singles]
        self.has = sp.Tuple(*columns).has
        self._source: DrawProgram | Observation
        if any(column.has(MatrixAtom) for column in columns):
            columns = [in_matrices(column, experiment, theory) for column in columns]
            columns[: len(means)] = [averaged(mean, theory.model) for mean in columns[: len(means)]]
            self.skeleton = Skeleton(columns, DRAWN)
            self._source = DrawProgram(self.skeleton.leaves, theory)
        elif experiment is None:
            raise Unmeasurable(f"Model {theory.model.name} has no simulator.")
        else:
            self.skeleton = Skeleton(columns, DRAWN)
            linear = not singles and all(map(is_linear, means))
            self._source = Observation(experiment, theory, self.skeleton.leaves, averaged=linear)
        self._constants = [theory(constant) for constant in self.skeleton.constants]

    @property
    def cost(self) -> Cost:
        return self._source.cost

    @property
    def caution(self) -> str | None:
        """What is known against error bars here. Unlike `cost`, it tabulates the spectrum."""
        if isinstance(self._source, Observation):
            return self._source.caution
        inverses = sp.ordered(sp.Tuple(*self.skeleton.leaves).atoms(MatrixInverse))
        return next(filter(None, (_inverse_caution(node, self.theory) for node in inverses)), None)

    def batches(self, stream: Stream, count: int, *, jobs: int = 1) -> Iterator[Array]:
        """The values of the leaves, a row for each trial."""
        if isinstance(self._source, Observation):
            trials = self._source.prepare()
        else:
            trials = Trials.one_by_one(self._source.prepare())
        return run_trials(trials, stream, count, seconds_each=self.cost.seconds, jobs=jobs)

    def columns(self, leaves: Array) -> Array:
        """The expressions' values, a row for each trial."""
        if not self.skeleton.leaves:
            return np.tile(self.skeleton([], self._constants), (len(leaves), 1))
        values = self.skeleton(leaves.T, self._constants).T
        if not np.isfinite(values).all():
            raise UndefinedOnDraw("The measured expression has no finite value on some draws.")
        return values

    def rounding(self, stream: Stream, leaves: Array) -> Array:
        """A generous bound on each expression's error from rounding and finite differences."""
        if not self.skeleton.leaves:
            return np.asarray(_ROUNDING * np.abs(self.columns(leaves)[0]))
        errors = _ROUNDING * np.abs(leaves).mean(axis=0) + self._source.rounding(stream, leaves)
        values = self.skeleton(leaves.T, self._constants)
        moved = (self.skeleton((leaves + shift).T, self._constants) for shift in np.diag(errors))
        changes = sum(np.nan_to_num(np.abs(other - values)).mean(axis=1) for other in moved)
        return np.asarray(changes + 1e-12 * np.abs(values).mean(axis=1))


def in_matrices(expression: sp.Expr, experiment: Experiment | None, theory: Theory) -> sp.Expr:
    """The expression with each measured observable replaced by its definition."""
    model, setting = theory.model, theory.setting

    def define(node: Measured) -> sp.Expr:
        if experiment is None or experiment.define is None:
            raise Unmeasurable(
                f"Model {model.name} measures {node.name} without forming its matrices, so "
                "the two cannot meet in one claim. Write the observable in matrices."
            )
        definition = experiment.define(model, setting)[node.name]
        for parameter, value, order in zip(model.parameters, node.values, node.orders, strict=True):
            if parameter.is_size and (order or theory(value) != theory(parameter.symbol)):
                raise Unmeasurable(f"One draw has only one value of {parameter.name}.")
            for _ in range(order):
                definition = definition.diff(parameter.symbol)
        moved = zip(model.parameters, node.values, strict=True)
        return definition.xreplace({p.symbol: value for p, value in moved if not p.is_size})

    return rewrite_nodes(expression, Measured, define)


def _inverse_caution(inverse: MatrixInverse, theory: Theory) -> str | None:
    """The warning for an inverse of the form (c X'X + ridge)^-1 or (c XX' + ridge)^-1."""
    terms = sp.Add.make_args(inverse.args[0])
    ridge = sp.Add(*(term for term in terms if term.is_commutative))
    scalars, factors = (inverse.args[0] - ridge).args_cnc()
    atoms = {upright(factor) if isinstance(factor, MatrixAtom) else None for factor in factors}
    design, *others = atoms
    if len(factors) != 2 or others or design is None or design.role is not Role.DESIGN:
        return None
    shift = ridge / sp.Mul(*scalars)
    if shift.has(*DRAWN):
        return None
    rows, columns = shape_of(design, theory)
    covariance = theory.model.covariances.get(design.name)
    eigenvalues = np.ones(columns)
    if isinstance(covariance, MatrixAtom) and covariance.role is Role.COVARIANCE:
        eigenvalues = fixed_value(covariance, theory)
    return threshold_caution(rows, eigenvalues, abs(theory(shift)))
