"""The ladder that decides a scalar comparison: calculus, enclosures and a search to refute it."""
