"""Scaling laws: deciding rates on power-law spectra, measuring slopes, and fitting tables."""
