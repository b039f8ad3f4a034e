"""A claim on a function of one matrix, as a claim on each of its eigenvalues or singular values."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import sympy as sp

from proofs_checks.sorts.matrices.givens import Givens
from symbolic.algebra.polynomials import coefficients
from symbolic.core.nodes import Abs
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import relation
from symbolic.matrices.declared import Determinant, LeastEigenvalue
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.matrices.traits import Definite, measures_in
from symbolic.matrices.words import columns, rows
from symbolic.matrix_algebra.one_matrix import Direction, bases_in
from symbolic.printing.from_sympy import expression_text

_SECONDS = 1.5
_MOST_BASES = 3
_NO_VALUE = (sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I)
Case = tuple[Direction, sp.Expr]


def on_each_eigenvalue(
    givens: Givens,
    matrix: sp.Expr,
    claim: Callable[[sp.Expr], sp.Basic],
    *,
    square: bool = True,
    seconds: float = _SECONDS,
) -> Step | None:
    """The claim holds of each eigenvalue; unless `square`, of each singular value, up to sign."""
    for cases in families(givens, matrix, square=square):
        steps = []
        for direction, value in cases:
            wanted = claim(value)
            facts = [*ranges(givens, direction, measures_in(wanted)), *_assumed(givens, direction)]
            step = givens.proof(givens.numbers(wanted), map(givens.fact, facts), seconds)
            if step is None:
                break
            steps.append(step)
        else:
            kind = "eigenvalue" if cases[0][0].is_symmetric else "singular value"
            how = f"It is a claim on each {kind} x of {expression_text(cases[0][0].base)}"
            return Step(Rule.SUBSTITUTE, None, how, tuple(steps))
    return None


def families(givens: Givens, matrix: sp.Expr, *, square: bool) -> Iterator[list[Case]]:
    """For each base of which the matrix is a function, the kinds of direction with its values."""
    found = 0
    for base in dict.fromkeys(bases_in(matrix)):
        if 1 in (rows(base), columns(base)) and rows(matrix) != rows(base):
            continue
        is_symmetric = givens.is_symmetric(base)
        sign = givens.signs.of(base) if is_symmetric else Definite.SEMI
        if sign and givens.signs.is_invertible(base):
            sign = Definite.STRICTLY
        x = sp.Dummy("x", **{("real", "nonnegative", "positive")[sign]: True})
        paired = Direction(base, x, is_symmetric)
        if (value := paired.value(matrix, square=square)) is None or value.has(*_NO_VALUE):
            continue
        cases, sides = [(paired, value)], paired.sides(matrix)
        if rows(base) != columns(base) and sides and sides[0] == sides[1]:
            unpaired = replace(paired, x=sp.S.Zero, unpaired=sides[0])
            # Where it would have no value, as (X'X)^-1 has none, there is no such direction.
            if (rest := unpaired.value(matrix)) is not None and not rest.has(*_NO_VALUE):
                cases.append((unpaired, rest))
        yield cases
        if (found := found + 1) == _MOST_BASES:
            return


def _value(direction: Direction, node: sp.Expr) -> sp.Expr | None:
    value = direction.value(node.args[0], square=not isinstance(node, OperatorNorm))
    return None if value is None or value.has(*_NO_VALUE) else value


def ranges(givens: Givens, direction: Direction, nodes: Iterable[sp.Expr]) -> Iterator[sp.Basic]:
    """How the traits, and these measures of functions of the base, bound the direction's x."""
    yield from direction.conditions
    for node in nodes:
        if (value := _value(direction, node)) is None:
            continue
        if isinstance(node, OperatorNorm):
            yield from (relation(side, "<=", node) for side in (value, -value))
        elif isinstance(node, LeastEigenvalue):
            yield relation(node, "<=", value)
        elif isinstance(node, Determinant):
            yield relation(node, "==", 0) | relation(value, "!=", 0)
        elif isinstance(node, MatrixTrace) and givens.signs.of(node.args[0]):
            yield relation(value, "<=", node)


def _assumed(givens: Givens, direction: Direction) -> Iterator[sp.Basic]:
    """An assumption that bounds an extreme eigenvalue bounds this one."""
    for assumption in givens.assumed:
        for node in dict.fromkeys(measures_in(assumption)):
            value, parts = _value(direction, node), None
            if value is not None and getattr(assumption, "rel_op", "==") not in ("==", "!="):
                parts = coefficients(assumption.gts - assumption.lts, node)
            side = {LeastEigenvalue: ">=", OperatorNorm: "<="}.get(type(node))
            if value is not None and parts and side and givens.algebra.is_(parts[-1], side):
                values = [value] if side == ">=" else [value, -value]
                yield from (assumption.xreplace({node: each}) for each in values)
            else:
                yield from ranges(givens, direction, [node])


def attained(givens: Givens, node: sp.Expr, others: list[sp.Expr]) -> Iterator[sp.Basic]:
    """An extreme eigenvalue is taken in some direction, which the other measures bound."""
    is_norm = isinstance(node, OperatorNorm)
    for cases in families(givens, node.args[0], square=not is_norm):
        if (
            cases[0][0].base == node.args[0]
            and not any(_value(cases[0][0], other) is not None for other in others if other != node)
            and not cases[0][0].conditions
        ):
            return
        options = []
        for direction, value in cases:
            facts = [relation(node, "==", Abs(value) if is_norm else value)]
            options.append(sp.And(*map(givens.fact, (*facts, *ranges(givens, direction, others)))))
        yield sp.Or(*options)
        return
