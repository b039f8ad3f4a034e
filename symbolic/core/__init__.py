"""Statements, nodes, proofs, errors and budgets, on which all else builds."""
