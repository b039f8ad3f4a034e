"""Concrete values in words. Each vector and matrix is a list that `numpy.array` takes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count

import sympy as sp
from flint import arb, arb_mat, fmpq_mat

from numeric.instances.values import (
    TERM_INDEX,
    Concrete,
    Draws,
    Instance,
    Random,
    Separable,
    Table,
    Terms,
)
from symbolic.printing.from_sympy import expression_text


def array_text(value: object, *, is_vector: bool = False) -> str:
    """A number, a vector as a flat list, or a matrix as a list of rows."""
    if isinstance(value, fmpq_mat | arb_mat):
        rows = [_listed(map(array_text, row)) for row in value.tolist()]
        return _listed(map(array_text, value.entries()) if is_vector else rows)
    if isinstance(value, arb):
        return "0" if value.contains(0) and value.is_finite() else value.str(10, radius=False)
    return str(value)


def _listed(texts: Iterable[str]) -> str:
    return f"[{', '.join(texts)}]"


def instance_texts(instance: Instance, matrices: set[str], taken: set[str]) -> dict[str, str]:
    """Columns are vectors unless named in `matrices`. No variable gets a name that is `taken`."""
    free = (name for name in _letters() if name not in {*taken, *instance})
    index, masses = next(free), dict[str, str]()
    texts = {
        name: _Writer(name, name not in matrices, index, masses).text(value)
        for name, value in sorted(instance.items())
    }
    for source in masses.keys() & instance.keys():
        texts = {n: t.replace(f"][{source}]", f"][outcome({source})]") for n, t in texts.items()}
    return texts | {f"prob({s})": text for s, text in masses.items() if s not in instance}


def _letters() -> Iterator[str]:
    return chain("kijlm", (f"k{n}" for n in count()))


class _Writer:
    def __init__(self, name: str, is_vector: bool, index: str, masses: dict[str, str]) -> None:
        self._name, self._is_vector, self._index, self._masses = name, is_vector, index, masses

    def text(self, value: Concrete) -> str:
        match value:
            case Random(source, masses, values) if source == self._name:
                chances = _listed(map(str, masses))
                return f"{_listed(map(self.text, values))} with probabilities {chances}"
            case Random(source, _, values):
                self._masses[source] = _listed(map(str, value.probabilities))
                return f"{_listed(map(self.text, values))}[{source}]"
            case Draws(law):
                return f"independent draws from {self.text(replace(law, source=self._name))}"
            case Terms():
                return self._terms(value)
            case Table(rows):
                listed = _listed(f"({', '.join(map(self.text, row))})" for row in rows)
                return f"a function of its class with (point, value, gradient) in {listed}"
            case Separable():
                entries = enumerate(value.variables, start=1)
                named = {x: f"z{k}" if value.profiles[1:] else "z" for k, x in entries}
                formula = expression_text(value.formulas[0], named=named)
                return f"({', '.join(named.values())}) -> {formula}"
        return array_text(value, is_vector=self._is_vector)

    def _terms(self, terms: Terms) -> str:
        parts = [f"{_listed(map(self.text, terms.listed))} from index {terms.first}"]
        for side, formula in (("then", terms.after), ("earlier", terms.before)):
            if formula is not None:
                parts.append(f"{side} {self._name}[{self._index}] = {self._formula(formula)}")
            elif side == "then":
                parts.append("then constant")
        return "; ".join(parts)

    def _formula(self, formula: sp.Expr) -> str:
        return expression_text(formula, named={TERM_INDEX: self._index})
