"""Hypothesis strategies for testing code against phicurve's models."""

from phicurve._packages import load_packages

load_packages()

from proofs_checks.testing.strategies import model_inputs, reals, spectra  # noqa: E402

__all__ = ["model_inputs", "reals", "spectra"]
