"""Means under named laws, as integrals, sums and traces."""
