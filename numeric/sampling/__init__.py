"""Exact points of a domain, and the search among them for a failure."""
