"""Gradient descent on a dense random design, followed along each singular direction."""

from collections.abc import Mapping

from numeric.simulation.filtering import filter_experiment
from numeric.spectra.spectrum import Array


def _shares(curvatures: Array, variants: Mapping[str, Array]) -> tuple[Array, Array]:
    lost = (1 - variants["eta"] * curvatures) ** variants["t"]
    return 1 - lost, lost


DESCENT_EXPERIMENT = filter_experiment(_shares, lambda variants: variants["eta"] * variants["t"])
