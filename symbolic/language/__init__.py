"""The claim language: grammars, syntax trees, and their meaning as sympy expressions."""
