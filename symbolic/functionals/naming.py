"""Fresh names for sums, means, terms and random variables, which leave a simpler claim."""

from functools import lru_cache
from itertools import count

import sympy as sp

from symbolic.core.evident import evident_signs
from symbolic.core.relations import relation
from symbolic.functionals.expansion import expanded, squared_vector
from symbolic.functionals.functional import FUNCTIONALS, RANGED, is_term, is_transparent
from symbolic.language.declarations import KINDS_OF_MATRIX
from symbolic.matrices.declared import (
    Declared,
    DeclaredMatrix,
    Entry,
    ForAll,
    Independent,
    has_sorts,
    traits_node,
)
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm, transpose
from symbolic.meaning.values import ANY, matrix_value

_NUMBERS = count()
_REMEMBERED = 5000


def has_functionals(part: sp.Basic) -> bool:
    """Whether it holds a sum, a mean, a term, a random variable, or a word on every entry."""
    declared = part.atoms(Declared)
    if any(every.has(Entry) and every.args[0].is_integer for every in part.atoms(ForAll)):
        return True
    return bool(part.has(*FUNCTIONALS, *RANGED)) or any(is_term(d) or d.is_chance for d in declared)


@lru_cache(_REMEMBERED)
def _symbol(node: sp.Expr, name: str) -> sp.Symbol:
    return sp.Dummy(name, real=True)


class Names:
    """Equal nodes get equal names. All else about them is forgotten, but for evident signs.

    With `everything`, so do inner products and whatever else is not a plain number.
    """

    def __init__(self, *, everything: bool) -> None:
        self.everything = everything
        self.nodes: dict[sp.Expr, sp.Expr] = {}
        self.signs: list[sp.Basic] = []

    def conditions(self, assumed: list[sp.Basic]) -> list[sp.Basic]:
        """The assumptions that these names can say, and the signs of the names."""
        kept = [c for c in assumed if c.has(ForAll) and not (self.everything or has_functionals(c))]
        named = [self.of(c) for c in assumed if not c.has(ForAll, Independent)]
        return [*kept, *named, *self.signs]

    def of(self, part: sp.Basic) -> sp.Basic:
        if not (has_sorts(part) or part.has(*RANGED)):
            return part
        if self.everything and isinstance(part, MatrixTrace) and expanded(part) != part:
            opened = self.of(expanded(part))
            if squared_vector(part) is not None:
                self.signs.append(relation(opened, ">=", 0))
            return opened
        is_leaf = isinstance(part, Declared) and (is_term(part) or part.is_chance)
        is_other = isinstance(part, Declared) or not all(
            a.is_commutative is not False for a in part.args
        )
        if is_transparent(part) and not (is_leaf or (self.everything and is_other)):
            return part.func(*map(self.of, part.args))
        if not (self.everything or has_functionals(part)) or not isinstance(part, sp.Expr):
            return part
        if not part.is_commutative and str(transpose(part)) < str(part):
            return transpose(self.of(transpose(part)))
        if part not in self.nodes:
            self.nodes[part] = self._fresh(part)
        return self.nodes[part]

    def _fresh(self, node: sp.Expr) -> sp.Expr:
        name = node.name if isinstance(node, Declared) else "v" if isinstance(node, Entry) else "S"
        name = f"{name.split('_')[0]}_{len(self.nodes) + 1}"
        if node.is_commutative:
            symbol = _symbol(node, name)
            if -1 not in evident_signs(node) or squared_vector(node) is not None:
                self.signs.append(relation(symbol, ">=", 0))
            return symbol
        kinds = [t for t in getattr(node, "traits", ()) if t in KINDS_OF_MATRIX]
        kinds = kinds or (["symmetric"] if transpose(node) == node else [])
        shape = matrix_value(node).shape or (ANY, ANY)
        return DeclaredMatrix.of(
            f"{name}_{next(_NUMBERS)}", shape, traits_node((k, ()) for k in kinds)
        )


def eliminated(goal: sp.Basic, conditions: list[sp.Basic]) -> tuple[sp.Basic, list[sp.Basic]]:
    """Each vector or random term that an equation gives by earlier ones is replaced by them."""
    for place, condition in enumerate(conditions):
        if (value := _solved(condition)) is not None:
            others = (c.xreplace(value) for c in conditions[:place] + conditions[place + 1 :])
            return eliminated(goal.xreplace(value), list(others))
    return goal, conditions


def _solved(condition: sp.Basic) -> dict[sp.Expr, sp.Expr] | None:
    if isinstance(condition, sp.Eq) and is_term(term := condition.lhs) and term.is_chance:
        return {term: condition.rhs} if _is_after(term, condition.rhs) else None
    if not (isinstance(condition, sp.Eq) and isinstance(condition.lhs, OperatorNorm)):
        return None
    difference = condition.lhs.args[0]
    for term in sp.Add.make_args(difference) if condition.rhs == 0 else ():
        scale, matrix = term.as_coeff_Mul()
        rest = (term - difference) / scale
        if (
            is_term(matrix)
            and not (matrix.is_commutative or rest.is_commutative)
            and _is_after(matrix, rest)
        ):
            return {transpose(matrix): transpose(rest), matrix: rest}
    return None


def _is_after(term: sp.Expr, value: sp.Expr) -> bool:
    alike = (d.arguments[0] for d in value.atoms(Declared) if d.name == term.name)
    return all((term.arguments[0] - index).is_positive for index in alike)
