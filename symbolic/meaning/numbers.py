"""Guards on the exact numbers that sympy would compute as soon as it sees an operation."""

import math

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.language.limits import MAX_NUMBER_BITS


def _bits(number: sp.Expr) -> int:
    return int(max(abs(number.p), number.q) - 1).bit_length()


def _refuse_beyond(bits: sp.Expr, what: str) -> None:
    if bits > MAX_NUMBER_BITS:
        digits = round(MAX_NUMBER_BITS * math.log10(2), -3)
        raise InputError(
            f"This {what} would have more than {digits:,.0f} digits.",
            "Compare logarithms, or use a symbol and give its value with assume.",
        )


def guard_power(base: sp.Expr, exponent: sp.Expr) -> None:
    size = exponent.as_coeff_Add()[0]
    if size.is_Rational and base not in (0, 1, -1):
        bits = max((_bits(number) for number in base.atoms(sp.Rational)), default=1)
        _refuse_beyond(abs(size) * max(bits, 1), "power")


def guard_function(function: type, arguments: tuple[sp.Expr, ...]) -> None:
    if function is sp.exp:
        for term in sp.Add.make_args(arguments[0]):
            coefficient, rest = term.as_coeff_Mul()
            if isinstance(rest, sp.log):  # sympy rewrites exp(c log x) as x^c
                guard_power(rest.args[0], coefficient)
    elif function in (sp.gamma, sp.factorial, sp.zeta):
        # sympy writes zeta(s, a) out, as a sum of a terms, only for a whole s.
        written_out = arguments if arguments[0].is_Integer else arguments[:1]
        for size in (abs(argument) for argument in written_out if argument.is_Rational):
            _refuse_beyond(size * _bits(size), f"value of {function.__name__}")
    elif issubclass(function, sp.binomial) and all(argument.is_Rational for argument in arguments):
        top, bottom = arguments
        _refuse_beyond(min(abs(bottom), abs(top - bottom)) * _bits(top), "binomial")
