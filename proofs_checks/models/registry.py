"""The built-in models. Each is a folder here, and loads only when it is used.

The folder NAME holds `theory.py` with a function NAME, claims files, and perhaps
`experiment.py` with NAME_EXPERIMENT.
"""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from symbolic.core.errors import InputError, suggest

if TYPE_CHECKING:
    from numeric.simulation.experiment import Experiment
    from symbolic.modelling.model import Model

FOLDER = Path(__file__).parent
BUILT_IN = ("isotropic", "ridge", "features", "flow", "descent", "entropy")
# The model that a spectrum, a design, a given matrix or an estimator implies.
GENERAL_REGRESSION = "ridge"


@dataclass(frozen=True)
class ModelKit:
    """A model's theory, and the experiment that measures its observables if it has any."""

    theory: "Model"
    experiment: "Experiment | None" = None


def model_kit(model: object) -> ModelKit:
    """A built-in model by name, or a user's own."""
    if isinstance(model, ModelKit):
        return model
    if not isinstance(model, str) or model not in BUILT_IN:
        raise InputError(f"There is no model '{model}'.", suggest(str(model), BUILT_IN), "model")
    home = f"{__package__}.{model}"
    theory = resolve_name(f"{home}.theory:{model}")()
    if not (FOLDER / model / "experiment.py").exists():
        return ModelKit(theory)
    return ModelKit(theory, resolve_name(f"{home}.experiment:{model.upper()}_EXPERIMENT"))
