"""Readings that follow the rules of the language, but may not be what the author meant."""

from collections.abc import Callable, Iterator, Sequence

import sympy as sp

from symbolic.language.tree import (
    Asymptotic,
    Call,
    Chain,
    Logic,
    Name,
    Node,
    children,
    free_names,
    is_product,
    names,
    walk,
    whole,
)
from symbolic.meaning.reader import Reader
from symbolic.meaning.scope import Scope
from symbolic.meaning.statements import split
from symbolic.modelling.model import Parameter
from symbolic.printing.text import to_text

_INFINITY = "oo"
_BY_HABIT = {
    "digamma": "psi is the digamma function",
    "Phi": "Phi is the normal distribution function",
}


def cautions(trees: Sequence[Node], assumed: Sequence[Node], scope: Scope) -> Iterator[str]:
    """Notes to show beside the verdict on `trees`.

    >>> from symbolic.language.parser import parse
    >>> print(*cautions([parse("(1 + 1/n)^n < e")], [], Scope()))
    e is a symbol here, and stands for every real number. Euler's number is exp(1).
    """
    parts = [part for tree in trees for part in walk(tree)]
    free = scope.reached_from(n for tree in trees for n in free_names(tree))
    constrained = {name for tree in assumed for name in names(tree)}
    for function, meaning in _BY_HABIT.items():
        if any(isinstance(part, Call) and part.function == function for part in parts):
            yield f"{meaning} here. For another function of that name, declare or define it."
    if "e" in free - constrained - scope.definitions.keys():
        yield "e is a symbol here, and stands for every real number. Euler's number is exp(1)."
    for name in sorted(free & {part.function for part in parts if isinstance(part, Call)}):
        yield f"{name} is a symbol, but {name}(...) is the function. A product is {name}*(...)."
    plain = free - constrained - {*scope.declarations, *scope.definitions, *scope.integers}
    if scope.model is None and (capitals := sorted(_multiplied(parts, plain))):
        yield f"{' and '.join(capitals)} are numbers here, and commute. Declare any matrices."
    yield from _on_signs(assumed, scope)
    notes = (note for part in parts for note in _on_motion(part, assumed, scope))
    yield from dict.fromkeys(notes)


def assumed_down_to_zero(assumed: Sequence[Node], scope: Scope) -> Iterator[Parameter]:
    """The free parameters whose assumed lower bound lets in 0."""
    return _bounded_below(assumed, scope, lambda low, sign: _is_negative(low) or "=" in sign)


def narrowed(assumed: Sequence[Node], scope: Scope) -> Iterator[Parameter]:
    """The free parameters whose assumed lower bound is negative, although they never are."""
    return _bounded_below(assumed, scope, lambda low, _: _is_negative(low))


def _bounded_below(
    assumed: Sequence[Node], scope: Scope, counts: Callable[[Node, str], bool]
) -> Iterator[Parameter]:
    links = [link for tree in assumed if isinstance(tree, Chain | Logic) for link in split(tree)]
    for parameter in scope.model.parameters if scope.model else ():
        is_free = parameter.may_be_zero and parameter.name not in scope.definitions
        bounds = (bound for link in links for bound in _low_bound(link, Name(parameter.name)))
        if is_free and any(counts(*bound) for bound in bounds):
            yield parameter


def _low_bound(link: Node, name: Name) -> Iterator[tuple[Node, str]]:
    """A bound from below that is 0 or negative, with its relation sign."""
    match link:
        case Chain((large, low), (">" | ">=" as sign,)) | Chain(
            (low, large), ("<" | "<=" as sign,)
        ) if large == name and (low == whole(0) or _is_negative(low)):
            yield low, sign


def _is_negative(bound: Node) -> bool:
    return to_text(bound).startswith("-")


def _multiplied(parts: Sequence[Node], plain: set[str]) -> set[str]:
    """Two capitals in different factors of one product."""
    capitals = {name for name in plain if len(name) == 1 and name.isupper()}
    for product in filter(is_product, parts):
        found = [each for factor in children(product) if (each := names(factor) & capitals)]
        if found[1:] and len(both := found[0] | found[1]) == 2:
            return both
    return set()


def _on_signs(assumed: Sequence[Node], scope: Scope) -> Iterator[str]:
    """Where a parameter's range is narrower than what the lets or the assumptions suggest."""
    for name, tree in scope.definitions.items():
        if (parameter := scope.parameter(name)) and parameter.may_be_negative:
            value = Reader(scope).scalar(tree)
            signed = value.xreplace({x: sp.Dummy(positive=True) for x in value.free_symbols})
            if not (value.is_negative or signed.is_extended_nonnegative):
                yield (
                    f"The claim is only about the settings where {name} = {to_text(tree)} is at"
                    f" least 0. For a negative ridge, let {name} = -c and assume c > 0."
                )
            elif value.is_negative or signed.is_negative:
                yield (
                    f"The claim is only about the settings where {name} = {to_text(tree)} lies"
                    " above minus the least positive eigenvalue of X'X in the limit."
                )
    for parameter in narrowed(assumed, scope):
        name = parameter.name
        yield f"A free parameter is never negative, so the claim is only about {name} >= 0."
    stated = {to_text(tree) for tree in assumed}
    for declared in scope.declarations.values():
        if law := declared.trait("normal", "poisson", "exponential", "chi2", "laplace"):
            last = to_text(law.parameters[-1])
            if stated & {f"{last} >= 0", f"0 <= {last}"}:
                yield f"The law {law.name} needs {last} > 0, so nothing is said about {last} = 0."


def _on_motion(part: Node, assumed: Sequence[Node], scope: Scope) -> Iterator[str]:
    match part:
        case Call("diff", (body, Name(moving), *_)):
            point = None
        case Call("limit", (body, Name(moving), point)) | Asymptotic(body, moving, point):
            pass
        case _:
            return
    if point is not None and _INFINITY not in names(point) and scope.parameter(moving) is None:
        yield f"{moving} approaches its point from the right only."
    used = scope.reached_from(names(body)) - {moving, *scope.definitions}
    for equation in (tree for tree in assumed if isinstance(tree, Chain)):
        tied = scope.reached_from(names(equation)) if "==" in equation.operators else set()
        if moving in tied and (held := sorted(used & tied - {"pi"})):
            yield (
                f"As {moving} moves, the other symbols stay fixed, although an assumption ties"
                f" {', '.join(held)} to it. To make one move too, define it with let."
            )
