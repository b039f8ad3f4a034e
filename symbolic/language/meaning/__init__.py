"""The meaning of syntax trees: sympy expressions, and what they need in order to be defined."""
