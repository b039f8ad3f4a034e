"""Formulas over a spectrum in floating point, for all points of a sweep at once."""
