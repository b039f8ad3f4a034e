"""The numerical routines that generated programs carry, each written once for all targets."""

from collections.abc import Callable, Sequence

import sympy as sp

from symbolic.core.eigenvalues import EIGENVALUE
from symbolic.matrices.spectral import EffectiveRidge, FixedPoint, SpectralTrace
from symbolic.printing.programs.statements import (
    EPSILON,
    NOT_A_NUMBER,
    Assign,
    Block,
    Return,
    Statement,
    template,
)

Callee = Callable[[sp.Expr], sp.Expr]

_FEWEST_TERMS, _ENOUGH_TERMS, _MOST_TERMS = 64, 2**15, 2**20
_AITKEN_PASSES = 4  # each removes one more power of the length from the error of a partial sum
_EXTRAPOLATED_ACCURACY = sp.Rational(1, 10**10)
_TINY_ROOT = sp.Rational(1, 10**100)

SERIES_COMMENT = (
    "A series that settles slowly is extrapolated, to about ten digits; failing that it is NaN."
)


def closed_form(ridge: EffectiveRidge) -> sp.Expr | None:
    """With equal eigenvalues and p = oo the root of a quadratic, written so nothing cancels."""
    lam, n, p, d, shape = ridge.args
    if EIGENVALUE in shape.free_symbols or p is not sp.oo:
        return None
    slope = lam + (d - n) * shape
    spread = sp.sqrt(slope**2 + 4 * n * lam * shape) + sp.Abs(slope)
    small = sp.Piecewise((0, sp.Eq(spread, 0, evaluate=False)), (2 * lam * shape / spread, True))
    return sp.Max(slope, 0) / n + small


def _over_spectrum(ridge: EffectiveRidge, summand: sp.Expr) -> sp.Expr:
    d, shape = ridge.args[3:]
    return SpectralTrace(summand, d) if EIGENVALUE in shape.free_symbols else d * summand


def rank(ridge: sp.Expr) -> sp.Expr:
    if isinstance(ridge, FixedPoint):
        return ridge.degrees_of_freedom(_TINY_ROOT)
    return _over_spectrum(ridge, sp.sign(ridge.args[4], evaluate=False))


def split_freedom(ridge: sp.Expr, root: sp.Symbol) -> tuple[sp.Expr, sp.Expr]:
    """df as the count of eigenvalues above the root, and a rest. Near the threshold n - df
    cancels, but (n - count) - rest does not."""
    if isinstance(ridge, FixedPoint):
        return sp.S.Zero, ridge.degrees_of_freedom(root)
    shape = ridge.args[4]
    above = (1 + sp.sign(shape - root)) / 2
    rest = ((1 - above) * shape - above * root) / (shape + root)
    return _over_spectrum(ridge, above), _over_spectrum(ridge, rest)


def excess(
    sizes: Sequence[sp.Expr], root: sp.Symbol, count: sp.Expr, rest: sp.Expr
) -> list[Statement]:
    """The ridge that `root` belongs to, less the given one: positive just above the true root."""
    lam, n, p = sizes
    freedom = [Assign(sp.Dummy("count"), count), Assign(sp.Dummy("rest"), rest)]
    steps: list[Statement] = [*freedom]
    penalty = root
    for size in (n,) if p is sp.oo else (n, p):
        room = sp.Dummy("room")
        steps += [
            Assign(room, size - freedom[0].variable),
            Assign(room, room - freedom[1].variable),
        ]
        penalty *= sp.Max(room, 0)
    return [*steps, Return(penalty / (1 if p is sp.oo else p) - lam)]


def bisection(sizes: Sequence[sp.Expr], excess_at: Callee, positive: sp.Expr) -> list[Statement]:
    """Bracket the root within a factor of two, then halve. `positive` counts the eigenvalues."""
    lam, n, p = sizes
    root, step = sp.Dummy("root"), sp.Dummy("step")
    value, size = sp.Dummy("ridge"), sp.Dummy("size")
    return [
        Assign(value, lam),
        Assign(size, sp.Min(n, p)),
        Block("if", (value < 0) | (size <= 0), [Return(NOT_A_NUMBER)]),
        Block("if", sp.Eq(value, 0), [Block("if", positive <= size, [Return(0)])]),
        Assign(root, template("one")),
        Block("while", excess_at(root) <= 0, [Assign(root, 2 * root)]),
        Block("while", excess_at(root) > 0, [Assign(root, root / 2)]),
        Assign(step, root),
        Block(
            "while",
            step > EPSILON * root,
            [
                Assign(step, step / 2),
                Block("if", excess_at(root + step) <= 0, [Assign(root, root + step)]),
            ],
        ),
        Block("if", excess_at(root) <= 0, [Return(root)]),
        Return(NOT_A_NUMBER),
    ]


