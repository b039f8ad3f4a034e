"""Claims about vectors of every dimension."""
