"""The search among equal forms for the one that reads best."""
