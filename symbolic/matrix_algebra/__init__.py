"""The normal form of words in matrices that do not commute."""
