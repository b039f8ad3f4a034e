"""The LaTeX grammar: tokens, macros, names, and a reader that yields the same trees."""
