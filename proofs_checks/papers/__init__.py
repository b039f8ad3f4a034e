"""Checking a whole paper: each step and its facts become an ordinary claim."""
