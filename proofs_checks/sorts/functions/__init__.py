"""Claims about every function of a class."""
