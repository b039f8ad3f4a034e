"""Users' own experiments and models."""
