"""Claims about a model's formulas, tried in concrete settings."""
