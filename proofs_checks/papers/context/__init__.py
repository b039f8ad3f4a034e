"""What is known at each step of a paper."""
