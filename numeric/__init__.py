"""High precision, fast evaluation, spectra, simulators and statistics."""
