"""Exact points in the claim language."""

import sympy as sp
from flint import fmpq

from symbolic.algebra.constraints import by_name
from symbolic.core.statements import Point
from symbolic.printing.from_sympy import expression_text

_MOST_ZEROS = 15


def point_text(point: Point) -> dict[str, str]:
    return {x.name: _value_text(point[x]) for x in by_name(point)}


def _value_text(value: sp.Expr) -> str:
    """The value in the claim language; a rational in a form that `Fraction` reads too."""
    if not value.is_Rational:
        return expression_text(value)
    zeros = sp.multiplicity(10, value.p) if value.p else 0
    zeros -= max(sp.multiplicity(2, value.q), sp.multiplicity(5, value.q))
    rest = value / sp.Integer(10) ** zeros
    if abs(zeros) > _MOST_ZEROS and rest.is_Integer:
        return f"{fmpq(rest.p)}e{zeros}"
    return str(fmpq(value.p, value.q))


def place_text(point: Point) -> str:
    return named_place(point_text(point))


def named_place(texts: dict[str, str]) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in texts.items())
    return f" at {values}" if values else ""
