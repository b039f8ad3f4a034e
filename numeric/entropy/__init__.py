"""The calculator for the metric-entropy bound, and its figure."""
