"""The nodes with which phicurve builds totals, limits, cases and functions that jump or bend.

Each is a subclass of sympy's node, so `isinstance` and the printers treat the two alike. But it
is built as written, has no float value, and simplifies only by the rules here.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeVar

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair

from symbolic.core.evident import evident_signs, is_plain, masked, may_be_infinite, whole_below
from symbolic.core.relations import INFINITE, relation

T = TypeVar("T")

JUMPS_AND_KINKS = (sp.Abs, sp.sign, sp.floor, sp.ceiling, sp.Min, sp.Max, sp.Piecewise)
_ANY, _NONNEGATIVE, _NONPOSITIVE = frozenset({-1, 0, 1}), frozenset({0, 1}), frozenset({-1, 0})
_OWN: dict[type, Any] = {}
_ABOUT_FORM = ("commutative", "comparable", "meromorphic", "polynomial", "function", "expr")


class _Node:
    """Drops every belief of sympy's about a class, for what follows from `possible_signs`."""

    args: tuple[Any, ...]

    def __init_subclass__(cls) -> None:
        theirs = cls.__bases__[-1]
        if not issubclass(theirs, _Node):
            for name in dir(theirs):
                ours = any(name in vars(base) for base in cls.__mro__ if issubclass(base, _Node))
                is_belief = name.startswith("_eval_is_") and not name.endswith(_ABOUT_FORM)
                if is_belief and not ours:
                    setattr(cls, name, None)
            if issubclass(theirs, sp.Expr):
                cls.__name__ = theirs.__name__  # sympy's printers go by the name
                _OWN[theirs] = cls
        super().__init_subclass__()

    def possible_signs(self) -> frozenset[int]:
        return _ANY

    @cached_property
    def _signs(self) -> frozenset[int]:
        return self.possible_signs()

    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_is_finite(self) -> bool | None:
        return None if may_be_infinite(self) else True

    def _eval_is_extended_positive(self) -> bool | None:
        return None if 1 in self._signs else False

    def _eval_is_extended_negative(self) -> bool | None:
        return None if -1 in self._signs else False

    def _eval_is_zero(self) -> bool | None:
        return None if 0 in self._signs else False

    def _eval_evalf(self, precision: int) -> None:
        return None

    def _eval_simplify(self, **_: object) -> Any:
        return self

    def doit(self, **_: object) -> Any:
        return self


def _all_whole(*values: sp.Expr) -> bool | None:
    return all(masked(value).is_integer for value in values) or None


class _Total(_Node):
    """Over one range. An empty sum is 0 and an empty product is 1."""

    is_commutative = True

    def __new__(cls, body: Any, *ranges: Any) -> Any:
        for limits in ranges:
            body = sp.Expr.__new__(cls, sp.S(body), sp.Tuple(*limits))
        return body

    def _eval_expand_basic(self, **_: object) -> Any:
        return self

    _eval_factor = _eval_expand_basic

    @property
    def _signs_of_length(self) -> frozenset[int]:
        _, low, high = self.args[1]
        return frozenset({1}) if high is sp.oo or low is -sp.oo else evident_signs(high - low)


class Sum(_Total, sp.Sum):
    def possible_signs(self) -> frozenset[int]:
        terms = evident_signs(self.function)
        if {-1, 1} <= terms:
            return _ANY
        return terms if self._signs_of_length <= _NONNEGATIVE else terms | {0}


class Product(_Total, sp.Product):
    is_Function = True  # or else sympy's factor_terms takes a factor out once, as from a sum

    def possible_signs(self) -> frozenset[int]:
        factors = evident_signs(self.function)
        if -1 in factors:
            return _ANY
        return _NONNEGATIVE if may_be_infinite(self) else factors | {1}


class Integral(_Total, sp.Integral):
    def possible_signs(self) -> frozenset[int]:
        values = evident_signs(self.function)
        return frozenset({0, *(a * b for a in values for b in self._signs_of_length)})


class Limit(_Node, sp.Limit):
    is_commutative = True


class _Branch(ExprCondPair):
    def __new__(cls, value: Any, condition: Any) -> Any:
        return sp.Basic.__new__(cls, sp.S(value), sp.S(condition))


class Cases(_Node, sp.Piecewise):
    """The value of the first branch whose condition holds. Where none does there is no value."""

    def __new__(cls, *branches: Any, evaluate: bool = True) -> Any:
        kept: list[_Branch] = []
        for branch in (_Branch(*branch) for branch in branches):
            if branch.cond is not sp.false and all(branch.cond != b.cond for b in kept):
                kept.append(branch)
            if branch.cond is sp.true:
                while kept[1:] and kept[-2].expr == branch.expr:
                    del kept[-2]
                break
        if not kept:
            return sp.nan
        return kept[0].expr if kept[0].cond is sp.true else sp.Basic.__new__(cls, *kept)

    def possible_signs(self) -> frozenset[int]:
        return frozenset().union(*(evident_signs(value) for value, _ in self.args))

    def _eval_is_integer(self) -> bool | None:
        return _all_whole(*(value for value, _ in self.args))

    def _eval_power(self, exponent: sp.Expr) -> None:
        return None


class Binomial(_Node, sp.binomial):
    @classmethod
    def eval(cls, top: sp.Expr, bottom: sp.Expr) -> Any:
        if (top.is_Rational and bottom.is_Rational) or bottom in (0, 1):
            return sp.binomial(top, bottom)
        if is_plain(top) and is_plain(bottom) and bottom.is_integer:
            return super().eval(top, bottom)
        return None

    def possible_signs(self) -> frozenset[int]:
        counts = _all_whole(*self.args) and evident_signs(self.args[0]) <= _NONNEGATIVE
        return _NONNEGATIVE if counts else _ANY

    def _eval_is_integer(self) -> bool | None:
        return _all_whole(*self.args)


