"""Algebra of formulas that hold sums over a spectrum and fixed points."""
