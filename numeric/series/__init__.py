"""Certificates for every whole number from some point on, also with series in that number."""
