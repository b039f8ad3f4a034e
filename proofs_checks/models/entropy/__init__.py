"""The metric entropy of two-layer networks."""
