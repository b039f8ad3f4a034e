"""Methods search for evidence; only the kernel turns it into a verdict."""
