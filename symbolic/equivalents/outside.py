"""The refusal of an expression that the calculus does not cover."""

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.printing.from_sympy import expression_text

_LONGEST_PART = 200


class OutsideCalculus(InputError):
    """A part of an expression has no equivalent here. It can still be simulated."""

    @staticmethod
    def because(part: sp.Expr, reason: str) -> "OutsideCalculus":
        text = expression_text(part)
        if len(text) > _LONGEST_PART:
            text = text[:_LONGEST_PART] + "..."
        return OutsideCalculus(
            f"{text} is outside the calculus of deterministic equivalents: {reason}.",
            "It can still be measured with `phicurve simulate`, or judged with `phicurve check`.",
        )
