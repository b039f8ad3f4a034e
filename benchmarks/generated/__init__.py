"""Seeded claims of known truth, and the judging of phicurve's answers to them.

Only `judging` imports phicurve: the oracle shares no code with the product.
"""
