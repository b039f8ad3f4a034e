"""Ask Z3 whether conditions can be met.

Each function that Z3 does not know becomes a free variable. So "no" is a proof, while a model is
only a lead. Z3 takes a division or a root for granted; being defined is proved elsewhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

import sympy as sp

from symbolic.algebra.constraints import OPERATOR_OF, Constraint
from symbolic.core.budget import Budget
from symbolic.core.nodes import Sign
from symbolic.core.statements import Point

Condition: TypeAlias = Constraint | sp.Basic

# Z3 counts its own work, which makes verdicts independent of the machine. About a second's worth:
WORK_PER_SECOND = 1_500_000
# Some of its algebra is not counted, so a timer on the wall clock backs the count up.
_WALL_SECONDS_PER_SECOND = 4
_HIGHEST_POWER = 64
_DIGITS_OF_ROOTS = 60
_HIGHEST_DEGREE = 16
_RELATIONS = {"==": "=", "!=": "distinct"}
_CONNECTIVES = {sp.And: "and", sp.Or: "or", sp.Not: "not", sp.ITE: "ite"}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`impossible`, or a `model`, or neither. A `faithful` model meets the real conditions."""

    impossible: bool = False
    model: Point | None = None
    faithful: bool = False


def solve(
    conditions: Iterable[Condition],
    budget: Budget,
    *,
    seconds: float,
    integers: bool = False,
    linearising: bool = False,
) -> Answer:
    """Whether the conditions can hold together. Whole numbers count as real unless `integers`.

    With `linearising`, Z3 starts from products as free variables, which suits many simple facts.

    >>> x = sp.Symbol("x", real=True)
    >>> solve([sp.sqrt(x) > x + 1], Budget.of(5), seconds=1).impossible
    True
    """
    import z3

    if budget.spent:
        return Answer()
    script = _Script(integers=integers)
    text = script.text(conditions)
    context = _context_type()()
    tactic = "smt" if linearising else "qfnra-nlsat"
    solver = z3.Solver(ctx=context) if integers else z3.Tactic(tactic, ctx=context).solver()
    solver.set("rlimit", int(seconds * WORK_PER_SECOND))
    solver.set("timeout", 1 + int(1000 * min(seconds, budget.remaining) * _WALL_SECONDS_PER_SECOND))
    solver.from_string(text)
    try:
        status = solver.check()
    except z3.Z3Exception:
        return Answer()
    if status != z3.sat:
        return Answer(impossible=status == z3.unsat)
    model = solver.model()
    values = {declared.name(): model[declared] for declared in model.decls()}
    point = {symbol: _exact(values.get(name)) for symbol, name in script.symbols.items()}
    return Answer(model=point, faithful=script.faithful)


@cache
def _context_type() -> Any:
    """Z3's context, made safe to discard when a time limit interrupts its constructor."""
    import z3

    return type("Context", (z3.Context,), {"owner": False})


def _exact(value: Any) -> sp.Expr:
    """A value of Z3's: a rational, a quadratic in radicals, or a root of a polynomial."""
    import z3

    if value is None:
        return sp.S.One
    if not z3.is_algebraic_value(value):
        return sp.Rational(Fraction(value.as_string()))
    close = _exact(value.approx(_DIGITS_OF_ROOTS))
    polynomial = [_exact(coefficient) for coefficient in value.poly()]
    if len(polynomial) > _HIGHEST_DEGREE + 1:
        return close
    if len(polynomial) != 3:
        whole = sp.Poly(polynomial[::-1], sp.Symbol("x"))
        step = sp.Rational(1, 10**_DIGITS_OF_ROOTS)
        return sp.CRootOf(whole, whole.count_roots(sup=close - step), radicals=True)
    c, b, a = polynomial
    centre = -b / (2 * a)
    return centre + Sign(close - centre) * sp.sqrt(centre**2 - c / a)


