"""Vectors, matrices, sequences, functions and random variables. Each reduces to real numbers."""
