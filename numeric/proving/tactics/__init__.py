"""Tactics: each proposes ways to reduce a goal to simpler ones."""
