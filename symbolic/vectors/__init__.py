"""Vectors of any dimension, as scalars: inner products, Gram matrices and norms."""
