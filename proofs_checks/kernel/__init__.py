"""Evidence, and the one place where it becomes `proved` or `refuted`."""
