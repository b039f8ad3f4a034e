"""Rewriting the nodes of an expression."""

from collections.abc import Callable

import sympy as sp


def rewrite_nodes(
    expression: sp.Basic, kind: type | tuple[type, ...], rewrite: Callable[[sp.Expr], sp.Expr]
) -> sp.Basic:
    """Replace every node of class `kind`, innermost first, visiting shared parts once."""
    done: dict[sp.Basic, sp.Basic] = {}

    def visit(node: sp.Basic) -> sp.Basic:
        if node not in done:
            parts = tuple(visit(part) for part in node.args)
            rebuilt = node if parts == node.args else node.func(*parts)
            done[node] = rewrite(rebuilt) if isinstance(rebuilt, kind) else rebuilt
        return done[node]

    return visit(expression)
