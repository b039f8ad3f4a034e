"""The one search for witnesses among declared names, whatever their sorts."""
