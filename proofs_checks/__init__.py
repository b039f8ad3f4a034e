"""Claims, verdicts, the catalogue, the command line, the pytest plugin and reports."""
