"""Values and closed forms of expressions."""
