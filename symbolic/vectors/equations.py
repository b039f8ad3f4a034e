"""Changes of variable between vectors: by equations that are assumed, and to a better basis."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import sympy as sp

from symbolic.algebra.domain import Domain
from symbolic.matrices.declared import Declared, DeclaredMatrix, Entry, PowerNorm, traits_node
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose
from symbolic.vectors.combinations import (
    Combination,
    as_column,
    as_expression,
    combination,
    shape,
    summed,
    transposed,
)
from symbolic.vectors.scalars import is_plain_operation, rebuilt


def is_transparent(node: sp.Basic) -> bool:
    """Whether equal parts may be exchanged in it. A node that binds a name is not."""
    kinds = (MatrixTrace, OperatorNorm, PowerNorm, Entry, Declared)
    return is_plain_operation(node) or isinstance(node, kinds)


def replaced(node: sp.Basic, values: Mapping[sp.Expr, sp.Expr]) -> sp.Basic:
    """`xreplace` for vectors and their transposes, which stays outside whatever binds a name."""
    done = {**{transpose(x): transpose(value) for x, value in values.items()}, **values}

    def visit(part: sp.Basic) -> sp.Basic:
        if part not in done:
            parts = tuple(map(visit, part.args)) if is_transparent(part) else part.args
            done[part] = rebuilt(part, parts)
        return done[part]

    return visit(node)


def vanishing_vector(condition: sp.Basic) -> sp.Expr | None:
    """The vector that a condition such as u == v, or norm(u) == 0, says is 0."""
    if not (isinstance(condition, sp.Eq) and 0 in condition.args):
        return None
    size = condition.lhs if condition.rhs == 0 else condition.rhs
    if isinstance(size, OperatorNorm | PowerNorm):
        return as_column(size.args[0])
    size = size.base if size.is_Pow and size.exp == sp.S.Half else size
    if isinstance(size, MatrixTrace) and size.args[0].is_Mul:
        last = size.args[0].args[-1]
        return as_column(last) if size.args[0] == transpose(last) * last else None
    return None


def without_vector_equations(
    goal: sp.Basic,
    assumptions: Sequence[sp.Basic],
    numbers: Domain,
    kept: Callable[[sp.Expr], bool] = lambda _: False,
) -> tuple[sp.Basic, list[sp.Basic], dict[sp.Expr, sp.Expr]]:
    """Eliminate each vector that an equation gives in terms of others; also gives their values."""
    assumed, solved = list(assumptions), dict[sp.Expr, sp.Expr]()
    for _ in assumptions:
        options = (_solved(vanishing_vector(each), numbers, kept) for each in assumed)
        found = next(((k, value) for k, value in enumerate(options) if value), None)
        if found is None:
            break
        index, value = found
        del assumed[index]
        goal, *assumed = replaced(sp.Tuple(goal, *assumed), value)
        solved = {x: replaced(earlier, value) for x, earlier in solved.items()} | value
    return goal, assumed, solved


def _solved(
    zero: sp.Expr | None, numbers: Domain, kept: Callable[[sp.Expr], bool]
) -> dict[sp.Expr, sp.Expr]:
    terms = {} if zero is None else combination(zero)
    for word in sorted(terms, key=lambda w: (terms[w] not in (1, -1), sp.default_sort_key(w))):
        if len(word) == 1 and not kept(word[0]) and 0 not in numbers.signs(terms[word]):
            value = as_expression({w: -c / terms[word] for w, c in terms.items() if w != word})
            if not value.has(word[0], transpose(word[0])):
                return {word[0]: value}
    return {}


def better_basis(written: Iterable[sp.Expr]) -> dict[sp.Expr, Combination]:
    """Old letters in terms of a basis that holds as many of the written vectors as it can.

    Each step adds rational multiples of other letters to one letter, so it can be undone.
    """
    old: dict[sp.Expr, Combination] = {}
    kept: set[sp.Expr] = set()

    def rewritten(vector: Combination, letters: Mapping[sp.Expr, Combination]) -> Combination:
        return summed(
            (word, c * d)
            for (letter,), c in vector.items()
            for word, d in letters.get(letter, {(letter,): 1}).items()
        )

    for column in sorted(written, key=lambda column: len(combination(column))):
        vector = combination(column)
        if not all(len(word) == 1 and c.is_Rational for word, c in vector.items()):
            continue
        vector = rewritten(vector, old)
        free = [letter for (letter,) in vector if letter not in kept]
        if len(vector) == 1 or not free:
            kept.update(free)
            continue
        letter, size = free[0], shape(free[0])
        assert size is not None
        new = DeclaredMatrix.of(f"w{len(old) + 1}", size, traits_node([("basis", ())]))
        rest = {word: -c for word, c in vector.items() if word != (letter,)}
        step = {letter: {w: c / vector[letter,] for w, c in {(new,): 1, **rest}.items()}}
        old = {x: rewritten(value, step) for x, value in old.items()} | step
        kept.add(new)
    return old | {transpose(x): transposed(value) for x, value in old.items()}
