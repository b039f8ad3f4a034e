"""Sums and fixed points on a power-law spectrum, to leading order."""
