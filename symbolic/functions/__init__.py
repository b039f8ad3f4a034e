"""Unknown functions of a class, known only at finitely many points."""
