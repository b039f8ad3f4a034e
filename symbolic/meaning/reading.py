"""From text to problems: a claim or an expression together with its lets and assumptions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.core.definedness import is_whole
from symbolic.core.errors import InputError, located, nearest
from symbolic.core.statements import Obligation, Problem, Rate
from symbolic.inference.reading import read_together
from symbolic.inference.texts import Trees
from symbolic.language.declarations import read_declarations, with_sorts
from symbolic.language.heads import defined_by, definition
from symbolic.language.notation import STANDARD
from symbolic.language.parser import Notation, parse
from symbolic.language.tree import (
    EXTREMA,
    Asymptotic,
    Call,
    Chain,
    Name,
    Node,
    Number,
    names,
    transform,
    walk,
    whole,
)
from symbolic.matrices.declared import Declared
from symbolic.meaning.reader import Reader
from symbolic.meaning.scope import Scope, names_that_count, sizes_that_count
from symbolic.meaning.sorts import ranges_of_traits
from symbolic.meaning.statements import Link, read_link, split
from symbolic.meaning.values import ANY, matrix_value
from symbolic.modelling.model import Model, Parameter
from symbolic.modelling.question import Question

_OWN_VARIABLE = ("sum", "product", "integrate", *EXTREMA)


def notation_of(
    model: Model | None,
    macros: str = "",
    abbreviations: Iterable[str] = (),
    declare: Iterable[str] = (),
) -> Notation:
    known = (*map(str, model.symbols), *model.quantities, *model.matrices) if model else ()
    keys, shapes = frozenset(abbreviations), _shapes_of(model)
    vectors = frozenset(name for name, shape in shapes.items() if shape[1] == whole(1))
    notation = Notation(
        model_names=frozenset(known),
        macros=macros,
        abbreviations=keys | defined_by(keys),
        functions=defined_by(keys, "("),
        sequences=defined_by(keys, "["),
        vectors=vectors,
        matrices=frozenset(model.matrices if model else ()) - vectors,
        synonyms={"lambda": "lam", **model.synonyms} if model and "lam" in known else {},
        is_per_sample=bool(model and model.ridge_scale != 1),
    )
    return with_sorts(notation, read_declarations(declare, notation))


def _shapes_of(model: Model | None) -> dict[str, tuple[Node, Node]]:
    def tree(size: sp.Expr) -> Node:
        return whole(int(size)) if size.is_Integer else Name(str(size))

    shapes = {name: matrix_value(m).shape for name, m in (model.matrices if model else {}).items()}
    return {name: (tree(s[0]), tree(s[1])) for name, s in shapes.items() if s and ANY not in s}


def parse_in(
    text: str,
    model: Model | None,
    macros: str = "",
    abbreviations: Iterable[str] = (),
    declare: Iterable[str] = (),
) -> Node:
    """The tree of a text alone, in which only what is declared has a sort."""
    return _parsed(text, notation_of(model, macros, abbreviations, declare))


def _parsed(text: str, notation: Notation) -> Node:
    """Inside a model the usual notation applies and `lambda` is `lam`."""

    def rename(node: Node) -> Node:
        if isinstance(node, Asymptotic):
            return replace(node, variable=synonyms.get(node.variable, node.variable))
        return Name(synonyms.get(node.name, node.name)) if isinstance(node, Name) else node

    tree, synonyms = parse(text, notation=notation), notation.synonyms
    for part in (p for p in walk(tree) if isinstance(p, Call) and p.function in _OWN_VARIABLE):
        for other in names(part.arguments[1]) & synonyms.keys():
            if synonyms[other] in names(part.arguments[0]):
                raise InputError(
                    f"{other} is another name for {synonyms[other]}, and cannot run beside it.",
                    "Use another letter.",
                )
    return transform(tree, rename) if synonyms else tree


@dataclass(frozen=True, kw_only=True)
class Context:
    """The lets, assumptions and integers under which trees are read."""

    scope: Scope
    assumed: tuple[Node, ...] = ()
    subjects: tuple[Node, ...] = ()
    notation: Notation = STANDARD
    guesses: tuple[str, ...] = ()  # a sentence on each name whose meaning was guessed

    @staticmethod
    def of(
        subjects: Sequence[Node | str],
        *,
        model: Model | None = None,
        let: Mapping[str, str] | None = None,
        assume: Sequence[str] = (),
        integers: Sequence[str] = (),
        declare: Sequence[str] = (),
        macros: str = "",
        place: str = "",
    ) -> "Context":
        """The context for `subjects`, texts or trees, with the sorts that their notation gives.

        Its own `subjects` are their trees. An error in one of them is located at `place`.
        """
        heads = {}
        for key in let or {}:
            with located(f"let {key}"):
                heads[key] = parse_in(key, model, macros, [key] if defined_by([key]) else ())

        def read(notation: Notation) -> Trees:
            trees, assumed = [], []
            for number, subject in enumerate(subjects, start=1):
                where = f"{place} {number}" if len(subjects) > 1 else place
                with located(where) if place else nullcontext():
                    trees.append(
                        _parsed(subject, notation) if isinstance(subject, str) else subject
                    )
            definitions: dict[str, Node] = {}
            for key, text in (let or {}).items():
                with located(f"let {key}"):
                    name, body = definition(heads[key], _parsed(text, notation))
                    if name in definitions:
                        raise InputError(f"{name} is defined twice.", "Keep one definition.")
                    definitions[name] = body
            for number, text in enumerate(assume, start=1):
                with located(f"assumption {number}"):
                    assumed.append(_parsed(text, notation))
            return Trees(tuple(trees), definitions, tuple(assumed))

        with located("integers"):
            listed = {_name(text, model, macros) for text in integers}
        notation = notation_of(model, macros, let or ())
        stated = read_declarations(declare, notation)
        reading = read_together(read, notation, stated, listed, _shapes_of(model))
        trees, sizes = reading.trees, sizes_that_count(reading.declarations.values())
        sizes -= {str(symbol) for symbol in (model.symbols if model else ())}
        counting = sizes | names_that_count(trees.roots, trees.definitions)
        scope = Scope(
            model=model,
            definitions=trees.definitions,
            declarations=reading.declarations,
            integers=reading.integers | counting,
            counting=frozenset(counting - reading.integers),
            positives=frozenset(_assumed_positive(trees.assumed) if model else ()),
            has_identity="I" in reading.notation.matrices - reading.notation.abbreviations,
        )
        return Context(
            scope=scope,
            assumed=trees.assumed,
            subjects=trees.subjects,
            notation=reading.notation,
            guesses=reading.guesses,
        )

    @cached_property
    def fixed(self) -> dict[sp.Symbol, sp.Expr]:
        """The values that `let` gives to the model's parameters, in terms of free symbols."""
        values: dict[sp.Symbol, sp.Expr] = {}
        for name, tree in self.scope.definitions.items():
            if parameter := self.scope.parameter(name):
                with located(f"let {name}"):
                    value = Reader(self.scope).scalar(tree)
                    values[parameter.symbol] = parameter.checked(value)
        for _ in values:
            values = {symbol: value.xreplace(values) for symbol, value in values.items()}
        return values

    def expression(self, tree: Node) -> tuple[sp.Expr, tuple[Obligation, ...]]:
        reader = Reader(self.scope)
        return reader.scalar(tree), tuple(reader.obligations)

    def in_terms_of(self, tree: Node, index: sp.Symbol) -> sp.Expr:
        """A formula in which the name of `index` stands for it, whatever else that name means."""
        return Reader(self.scope, {index.name: index}).scalar(tree)

    def conditions(self) -> tuple[sp.Basic, ...]:
        """The assumptions, with what they need to be defined and the model's own domain."""
        conditions: list[sp.Basic] = []
        for number, tree in enumerate(self.assumed, start=1):
            with located(f"assumption {number}"):
                # A symbol that is positive by this very assumption would make it vanish.
                plain = Reader(replace(self.scope, positives=frozenset()))
                stated = [plain.condition(tree), *(o.outright for o in plain.obligations)]
                if sp.And(*stated) is sp.false:
                    raise InputError("This assumption can never hold.", "Correct or remove it.")
                signed = {plain.scope.symbol(n): self.scope.symbol(n) for n in self.scope.positives}
                conditions += (c for s in stated for c in sp.And.make_args(s.xreplace(signed)))
        for name in sorted(self.scope.integers & set(self.scope.definitions)):
            value = Reader(self.scope).scalar(self.scope.definitions[name])
            is_endless = value is sp.oo and self.scope.parameter(name)
            conditions.append(sp.true if is_endless else is_whole(value))
        for parameter in self.scope.model.parameters if self.scope.model else ():
            value = self.fixed.get(parameter.symbol, parameter.symbol)
            _refuse_half_signed(parameter, value, conditions)
            conditions.append(parameter.admits(value))
        conditions += self.scope.model.within_edges(self.fixed) if self.scope.model else ()
        with located("declare"):
            ranges = [c for r in ranges_of_traits(Reader(self.scope)) for c in sp.And.make_args(r)]
            if sp.false in ranges:
                raise InputError("A trait's parameter is outside its range.", "Correct it.")
        conditions += ranges
        if sp.false in conditions:
            raise InputError("The lets contradict the assumptions or the integers.", "Correct one.")
        return tuple(c for c in dict.fromkeys(conditions) if c is not sp.true)

    def links(self, claim: Node) -> tuple[Link, ...]:
        """Each relation of the claim as a problem on the whole domain."""
        conditions = self.conditions()
        links: list[Link] = []
        for tree in split(claim):
            reader = Reader(self.scope)
            with located("claim"):
                problem = read_link(reader, tree)
            problem = replace(
                problem,
                assumptions=(*conditions, *problem.assumptions),
                obligations=(*self._obligations_of_fixed(problem), *problem.obligations),
            )
            if self.fixed and self.scope.keeps_parameters and problem.parts.atoms(Declared):
                links += self._with_values(problem).links(tree)
            else:
                links.append(Link(tree, replace(problem, sizes=self.sizes)))
        return tuple(links)

    def _with_values(self, problem: Problem) -> "Context":
        """The methods for declared names know no model, so they need its lets written out."""
        for symbol, value in self.fixed.items():
            if value.is_infinite and problem.parts.has(symbol):
                raise InputError(
                    f"Beside a declared name, {symbol} must be finite.",
                    "Leave it free, and the claim is about every finite value.",
                    f"let {symbol}",
                )
        return replace(self, scope=replace(self.scope, keeps_parameters=False))

    def question(self, problem: Problem) -> Question:
        """A problem from `links`, read in a model, with what the lets say of its parameters."""
        model = Reader(self.scope).model
        moving = problem.statement.variable if isinstance(problem.statement, Rate) else None
        fixed = {symbol: value for symbol, value in self.fixed.items() if symbol != moving}
        counts = frozenset(s for s in model.symbols if s.name in self.scope.integers)
        return Question(model=model, problem=problem, fixed=fixed, integers=counts - set(fixed))

    def unused_constants(self, subjects: Iterable[Node], also_used: Iterable[str]) -> list[str]:
        """In a model, the lets of a number that nothing uses. A mistyped parameter is refused."""
        model, definitions = self.scope.model, self.scope.definitions
        if model is None:
            return []
        parameters = [parameter.name for parameter in model.parameters]
        used = {name for tree in (*subjects, *self.assumed) for name in names(tree)}
        idle = definitions.keys() - self.scope.reached_from((*used, *also_used, *parameters))
        constants = sorted(name for name in idle if names(definitions[name]) <= {"oo"})
        for name in constants:
            if meant := nearest(name, (p for p in parameters if p not in definitions)):
                raise InputError(
                    f"'{name}' is not a parameter of model {model.name}, and nothing uses it.",
                    f"Did you mean '{meant}'?",
                    f"let {name}",
                )
        return constants

    @property
    def sizes(self) -> frozenset[sp.Symbol]:
        parameters = self.scope.model.parameters if self.scope.model else ()
        return frozenset(parameter.symbol for parameter in parameters if parameter.is_size)

    def _obligations_of_fixed(self, problem: Problem) -> list[Obligation]:
        reader = Reader(self.scope)
        for symbol in self.fixed:
            if not (isinstance(problem.statement, Rate) and symbol == problem.statement.variable):
                reader.scalar(self.scope.definitions[symbol.name])
        return reader.obligations


