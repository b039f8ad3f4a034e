"""Values of derived equivalents, and the experiment of an estimator that a user wrote."""
