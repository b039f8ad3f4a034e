"""Rigorous global optimisation in one variable."""
