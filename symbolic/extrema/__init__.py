"""Suprema, infima, the points that attain them, and hidden constants."""
