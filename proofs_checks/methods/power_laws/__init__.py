"""Rates and limits on an infinite power-law spectrum."""
