"""Gradient flow on least squares, stopped at a time t."""
