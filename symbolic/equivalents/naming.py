"""Short names for the fixed points and traces of a formula, with the equations that define them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain, count

import sympy as sp

from symbolic.algebra.polynomials import factored
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.nodes import Min
from symbolic.equivalents.basis import TRACES, Atoms, outermost
from symbolic.matrices.filters import Filtered
from symbolic.matrices.nodes import MatrixTrace
from symbolic.matrices.spectral import ROOTS, EffectiveRidge, OverTarget, SpectralSum, SpectralTrace
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import lam, n
from symbolic.printing.from_sympy import expression_text

# A formula with more sums than this is printed in parts.
_MOST_SUMS = 16


@dataclass(frozen=True, kw_only=True)
class Named:
    """A formula in plain symbols. Each equation is a fixed point's, or defines a trace.

    `abbreviations` are the symbols of traces and forms that have no usual name.
    """

    expression: sp.Expr
    equations: tuple[sp.Eq, ...]
    names: Mapping[sp.Basic, str]
    abbreviations: frozenset[sp.Symbol]


def named(
    expression: sp.Expr,
    model: Model,
    *,
    at_lets: Callable[[sp.Expr], sp.Expr] = lambda quantity: quantity,
    rank: sp.Expr | None = None,
) -> Named:
    """The formula as a paper would print it. The model's own kappa, df1 and df2 keep their names.

    `rank` is the number of positive eigenvalues, if that may be less than d.

    >>> from proofs_checks.models.ridge.theory import ridge
    >>> paper = named(ridge().quantities["V_R"], ridge())
    >>> paper.expression, paper.equations[0]
    (df2*s2/(-df2 + n), Eq(lam, kappa*(-df1 + n)))
    """
    namer = _Namer(expression, model, at_lets)
    for root in sorted(roots_of(expression), key=lambda root: not namer.is_own(root)):
        namer.name_root(root)
    for trace in sorted(outermost(expression, (*TRACES, Filtered)), key=sp.default_sort_key):
        namer.name_trace(trace)
    symbols = {node: _symbol(name, node) for node, name in namer.names.items()}
    only_roots = {node: symbol for node, symbol in symbols.items() if isinstance(node, ROOTS)}
    fixed_points = [
        sp.Eq(*(side.xreplace(symbols) for side in _equation(root, rank)), evaluate=False)
        for root in only_roots
    ]
    definitions = [
        sp.Eq(symbol, _tidied(node.xreplace(only_roots)), evaluate=False)
        for node, symbol in symbols.items()
        if node not in only_roots
    ]
    shared, formula = _with_shared_parts(expression.xreplace(symbols), namer)
    return Named(
        expression=formula,
        equations=(*fixed_points, *definitions, *shared),
        names=namer.names,
        abbreviations=frozenset(
            symbol
            for node, symbol in symbols.items()
            if isinstance(node, TRACES) and symbol.name[0] in "TQ"
        ),
    )


def _symbol(name: str, node: sp.Expr) -> sp.Symbol:
    """It has no sign that the node lacks: a trace may be negative, and a root may be 0."""
    if node.is_positive:
        return sp.Symbol(name, positive=True)
    return sp.Symbol(name, nonnegative=True) if node.is_nonnegative else sp.Symbol(name, real=True)


def described(formula: sp.Basic, model: Model) -> str:
    """The formula in the claim language, followed by what its names mean."""
    paper, atoms = named(formula, model), Atoms.of(model)
    text, *equations = (
        expression_text(part, covariance=atoms.covariance.name, target=atoms.target.name)
        for part in (paper.expression, *paper.equations)
    )
    return f"{text}, where {'; '.join(equations)}" if equations else text


def _equation(root: sp.Expr, rank: sp.Expr | None) -> tuple[sp.Expr, sp.Expr]:
    """Without a ridge, 0 solves the usual equation too; the limit is where df1 is all it can be."""
    if isinstance(root, EffectiveRidge) and root.args[0] == 0:
        return root.degrees_of_freedom(root), Min(
            *root.args[1:3], root.args[3] if rank is None else rank
        )
    return root.args[0], root.penalty(root)


def _tidied(trace: sp.Expr) -> sp.Expr:
    """Sigma^(1 - a) for Sigma Sigma^-a, and one inverse for nested ones."""
    if not isinstance(trace, SpectralSum):
        return trace
    summand = min(trace.summand, factored(trace.summand), key=sp.count_ops)
    return trace.func(sp.powsimp(summand, deep=True, combine="exp"), trace.dimension)


def _with_shared_parts(formula: sp.Expr, namer: "_Namer") -> tuple[list[sp.Eq], sp.Expr]:
    """A long formula with each sum that it repeats under a name of its own."""
    repeats = Counter(node for node in sp.preorder_traversal(formula) if node.is_Add)
    each = formula.args if isinstance(formula, sp.Tuple) else (formula,)
    if all(part.count(sp.Add) <= _MOST_SUMS for part in each):
        return [], formula
    symbols: dict[sp.Expr, sp.Symbol] = {}
    equations = []
    for node in sorted(repeats, key=lambda node: (sp.count_ops(node), sp.default_sort_key(node))):
        if repeats[node] > 1:
            symbol = sp.Symbol(namer.fresh("c"), real=True)
            equations.append(sp.Eq(symbol, node.xreplace(symbols), evaluate=False))
            symbols[node] = symbol
    return equations, formula.xreplace(symbols)


def _is_form(trace: sp.Expr) -> bool:
    return isinstance(trace, OverTarget) or (isinstance(trace, MatrixTrace) and trace.args[1] == 1)


def roots_of(expression: sp.Expr) -> list[sp.Expr]:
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


def _is_moved_by_let(root: sp.Expr, model: Model) -> bool:
    is_plain = isinstance(root, EffectiveRidge) and root.args[4] in (EIGENVALUE, 1)
    ridge = root.args[0] / model.ridge_scale.subs(n, root.args[1])
    return is_plain and bool(ridge == lam or ridge.is_number)


class _Namer:
    def __init__(
        self, expression: sp.Expr, model: Model, at_lets: Callable[[sp.Expr], sp.Expr]
    ) -> None:
        auxiliary = (name for name in model.quantities if name not in model.observables)
        self._own = {model.quantities[name]: name for name in auxiliary}
        nodes = [node for node in self._own if isinstance(node, (*ROOTS, *TRACES))]
        self._own |= {at_lets(node): self._own[node] for node in nodes}
        symbols = (symbol.name for symbol in expression.free_symbols)
        self._taken = {*symbols, *model.quantities, *model.matrices}
        roots = roots_of(expression)
        # A let moves the model's fixed point to other values, where it is still the model's.
        if len(roots) == 1 and _is_moved_by_let(roots[0], model):
            self._own.setdefault(roots[0], "nu2" if "nu2" in model.quantities else "kappa")
            self._taken -= {"df1", "df2"}
        self._suffixes: dict[sp.Expr, str] = {}
        self.names: dict[sp.Basic, str] = {}

    def is_own(self, root: sp.Expr) -> bool:
        return root in self._own

    def name_root(self, root: sp.Expr) -> None:
        """kappa for the first root; the others after their ridges, or else by number."""
        ridge = root.args[0]
        plain = f"kappa_{ridge}" if ridge.is_Symbol and ridge != lam else None
        self._give(root, plain if "kappa" in self._taken else "kappa", "kappa_")
        self._suffixes[root] = self.names[root].removeprefix("kappa").replace("nu2", "")
        freedom = root.degrees_of_freedom(root)
        if isinstance(freedom, TRACES):
            self._give(freedom, "df1" + self._suffixes[root], "T")
        for trace in sorted(outermost(root.penalty(root), TRACES), key=sp.default_sort_key):
            self.name_trace(trace)

    def name_trace(self, trace: sp.Expr) -> None:
        self._give(trace, self._as_df2(trace), "Q" if _is_form(trace) else "T")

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
                    return "df2" + (first if first == second else (first or "_lam") + second)
        return None

    def _give(self, node: sp.Expr, wanted: str | None, stem: str) -> None:
        if node not in self.names:
            self.names[node] = self._own.get(node) or self.fresh(stem, wanted)
            self._taken.add(self.names[node])

    def fresh(self, stem: str, wanted: str | None = None) -> str:
        # A plain kappa counts as the first.
        numbered = (f"{stem}{k}" for k in count(2 if stem == "kappa_" else 1))
        choices = chain([wanted] if wanted else [], numbered)
        name = next(choice for choice in choices if choice not in self._taken)
        self._taken.add(name)
        return name
