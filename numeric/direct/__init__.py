"""The syntax tree as written, evaluated in fractions and mpmath. It shares no code with Arb."""
