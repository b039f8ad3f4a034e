"""Semidefinite programs: solved in floats, then rounded to rationals. Both are only leads."""
