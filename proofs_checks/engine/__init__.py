"""From a claim to its verdict: which layers apply, and what their checks add up to."""
