"""Deciding claims about limits, rates, sums and integrals."""
