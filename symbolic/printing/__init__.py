"""Printers: syntax trees as text and LaTeX, sympy expressions as trees and as code."""
