"""Ridge regression with Sigma = I."""
