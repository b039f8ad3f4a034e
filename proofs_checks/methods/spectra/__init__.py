"""A model's formulas, for every spectrum or in concrete settings."""
