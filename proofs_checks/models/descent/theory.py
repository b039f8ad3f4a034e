"""Gradient descent on |y - Xw|^2/(2n) from w = 0, with t steps of size eta."""

from functools import cache

import sympy as sp

from proofs_checks.models.ridge.filters import filter_model
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.modelling.model import Model, Parameter
from symbolic.modelling.parameters import n

eta = sp.Symbol("eta", positive=True)
t = sp.Symbol("t", positive=True, integer=True)


@cache
def descent() -> Model:
    own = (
        Parameter(symbol=eta, meaning="step size"),
        Parameter(symbol=t, meaning="number of steps", may_be_zero=True, is_stopping_time=True),
    )
    summary = "gradient descent on least squares, stopped after t steps"
    return filter_model("descent", summary, own, (1 - eta * EIGENVALUE / n) ** t)
