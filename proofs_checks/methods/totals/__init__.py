"""Limits, rates, sums and integrals."""
