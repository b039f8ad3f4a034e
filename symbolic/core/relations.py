"""Relations that decide themselves only on what is evident."""

from typing import Any

import sympy as sp

from symbolic.core.evident import BINDERS, evident_signs, is_plain, may_be_infinite

SIGNS_ALLOWED = {"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
_REVERSED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NEGATED = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
INFINITE = {sp.oo: 1, -sp.oo: -1}


def relation(left: Any, operator: str, right: Any) -> sp.Basic:
    """`left operator right`. One about a total or a limit is always left for the provers.

    >>> n = sp.Symbol("n", integer=True)
    >>> relation((n + sp.sqrt(2)) ** 2, "==", 2), relation(sp.tanh(1000), "<", 1)
    (Eq((n + sqrt(2))**2, 2), True)
    """
    left, right = sp.S(left), sp.S(right)
    if (is_plain(left) and is_plain(right)) or sp.Tuple(left, right).has(sp.nan, sp.zoo):
        return sp.Rel(left, right, operator)
    signs, allowed = _signs_of_gap(left, right), SIGNS_ALLOWED[operator]
    if signs <= allowed or not signs & allowed:
        return sp.true if signs <= allowed else sp.false
    return _KEPT[operator](left, right, evaluate=False)


def _signs_of_gap(left: sp.Expr, right: sp.Expr) -> frozenset[int]:
    sides = sp.Tuple(left, right)
    if not sides.has(sp.oo, -sp.oo, *BINDERS):
        return evident_signs(left - right)
    if any(may_be_infinite(side) or side.has(*BINDERS) for side in sides if side not in INFINITE):
        return frozenset({-1, 0, 1})
    return evident_signs(sp.Integer(INFINITE.get(left, 0) - INFINITE.get(right, 0)))


class _Kept(sp.Rel):
    """A relation that goes through `relation` again whenever sympy rebuilds it."""

    __slots__ = ()

    def __new__(cls, left: sp.Expr, right: sp.Expr, *, evaluate: bool = True) -> sp.Basic:
        if evaluate:
            return relation(left, cls.rel_op, right)
        return sp.Basic.__new__(cls, sp.S(left), sp.S(right))

    @property
    def reversed(self) -> sp.Basic:
        return _KEPT[_REVERSED[self.rel_op]](self.rhs, self.lhs, evaluate=False)

    @property
    def reversedsign(self) -> sp.Basic:
        return _KEPT[_REVERSED[self.rel_op]](-self.lhs, -self.rhs, evaluate=False)

    @property
    def negated(self) -> sp.Basic:
        return _KEPT[_NEGATED[self.rel_op]](*self.args, evaluate=False)


class Equal(_Kept, sp.Eq):
    pass


class Unequal(_Kept, sp.Ne):
    pass


class Less(_Kept, sp.Lt):
    pass


class AtMost(_Kept, sp.Le):
    pass


class Greater(_Kept, sp.Gt):
    pass


class AtLeast(_Kept, sp.Ge):
    pass


_KEPT = {kind.rel_op: kind for kind in (Equal, Unequal, Less, AtMost, Greater, AtLeast)}
