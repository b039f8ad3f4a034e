"""From a step and its facts to claims for the engine, and from their verdicts to a status."""
