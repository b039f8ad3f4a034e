"""The models by name, each with its simulator."""

from dataclasses import dataclass
from pkgutil import resolve_name

from numeric.simulation.experiment import Experiment
from symbolic.errors import InputError, suggest
from symbolic.models.model import Model

# Named by path, so that using one model does not load the others.
BUILT_IN = {
    "isotropic": (
        "symbolic.models.isotropic:isotropic",
        "numeric.simulation.isotropic:ISOTROPIC_EXPERIMENT",
    ),
    "ridge": ("symbolic.models.ridge:ridge", "numeric.simulation.ridge:RIDGE_EXPERIMENT"),
    "features": (
        "symbolic.models.features:features",
        "numeric.simulation.features:FEATURES_EXPERIMENT",
    ),
    "entropy": ("symbolic.models.entropy:entropy", None),
}


@dataclass(frozen=True)
class Subject:
    """A model's theory, and the experiment that measures its observables if it has any."""

    theory: Model
    experiment: Experiment | None = None


def subject_of(model: object) -> Subject:
    """A built-in model by name, or a user's own."""
    if isinstance(model, Subject):
        return model
    if not isinstance(model, str) or model not in BUILT_IN:
        raise InputError(f"There is no model '{model}'.", suggest(str(model), BUILT_IN), "model")
    theory, experiment = BUILT_IN[model]
    return Subject(resolve_name(theory)(), resolve_name(experiment) if experiment else None)
