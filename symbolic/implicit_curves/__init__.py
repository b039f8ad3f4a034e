"""The equation that two quantities meet as one parameter moves."""
