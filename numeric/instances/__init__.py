"""Concrete, exact values for declared names, and what an expression is at them."""