def _name(text: str, model: Model | None, macros: str) -> str:
    tree = parse_in(text, model, macros)
    if not isinstance(tree, Name):
        raise InputError(f"'{text}' is not a name.", "Use letters, digits and _, as in s2.")
    return tree.name


def _refuse_half_signed(parameter: Parameter, value: sp.Expr, given: list[sp.Basic]) -> None:
    """A ridge that is not evidently negative is at least 0. With c >= 0, that leaves -c only 0."""
    if not parameter.may_be_negative or value.is_negative or value.is_extended_nonnegative:
        return
    signed = {x: sp.Dummy(positive=True) for x in value.free_symbols if (x >= 0) in given}
    plain = [condition for condition in given if condition.is_Relational]
    signs = Domain.of(plain, value.free_symbols).signs(value)
    if value.xreplace(signed).is_negative or (-1 in signs and 1 not in signs):
        raise InputError(
            f"It is not evident that {parameter.name} = {value} is negative.",
            f"Let {parameter.name} = -c, and assume c > 0 in that form.",
        )


def _assumed_positive(assumed: Iterable[Node]) -> Iterator[str]:
    for link in (link for tree in assumed if isinstance(tree, Chain) for link in split(tree)):
        match link:
            case Chain((Name(name), Number(low)), (">" | ">=" as operator,)) | Chain(
                (Number(low), Name(name)), ("<" | "<=" as operator,)
            ) if low > 0 or "=" not in operator:
                yield name


