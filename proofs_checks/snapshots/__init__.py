"""Recording formulas and verdicts, and checking against the record later."""
