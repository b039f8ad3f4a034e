"""Certified values, in ball arithmetic."""
