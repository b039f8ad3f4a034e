"""A calculus that derives the deterministic equivalents of random traces and bilinear forms."""
