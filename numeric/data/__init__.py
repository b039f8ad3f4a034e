"""Spectra and targets from files, and their estimates from tables of data."""