def finite_range(term: Callee, first: sp.Expr, last: sp.Expr, *, is_sum: bool) -> list[Statement]:
    index, total = sp.Dummy("index"), sp.Dummy("total")
    updated = total + term(index) if is_sum else total * term(index)
    return [
        Assign(total, 0 if is_sum else 1),
        Assign(index, first),
        Block("while", index <= last, [Assign(total, updated), Assign(index, index + 1)]),
        Return(total),
    ]


def series(term: Callee, first: sp.Expr) -> list[Statement]:
    """Partial sums of doubling length, until a whole block is negligible.

    A tail that falls like a power shrinks geometrically from block to block, which is what
    Aitken's extrapolation removes. It would also "sum" a divergent series, so its result
    counts only while the partial sums and the terms themselves are settling.
    """
    names = ["count", "length", "total", "block", "weight", "value", "change", "best", "error"]
    count, length, total, block, weight, value, change, best, error = map(sp.Dummy, names)
    last_block, last_weight = sp.Dummy("last_block"), sp.Dummy("last_weight")
    state, estimate, extrapolate = _aitken(total)
    previous = sp.Dummy("previous")
    add_term = [
        Assign(value, term(first + count)),
        Assign(block, block + value),
        Assign(weight, weight + sp.Abs(value)),
        Assign(count, count + 1),
    ]
    is_settling = (100 * sp.Abs(block) <= 99 * sp.Abs(last_block)) & (2 * weight < 3 * last_weight)
    is_accurate = error < _EXTRAPOLATED_ACCURACY * sp.Abs(best)
    add_block = [
        *(Assign(last_block, block), Assign(last_weight, weight)),
        *(Assign(block, 0), Assign(weight, 0)),
        Block("while", count < length, add_term),
        Assign(total, total + block),
        Block("if", (count >= _FEWEST_TERMS) & (weight < EPSILON * sp.Abs(total)), [Return(total)]),
        Assign(previous, estimate),
        *extrapolate,
        Assign(change, sp.Abs(estimate - previous)),
        Block(
            "if",
            (count >= _FEWEST_TERMS) & (change < error),
            [Assign(best, estimate), Assign(error, change)],
        ),
        Block("if", (count >= _ENOUGH_TERMS) & is_settling & is_accurate, [Return(best)]),
        Assign(length, 2 * length),
    ]
    zeroed = (count, total, block, weight, last_block, last_weight, best, *state)
    return [
        *(Assign(variable, 0) for variable in zeroed),
        *(Assign(length, 2), Assign(error, sp.oo)),
        Block("while", length <= _MOST_TERMS, add_block),
        Block("if", sp.Eq(weight, 0), [Return(total)]),
        Return(NOT_A_NUMBER),
    ]


def _aitken(sequence: sp.Symbol) -> tuple[list[sp.Symbol], sp.Symbol, list[Statement]]:
    """The variables to start at 0, the estimate, and the steps that take in one more value."""
    state: list[sp.Symbol] = []
    steps: list[Statement] = []
    for _ in range(_AITKEN_PASSES):
        last, gap, new_gap, estimate = map(sp.Dummy, ("last", "gap", "new_gap", "estimate"))
        state += [last, gap, estimate]
        steps += [
            Assign(new_gap, sequence - last),
            Assign(estimate, sequence),
            Block(
                "if",
                sp.Ne(gap, new_gap),
                [Assign(estimate, sequence + new_gap**2 / (gap - new_gap))],
            ),
            *(Assign(last, sequence), Assign(gap, new_gap)),
        ]
        sequence = estimate
    return state, sequence, steps
