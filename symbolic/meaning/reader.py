"""Reads one tree as a sympy expression, and collects its obligations."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce

import sympy as sp

from symbolic.core import definedness
from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.core.errors import InputError
from symbolic.core.evident import misjudged
from symbolic.core.infinities import of_infinities, takes_infinity
from symbolic.core.nodes import Abs, Binomial, Cases, Ceiling, Floor, Max, Min, Sign, Sum, own
from symbolic.core.relations import relation
from symbolic.core.statements import Obligation
from symbolic.language.heads import parameters_of
from symbolic.language.tree import (
    APPLY,
    BINDERS,
    INDEX,
    RATE_FUNCTIONS,
    Call,
    Chain,
    Infix,
    Logic,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    is_condition,
)
from symbolic.matrices.declared import DeclaredMatrix, has_sorts
from symbolic.matrices.nodes import MatrixTrace
from symbolic.matrices.reduction import as_spectral_function, trace
from symbolic.matrices.spectral import SpectralTrace, at_eigenvalue
from symbolic.meaning import extrema, sorts
from symbolic.meaning.binders import read_binder
from symbolic.meaning.chance import existence_of, keeping_cancelled, probability, require_no_capture
from symbolic.meaning.matrices import MATRIX_FUNCTIONS
from symbolic.meaning.numbers import guard_function, guard_power
from symbolic.meaning.roots import real_root
from symbolic.meaning.scope import CONSTANTS, Scope
from symbolic.meaning.values import (
    ANY,
    Value,
    add,
    as_numbers,
    is_plainly_symmetric,
    matrix_function,
    matrix_power,
    matrix_value,
    multiply,
    transposed,
)
from symbolic.modelling.model import Model, Parameter, Quantity
from symbolic.printing.text import to_text

_SPELLED_ALIKE = "exp log sin cos tan asin acos atan sinh cosh tanh erf erfc"
_SCALAR_FUNCTIONS: dict[str, type] = {
    **{name: getattr(sp, name) for name in _SPELLED_ALIKE.split()},
    **{name: getattr(sp, name) for name in ("gamma", "factorial", "zeta")},
    "binomial": Binomial,
    "sign": Sign,
    "floor": Floor,
    "abs": Abs,
    "ceil": Ceiling,
    "min": Min,
    "max": Max,
}
# Functions that read their arguments themselves.
_TAKING_TREES: dict[str, Callable[..., Value]] = {
    INDEX: sorts.indexed,
    APPLY: sorts.applied,
    "grad": sorts.gradient,
    "prob": probability,
    "real_root": real_root,
    **extrema.READINGS,
}
_QUOTED_LENGTH = 60


class Reader:
    """Reads trees in one scope, with some names bound, and collects their obligations."""

    def __init__(self, scope: Scope, bound: Mapping[str, sp.Expr | Value] | None = None) -> None:
        self.scope = scope
        self.bound = dict(bound or {})
        self.obligations: list[Obligation] = []
        self.means: list[sp.Expr] = []
        self._values: dict[str, Value] = {}

    def binding(self, bound: Mapping[str, sp.Expr | Value]) -> "Reader":
        """A reader for an inner part, with obligations of its own."""
        return Reader(self.scope, {**self.bound, **bound})

    def require_cancelled(self, remaining: sp.Basic) -> None:
        """A named quantity that sympy cancelled, as in V_R - V_R, must still have a value.

        So must a mean.
        """
        for mean in self.means:
            self.require(None if remaining.has(mean) else existence_of(mean))
        for value in self._values.values():
            if type(value.expression) is Quantity and not remaining.has(value.expression):
                for obligation in definedness.obligations_of(self.model.expand(value.expression)):
                    self.require(obligation)

    def require(self, obligation: Obligation | None) -> None:
        if obligation is None or obligation.condition is sp.true:
            return
        if obligation.condition is sp.false and not (obligation.given or obligation.near):
            raise InputError(f"This is {obligation.reason}, so it never has a value.")
        obligation = definedness.at_every_eigenvalue(obligation)
        if obligation not in self.obligations:
            self.obligations.append(obligation)

    def scalar(self, node: Node) -> sp.Expr:
        value = self.value(node)
        if value.shape is not None:
            raise InputError(
                f"This is {value}, where a number is needed.",
                "Use tr(A), dot(u, v), norm(A) or opnorm(A).",
                _quoted(node),
            )
        return value.expression

    def condition(self, node: Node) -> sp.Basic:
        if isinstance(node, Logic):
            if node.operator == "or":
                return self._alternatives(node.operands)
            return sp.And(*map(self.condition, node.operands))
        if isinstance(node, Call) and is_condition(node):
            return sorts.sort_condition(self, node)
        if not isinstance(node, Chain) or "~" in node.operators:
            raise InputError("This is not a condition.", "Write one such as x > 0.", _quoted(node))
        sides = [self.value(operand) for operand in node.operands]
        extrema.allow_infinite(self, *(side.expression for side in sides))
        links = map(as_numbers, sides, node.operators, sides[1:])
        return sp.And(*(relation(*link) for link in links))

    def _alternatives(self, operands: tuple[Node, ...]) -> sp.Basic:
        """In `x == 0 or 1/x > 1`, the second need not be defined where the first holds."""
        readers = [self.binding({}) for _ in operands]
        parts = [reader.condition(node) for reader, node in zip(readers, operands, strict=True)]
        failing = {
            reader: sp.Or(*(~o.outright for o in reader.obligations), ~part)
            for reader, part in zip(readers, parts, strict=True)
            if not any(o.bound or o.near for o in reader.obligations)
        }
        for reader in readers:
            others = [fails for other, fails in failing.items() if other is not reader]
            for obligation in reader.obligations:
                self.require(definedness.provided(obligation, *others))
        return sp.Or(*parts)

    def value(self, node: Node) -> Value:
        try:
            value = self._value(node)
            if value.expression.has(sp.nan, sp.zoo, sp.AccumBounds):
                raise InputError("This has no value.", "Use limit(f, x, a) for a limit.")
        except InputError as error:
            raise error if error.where else error.inside(_quoted(node)) from None
        return value

    def trace(self, matrix: Value) -> sp.Expr:
        size = matrix.shape[0] if matrix.shape else ANY
        if self.scope.model is None or matrix.expression.has(DeclaredMatrix):
            return MatrixTrace(
                matrix.expression, sorts.size_of_identity(self) if size == ANY else size
            )
        model = self.model
        size = self._name("d").expression if size == ANY else size
        norm = model.target_norm and self.moved(model.target_norm)
        return trace(matrix.expression, size, norm)

    @property
    def model(self) -> Model:
        if self.scope.model is None:
            raise InputError(
                "Matrices and random quantities belong to a model.", "Name one, such as ridge."
            )
        return self.scope.model

    def _value(self, node: Node) -> Value:
        match node:
            case Number(number):
                return Value(sp.Rational(number.numerator, number.denominator))
            case Name(name):
                if name not in self._values:
                    self._values[name] = self._name(name)
                return self._values[name]
            case Negate(operand):
                return _negated(self.value(operand))
            case Transpose(operand):
                return transposed(self.value(operand))
            case Power(base, exponent):
                return self._power(self.value(base), self.scalar(exponent))
            case Infix():
                return self._infix(node)
            case Call():
                return self._call(node)
        raise InputError("This is a statement, where a value is needed.")

    def _name(self, name: str) -> Value:
        model = self.scope.model
        if name in self.bound:
            given = self.bound[name]
            return given if isinstance(given, Value) else Value(given)
        if name in CONSTANTS:
            return Value(CONSTANTS[name])
        if parameter := self.scope.parameter(name):
            return Value(self._parameter(parameter))
        if name in self.scope.definitions:
            if parameters_of(self.scope.definitions[name]):
                raise self.scope.misused(name)
            return self.value(self.scope.definitions[name])
        if model and name in model.quantities:
            return Value(self._quantity(model, name))
        if model and name in model.matrices:
            return matrix_value(self.moved(model.matrices[name]))
        if name in self.scope.declarations:
            return sorts.declared_value(self, name)
        if name == "I" and self.scope.has_identity:
            return matrix_value(sp.S.One)
        return Value(self.scope.symbol(name))

    def _parameter(self, parameter: Parameter) -> sp.Expr:
        """A fixed parameter keeps its symbol, unless that would hide a zero or a bound name."""
        name = parameter.name
        if name in self.bound or name not in self.scope.definitions:
            return self._name(name).expression if name in self.bound else parameter.symbol
        definition = self.scope.definitions[name]
        moving = {bound for bound in self.bound if self.scope.parameter(bound) is None}
        if moving & self.scope.reached_from([name]) or not self.scope.keeps_parameters:
            return self.scalar(definition)
        value = Reader(self.scope).scalar(definition)
        return parameter.symbol if value.is_extended_positive else value

    def moved(self, part: sp.Expr) -> sp.Expr:
        """It reads only the parameters in it, as the let of another may itself use this part."""
        own = (p for p in self.model.parameters if part.has(p.symbol))
        return part.xreplace({p.symbol: self._parameter(p) for p in own})

    def _quantity(self, model: Model, name: str) -> sp.Expr:
        used = model.quantities[name].free_symbols
        values = {p: self._parameter(p) for p in model.parameters if p.symbol in used}
        for parameter, value in values.items():
            if value != parameter.symbol:
                reason = f"a value of {parameter.name} {definedness.OUTSIDE_THE_MODEL}"
                self.require(Obligation(condition=parameter.admits(value), reason=reason))
        moved = {parameter.symbol: value for parameter, value in values.items()}
        for condition in model.within_edges(moved):
            self.require(Obligation(condition=condition, reason=definedness.BEYOND_THE_EDGE))
        return model.quantity(name).xreplace(moved)

    def _infix(self, node: Infix) -> Value:
        operands = [self.value(operand) for operand in node.operands]
        for index, operator in enumerate(node.operators, start=1):
            if operator == "-":
                operands[index] = _negated(operands[index])
            elif operator == "/":
                if operands[index].shape is not None:
                    raise InputError("Cannot divide by a matrix.", "Write A*B^-1 or B^-1*A.")
                operands[index] = self._power(operands[index], sp.S.NegativeOne)
        is_sum = node.operators[0] in "+-"
        if all(operand.shape is None for operand in operands):
            parts = [operand.expression for operand in operands]
            if any(map(takes_infinity, parts)):
                self.require(of_infinities(parts, is_sum=is_sum))
            result = (sp.Add if is_sum else sp.Mul)(*parts)
            extrema.require_merged(self, result, parts)
            return Value(keeping_cancelled(result, parts))
        return reduce(add if is_sum else self.multiply, operands)

    def multiply(self, left: Value, right: Value) -> Value:
        product = multiply(left, right)
        return Value(self.trace(product)) if product.shape == (1, 1) else product

    def _power(self, base: Value, exponent: sp.Expr) -> Value:
        if base.shape is not None:
            self._require_of_eigenvalues(base, lambda x: definedness.of_power(x, exponent))
            return matrix_power(base, exponent)
        guard_power(base.expression, exponent)
        if base.expression.is_infinite and exponent == 0:
            raise InputError("This has no value.", "Use limit(f, x, a) for a limit.")
        if base.expression is not sp.oo and not exponent.is_infinite:
            self.require(definedness.of_power(base.expression, exponent))
        power = own(_shielded(base.expression) ** _shielded(exponent))
        return Value(keeping_cancelled(power, (base.expression, exponent)))

    def _require_of_eigenvalues(
        self, matrix: Value, obligation: Callable[[sp.Expr], Obligation | None]
    ) -> None:
        function = as_spectral_function(matrix.expression)
        if function is None:
            if has_sorts(matrix.expression):
                self.require(sorts.of_declared_matrix(matrix, obligation))
            return
        self.require(obligation(function))
        # The symbol for an eigenvalue is positive, but a spectrum may have zeros.
        at_zero = obligation(sp.S.Zero)
        if at_zero and function.has(EIGENVALUE) and at_eigenvalue(function, sp.S.Zero) == 0:
            self.require_at_zero_eigenvalue(at_zero)

    def require_at_zero_eigenvalue(self, obligation: Obligation) -> None:
        length = self._name("d").expression
        if not self.is_infinite(self.scope.symbol("d")):
            invertible = SpectralTrace(1 / EIGENVALUE, length) >= 0
            self.require(replace(obligation, condition=obligation.condition | invertible))

    def is_infinite(self, value: sp.Expr) -> bool:
        """Whether it is the symbol of a parameter that a let makes infinite."""
        definition = self.scope.definitions.get(str(value))
        return definition is not None and Reader(self.scope).scalar(definition) is sp.oo

    def _call(self, node: Call) -> Value:
        name = node.function
        if applied := self.scope.applied(node):
            return self._by_formula(*applied, is_term=name == INDEX)
        require_no_capture(self, node)
        if name in _TAKING_TREES:
            return _TAKING_TREES[name](self, *node.arguments)
        if name in BINDERS:
            return read_binder(self, node)
        if name == "cases":
            return Value(self._cases(node.arguments))
        if name in RATE_FUNCTIONS:
            raise InputError(
                f"{name}(...) stands on the right of a claim.",
                f"Write f == {name}(g), or f == {name}(g) as n -> oo.",
            )
        if name in MATRIX_FUNCTIONS:
            if not (self.scope.declarations or self.scope.model):
                raise InputError(
                    f"{name} needs a vector, a matrix or a random quantity.",
                    "Declare one, as in --declare 'u, v: vector', or name a model, such as ridge.",
                )
            return MATRIX_FUNCTIONS[name](self, *map(self.value, node.arguments))
        if name == "Phi":
            return Value(sp.erfc(_shielded(-self.scalar(node.arguments[0]) / sp.sqrt(2))) / 2)
        if name == "digamma":
            arguments = (sp.S.Zero, self.scalar(node.arguments[0]))
            guard_function(sp.gamma, arguments[1:])
            self.require(definedness.of_function(sp.polygamma, arguments))
            return Value(sp.polygamma(*map(_shielded, arguments)))
        if name != "sqrt" and name not in _SCALAR_FUNCTIONS:
            raise InputError(f"{name} cannot stand here.")
        first = self.value(node.arguments[0])
        if name == "sqrt":
            return self._power(first, sp.S.Half)
        function = _SCALAR_FUNCTIONS[name]
        if first.shape is not None and len(node.arguments) == 1:
            self._require_of_eigenvalues(first, lambda x: definedness.of_function(function, (x,)))
            if function is Sign:
                raise InputError("sign is not defined for a matrix.", "Write A*abs(A)^-1.")
            if function is Abs and has_sorts(first.expression) and is_plainly_symmetric(first):
                return matrix_power(matrix_power(first, sp.S(2)), sp.S.Half)
            # Evaluated, abs would vanish: the symbol for an eigenvalue is positive.
            return matrix_function(function(EIGENVALUE, evaluate=False), first)
        rest = node.arguments[first.shape is None :]
        arguments = (first.expression, *map(self.scalar, rest))
        guard_function(function, arguments)
        self.require(definedness.of_function(function, arguments))
        if not hasattr(function, "possible_signs"):
            arguments = tuple(map(_shielded, arguments))
        return Value(keeping_cancelled(own(function(*arguments)), arguments))

    def _by_formula(self, body: Node, arguments: Mapping[str, Node], *, is_term: bool) -> Value:
        for index in map(self.scalar, arguments.values()) if is_term else ():
            whole = definedness.is_whole(index)
            self.require(Obligation(condition=whole, reason="a fractional index"))
        return self.value_at(body, {name: self.value(given) for name, given in arguments.items()})

    def value_at(self, body: Node, given: Mapping[str, Value]) -> Value:
        """The body where names are bound. An argument that it does not use needs a value too."""
        inner = self.binding(given)
        value = inner.value(body)
        for obligation in inner.obligations:
            self.require(obligation)
        arguments = [argument.expression for argument in given.values()]
        return value if value.shape else Value(keeping_cancelled(value.expression, arguments))

    def _cases(self, arguments: tuple[Node, ...]) -> sp.Expr:
        branches, earlier = [], sp.S.true
        for index in range(0, len(arguments), 2):
            test, body = self.binding({}), self.binding({})
            last = index + 1 == len(arguments)
            condition = sp.true if last else test.condition(arguments[index + 1])
            if (earlier & condition) is not sp.false:
                branches.append((body.scalar(arguments[index]), condition))
            for reader, given in ((test, earlier), (body, earlier & condition)):
                for obligation in reader.obligations:
                    self.require(definedness.provided(obligation, given))
            earlier &= ~condition
        self.require(Obligation(condition=~earlier, reason="a point that no case covers"))
        return keeping_cancelled(Cases(*branches[:-1], (branches[-1][0], True)), branches[0][1:])


def _shielded(value: sp.Expr) -> sp.Expr:
    """A constant whose sign sympy gets wrong, as a sum of one term, which it leaves alone."""
    return Sum(value, (sp.Dummy("k", integer=True), 1, 1)) if misjudged(value) else value


def _negated(value: Value) -> Value:
    return Value(-value.expression, value.shape)


def _quoted(node: Node) -> str:
    text = to_text(node)
    return f"in '{text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + '...'}'"
