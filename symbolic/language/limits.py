"""How large an input may be. Each limit is far above real use, and is checked before any work."""

MAX_LENGTH = 50_000  # characters in a text, and LaTeX tokens once macros are expanded
MAX_BRACKETS = 200  # brackets open at one time in plain text
MAX_LATEX_DEPTH = 40  # groups, brackets and operators open at one time in LaTeX
MAX_DEPTH = 64  # levels of a syntax tree; sympy spends about ten stack frames on each
MAX_LITERAL_DIGITS = 4_000  # of a number written out in full; Python prints at most 4,300
MAX_NUMBER_BITS = 1_000_000  # of an exact number that is computed, such as a power
MAX_MACRO_EXPANSIONS = 10_000
