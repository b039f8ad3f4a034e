"""Exact methods that prove a comparison on a domain: normal forms, signs and Z3."""
