"""Ridge regression on a dense random design with the setting's spectrum."""

import numpy as np

from numeric.simulation.experiment import Draw, Experiment, Request
from numeric.simulation.regression import (
    columns_caution,
    define_observables,
    dense_cost,
    dense_draw,
    spectrum_arrays,
)


def _prepare(request: Request) -> Draw:
    return dense_draw(request, *spectrum_arrays(request), np.ones(1))


RIDGE_EXPERIMENT = Experiment(
    prepare=_prepare, cost=dense_cost, caution=columns_caution, define=define_observables
)
