"""Hypothesis strategies for testing code against phicurve's models."""

from proofs_checks.testing.strategies import model_inputs, reals, spectra

__all__ = ["model_inputs", "reals", "spectra"]