def _signed_factors(value: sp.Expr) -> tuple[int, sp.Expr, sp.Expr]:
    """A sign, a positive factor and a rest, whose product is the value."""
    sign, positive, rest = 1, sp.S.One, sp.S.One
    for factor in sp.Mul.make_args(value):
        signs = evident_signs(factor)
        if signs in ({1}, {-1}):
            sign, positive = sign * min(signs), positive * min(signs) * factor
        else:
            rest *= factor
    return (-sign, positive, -rest) if rest.could_extract_minus_sign() else (sign, positive, rest)


class Abs(_Node, sp.Abs):
    @classmethod
    def eval(cls, value: sp.Expr) -> Any:
        signs = evident_signs(value)
        if signs <= _NONNEGATIVE or signs <= _NONPOSITIVE or value is sp.nan:
            return value if signs <= _NONNEGATIVE else -value
        if value.is_Pow and _all_whole(value.exp):
            return cls(value.base) ** value.exp
        _, positive, rest = _signed_factors(value)
        return None if rest == value else positive * cls(rest)

    def possible_signs(self) -> frozenset[int]:
        return frozenset(map(abs, evident_signs(self.args[0])))

    def _eval_is_integer(self) -> bool | None:
        return _all_whole(*self.args)

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        return Sign(self.args[0]) * self.args[0].diff(symbol)


class Sign(_Node, sp.sign):
    is_integer = True

    @classmethod
    def eval(cls, value: sp.Expr) -> Any:
        if len(signs := evident_signs(value)) == 1:
            return sp.Integer(min(signs))
        if value is sp.nan or isinstance(value, cls):
            return value
        sign, _, rest = _signed_factors(value)
        return None if rest == value else sign * cls(rest)

    def possible_signs(self) -> frozenset[int]:
        return evident_signs(self.args[0])

    def _eval_power(self, exponent: sp.Expr) -> sp.Expr | None:
        return sp.S.One if exponent.is_even and 0 not in self._signs else None

    def _eval_Abs(self) -> None:
        return None


class _Rounding(_Node):
    _side: int  # -1 rounds down

    @classmethod
    def eval(cls: Any, value: sp.Expr) -> Any:
        if value.is_Rational:
            return sp.Integer(-cls._side * (-cls._side * value.p // value.q))
        if value in INFINITE or value in (sp.nan, sp.zoo) or _all_whole(value):
            return value
        if value.is_number and (below := whole_below(value)) is not None:
            return sp.Integer(below + (cls._side > 0))
        whole = sp.Add(*filter(_all_whole, sp.Add.make_args(value)))
        return None if whole == 0 else whole + cls(value - whole)

    def possible_signs(self) -> frozenset[int]:
        signs = evident_signs(self.args[0])
        return signs | {0} if -self._side in signs else signs

    def _eval_is_integer(self) -> bool | None:
        return self._eval_is_finite()


class Floor(_Rounding, sp.floor):
    _side = -1


class Ceiling(_Rounding, sp.ceiling):
    _side = 1


class _Extremum(_Node):
    _side: int  # 1 takes the largest

    def __new__(cls: Any, *values: Any, evaluate: bool = True) -> Any:
        parts = [p for v in map(sp.S, values) for p in (v.args if isinstance(v, cls) else [v])]
        if any(part in (sp.nan, sp.zoo) for part in parts):
            return sp.nan
        kept = list(sp.ordered(set(parts)))
        for part in list(kept) if evaluate else ():
            if any(other != part and cls._outdoes(other, part) for other in kept):
                kept.remove(part)
        return super().__new__(cls, *kept, evaluate=False)  # type: ignore[call-arg]

    @classmethod
    def _outdoes(cls, first: sp.Expr, second: sp.Expr) -> bool:
        if first in INFINITE or second in INFINITE:
            return INFINITE.get(first) == cls._side or INFINITE.get(second) == -cls._side
        return -cls._side not in evident_signs(first - second)

    def possible_signs(self) -> frozenset[int]:
        choose, each = max if self._side > 0 else min, list(map(evident_signs, self.args))
        return frozenset(range(choose(map(min, each)), choose(map(max, each)) + 1))

    def _eval_is_integer(self) -> bool | None:
        return _all_whole(*self.args)

    def evalf(self, *_: object, **__: object) -> Any:
        return self


class Min(_Extremum, sp.Min):
    _side = -1


class Max(_Extremum, sp.Max):
    _side = 1


def with_nodes(table: Mapping[Any, T]) -> dict[Any, T]:
    """A table keyed by sympy's classes, with the same entries for the nodes here."""
    return {**table, **{own: table[theirs] for theirs, own in _OWN.items() if theirs in table}}


def own(expression: sp.Basic) -> sp.Basic:
    """The expression with the nodes here in place of any that sympy made, as from sqrt(x^2)."""
    parts = tuple(map(own, expression.args))
    if expression.is_Relational:
        return relation(parts[0], expression.rel_op, parts[1])
    kind = _OWN.get(expression.func, expression.func)
    return expression if kind is expression.func and parts == expression.args else kind(*parts)


def for_sympy(expression: sp.Basic) -> sp.Basic:
    """The expression in sympy's own nodes, for its algorithms. What they return is only a lead."""
    if not expression.args:
        return expression
    kind = expression.func
    return (kind.__bases__[-1] if kind in _OWN.values() else kind)(*map(for_sympy, expression.args))
