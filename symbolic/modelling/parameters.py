"""The parameters that the regression models share."""

from dataclasses import replace

import sympy as sp

from symbolic.modelling.model import Parameter

n, p, d, lam, b, s2 = sp.symbols("n p d lam b s2", positive=True)

SAMPLES = Parameter(symbol=n, meaning="number of samples", is_size=True, growth=1)
WIDTH = Parameter(
    symbol=p, meaning="number of features", is_size=True, growth=1, may_be_infinite=True
)
DIMENSION = Parameter(symbol=d, meaning="dimension", is_size=True, growth=1)
SPECTRUM_LENGTH = Parameter(
    symbol=d, meaning="number of eigenvalues", is_size=True, growth=1, may_be_infinite=True
)
RIDGE = Parameter(symbol=lam, meaning="ridge, not multiplied by n", growth=1, may_be_zero=True)
SIGNED_RIDGE = replace(RIDGE, may_be_negative=True)
SIGNAL = Parameter(symbol=b, meaning="squared norm of the target", may_be_zero=True)
NOISE = Parameter(symbol=s2, meaning="variance of the noise", may_be_zero=True)
