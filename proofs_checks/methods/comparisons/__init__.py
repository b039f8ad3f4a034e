"""Comparisons of real numbers."""
