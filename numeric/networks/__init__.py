"""ReLU networks: reading their weights, measuring their capacity, and two experiments."""
