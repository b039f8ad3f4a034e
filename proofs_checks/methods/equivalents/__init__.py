"""Claims about random matrices, by the calculus of equivalents."""