class _Script:
    """SMT-LIB text, which Z3 reads far faster than its Python objects are built.

    Only generated names and numbers enter it.
    """

    def __init__(self, *, integers: bool) -> None:
        self.symbols: dict[sp.Symbol, str] = {}
        self.faithful = True
        self._integers = integers
        self._lines: list[str] = []
        self._terms: dict[sp.Expr, str] = {}
        # Inside a case or an alternative, a part may be undefined at a point that counts.
        self._branches = 0

    def text(self, conditions: Iterable[Condition]) -> str:
        for condition in conditions:
            self._assert(self._condition(condition))
        return "\n".join(self._lines)

    def _assert(self, formula: str, *, provided: str | None = None) -> None:
        if provided and self._branches:
            formula = f"(=> {provided} {formula})"
        self._lines.append(f"(assert {formula})")

    def _fresh(self, sort: str = "Real") -> str:
        name = f"v{len(self._lines)}"
        self._lines.append(f"(declare-const {name} {sort})")
        return name

    def _condition(self, node: Condition) -> str:
        if isinstance(node, Constraint):
            if len(node.signs) in (0, 3):
                return "true" if node.signs else "false"
            operator = OPERATOR_OF[node.signs]
            return f"({_RELATIONS.get(operator, operator)} {self._term(node.expr)} 0.0)"
        if node.is_Relational:
            return self._condition(Constraint.of(node))
        if node is sp.true or node is sp.false:
            return str(bool(node)).lower()
        if node.func not in _CONNECTIVES:
            self.faithful = False
            return self._fresh("Bool")
        self._branches += 1
        parts = " ".join(map(self._condition, node.args))
        self._branches -= 1
        return f"({_CONNECTIVES[node.func]} {parts})"

    def _term(self, node: sp.Expr) -> str:
        if node.is_Rational:
            size = f"{abs(node.p)}.0" if node.q == 1 else f"(/ {abs(node.p)}.0 {node.q}.0)"
            return size if node.p >= 0 else f"(- {size})"
        if node not in self._terms:
            term = self._build(node)
            if term.startswith("("):
                name = f"t{len(self._lines)}"
                self._lines.append(f"(define-fun {name} () Real {term})")
                term = name
            self._terms[node] = term
        return self._terms[node]

    def _build(self, node: sp.Expr) -> str:
        if node.is_Symbol:
            whole = node.is_integer and self._integers
            self.faithful &= bool(whole or not node.is_integer)
            name = self.symbols[node] = self._fresh("Int" if whole else "Real")
            return f"(to_real {name})" if whole else name
        if node.is_Add or node.is_Mul:
            return f"({'+' if node.is_Add else '*'} {' '.join(map(self._term, node.args))})"
        if node.is_Pow and node.exp.is_Rational:
            if max(abs(node.exp.p), node.exp.q) <= _HIGHEST_POWER:
                return self._power(node.base, node.exp)
        elif isinstance(node, sp.Abs | sp.sign):
            u = self._term(node.args[0])
            if isinstance(node, sp.Abs):
                return f"(ite (< {u} 0.0) (- {u}) {u})"
            return f"(ite (< {u} 0.0) (- 1.0) (ite (> {u} 0.0) 1.0 0.0))"
        elif isinstance(node, sp.Min | sp.Max):
            first, rest = self._term(node.args[0]), self._term(node.func(*node.args[1:]))
            return (
                f"(ite ({'<' if isinstance(node, sp.Min) else '>'} {first} {rest}) {first} {rest})"
            )
        elif isinstance(node, sp.floor | sp.ceiling):
            return self._rounded(node)
        elif isinstance(node, sp.Piecewise):
            return self._cases(node)
        self.faithful = False
        return self._fresh()

    def _power(self, base: sp.Expr, exponent: sp.Rational) -> str:
        if exponent.p == 1 and exponent.q > 1:
            radicand, root = self._term(base), self._fresh()
            defining = f"(and (>= {root} 0.0) (= {_repeated(root, exponent.q)} {radicand}))"
            self._assert(defining, provided=f"(>= {radicand} 0.0)")
            return root
        if exponent.p == -1:
            divisor, inverse = self._raised(base, -exponent), self._fresh()
            self._assert(f"(= (* {inverse} {divisor}) 1.0)", provided=f"(distinct {divisor} 0.0)")
            return inverse
        return _repeated(self._raised(base, exponent / abs(exponent.p)), abs(exponent.p))

    def _raised(self, base: sp.Expr, exponent: sp.Rational) -> str:
        return self._term(base if exponent == 1 else sp.Pow(base, exponent, evaluate=False))

    def _rounded(self, node: sp.Expr) -> str:
        value = self._term(node.args[0])
        self.faithful &= self._integers
        whole = f"(to_real {self._fresh('Int')})" if self._integers else self._fresh()
        low, high = (whole, value) if isinstance(node, sp.floor) else (value, whole)
        self._assert(f"(and (<= {low} {high}) (< {high} (+ {low} 1.0)))")
        return whole

    def _cases(self, node: sp.Piecewise) -> str:
        self._branches += 1
        self.faithful = False
        term = self._fresh()
        for value, condition in reversed(node.args):
            term = f"(ite {self._condition(condition)} {self._term(value)} {term})"
        self._branches -= 1
        return term


def _repeated(term: str, count: int) -> str:
    return term if count == 1 else f"(* {' '.join([term] * count)})"
