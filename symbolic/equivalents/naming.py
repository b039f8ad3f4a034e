"""Short names for the fixed points and traces of a formula, with the equations that define them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, count

import sympy as sp

from symbolic.equivalents.basis import TRACES, framed, outermost
from symbolic.equivalents.fixed_points import ROOTS
from symbolic.matrices.nodes import EIGENVALUE
from symbolic.matrices.spectral import EffectiveRidge, SpectralTrace
from symbolic.models.model import Model


@dataclass(frozen=True, kw_only=True)
class Named:
    """A formula in plain symbols. Each equation is a fixed point's, or defines a trace."""

    expression: sp.Expr
    equations: tuple[sp.Eq, ...]
    names: Mapping[sp.Basic, str]


def named(expression: sp.Expr, model: Model) -> Named:
    """The formula as a paper would print it. The model's own kappa, df1 and df2 keep their names.

    >>> from symbolic.models.ridge import ridge
    >>> paper = named(ridge().quantities["V_R"], ridge())
    >>> paper.expression, paper.equations[0]
    (df2*s2/(-df2 + n), Eq(lam, kappa*(-df1 + n)))
    """
    namer = _Namer(expression, model)
    for root in _roots(expression):
        namer.name_root(root)
    for trace in sorted(outermost(expression, TRACES), key=sp.default_sort_key):
        namer.name_trace(trace)
    symbols = {node: sp.Symbol(name, positive=True) for node, name in namer.names.items()}
    only_roots = {node: symbol for node, symbol in symbols.items() if isinstance(node, ROOTS)}
    fixed_points = [
        sp.Eq(root.args[0].xreplace(symbols), root.penalty(root).xreplace(symbols), evaluate=False)
        for root in only_roots
    ]
    definitions = [
        sp.Eq(symbol, node.xreplace(only_roots), evaluate=False)
        for node, symbol in symbols.items()
        if node not in only_roots
    ]
    return Named(
        expression=expression.xreplace(symbols),
        equations=(*fixed_points, *definitions),
        names=namer.names,
    )


def _roots(expression: sp.Expr) -> list[sp.Expr]:
    """The fixed points of the formula and of their equations, those with simple ridges first."""
    found: set[sp.Expr] = set()
    pending = [expression]
    while pending:
        node = pending.pop()
        if not isinstance(node, ROOTS):
            pending += node.args
        elif node not in found:
            found.add(node)
            pending += [node.args[0], node.penalty(node)]
    return sorted(found, key=lambda r: (len(r.atoms(*ROOTS)), sp.default_sort_key(r)))


class _Namer:
    def __init__(self, expression: sp.Expr, model: Model) -> None:
        self._own = {formula: name for name, formula in model.quantities.items()}
        symbols = (symbol.name for symbol in expression.free_symbols)
        self._taken = {*symbols, *model.quantities, *model.matrices}
        self._suffixes: dict[sp.Expr, str] = {}
        self.names: dict[sp.Basic, str] = {}

    def name_root(self, root: sp.Expr) -> None:
        self._give(root, None, "kappa_")
        self._suffixes[root] = self.names[root].removeprefix("kappa")
        freedom = root.degrees_of_freedom(root)
        if isinstance(freedom, TRACES):
            self._give(freedom, "df1" + self._suffixes[root], "T")
        for trace in sorted(outermost(root.penalty(root), TRACES), key=sp.default_sort_key):
            self.name_trace(trace)

    def name_trace(self, trace: sp.Expr) -> None:
        self._give(trace, self._as_df2(trace), "Q" if framed(trace)[0].is_form else "T")

    def _as_df2(self, trace: sp.Expr) -> str | None:
        """df2 of one fixed point, or of a pair: tr(Sigma^2 g_1 g_2)."""
        shares = {
            suffix: root.degrees_of_freedom(root).summand
            for root, suffix in self._suffixes.items()
            if isinstance(root, EffectiveRidge) and EIGENVALUE in root.args[4].free_symbols
        }
        for first, share in shares.items():
            for second, other in shares.items():
                if isinstance(trace, SpectralTrace) and trace.summand == share * other:
                    return "df2" + (first if first == second else (first or "_1") + second)
        return None

    def _give(self, node: sp.Expr, wanted: str | None, stem: str) -> None:
        if node not in self.names:
            # The model's own kappa counts as the first.
            first = 2 if stem == "kappa_" and self.names else 1
            choices = chain([wanted] if wanted else [], (f"{stem}{k}" for k in count(first)))
            name = self._own.get(node) or next(c for c in choices if c not in self._taken)
            self.names[node] = name
            self._taken.add(name)
