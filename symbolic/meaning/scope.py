"""What each name in a claim stands for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.language.declarations import SHAPES, Declaration
from symbolic.language.heads import as_stated, parameters_of
from symbolic.language.tree import (
    APPLY,
    EXTREMA,
    FORMULAS,
    INDEX,
    Call,
    Infix,
    Name,
    Negate,
    Node,
    Number,
    call,
    free_names,
    names,
    quantified,
    transform,
    walk,
)
from symbolic.matrices.nodes import MatrixAtom, Role
from symbolic.modelling.model import Model, Parameter
from symbolic.printing.text import to_text

CONSTANTS = {"pi": sp.pi, "oo": sp.oo}
_MAX_EXPANDED_NODES = 500_000
_BOUND_HERE = ("limit", "at", "sum", "product", "integrate")


@dataclass(frozen=True, kw_only=True)
class Scope:
    """A model, the `let` definitions, the declarations, and what is known of the free symbols."""

    model: Model | None = None
    definitions: Mapping[str, Node] = field(default_factory=dict)
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    integers: frozenset[str] = frozenset()
    counting: frozenset[str] = frozenset()  # the integers that only their use makes whole
    positives: frozenset[str] = frozenset()
    has_identity: bool = False  # whether I is the identity matrix
    keeps_parameters: bool = True  # whether one that a let fixes keeps its symbol

    def __post_init__(self) -> None:
        for name in self.definitions:
            if name in CONSTANTS or self._belongs_to_theory(name):
                raise InputError(
                    f"'{name}' already has a meaning here, so let cannot define it.",
                    "Pick another name. To restrict a quantity use assume; to choose the"
                    " covariance or the target use spectrum and target.",
                    f"let {name}",
                )
            if parameters_of(self.definitions[name]) and self.parameter(name):
                raise InputError(
                    f"'{name}' is a parameter of the model, so it takes no arguments.",
                    "Pick another name.",
                    f"let {name}",
                )
        for name in self.declarations:
            known = (*self.model.quantities, *self.model.matrices) if self.model else ()
            if name in known or name in self.definitions or self.parameter(name):
                raise InputError(
                    f"'{name}' already has a meaning here, so it cannot be declared.",
                    "Pick another name.",
                    "declare",
                )
        sizes: dict[str, int] = {}
        for name in self._definition_order():
            parts = walk(self.definitions[name])
            sizes[name] = sum(sizes.get(p.name, 1) if isinstance(p, Name) else 1 for p in parts)
            if sizes[name] > _MAX_EXPANDED_NODES:
                raise InputError(
                    f"Written out, this has more than {_MAX_EXPANDED_NODES:,} parts.",
                    "Split the claim into steps.",
                    f"let {name}",
                )

    def parameter(self, name: str) -> Parameter | None:
        parameters = self.model.parameters if self.model else ()
        return next((parameter for parameter in parameters if parameter.name == name), None)

    def symbol(self, name: str) -> sp.Symbol:
        if parameter := self.parameter(name):
            return parameter.symbol
        sign = {"positive": True} if name in self.positives else {}
        kind = {"integer": True} if name in self.integers else {"real": True}
        return sp.Symbol(name, **kind, **sign)

    def reached_from(self, start: Iterable[str]) -> set[str]:
        """The names in `start` and all that their definitions mention, directly or not."""
        reached, pending = set(), list(start)
        while pending:
            name = pending.pop()
            if name not in reached:
                reached.add(name)
                pending.extend(self._mentions(name))
        return reached

    def applied(self, node: Node) -> tuple[Node, dict[str, Node]] | None:
        """If a let gives this value of a function or term of a sequence: its formula, and the
        argument for each name in that. Parameters get names that nothing else can capture."""
        match node:
            case Call(form, (Name(name), *arguments)) if form in FORMULAS:
                formula = self.definitions.get(name, Name(name))
            case Call("grad", (Name() as function, point)) if value := self.applied(
                call(APPLY, function, point)
            ):
                return call("diff", value[0], *map(Name, value[1])), value[1]
            case _:
                return None
        if not (isinstance(formula, Call) and (parameters := parameters_of(formula))):
            return None
        if formula.function != FORMULAS[form] or len(arguments) != len(parameters):
            raise self.misused(name)
        # A model's parameter, or one that stands only in other lets, acts through them as in at.
        direct = free_names(formula.arguments[0])
        own = {p: f"{name}.{p}" for p in parameters if p in direct and not self.parameter(p)}
        body = transform(
            formula.arguments[0],
            lambda part: Name(own.get(part.name, part.name)) if isinstance(part, Name) else part,
        )
        return body, {own.get(p, p): a for p, a in zip(parameters, arguments, strict=True)}

    def misused(self, name: str) -> InputError:
        stated = to_text(as_stated(name, self.definitions[name])[0])
        return InputError(f"{name} is defined as {stated}.", "Use it in that form.")

    def _mentions(self, name: str) -> set[str]:
        if name in self.definitions:
            return _free_names(self.definitions[name])
        if name in self.declarations:
            parameters = (p for t in self.declarations[name].traits for p in t.parameters)
            return set().union(*map(names, parameters))
        if self.model and name in self.model.quantities:
            return {symbol.name for symbol in self.model.quantities[name].free_symbols}
        if self.model and name in self.model.matrices:
            matrix = self.model.matrices[name]
            is_target = isinstance(matrix, MatrixAtom) and matrix.role is Role.TARGET
            norm = self.model.target_norm if is_target else None
            return {symbol.name for symbol in sp.Tuple(matrix, norm or 1).free_symbols}
        return set()

    def _definition_order(self) -> list[str]:
        graph = {name: self._mentions(name) for name in self.reached_from(self.definitions)}
        try:
            return [n for n in TopologicalSorter(graph).static_order() if n in self.definitions]
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            raise InputError(
                f"The definitions are circular: {cycle}.",
                "State an implicit equation with assume instead.",
                "let",
            ) from None

    def _belongs_to_theory(self, name: str) -> bool:
        if self.model is None:
            return False
        matrix = self.model.matrices.get(name)
        if isinstance(matrix, MatrixAtom):
            return matrix.role in (Role.COVARIANCE, Role.TARGET)
        return name in self.model.quantities or (name == "Sigma" and matrix is not None)


def _free_names(node: Node) -> set[str]:
    def hide_bound(part: Node) -> Node:
        if isinstance(part, Call) and part.function in (*EXTREMA, *FORMULAS.values(), "real_root"):
            return Call("bound", tuple(map(Name, free_names(part))))
        if not (isinstance(part, Call) and part.function in _BOUND_HERE):
            return part
        body, variable, *outside = part.arguments
        inside = (Name(name) for name in names(body) - names(variable))
        return Call("bound", (*inside, *outside))

    return names(transform(node, hide_bound))


def names_that_count(nodes: Iterable[Node], definitions: Mapping[str, Node]) -> set[str]:
    """Free names in a sum's bounds such as `n` or `2*n - 1`: the sum makes them integers.

    So does an index.
    """
    return set().union(*(_counting(n, definitions) - set(parameters_of(n)) for n in nodes))


def _counting(node: Node, definitions: Mapping[str, Node]) -> set[str]:
    counting: set[str] = set()
    bound_by_sums = names(node) - free_names(quantified(node)[0])
    for part in walk(node):
        if isinstance(part, Call) and part.function in ("sum", "product"):
            for bound in part.arguments[2:]:
                counting |= _whole_combination(bound, definitions) or set()
        elif isinstance(part, Call) and part.function == INDEX:
            for index in part.arguments[1:]:
                counting |= (_whole_combination(index, definitions) or set()) - bound_by_sums
        elif isinstance(part, Call) and part.function == APPLY:
            (name,) = names(part.arguments[0])
            formula = definitions.get(name, part)
            others = {key: tree for key, tree in definitions.items() if key != name}
            for parameter, given in zip(parameters_of(formula), part.arguments[1:], strict=False):
                if parameter in _counting(formula, others):
                    counting |= (_whole_combination(given, definitions) or set()) - bound_by_sums
    return counting - set(CONSTANTS)


def _whole_combination(node: Node, definitions: Mapping[str, Node]) -> set[str] | None:
    match node:
        case Number(value) if value.denominator == 1:
            return set()
        case Name(name) if name in definitions:
            others = {key: tree for key, tree in definitions.items() if key != name}
            return _whole_combination(definitions[name], others)
        case Name(name):
            return {name}
        case Negate(operand):
            return _whole_combination(operand, definitions)
        case Infix(operands, operators) if "/" not in operators:
            parts = [_whole_combination(operand, definitions) for operand in operands]
            found = [part for part in parts if part]
            if None not in parts and ("*" not in operators or len(found) < 2):
                return set().union(*found)
    return None


def sizes_that_count(declarations: Iterable[Declaration]) -> set[str]:
    """The names of sizes, and of the number of trials of a binomial law."""
    traits = [trait for declared in declarations for trait in declared.traits]
    counts = [size for trait in traits if trait.name in SHAPES for size in trait.parameters]
    counts += [trait.parameters[0] for trait in traits if trait.name == "binomial"]
    return set().union(*(_whole_combination(count, {}) or set() for count in counts))
