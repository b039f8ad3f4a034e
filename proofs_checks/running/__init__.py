"""Running claims in workers that can be ended, here or on a cluster."""
