"""Rigorous numbers: enclosures of expressions, certified digits, sums and integrals."""
