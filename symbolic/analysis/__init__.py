"""Asymptotic expansions, and closed forms of sums and integrals."""
