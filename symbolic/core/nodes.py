"""The nodes with which phicurve builds totals, limits, cases and functions that jump or bend."""

import sympy as sp

Sum, Product, Integral, Limit = sp.Sum, sp.Product, sp.Integral, sp.Limit
Cases, Binomial = sp.Piecewise, sp.binomial
Abs, Sign, Floor, Ceiling, Min, Max = sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.Min, sp.Max
