"""Sums and means: what is known of them, and the rules that compare them."""
