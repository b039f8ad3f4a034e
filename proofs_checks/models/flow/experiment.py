"""Gradient flow on a dense random design, solved along each singular direction."""

from collections.abc import Mapping

import numpy as np

from numeric.simulation.filtering import filter_experiment
from numeric.spectra.spectrum import Array


def _shares(curvatures: Array, variants: Mapping[str, Array]) -> tuple[Array, Array]:
    decay = -curvatures * variants["t"]
    return -np.expm1(decay), np.exp(decay)


FLOW_EXPERIMENT = filter_experiment(_shares, lambda variants: variants["t"])
