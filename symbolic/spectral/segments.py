"""Sums over the first k eigenvalues and over the rest, as sums over two spectra of their own."""

from dataclasses import dataclass, replace

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Obligation, Problem
from symbolic.matrices.entries import Eigenvalue, SpectrumEntry, as_spectral_sum
from symbolic.matrices.spectral import SpectralSum
from symbolic.modelling.parameters import d


@dataclass(frozen=True)
class Cut:
    """A spectrum of `length` in two parts, either of which may be empty. Each has a new symbol."""

    length: sp.Expr
    head: sp.Symbol
    tail: sp.Symbol

    def in_parts(self, node: SpectralSum) -> sp.Expr:
        if node.dimension != self.length:
            return node
        return node.func(node.summand, self.head) + node.func(node.summand, self.tail)


def without_entries(problem: Problem, *, has_zeros: bool) -> tuple[Problem, Cut | None]:
    """A problem with no Sigma[k, k] or beta[k] that implies this one. Their order is not used."""
    sums = [node for node in problem.parts.atoms(sp.Sum) if node.has(SpectrumEntry)]
    cut = None
    if sums:
        problem, cut = _at_one_cut(problem, sums)
    stated = sp.Tuple(problem.statement.left, problem.statement.right, *problem.assumptions)
    if not sp.Tuple(*stated.atoms(SpectrumEntry)).free_symbols <= stated.free_symbols:
        raise OutOfReach
    sign = {"nonnegative" if has_zeros else "positive": True}
    letters = {
        node: sp.Dummy("entry", **(sign if isinstance(node, Eigenvalue) else {"real": True}))
        for node in problem.parts.atoms(SpectrumEntry)
    }
    return problem.map(lambda part: part.xreplace(letters)) if letters else problem, cut


def _at_one_cut(problem: Problem, sums: list[sp.Sum]) -> tuple[Problem, Cut]:
    ranges = {node.limits[0][1:] for node in sums}
    places = {high if low == 1 else low - 1 for low, high in ranges}
    lengths = {high for low, high in ranges if low != 1} or {d}
    if len(places) > 1 or len(lengths) > 1 or sp.oo in {*places, *lengths}:
        raise OutOfReach
    (place,), (length,) = places, lengths
    cut = Cut(length, *(sp.Dummy(name, nonnegative=True) for name in ("head", "tail")))
    values = {}
    for node in sums:
        (index, low, _), *others = node.limits
        # A term with one case is guarded by what the obligations ask too.
        is_guarded = isinstance(node.function, sp.Piecewise) and len(node.function.args) == 1
        term = node.function.args[0].expr if is_guarded else node.function
        values[node] = as_spectral_sum(term, index, cut.head if low == 1 else cut.tail)
        if values[node] is None or others or node.function.has(sp.Sum):
            raise OutOfReach
    problem = problem.map(lambda part: part.xreplace(values))
    inside = Obligation(condition=(place >= 0) & (place <= length), reason="a cut outside")
    # The lengths are known only where the cut is inside, which must be proved without them.
    known = ~inside.condition | (sp.Eq(cut.head, place) & sp.Eq(cut.tail, length - place))
    assumptions, obligations = (*problem.assumptions, known), (*problem.obligations, inside)
    return replace(problem, assumptions=assumptions, obligations=obligations), cut
