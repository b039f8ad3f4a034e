"""Whether a concrete value has the traits of its name. Every test is exact."""

from collections.abc import Callable, Iterator, Mapping
from itertools import permutations

from flint import fmpq, fmpq_mat

from numeric.balls.linear_algebra import scalar_matrix
from numeric.instances.values import (
    DISCRETE_LAWS,
    Concrete,
    Draws,
    Exact,
    Profile,
    Random,
    Separable,
    Table,
    Terms,
    entries_of,
    named_law,
)
from symbolic.language.declarations import FUNCTION_CLASSES, LAWS, RANDOMNESS

Traits = Mapping[str, list[fmpq]]
Shape = tuple[int, int] | None


def _is_symmetric(matrix: fmpq_mat) -> bool:
    return bool(matrix == matrix.transpose())


def _is_psd(matrix: fmpq_mat) -> bool:
    """det(x + A) has no positive root exactly if it has no negative coefficient."""
    return _is_symmetric(matrix) and min((-matrix).charpoly().coeffs()) >= 0


_KINDS: dict[str, Callable[[fmpq_mat], bool]] = {
    "symmetric": _is_symmetric,
    "psd": _is_psd,
    "pd": lambda a: _is_psd(a) and a.det() != 0,
    "invertible": lambda a: a.det() != 0,
    "orthogonal": lambda a: a.transpose() * a == scalar_matrix(fmpq(1), a.nrows()),
    "projection": lambda a: a.transpose() * a == a,
    "diagonal": lambda a: not any(x for k, x in enumerate(a.entries()) if k % (a.nrows() + 1)),
}


def has_traits(name: str, value: Concrete, traits: Traits, shape: Shape) -> bool:
    """For a function, the shape is of no account."""
    if traits.keys() & FUNCTION_CLASSES.keys():
        return isinstance(value, Table | Separable) and _is_of_class(value, traits)
    is_sequence = "sequence" in traits or "iid" in traits
    if isinstance(value, Table | Separable) or isinstance(value, Draws | Terms) != is_sequence:
        return False
    if law := next((law for law in LAWS if law in traits), None):
        wanted = named_law(name, law, traits[law], shape) if law in DISCRETE_LAWS else None
        return wanted is not None and value == (Draws(wanted) if is_sequence else wanted)
    if isinstance(value, Terms):
        # No formula is known to keep a kind of matrix.
        has_formula = value.after is not None or value.before is not None
        if "iid" in traits or (has_formula and traits.keys() & _KINDS.keys()):
            return False
    if any(laws_in(value)) and traits.keys().isdisjoint(RANDOMNESS):
        return False
    kinds = [is_of_kind for kind, is_of_kind in _KINDS.items() if kind in traits]
    return all(
        _shape_of(each) == shape and all(is_of_kind(each) for is_of_kind in kinds)
        for part in _parts(value)
        for each in (part.values if isinstance(part, Random) else [part])
    )


def _parts(value: Concrete) -> tuple[Concrete, ...]:
    if isinstance(value, Terms):
        return value.listed
    return (value.law if isinstance(value, Draws) else value,)


def laws_in(value: Concrete) -> Iterator[Random]:
    return (part for part in _parts(value) if isinstance(part, Random))


def _shape_of(value: object) -> Shape:
    return (value.nrows(), value.ncols()) if isinstance(value, fmpq_mat) else None


def _is_of_class(function: Table | Separable, traits: Traits) -> bool:
    """`least` and `most` bound the curvature, and `steepest` the norm of the gradient."""
    most, steepest = (traits[t][0] if t in traits else None for t in ("smooth", "lipschitz"))
    least = fmpq(0) if "convex" in traits else None if most is None else -most
    least = traits.get("strongly_convex", [least])[0]
    if isinstance(function, Table):
        return _interpolates(function, least, most, steepest)
    squares = fmpq(0)
    for profile in function.profiles:
        curvatures, kinks = _curvatures(profile), [kink for _, _, kink in profile.knots]
        if least is not None and (min(curvatures) < least or min(kinks, default=0) < 0):
            return False
        if most is not None and (max(curvatures) > most or any(kinks)):
            return False
        # Only a convex function has something to stand for its gradient at a kink.
        if least is None and any(kinks) and "gradient" in traits:
            return False
        if steepest is not None and (curvatures[0] or curvatures[-1]):
            return False
        squares += max(slope**2 for slope in _slopes_at_knots(profile))
    return steepest is None or squares <= steepest**2


def _curvatures(profile: Profile) -> list[fmpq]:
    """On each piece, from left to right."""
    places = sorted({place for place, _, _ in profile.knots})
    leftmost = profile.curvature - sum(bend for _, bend, _ in profile.knots)
    passed = (sum(bend for place, bend, _ in profile.knots if place <= x) for x in places)
    return [leftmost, *(leftmost + 2 * bends for bends in passed)]


def _slopes_at_knots(profile: Profile) -> Iterator[fmpq]:
    for x in [place for place, _, _ in profile.knots] or [fmpq(0)]:
        for side in (-1, 1):
            yield (profile.slope + profile.curvature * x) + sum(
                bend * abs(x - place) + kink * ((x > place) - (x < place) or side)
                for place, bend, kink in profile.knots
            )


def _dot(left: Exact, right: Exact) -> fmpq:
    return sum((a * b for a, b in zip(entries_of(left), entries_of(right), strict=True)), fmpq(0))


def _interpolates(
    table: Table, least: fmpq | None, most: fmpq | None, steepest: fmpq | None
) -> bool:
    """The conditions of Taylor, Hendrickx and Glineur, for f - least*|x|^2/2, which is convex."""
    if steepest is not None:
        too_steep = any(_dot(g, g) > steepest**2 for _, _, g in table.rows)
        if too_steep or least not in (None, 0):
            return False
    for (x, f, g), (y, f_at_y, g_at_y) in permutations(table.rows, 2):
        step = x - y
        if x == y:
            if f != f_at_y or g != g_at_y:
                return False
        elif least is not None:
            gap = f - f_at_y - _dot(g_at_y, step) - least * _dot(step, step) / 2
            turn = g - g_at_y - step * least
            if gap < 0 or (most is not None and 2 * (most - least) * gap < _dot(turn, turn)):
                return False
        # Strictly, to leave room for any gradient at each point.
        elif steepest is not None and (f - f_at_y) ** 2 >= steepest**2 * _dot(step, step):
            return False
    return least is None or most is None or least <= most
