"""The built-in models: one folder each, with its theory, experiment and claims."""
