"""Formulas in matrices, with their numbers in front. Every rule here is linearity."""

import sympy as sp

from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.nodes import MatrixInverse, MatrixTrace


def with_scalars_out(formula: sp.Expr) -> sp.Expr:
    """-tr(A^-1) for tr(-(A/2)^-1)/2."""

    def inverse(node: sp.Expr) -> sp.Expr:
        number, rest = node.args[0].as_content_primitive()
        if rest.could_extract_minus_sign() and not rest.is_Add:
            number, rest = -number, -rest
        return MatrixInverse(rest) / number

    def product(node: sp.Expr) -> sp.Expr:
        if node.is_commutative:
            return node
        parts = [f.primitive() if f.is_Add else (1, f) for f in node.args]
        return sp.Mul(*(number for number, _ in parts), *(rest for _, rest in parts))

    def trace(node: sp.Expr) -> sp.Expr:
        scalars, word = node.args[0].args_cnc()
        return sp.Mul(*scalars) * MatrixTrace(sp.Mul(*word), node.args[1])

    for kind, rule in ((MatrixInverse, inverse), (sp.Mul, product), (MatrixTrace, trace)):
        formula = rewrite_nodes(formula, kind, rule)
    return formula
