"""Sums and means as positive linear functionals, and their normal form."""
