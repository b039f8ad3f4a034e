"""The curve that two quantities trace as a parameter moves, by resultants."""
