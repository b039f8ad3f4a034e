"""Put what the prover and the search found into the words of a `Check`."""

from dataclasses import replace

import sympy as sp
from flint import fmpq

from numeric.balls.digits import digits
from numeric.balls.enclosure import Encloser, Undefined, Unsupported
from numeric.sampling.search import Search
from proofs_checks.kernel.checks import Check, Layer, Verdict
from symbolic.algebra.constraints import brief, by_name
from symbolic.core.alarm import attempt
from symbolic.core.errors import InputError
from symbolic.core.proofs import Step
from symbolic.core.statements import Comparison, OpenObligation, Point
from symbolic.printing.from_sympy import expression_text

SEARCH = "counterexample search"
_MOST_STEPS = 60
_MOST_ZEROS = 15
_SIDE_DIGITS = (15, 40, 120, 400)
_SHORT_FRACTION_BITS = 100
_SECONDS_FOR_SIDES = 1.0


def point_text(point: Point) -> dict[str, str]:
    return {x.name: _value_text(point[x]) for x in by_name(point)}


def _value_text(value: sp.Expr) -> str:
    """The value in the claim language; a rational in a form that `Fraction` reads too."""
    if not value.is_Rational:
        return expression_text(value)
    zeros = sp.multiplicity(10, value.p) if value.p else 0
    zeros -= max(sp.multiplicity(2, value.q), sp.multiplicity(5, value.q))
    rest = value / sp.Integer(10) ** zeros
    if abs(zeros) > _MOST_ZEROS and rest.is_Integer:
        return f"{fmpq(rest.p)}e{zeros}"
    return str(fmpq(value.p, value.q))


def place_text(point: Point) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in point_text(point).items())
    return f" at {values}" if values else ""


def proved(proof: Step, layer: Layer) -> Check:
    steps = tuple(proof.sentences())
    if len(steps) > _MOST_STEPS:
        steps = (*steps[:_MOST_STEPS], f"... and {len(steps) - _MOST_STEPS} more steps")
    return Check(layer=layer, verdict=Verdict.PROVED, method=proof.method, steps=steps)


def undecided(layer: Layer, method: str, detail: str) -> Check:
    return Check(layer=layer, verdict=Verdict.UNDECIDED, method=method, detail=detail)


def undefined(layer: Layer, point: Point, reason: str) -> Check:
    return Check(
        layer=layer,
        verdict=Verdict.UNDECIDED,
        method="definedness",
        detail=(
            f"The claim has no value{place_text(point)}: {reason}. Exclude that by an assumption."
        ),
        undefined_at=point_text(point),
    )


def open_obligation(gap: OpenObligation) -> Check:
    if gap.point is not None:
        return undefined(Layer.SYMBOLIC, gap.point, gap.obligation.reason)
    return undecided(
        Layer.SYMBOLIC,
        "definedness",
        f"The claim holds wherever it is defined, but {gap.obligation.reason} was not ruled out. "
        f"Try assuming {brief(gap.obligation.condition)}.",
    )


def survived(search: Search, *, has_proof: bool = False) -> Check:
    """The precision layer's finding when there is no witness."""
    if search.undefined_at is not None:
        return undefined(Layer.PRECISION, search.undefined_at, "a part of it is not a real number")
    if not search.passed:
        detail = "The two sides could not be compared at any point. Try fixing some values."
        return undecided(Layer.PRECISION, SEARCH, detail)
    signs = {trial.left_is_larger for trial in search.passed if trial.margin > 0}
    if search.comparison.operator == "!=" and len(signs) > 1 and not has_proof:
        detail = "Each side is the larger somewhere, so they may meet. Try < or > on each part."
        return undecided(Layer.PRECISION, SEARCH, detail)
    points, least = len(search.passed), min(trial.digits for trial in search.passed)
    return Check(
        layer=Layer.PRECISION,
        verdict=Verdict.SUPPORTED,
        method=SEARCH,
        detail=f"It held at {points} point{'s' * (points > 1)}, to at least {least} digits.",
        points=points,
        digits=least,
    )


def refuted(comparison: Comparison, witness: Point) -> list[Check]:
    """The finding of each layer at a witness: exact arithmetic sees rational sides."""
    exact = [Encloser(witness, bits=64).rational(s) for s in (comparison.left, comparison.right)]
    sides = attempt(lambda: _sides(comparison, witness), _SECONDS_FOR_SIDES) or (None, None)
    if all(value is not None and value.height_bits() < _SHORT_FRACTION_BITS for value in exact):
        sides = (str(exact[0]), str(exact[1]))
    methods = {
        Layer.SYMBOLIC: "exact arithmetic at a witness",
        Layer.PRECISION: "enclosure at a witness",
    }
    checks = [
        Check(
            layer=layer,
            verdict=Verdict.REFUTED,
            method=method,
            detail=f"It fails{place_text(witness)}.",
            witness=point_text(witness),
            left=sides[0],
            right=sides[1],
        )
        for layer, method in methods.items()
    ]
    if any(value is None for value in exact):
        detail = "No proof was sought further, as the claim fails at a witness."
        checks[0] = undecided(Layer.SYMBOLIC, "exact algebra", detail)
    return checks


def refuted_by_proof(at_witness: Check) -> list[Check]:
    """The finding of each layer when the opposite is proved, but no enclosure shows the gap."""
    detail = "The opposite relation is proved on the whole domain."
    return [
        replace(at_witness, layer=Layer.SYMBOLIC, method="proof of the opposite", detail=detail),
        undecided(Layer.PRECISION, SEARCH, "The gap is too small for an enclosure to show."),
    ]


def _sides(comparison: Comparison, witness: Point) -> tuple[str | None, str | None]:
    """Both sides, to enough digits to tell them apart if they differ."""
    shown: tuple[str | None, str | None] = (None, None)
    for count in _SIDE_DIGITS:
        left, right = (_digits(s, witness, count) for s in (comparison.left, comparison.right))
        if left != right or left is None:
            return (left, right) if (left and right) or shown[0] is None else shown
        shown = shown if shown[0] else (left, right)
    return shown


def _digits(side: sp.Expr, witness: Point, count: int) -> str | None:
    try:
        return digits(side, witness, count)
    except (InputError, Undefined, Unsupported):
        return None
