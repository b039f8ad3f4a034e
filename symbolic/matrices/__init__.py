"""Matrix expressions, and the spectral sums that deterministic ones reduce to."""
