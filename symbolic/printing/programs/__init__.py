"""Generated programs: their statements, numerical routines and target languages."""
