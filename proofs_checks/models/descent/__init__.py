"""Gradient descent on least squares, stopped after t steps."""
