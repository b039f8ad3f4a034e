"""An expression as a sum of monomials. No denominator, root or function is opened."""

from collections.abc import Callable

import sympy as sp

from symbolic.core.errors import OutOfReach
from symbolic.core.nodes import Abs
from symbolic.core.relations import relation
from symbolic.functionals.functional import distributed
from symbolic.matrices.nodes import MatrixTrace, transpose

Knows = Callable[[sp.Basic], bool]

_HIGHEST_POWER = 8
_MOST_TERMS = 600


def expanded(part: sp.Expr, knows: Knows = lambda condition: condition is sp.true) -> sp.Expr:
    """Traces are linear, and a sum in an exponent makes a product where `knows` allows it.

    >>> x, n = sp.symbols("x n", real=True)
    >>> expanded((x + 1) ** 2 * 2 ** (n + 1)), expanded(x ** (n + 1))
    (2*2**n*x**2 + 4*2**n*x + 2*2**n, x**(n + 1))
    """
    if part.is_Add:
        return sp.Add(*(expanded(term, knows) for term in part.args))
    if part.is_Mul:
        return _product([expanded(factor, knows) for factor in part.args])
    if isinstance(part, MatrixTrace):
        terms = sp.Add.make_args(expanded(part.args[0], knows))
        return sp.Add(*(_trace(term, part.args[1]) for term in terms))
    if isinstance(part, Abs) and part.args[0].is_Mul:
        return sp.Mul(*map(Abs, part.args[0].args))
    if not (part.is_Pow or isinstance(part, sp.exp)):
        return part
    base, exponent = part.as_base_exp()
    if exponent.is_Integer:
        base = base.args[0] if isinstance(base, Abs) and exponent.is_even else base
        opened = expanded(base, knows) if 0 < exponent <= _HIGHEST_POWER else base
        is_sum = opened.is_Add and 0 < exponent <= _HIGHEST_POWER
        return _product([opened] * int(exponent)) if is_sum else opened**exponent
    exponent = expanded(exponent, knows)
    if exponent.is_Add and (
        knows(relation(base, ">", 0))
        or all(knows(relation(e, ">=", 0)) for e in (base, *exponent.args))
    ):
        powers = (base**term for term in exponent.args)
        return _product([expanded(power, knows) for power in powers])
    return base**exponent


def _product(factors: list[sp.Expr]) -> sp.Expr:
    product = sp.S.One
    for factor in factors:
        if len(sp.Add.make_args(product)) * len(sp.Add.make_args(factor)) > _MOST_TERMS:
            raise OutOfReach(f"The claim has more than {_MOST_TERMS} terms when multiplied out.")
        pairs = ((a, b) for a in sp.Add.make_args(product) for b in sp.Add.make_args(factor))
        product = distributed(sp.Add(*(a * b for a, b in pairs)))
    return product


def _trace(term: sp.Expr, size: sp.Expr) -> sp.Expr:
    numbers, matrices = term.args_cnc()
    word = sp.Mul(*matrices)
    return sp.Mul(*numbers) * MatrixTrace(min(word, transpose(word), key=str), size)


def squared_vector(trace: sp.Expr) -> sp.Expr | None:
    """V, if the node is tr(V'V): the square of V's norm."""
    if not isinstance(trace, MatrixTrace):
        return None
    numbers, word = trace.args[0].args_cnc()
    half, scale = sp.Mul(*word[len(word) // 2 :]), sp.S.One
    for base, power in (number.as_base_exp() for number in numbers):
        if base.is_Rational and base > 0:
            scale *= sp.sqrt(base**power)
        elif power.is_even:
            scale *= base ** (power / 2)
        else:
            return None
    return scale * half if word and transpose(half) * half == sp.Mul(*word) else None
