"""Limits of formulas on a finite spectrum."""
