"""Limits and rates in a parameter of a fixed point, as plain comparisons."""
