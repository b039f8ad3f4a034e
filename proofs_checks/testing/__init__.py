"""Assertions and strategies for users' own tests."""
