"""Figures of sweeps, for a paper."""
