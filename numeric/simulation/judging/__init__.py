"""The statistics that turn draws into a verdict."""
