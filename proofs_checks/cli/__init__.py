"""The command line. Its modules import the mathematics only when a command runs."""
