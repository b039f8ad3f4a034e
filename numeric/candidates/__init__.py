"""Many instances of declared names at once, in floats. All that they show is only a lead."""
