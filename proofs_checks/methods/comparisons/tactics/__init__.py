"""Ways to reduce a goal to other goals."""
