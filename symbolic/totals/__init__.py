"""Closed forms of sums, products, integrals and limits."""
