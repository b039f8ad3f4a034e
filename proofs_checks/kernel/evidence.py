"""What a method may find. None of it is a verdict until the kernel has certified it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from numeric.balls.enclosure import Rules
from proofs_checks.kernel.checks import Layer, Measurement
from proofs_checks.kernel.wording import named_place, point_text
from symbolic.algebra.constraints import brief
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import OpenObligation, Point, Rewrite
from symbolic.meaning.values import Value


@dataclass(frozen=True)
class Sample:
    """Exact values for every name of a claim: numbers in `point`, and whatever a theory brings.

    Arb encloses that theory's nodes by `rules`, after the identities in `exactly`. mpmath gets
    the values by name in `objects`, and the user in `texts`. `shown` writes out a matrix.
    """

    point: Point
    texts: Mapping[str, str] = field(default_factory=dict)
    rules: Rules = field(default_factory=dict)
    objects: Mapping[str, object] = field(default_factory=dict)
    exactly: Rewrite = lambda part: part
    shown: Callable[[Value], str] | None = None

    @property
    def described(self) -> dict[str, str]:
        return point_text(self.point) | dict(self.texts)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Left out, `layer` and `method` are those of the method that found it.

    `lines` say how the problem was restated first. The other fields are as in `Check`.
    """

    layer: Layer | None = None
    method: str = ""
    detail: str = ""
    lines: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    relies_on: tuple[str, ...] = ()
    points: int | None = None
    digits: int | None = None
    measurements: tuple[Measurement, ...] = ()


@dataclass(frozen=True)
class Proof(Evidence):
    """The domain has a point, and the statement is defined and true on all of it."""

    step: Step


@dataclass(frozen=True)
class Witness(Evidence):
    """The statement fails at `sample`.

    Where no enclosure can show that, as for a limit or a tie, the `argument` does, and `sides`
    says what the two sides are.
    """

    sample: Sample
    argument: Step | None = None
    sides: tuple[str | None, str | None] | None = None


@dataclass(frozen=True)
class Exclusion(Evidence):
    """Draws in `setting` rule the statement out: by a statistical test, or one of them in balls."""

    setting: Mapping[str, str]
    sides: tuple[str, str]


@dataclass(frozen=True)
class Support(Evidence):
    """The statement survived a real attempt to break it."""


@dataclass(frozen=True)
class Hole(Evidence):
    """The claim has no value at `place`, a point of its domain."""

    place: Mapping[str, str]


@dataclass(frozen=True)
class Stuck(Evidence):
    """Nothing was found; `detail` says why."""


def is_rigorous(step: Step) -> bool:
    return all(part.rule is not Rule.SAMPLED for part in step.walk())


def decides(evidence: Evidence) -> bool:
    if isinstance(evidence, Proof):
        return is_rigorous(evidence.step)
    return isinstance(evidence, Witness | Exclusion)


def strongest(found: Iterable[Evidence]) -> Evidence:
    """What decides or is a hole, if anything; else the better of each layer's last word."""
    last: dict[object, Evidence] = {}
    for evidence in found:
        if decides(evidence) or isinstance(evidence, Hole):
            last.setdefault(type(evidence), evidence)
        else:
            last[evidence.layer] = evidence
    order = (Witness, Exclusion, Hole, Proof, Support, Stuck)
    nothing = Stuck(detail="No method applies to this claim.")
    return min(last.values(), key=lambda each: order.index(type(each)), default=nothing)


def restated(evidence: Evidence, step: Step) -> Evidence:
    """Evidence about one problem, as evidence about another that `step` shows to be equivalent."""
    if isinstance(evidence, Proof):
        return replace(evidence, step=Step(Rule.SUBSTITUTE, None, "", (step, evidence.step)))
    if isinstance(evidence, Witness):
        fails = evidence.argument or Step(Rule.ENUMERATE, None)
        return replace(evidence, argument=Step(Rule.SUBSTITUTE, None, "", (step, fails)))
    return evidence


def hole_at(sample: Sample, reason: str, layer: Layer | None = None) -> Hole:
    place = sample.described
    detail = f"The claim has no value{named_place(place)}: {reason}. Exclude that by an assumption."
    return Hole(place, layer=layer, method="definedness", detail=detail)


def left_open(gap: OpenObligation, layer: Layer = Layer.SYMBOLIC) -> Hole | Stuck:
    if gap.point is not None:
        return hole_at(Sample(gap.point), gap.obligation.reason, layer)
    detail = (
        f"The claim holds wherever it is defined, but {gap.obligation.reason} was not ruled out. "
        f"Try assuming {brief(gap.obligation.condition)}."
    )
    return Stuck(layer=layer, method="definedness", detail=detail)
