"""The sorts that the notation of a claim gives to its undeclared names."""
