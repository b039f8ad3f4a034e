"""Claims about random matrices: what they may declare, and their symbolic layer."""
