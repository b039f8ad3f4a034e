"""phicurve."""
