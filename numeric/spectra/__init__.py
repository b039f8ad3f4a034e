"""Spectra and targets: given as formulas, arrays, files or data."""
