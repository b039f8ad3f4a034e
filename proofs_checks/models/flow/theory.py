"""Gradient flow on |y - Xw|^2/(2n) from w = 0. Its time t plays the part of n/lam."""

from functools import cache

import sympy as sp

from proofs_checks.models.ridge.filters import filter_model
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.modelling.model import Model, Parameter
from symbolic.modelling.parameters import n

t = sp.Symbol("t", positive=True)


@cache
def flow() -> Model:
    time = Parameter(symbol=t, meaning="time", may_be_zero=True, is_stopping_time=True)
    summary = "gradient flow on least squares, stopped at time t"
    return filter_model("flow", summary, (time,), sp.exp(-t * EIGENVALUE / n))
