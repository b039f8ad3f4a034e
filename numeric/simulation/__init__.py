"""Random experiments, and the statistics that compare them with a formula."""
