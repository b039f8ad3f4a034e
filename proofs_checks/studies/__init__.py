"""A setup made ready for use."""
