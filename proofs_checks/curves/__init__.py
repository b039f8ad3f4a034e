"""Sweeps of a parameter: their values, landmarks, simulation and files."""
