"""Reads the texts of declarations, and extends a model by each in turn."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy as sp

from symbolic.core.errors import InputError, located
from symbolic.equivalents import extensions
from symbolic.equivalents.estimators import Estimator, estimator_model
from symbolic.equivalents.growth import Degrees, rates_of
from symbolic.equivalents.outside import OutsideCalculus
from symbolic.equivalents.resolvents import resolvents_of
from symbolic.equivalents.words import Words, inverted
from symbolic.language.heads import defined_by
from symbolic.language.notation import is_name
from symbolic.language.tree import Node, Power, names, walk
from symbolic.meaning.reader import Reader
from symbolic.meaning.reading import parse_in
from symbolic.meaning.scope import Scope
from symbolic.meaning.values import ANY, Value
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import RIDGE, d

if TYPE_CHECKING:
    from numeric.simulation.experiment import Experiment

_COPY = re.compile(r"(?:X|y|noise)(_?\d+)")
_MOST_DESIGNS = 16


class Extender:
    """`model` is the model with all that has been added so far."""

    def __init__(self, model: Model, let: Mapping[str, str], macros: str) -> None:
        self.model, self._let, self._macros = model, let, macros
        self._may_regrow = True

    def require_regression(self) -> None:
        if "X" not in self.model.covariances:
            raise InputError(
                f"Model {self.model.name} takes no estimator, designs or matrices.",
                "Use model ridge or isotropic.",
            )

    def add_matrices(self, matrices: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        """Returns the array or the formula of each matrix that has a value."""
        sources = {}
        for name, given in matrices.items():
            with located(f"matrix {name}"):
                if not self.model.has_spectrum:
                    raise InputError("A given matrix needs a spectrum.", "Use model ridge.")
                self.model = extensions.with_given(self.model, _checked_name(name))
                if not (given is None or (isinstance(given, str) and not given.strip())):
                    sources[name] = self._source(given, folder)
        return sources

    def add_designs(self, designs: Mapping[str, str], texts: Sequence[str]) -> None:
        """The declared designs, and a copy of X for each X1, y2, ... that is not declared."""
        if "X" not in self.model.covariances:
            return
        mentioned = set().union(*map(names, self._trees([*texts, *self._let.values()])))
        found = (_COPY.fullmatch(name) for name in sorted(mentioned - self._let.keys()))
        copies = {
            f"X{copy[1]}": "n" for copy in found if copy and copy[0] not in self.model.matrices
        }
        everything = {**copies, **designs}
        if len(everything) > _MOST_DESIGNS:
            raise InputError(f"There may be at most {_MOST_DESIGNS} further designs.")
        for name, text in everything.items():
            with located(f"design {name}"):
                self._add_design(_checked_name(name), text)

    def add_estimator(self, text: str) -> "Callable[[Model], Experiment]":
        """Returns the function that makes its experiment, once the model is complete."""
        from numeric.simulation.estimators import estimator_experiment

        with located("estimator"):
            vector = self._estimator(text)
            level = []
            with suppress(OutsideCalculus):
                level.append(Words.of(vector))
            self._add_symbols(vector, level)
            estimator = Estimator.of(self._estimator(text), self.model)
        self.model = estimator_model(estimator, self.model, text)
        self._may_regrow = False
        return partial(estimator_experiment, estimator)

    def add_ridges(self, texts: Sequence[str]) -> None:
        """Make a parameter of each symbol in a resolvent that must grow with the problem."""
        trees = self._trees(texts)
        scope = self._scope(keep={name for tree in trees for name in _in_exponents(tree)})
        reached = scope.reached_from(name for tree in trees for name in names(tree))
        trees += [tree for name, tree in scope.definitions.items() if name in reached]
        inverses = []
        for power in (node for tree in trees for node in walk(tree) if isinstance(node, Power)):
            # What cannot be read is reported when the claim itself is read.
            with suppress(InputError):
                inverses += resolvents_of(Reader(scope).value(power).expression)
        self._add_growing(extensions.balanced_growth(self.model, sp.Tuple(*inverses)))

    def _add_growing(self, growth: Mapping[sp.Symbol, int]) -> None:
        added = []
        for symbol, rate in growth.items():
            if symbol != RIDGE.symbol and (rate != 0 or symbol.name not in self._let):
                added.append(extensions.scalar_parameter(symbol.name, rate))
            elif symbol == RIDGE.symbol and self._may_regrow:
                # The edge of a negative ridge is known only at the model's own growth.
                own = (p for p in self.model.parameters if (p.symbol, p.growth) == (symbol, rate))
                added.append(next(own, replace(RIDGE, growth=rate)))
        self.model = extensions.with_parameters(self.model, added)

    def _add_symbols(self, matrix: sp.Expr, level: Sequence[Words] = ()) -> None:
        """Make a parameter of every new symbol. One that weights no resolvent may be negative."""
        growth: Mapping[sp.Symbol, int] = {}
        weights: set[sp.Symbol] = set()
        with suppress(OutsideCalculus):
            growth = extensions.balanced_growth(self.model, matrix, level=level)
            weights = {
                symbol
                for letter in resolvents_of(matrix)
                for _, weight in inverted(letter)
                for symbol in weight.free_symbols
            }
        self._add_growing({s: rate for s, rate in growth.items() if s == RIDGE.symbol})
        new = sorted(matrix.free_symbols - set(self.model.symbols), key=str)
        self.model = extensions.with_parameters(
            self.model,
            (
                extensions.scalar_parameter(s.name, growth.get(s, 0), is_signed=s not in weights)
                for s in new
            ),
        )

    def _add_design(self, name: str, text: str) -> None:
        size_text, covariance_text = _split_at_comma(text)
        for symbol in self._read(size_text).expression.free_symbols - set(self.model.symbols):
            parameter = extensions.size_parameter(symbol.name, name)
            self.model = extensions.with_parameters(self.model, [parameter])
        size = self._read(size_text)
        if size.shape or Degrees(rates_of(self.model))(size.expression) != 1:
            raise InputError(
                f"Its number of rows, {size_text}, must grow with the problem.",
                f"Name it and fix it with let, as in '{name}=n2, Sigma' and n2=100; or write 2*n.",
            )
        self._add_symbols(self._read(covariance_text).expression)
        covariance = self._read(covariance_text)
        if covariance.shape not in (None, (ANY, ANY), (d, d)):
            raise InputError(f"Its covariance is {covariance}.", "Give a d x d matrix.")
        if Degrees(rates_of(self.model))(covariance.expression) != 0:
            raise InputError(
                "Its covariance must stay the same as the problem grows.",
                f"Scale {name} where it is used, as in {name}/sqrt(d).",
            )
        self.model = extensions.with_design(
            self.model, name, size.expression, covariance.expression
        )

    def _estimator(self, text: str) -> sp.Expr:
        value = self._read(text)
        if value.shape != (d, 1):
            raise InputError(
                f"This is {value}, where the d coefficients are needed.",
                "Write one such as (X.T*X + lam)^-1*X.T*y.",
            )
        return value.expression

    def _source(self, given: Any, folder: Path) -> Any:
        from numeric.data.spectra import names_a_file
        from numeric.equivalents.given import COLUMN, ROW, matrix_from

        if not isinstance(given, str) or names_a_file(given):
            return matrix_from(given, folder)
        tree = parse_in(given, self.model, self._macros)
        # A matrix has no derivative and does not follow `at`, so nothing in it may move.
        if moving := sorted(names(tree) - {"i", "j", "d", "pi"}):
            raise InputError(
                f"Its formula mentions {', '.join(moving)}.",
                "Use only i, j, d and numbers, as in 0.5^abs(i - j).",
            )
        return Reader(Scope(model=self.model), {"i": ROW, "j": COLUMN}).scalar(tree)

    def _read(self, text: str) -> Value:
        return Reader(self._scope()).value(parse_in(text, self.model, self._macros))

    def _trees(self, texts: Iterable[str]) -> list[Node]:
        trees, functions = [], [key for key in self._let if defined_by([key])]
        for text in texts:
            with suppress(InputError):
                trees.append(parse_in(text, self.model, self._macros, functions))
        return trees

    def _scope(self, keep: Iterable[str] = ()) -> Scope:
        """The abbreviations. A let that gives a number or fixes a parameter leaves its symbol."""
        definitions = {}
        parameters = {parameter.name for parameter in self.model.parameters} | {"lambda"}
        parameters |= self.model.synonyms.keys()
        for name, text in self._let.items():
            for tree in self._trees([text] if name not in parameters else []):
                if names(tree) - {"pi", "oo"} or name in keep:
                    definitions[name] = tree
        return Scope(model=self.model, definitions=definitions)


def _checked_name(name: str) -> str:
    if not is_name(name):
        raise InputError(f"'{name}' is not a name.", "Use letters, digits and _, as in X2 or A.")
    return name


def _in_exponents(tree: Node) -> Iterator[str]:
    for node in walk(tree):
        if isinstance(node, Power):
            yield from names(node.exponent)


def _split_at_comma(text: str) -> tuple[str, str]:
    """'rows, covariance'. Left out, they are those of X."""
    depth = 0
    for place, character in enumerate(text):
        depth += (character in "({") - (character in ")}")
        if character == "," and depth == 0:
            return text[:place].strip(), text[place + 1 :].strip()
    return text.strip() or "n", "Sigma"
