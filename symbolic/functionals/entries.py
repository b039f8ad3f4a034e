"""Inner products, traces and norms as sums over entries."""

from collections.abc import Iterator

import sympy as sp

from symbolic.core.nodes import Abs
from symbolic.core.relations import relation
from symbolic.core.rewriting import rewrite_nodes
from symbolic.functionals.expansion import expanded
from symbolic.functionals.functional import Functional
from symbolic.matrices.declared import DeclaredMatrix, Entry, ForAll, PowerNorm
from symbolic.matrices.nodes import MatrixTrace, transpose
from symbolic.meaning.values import matrix_value


def by_entries(part: sp.Basic) -> sp.Basic:
    """Whatever is a polynomial in declared matrices is written out; the rest stays."""
    for kind, rewrite in ((Entry, _of_entry), (MatrixTrace, _of_trace), (PowerNorm, _of_norm)):
        part = rewrite_nodes(part, kind, rewrite)
    return part


def bounds_on_entries(part: sp.Basic) -> Iterator[sp.Basic]:
    """No entry of a vector exceeds its largest."""
    for norm in part.atoms(PowerNorm):
        rows, columns = matrix_value(norm.args[0]).shape or (0, 0)
        if norm.args[1] is sp.oo and columns == 1 and norm.free_symbols <= part.free_symbols:
            each = _over(rows)
            entry = _of_entry(Entry(norm.args[0], each.index, sp.S.One))
            yield ForAll(each.index, sp.And(*each.inside), relation(Abs(entry), "<=", norm))


def _over(size: sp.Expr) -> Functional:
    return Functional(sp.Dummy("i", integer=True), (sp.S.One, size))


def _of_entry(node: sp.Expr) -> sp.Expr:
    matrix, row, column = node.args
    terms = []
    for term in sp.Add.make_args(expanded(matrix)):
        numbers, factors = term.args_cnc()
        powers = [factor.as_base_exp() for factor in factors]
        if not powers or not all(isinstance(b, DeclaredMatrix) and e.is_Integer for b, e in powers):
            return node
        word = [base for base, power in powers for _ in range(power)]
        terms.append(sp.Mul(*numbers) * _of_word(word, row, column))
    return sp.Add(*terms)


def _of_word(word: list[sp.Expr], row: sp.Expr, column: sp.Expr) -> sp.Expr:
    first, *others = word
    if others:
        inner = _over(first.shape[1])
        return inner(_of_word([first], row, inner.index) * _of_word(others, inner.index, column))
    return Entry(transpose(first), column, row) if first.transposed else Entry(first, row, column)


def _of_trace(node: sp.Expr) -> sp.Expr:
    diagonal = _over(node.args[1])
    entry = Entry(node.args[0], diagonal.index, diagonal.index)
    written = _of_entry(entry)
    return (
        node
        if written == entry and not isinstance(node.args[0], DeclaredMatrix)
        else diagonal(written)
    )


def _of_norm(node: sp.Expr) -> sp.Expr:
    vector, power = node.args
    rows, columns = matrix_value(vector).shape or (0, 0)
    if power is sp.oo or columns != 1:
        return node
    each = _over(rows)
    return each(Abs(_of_entry(Entry(vector, each.index, sp.S.One))) ** power) ** (1 / power)
