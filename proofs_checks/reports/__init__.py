"""Results as a document for a referee: HTML, Markdown or LaTeX."""
