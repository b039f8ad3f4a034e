"""Induction on a length or an index, and the method that takes sums, means and recursions."""
