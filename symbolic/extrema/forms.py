"""How the body of an extremum over a vector w depends on it: by forms g'w and w'Mw."""

from dataclasses import dataclass

import sympy as sp

from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.declared import Expectation, MatrixExpectation
from symbolic.matrices.nodes import MatrixTrace, transpose


@dataclass(frozen=True)
class Forms:
    """`plain` has a symbol for each form: `linear` gives its g, `quadratic` its symmetric M."""

    plain: sp.Basic
    linear: dict[sp.Symbol, sp.Expr]
    quadratic: dict[sp.Symbol, sp.Expr]


def forms_of(expression: sp.Basic, w: sp.Expr) -> Forms:
    """Whatever is no such form keeps w."""
    row, free = transpose(w), expression.free_symbols
    means = expression.atoms(Expectation, MatrixExpectation)
    linear: dict[sp.Expr, sp.Symbol] = {}
    quadratic: dict[sp.Expr, sp.Symbol] = {}

    def in_symbols(trace: sp.Expr) -> sp.Expr:
        if not trace.has(w, row) or trace.args[1] != 1:
            return trace
        # Under a mean, or a sum that binds a name in it, a form is not one number.
        if not trace.free_symbols <= free or any(mean.has(trace) for mean in means):
            return trace
        constant = g = matrix = sp.S.Zero
        for term in sp.Add.make_args(sp.expand(trace.args[0], power_exp=False, log=False)):
            scalars, word = term.args_cnc()
            left, right = word[:1] == [row], word[-1:] == [w]
            rest = sp.Mul(*scalars, *word[left : len(word) - right])
            if rest.has(w, row, *linear.values(), *quadratic.values()):
                return trace
            if left and right:
                matrix += (rest + transpose(rest)) / 2
            elif left or right:
                g += rest if left else transpose(rest)
            else:
                constant += MatrixTrace(rest, sp.S.One)
        for part, table in ((g, linear), (matrix, quadratic)):
            if part != 0:
                weight, key = (part, sp.S.One) if part.is_commutative else (1, part)
                constant += weight * table.setdefault(key, sp.Dummy("q", real=True))
        return constant

    plain = rewrite_nodes(expression, MatrixTrace, in_symbols)
    return Forms(plain, {q: g for g, q in linear.items()}, {q: m for m, q in quadratic.items()})


def as_quadratic(body: sp.Expr, w: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Expr] | None:
    """H, g and c, if the body is w'Hw + g'w + c. H is symmetric."""
    forms = forms_of(body, w)
    symbols = [*forms.linear, *forms.quadratic]
    if not symbols or forms.plain.has(w, transpose(w)) or not forms.plain.is_polynomial(*symbols):
        return None
    zero = dict.fromkeys(symbols, sp.S.Zero)
    matrix = g = sp.S.Zero
    for q in symbols:
        slope = forms.plain.diff(q)
        if q in forms.quadratic:
            if slope.has(*symbols):
                return None
            matrix += slope * forms.quadratic[q]
            continue
        g += slope.xreplace(zero) * forms.linear[q]
        for other, vector in forms.linear.items():
            if (bend := slope.diff(other)).has(*symbols):
                return None
            matrix += bend / 2 * forms.linear[q] * transpose(vector)
    return sp.expand(matrix), g, forms.plain.xreplace(zero)
