"""A model with further designs, given matrices and parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import sympy as sp

from symbolic.core.errors import InputError
from symbolic.equivalents.basis import Atoms
from symbolic.equivalents.growth import Degrees, rates_of
from symbolic.equivalents.resolvents import is_positive, resolvents_of
from symbolic.equivalents.words import Words, inverted
from symbolic.matrices.nodes import MatrixAtom, Role, has_random_matrix
from symbolic.modelling.model import Model, Parameter
from symbolic.modelling.parameters import RIDGE, d


def with_given(model: Model, name: str) -> Model:
    """The model with a further deterministic, symmetric, positive d x d matrix."""
    _require_new(model, name)
    return replace(model, matrices={**model.matrices, name: MatrixAtom(name, Role.GIVEN, d, d)})


def with_design(model: Model, name: str, size: sp.Expr, covariance: sp.Expr) -> Model:
    """The model with an independent design, and labels for it from the same target.

    The labels of X2 are y2 = X2 beta + noise2; those of W are y_W = W beta + noise_W.
    """
    words = Words.of(covariance)
    if (
        has_random_matrix(covariance)
        or not words
        or not all(is_positive(word) and not weight.is_negative for word, weight in words)
    ):
        raise InputError(
            "A covariance must be deterministic and plainly positive.",
            "Write a sum of terms such as Sigma^2, A or A*Sigma*A.",
        )
    suffix = name.removeprefix("X") if name.startswith("X") else f"_{name}"
    design = MatrixAtom(name, Role.DESIGN, size, d)
    noise = MatrixAtom(f"noise{suffix}", Role.NOISE, size, 1)
    added = {name: design, noise.name: noise, f"y{suffix}": design * Atoms.of(model).target + noise}
    for new in added:
        _require_new(model, new)
    return replace(
        model,
        matrices={**model.matrices, **added},
        covariances={**model.covariances, name: covariance},
    )


def with_parameters(model: Model, parameters: Iterable[Parameter]) -> Model:
    """The model with these parameters, each in place of any that has its name."""
    by_name = {parameter.name: parameter for parameter in (*model.parameters, *parameters)}
    extended = tuple(by_name.values())
    return model if extended == model.parameters else replace(model, parameters=extended)


def size_parameter(name: str, design: str) -> Parameter:
    symbol = sp.Symbol(name, positive=True)
    return Parameter(symbol=symbol, meaning=f"number of rows of {design}", is_size=True, growth=1)


def scalar_parameter(name: str, growth: int, *, is_signed: bool = False) -> Parameter:
    return Parameter(
        symbol=sp.Symbol(name, positive=True),
        meaning="a further ridge" if growth == RIDGE.growth else "a further parameter",
        growth=growth,
        may_be_zero=True,
        minimum=-sp.oo if is_signed else None,
    )


def balanced_growth(
    model: Model, expression: sp.Basic, *, level: Iterable[Words] = ()
) -> Mapping[sp.Symbol, int]:
    """How the scalars in the expression's resolvents must grow, so that no term swamps another.

    In X'X + mu the ridge grows like m, and in X'X/n + mu it stays. Each term of a sum in `level`
    is to stay of order 1. Where demands conflict, the earlier ones win.
    """
    resolvents = [inverted(letter) for letter in resolvents_of(expression)]
    sums = [*resolvents, *level]
    known = rates_of(model)
    scalars = set().union(*(weight.free_symbols for words in sums for _, weight in words))
    free = sorted(scalars - known.keys() | scalars & {RIDGE.symbol}, key=str)
    unknowns = {symbol: sp.Dummy() for symbol in free}
    degree = Degrees({**known, **unknowns})
    demands = []
    for place, words in enumerate(sums):
        terms = [part * sp.Mul(*w) for w, c in words for part in sp.Add.make_args(sp.expand(c))]
        orders = [order for term in terms if (order := degree(term)) is not None]
        demands += [order - (orders[0] if place < len(resolvents) else 0) for order in orders]
    defaults = [unknowns[s] - known.get(s, 0) for s in sorted(free, key=lambda s: s not in known)]
    solved: dict[sp.Symbol, sp.Expr] = {}
    for demand in (*demands, *defaults):
        residual = sp.S(demand).xreplace(solved)
        for unknown in sorted(residual.free_symbols, key=sp.default_sort_key)[:1]:
            step = {unknown: unknown - residual / residual.diff(unknown)}
            solved = {key: value.xreplace(step) for key, value in solved.items()} | step
    return {s: int(solved[u]) if solved[u].is_Integer else 0 for s, u in unknowns.items()}


def _require_new(model: Model, name: str) -> None:
    if name in (*model.matrices, *model.quantities, *(p.name for p in model.parameters)):
        raise InputError(f"'{name}' already has a meaning in model {model.name}.", "Rename it.")
