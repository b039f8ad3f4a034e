"""Constants of the metric-entropy bound for two-layer ReLU networks of path norm at most 1.

The bound is log N(eps) <= C eps^-p with p = 2d/(d + 2). Liu, Dadi and Cevher (2024) are credited
with C <= 10^7 d for d > 5. The constants here are this project's own; docs/entropy-proofs.md
has the arguments that give them. Logarithms are natural.
"""

from functools import cache

import sympy as sp

from symbolic.core.nodes import Sum
from symbolic.modelling.model import DerivationStep, Model, Parameter

d, k = sp.symbols("d k", integer=True, positive=True)
SMALLEST_DIMENSION = 6

WRITTEN_ARGUMENTS = (
    "That C_A + D_inf and C_B bound the metric entropy rests on written arguments by a model "
    "(docs/entropy-proofs.md), which no program has checked. A verdict is about the formulas only.",
    "The constants are this project's own, not those of Liu, Dadi and Cevher (2024).",
)


def entropy_exponent(dimension: sp.Expr) -> sp.Expr:
    """The p of log N(eps) <= C eps^-p, where eps is a radius in L2.

    Domain: a dictionary with nets of A delta^-dimension points. Source: the convex-hull theorem.

    >>> entropy_exponent(sp.Integer(6))
    3/2
    """
    return 2 * dimension / (dimension + 2)


def dictionary_size(dimension: sp.Expr) -> sp.Expr:
    """The A for which signed ReLU neurons have delta-nets of A delta^-dimension points in L2.

    Domain: dimension >= 6. Source: the talk; the lattice nets of docs/entropy-proofs.md reach it.

    >>> dictionary_size(sp.Integer(6))
    129
    """
    return 2 ** (dimension + 1) + 1


def radius_step(stage: sp.Expr) -> sp.Expr:
    """C_stage - C_(stage - 1): what one stage of the induction adds to the radius.

    Domain: stage >= 2. Source: van der Vaart and Wellner's proof of the convex-hull theorem.

    >>> radius_step(sp.Integer(2))
    1/4
    """
    return 1 / stage**2


def count_step(stage: sp.Expr, dimension: sp.Expr) -> sp.Expr:
    """D_stage - D_(stage - 1): what one stage adds to the log count, with q = 3 dimension.

    Domain: stage >= 2, dimension >= 6. Source: the same proof, with explicit constants.

    >>> count_step(sp.Integer(2), sp.Integer(6))
    32 + 32*log(1048577)
    """
    return 128 * (1 + sp.log(1 + stage ** (3 * dimension + 2))) / stage**2


def _index(name: str) -> sp.Dummy:
    return sp.Dummy(name, integer=True)


def _partial_sums() -> tuple[sp.Expr, sp.Expr]:
    """C_k and D_k, from C_1 = 11 and D_1 = 1."""
    i, j = _index("j"), _index("j")
    return 11 + Sum(radius_step(i), (i, 2, k)), 1 + Sum(count_step(j, d), (j, 2, k))


def _count_limit() -> sp.Expr:
    """D_inf, with the slowly converging part of its series summed by zeta and its derivative."""
    j, s = _index("j"), sp.Dummy("s", real=True)
    zeta_slope = sp.Subs(sp.Derivative(sp.zeta(s), s), s, 2)
    rest = Sum(sp.log(1 + j ** (-3 * d - 2)) / j**2, (j, 2, sp.oo))
    return 1 + 128 * (sp.zeta(2) - 1 - (3 * d + 2) * zeta_slope + rest)


def _level_costs() -> tuple[sp.Expr, sp.Expr]:
    """The log counts, for each unit of n, of the fine and the coarse levels of Maurey sampling."""
    j, i = _index("j"), _index("i")
    fine = 4 ** (1 - j) * (1 + sp.log(1 + 4 ** (j * d + j - 1) / 2))
    coarse = 4 ** (-i * d) * (1 + sp.log(1 + 192 * 32**i * 4 ** (i * d)))
    return 2 * Sum(fine, (j, 1, sp.oo)), Sum(coarse, (i, 0, sp.oo))


@cache
def _quantities() -> dict[str, sp.Expr]:
    p = entropy_exponent(d)
    bracket = dictionary_size(d) ** (p / d)
    radius, count = _partial_sums()
    radius_limit, count_limit = 10 + sp.zeta(2), _count_limit()
    cost = sp.Add(*_level_costs())
    return {
        "bracket": bracket,
        "C_k": radius,
        "D_k": count,
        "C_inf": radius_limit,
        "D_inf": count_limit,
        "C_A": count_limit * radius_limit**p * bracket,
        "T": cost,
        "C_B": cost * sp.Rational(3, 2) ** (p / 2) * bracket,
    }


def _derivation(name: str) -> tuple[DerivationStep, ...]:
    formulas = _quantities()

    def define(text: str, quantity: str) -> DerivationStep:
        return DerivationStep(text, sp.Eq(sp.Symbol(quantity), formulas[quantity], evaluate=False))

    fine, coarse = _level_costs()
    bracket = (
        DerivationStep(
            "The neurons have delta-nets of A delta^-d points, where A is", dictionary_size(d)
        ),
        DerivationStep(
            "The entropy of their convex hull grows as eps^-p, where p is", entropy_exponent(d)
        ),
        define("The dictionary enters the constant as A^(p/d).", "bracket"),
    )
    radius = (
        define("Start at C_1 = 11; each stage of the induction widens the radius.", "C_k"),
        define("Let k grow: the sum of 1/j^2 from j = 1 is pi^2/6.", "C_inf"),
    )
    count = (
        define("Start at D_1 = 1; each stage adds to the log count (with q = 3d).", "D_k"),
        define("Let k grow, split log(1 + y) = log(y) + log(1 + 1/y), and sum by zeta.", "D_inf"),
    )
    cost = (
        DerivationStep("The log count of the levels with more net points than draws:", fine),
        DerivationStep("The log count of the levels with more draws than net points:", coarse),
        define("The levels are drawn independently, so their log counts add.", "T"),
    )
    induction = define("Choose the net's size so that the radius is eps.", "C_A")
    sampling = define("The squared errors of the levels add up to 3/2 of one unit.", "C_B")
    return {
        "bracket": bracket,
        "C_k": radius[:1],
        "D_k": count[:1],
        "C_inf": radius,
        "D_inf": count,
        "C_A": (*bracket, *radius, *count, induction),
        "T": cost,
        "C_B": (*bracket, *cost, sampling),
    }[name]


@cache
def entropy() -> Model:
    """The model `entropy`: C_A + D_inf and C_B are two valid constants C of the bound.

    >>> entropy().quantities["C_inf"]
    pi**2/6 + 10
    """
    return Model(
        name="entropy",
        summary="This project's constants for the metric entropy of two-layer ReLU networks.",
        parameters=(
            Parameter(symbol=d, meaning="dimension", is_size=True, minimum=SMALLEST_DIMENSION),
            Parameter(
                symbol=k, meaning="stage of C_k and D_k", is_size=True, minimum=1, is_optional=True
            ),
        ),
        quantities=_quantities(),
        derivation=_derivation,
        relies_on=WRITTEN_ARGUMENTS,
    )
