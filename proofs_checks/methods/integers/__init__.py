"""Certificates for all whole numbers of a range."""
