"""Scaling laws fitted to data."""
