"""Expansions along a limit, in each case of the parameters."""
