"""Normal forms, signs and Z3."""
