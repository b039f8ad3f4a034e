"""From syntax trees to problems."""
