"""What a claim declares beside its model: further designs, given matrices and an estimator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from proofs_checks.models.registry import GENERAL_REGRESSION, model_kit
from symbolic.modelling.model import Model

if TYPE_CHECKING:
    from numeric.simulation.experiment import Experiment
    from numeric.spectra.spectrum import Setting

_NOTHING: Mapping[str, Any] = MappingProxyType({})
# Only a text that names a design, or labels, can need anything from here.
_MAY_BE_RANDOM = re.compile(r"X|(?<![A-Za-z])([UFZy]|noise)(?![A-Za-z])")


@dataclass(frozen=True, kw_only=True, eq=False)
class Declared:
    """The model with all that was declared.

    `experiment`, if not None, replaces the model's own. `sources` holds an array or a formula for
    each given matrix that has a value, and `dimension` is the d that an array fixes.
    """

    model: Model | None
    experiment: "Experiment | None" = None
    sources: Mapping[str, Any] = field(default_factory=dict)
    dimension: int | None = None

    def fill(self, setting: "Setting") -> "Setting":
        """The setting with the given matrices at its values."""
        if not self.sources:
            return setting
        from numeric.equivalents.given import GivenMatrices

        return replace(setting, matrices=GivenMatrices(self.sources, setting.values))


def declare(
    model: Model | None,
    texts: Sequence[str],
    *,
    designs: Mapping[str, str] = _NOTHING,
    matrices: Mapping[str, Any] = _NOTHING,
    estimator: str | None = None,
    let: Mapping[str, str] = _NOTHING,
    macros: str = "",
    folder: Path = Path(),
) -> Declared:
    """The model in which to read `texts`. With a declaration and no model, that is `ridge`.

    Undeclared, X1, X2, ... are independent copies of X, and a symbol beside X'X in an inverse is
    a ridge, which grows with the problem.

    >>> from proofs_checks.models.ridge.theory import ridge
    >>> model = declare(ridge(), ["tr((X1.T*X1 + mu)^-1)"]).model
    >>> list(model.covariances), model.parameters[-1].name, model.parameters[-1].growth
    (['X', 'X1'], 'mu', 1)
    """
    is_declared = bool(designs or matrices or estimator is not None)
    has_designs = model is not None and bool(model.covariances)
    if not is_declared and not (
        has_designs and any(map(_MAY_BE_RANDOM.search, (*texts, *let.values())))
    ):
        return Declared(model=model)
    from proofs_checks.studies.extending import Extender

    extender = Extender(model or model_kit(GENERAL_REGRESSION).theory, let, macros)
    if is_declared:
        extender.require_regression()
    sources = extender.add_matrices(matrices, folder)
    extender.add_designs(designs, [*texts, *filter(None, [estimator])])
    experiment = None if estimator is None else extender.add_estimator(estimator)
    extender.add_ridges(texts)
    sizes = [len(source) for source in sources.values() if hasattr(source, "ndim")]
    return Declared(
        model=extender.model,
        experiment=experiment and experiment(extender.model),
        sources=sources,
        dimension=next(iter(sizes), None),
    )
