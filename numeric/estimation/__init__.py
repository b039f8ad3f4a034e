"""A spectrum and a target, estimated from a table of data."""