def read_problem(
    text: str,
    *,
    model: Model | None = None,
    let: Mapping[str, str] | None = None,
    assume: Sequence[str] = (),
    integers: Sequence[str] = (),
    declare: Sequence[str] = (),
) -> Problem:
    """A single relation, from its text.

    >>> read_problem("y > 0", let={"y": "1/x"}).obligations[0].condition
    Ne(x, 0)
    """
    context = Context.of(
        [text], model=model, let=let, assume=assume, integers=integers, declare=declare
    )
    (link,) = context.links(*context.subjects)
    return link.problem


def read_question(
    text: str,
    model: Model,
    *,
    let: Mapping[str, str] | None = None,
    assume: Sequence[str] = (),
    integers: Sequence[str] = (),
) -> Question:
    """A single relation about a model, from its text."""
    context = Context.of([text], model=model, let=let, assume=assume, integers=integers)
    (link,) = context.links(*context.subjects)
    return context.question(link.problem)


def read_expression(
    text: str,
    *,
    model: Model | None = None,
    let: Mapping[str, str] | None = None,
    integers: Sequence[str] = (),
) -> sp.Expr:
    """A scalar expression, from its text.

    >>> read_expression("diff(y, x)", let={"y": "x^3", "x": "2"})
    12
    """
    context = Context.of([text], model=model, let=let, integers=integers)
    return context.expression(*context.subjects)[0]
