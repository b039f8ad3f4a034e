"""A claim against the random experiment that it describes."""
