"""Ridge regression with any covariance and target."""
