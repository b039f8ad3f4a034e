"""`audit`: plant slips in claims that hold, and see which of them the checks catch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice, zip_longest
from random import Random
from typing import Any, Unpack

from numeric.progress import Progress, counting
from proofs_checks.api.checking import verify_claims
from proofs_checks.claims.claim import EXPECTATIONS, Claim, Run, RunOptions
from proofs_checks.claims.results import Result
from proofs_checks.claims.selection import Source, select
from proofs_checks.kernel.checks import Layer, Verdict
from symbolic.core.errors import InputError
from symbolic.language.tree import (
    RATE_FUNCTIONS,
    Asymptotic,
    Call,
    Chain,
    Infix,
    Negate,
    Node,
    Number,
)
from symbolic.meaning.reading import notation_of
from symbolic.meaning.slips import Slip, slips
from symbolic.meaning.statements import split
from symbolic.printing.text import to_text


class Fate(StrEnum):
    CAUGHT = "caught"
    TRUE = "true"
    SURVIVED = "survived"
    MEANINGLESS = "meaningless"


@dataclass(frozen=True, kw_only=True)
class Mutant:
    """One line of a claim with one planted slip, and what the checks made of it."""

    original: str
    kind: str
    description: str
    result: Result

    @property
    def fate(self) -> Fate:
        """A slip may leave a true claim, such as a looser bound, or one that cannot be read."""
        verdict = self.result.verdict
        if verdict is Verdict.INVALID:
            return Fate.MEANINGLESS
        if verdict is Verdict.REFUTED:
            return Fate.CAUGHT
        derived = all(
            any(c.layer is Layer.SYMBOLIC and c.verdict is Verdict.PROVED for c in step.checks)
            for step in self.result.steps or [self.result]
        )
        is_true = verdict is Verdict.PROVED or (verdict is Verdict.SUPPORTED and derived)
        return Fate.TRUE if is_true else Fate.SURVIVED

    @property
    def caught_by(self) -> tuple[Layer, ...]:
        return tuple(c.layer for c in self.result.checks if c.verdict is Verdict.REFUTED)


@dataclass(frozen=True, kw_only=True)
class Audit:
    """The mutants, and the claims that were left out because they do not hold themselves."""

    mutants: tuple[Mutant, ...]
    left_out: tuple[Result, ...]

    def with_fate(self, fate: Fate | str) -> tuple[Mutant, ...]:
        return tuple(mutant for mutant in self.mutants if mutant.fate == fate)

    @property
    def caught_share(self) -> float | None:
        """The share that was refuted, of the mutants that were not shown to be true."""
        caught, survived = (len(self.with_fate(fate)) for fate in (Fate.CAUGHT, Fate.SURVIVED))
        return caught / (caught + survived) if caught + survived else None

    def as_dict(self) -> dict[str, Any]:
        mutants = [
            {
                "original": mutant.original,
                "kind": mutant.kind,
                "description": mutant.description,
                "claim": mutant.result.claim.text,
                "fate": mutant.fate,
                "verdict": mutant.result.verdict,
                "caught_by": mutant.caught_by,
                "detail": mutant.result.detail,
            }
            for mutant in self.mutants
        ]
        return {
            "counts": {fate: len(self.with_fate(fate)) for fate in Fate},
            "caught_share": self.caught_share,
            "mutants": mutants,
            "left_out": [result.name for result in self.left_out],
        }


def audit(
    *sources: Source,
    mutants: int = 5,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Audit:
    """Check up to `mutants` variants of each claim that holds; by default of the catalogue.

    The kinds of slip take turns (sign, power, factor, swapped symbol, dropped term), and the
    seed picks the places.

    >>> audit(Claim(name="square", steps=("(a + b)^2 == a^2 + 2*a*b + b^2",))).caught_share
    1.0
    """
    if mutants < 1:
        raise InputError(f"{mutants} mutants test nothing.", "Ask for 1 or more.", "mutants")
    run = replace(Run.of(**options), hints=False)
    claims = [claim for claim in select(sources) if claim.expect != "refuted"]
    originals = verify_claims(claims, run, counting(progress, len(claims)))
    holding = [result for result in originals if result.verdict in EXPECTATIONS["holds"]]
    planted = [slip for result in holding for slip in islice(_planted(result, run.seed), mutants)]
    variants = [claim for claim, _ in planted]
    results = verify_claims(variants, run, counting(progress, len(variants)))
    return Audit(
        mutants=tuple(
            Mutant(original=claim.name, kind=slip.kind, description=slip.description, result=result)
            for (claim, slip), result in zip(planted, results, strict=True)
        ),
        left_out=tuple(r for r in originals if r.verdict not in EXPECTATIONS["holds"]),
    )


def _up_to_constants(link: Node) -> Node:
    """In `f == O(g)`, a sign or a constant factor on a whole side leaves the very same claim."""
    match link:
        case Asymptotic(Chain(sides, ("==",)) as relation):
            left, right = map(_bare, sides)
            if isinstance(right, Call) and right.function in RATE_FUNCTIONS:
                plain = (left, replace(right, arguments=(_bare(right.arguments[0]),)))
                return replace(link, relation=replace(relation, operands=plain))
    return link


def _bare(side: Node) -> Node:
    match side:
        case Negate(rest):
            return _bare(rest)
        case Infix((Number(factor), rest), ("*",)) | Infix((rest, Number(factor)), ("*" | "/",)):
            return _bare(rest) if factor else side
    return side


def _planted(result: Result, seed: int) -> Iterator[tuple[Claim, Slip]]:
    # A slip is written in plain text, which shows neither premises nor the notation of sorts.
    stated = {
        key: tuple(condition.text for condition in result.conditions if condition.kind in kinds)
        for key, kinds in (("declare", ("declare", "inferred")), ("assume", ("assume",)))
    }
    setup = replace(result.claim.setup, declare=stated["declare"], assume=stated["assume"])
    notation = notation_of(None, declare=setup.declare)
    by_kind: dict[str, list[Slip]] = {}
    for tree in result.trees:
        for link in split(tree):
            for slip in slips(link, notation):
                if _up_to_constants(slip.tree) != _up_to_constants(link):
                    by_kind.setdefault(slip.kind, []).append(slip)
    rng = Random(f"{seed} {result.name}")
    shuffled: Sequence[list[Slip]] = [rng.sample(group, len(group)) for group in by_kind.values()]
    for slip in (slip for turn in zip_longest(*shuffled) for slip in turn if slip):
        yield (
            replace(result.claim, steps=(to_text(slip.tree),), setup=setup, expect="refuted"),
            slip,
        )
