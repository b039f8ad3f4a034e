"""The lines of a derivation as text and LaTeX, and its results as one display."""

import re
from collections.abc import Iterator, Sequence

import sympy as sp

from proofs_checks.formulas.derivation import Line
from proofs_checks.formulas.presenting import RANK, Presented
from proofs_checks.studies.study import Study
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.language.tree import Call, Chain, Name, Node, Power, call, transform, walk, whole
from symbolic.matrices.spectral import EffectiveRidge
from symbolic.modelling.model import DerivationStep
from symbolic.printing.display import Row, to_display
from symbolic.printing.from_sympy import Style, to_tree
from symbolic.printing.text import to_text
from symbolic.printing.widths import width

# Traces and forms are written out in LaTeX if no formula has more, and none is wider.
_MOST_WRITTEN_OUT, _WIDEST_WRITTEN_OUT = 4, 150
_RANK_TEXT = " is the number of positive eigenvalues"
_RANK_LINE = Line(text=f"{RANK}{_RANK_TEXT}", latex=rf"\mathit{{{RANK}}}\text{{{_RANK_TEXT}}}")
_NUMBERED = re.compile(r"([A-Za-z]|df)(\d+(?:_\w+)?)")


class Writer:
    """Writes in a model's own notation. Results of the name `nameless` stand alone in LaTeX."""

    def __init__(self, study: Study, shown: Presented, nameless: str = "") -> None:
        self._study, self._shown, self._nameless = study, shown, Name(nameless)
        defined = {e.lhs: e.rhs for e in shown.legend if e.lhs.is_Symbol}
        self._last = frozenset(s for s, meaning in defined.items() if meaning.has(EigenvalueBinder))
        self._spelling: dict[Node, Node] = {}
        traces: dict[Node, Node] = {Name(s.name): self._paper(defined[s]) for s in shown.traces}
        uses = (sum(node in traces for node in walk(self._paper(f))) for f in shown.formulas)
        widths = (width(study.latex(tree)) for tree in traces.values())
        is_short = max(uses, default=0) <= _MOST_WRITTEN_OUT
        self._written_out = (
            traces if is_short and max(widths, default=0) <= _WIDEST_WRITTEN_OUT else {}
        )
        taken = {s.name for s in sp.Tuple(*shown.formulas, *shown.legend).free_symbols}
        for name in {s.name for s in defined} - {"df1", "df2"}:
            if (parts := _NUMBERED.fullmatch(name)) and "_".join(parts.groups()) not in taken:
                self._spelling[Name(name)] = Name(
                    "_".join(parts.groups()).replace("_lam_", "_lambda_")
                )

    def line(self, text: str, result: sp.Basic | None) -> Line:
        if result is None:
            return Line(text=text)
        row = self._row(result)
        tree = row.right if row.left is None else Chain((row.left, row.right), ("==",))
        formula = to_text(self._tree(result, Style(is_tidy=True)))
        return Line(text=text, formula=formula, latex=self._study.latex(tree))

    def lines(self, steps: Sequence[DerivationStep]) -> tuple[Line, ...]:
        return tuple(self.line(step.text, step.result) for step in dict.fromkeys(steps))

    def legend(self) -> tuple[Line, ...]:
        lines = [self.line("", equation) for equation in self._shown.legend]
        if sp.Tuple(*self._shown.legend).has(RANK):
            lines.append(_RANK_LINE)
        return tuple(lines)

    def display(self, results: Sequence[sp.Basic], headings: Sequence[str]) -> str:
        rows = [self._row(*pair) for pair in zip(results, headings, strict=True)]
        notes = [line.latex for line in self.legend() if line.text]
        return to_display([*rows, *self._legend_rows()], self._study.context.notation, notes)

    def latex(self, expression: sp.Basic) -> str:
        return self._study.latex(self._paper(expression))

    def _legend_rows(self) -> Iterator[Row]:
        kept = (e for e in self._shown.legend if self._tree(e.lhs) not in self._written_out)
        for number, equation in enumerate(kept):
            yield self._row(equation, "" if number else r"\text{where}")

    def _row(self, result: sp.Basic, heading: str = "") -> Row:
        def spelled(node: Node) -> Node:
            return transform(node, lambda part: self._spelling.get(part, part))

        def written_out(side: sp.Basic) -> Node:
            tree = self._paper(side)
            return spelled(transform(tree, lambda part: self._written_out.get(part, part)))

        if not isinstance(result, sp.Eq):
            return Row(None, written_out(result), heading)
        left = spelled(self._paper(result.lhs)) if result.lhs.is_Symbol else written_out(result.lhs)
        return Row(None if left == self._nameless else left, written_out(result.rhs), heading)

    def _paper(self, expression: sp.Basic) -> Node:
        return self._tree(expression, Style(is_tidy=True, is_typeset=True, last=self._last))

    def _tree(self, expression: sp.Basic, style: Style | None = None) -> Node:
        model, names = self._study.model, {}
        if model and expression.has(EffectiveRidge):
            from symbolic.equivalents.naming import named

            roots = named(sp.Add(*expression.atoms(EffectiveRidge)), model).names
            names = {node: name for node, name in roots.items() if isinstance(node, EffectiveRidge)}
        options = {"model": model, "named": names, **self._study.matrix_names}
        return transform(to_tree(expression, style=style or Style(), **options), _as_norm)


def _as_norm(node: Node) -> Node:
    match node:
        case Call("dot", (first, second)) if first == second:
            return Power(call("norm", first), whole(2))
        case Call("sqrt", (Power(Call("norm") as norm, exponent),)) if exponent == whole(2):
            return norm
    return node
