"""A LaTeX document as sentences, formulas and steps, each with its true line."""
