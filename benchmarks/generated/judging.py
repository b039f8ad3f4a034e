"""Putting examples to phicurve's public functions, and comparing with the oracle."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Context, Decimal
from enum import StrEnum

import phicurve
from generated.examples import Claim, Example, Family, Truth
from generated.terms import Value

BATCH = 8  # examples for each call of `evaluate`
_CLAIM_SECONDS, _EVAL_SECONDS = 4, 6  # An answer that takes longer counts as undecided.
_DIGITS = (30, 15, 3, 40)  # Three digits meet ties.
_FAULT_SIGNS = ("A method failed", "CONFLICT", "worker process died", "No value is given")
_NO_VALUE = "no value"


class Grade(StrEnum):
    RIGHT = "right"
    UNDECIDED = "undecided"
    MISSED = "missed"  # `supported`, though not true: it promises nothing, but is worth a look
    WRONG = "wrong"
    FAULT = "fault"


@dataclass(frozen=True)
class Mark:
    grade: Grade
    asked: str
    answer: str
    is_eval: bool = False
    seconds: float = 0.0

    @property
    def fails(self) -> bool:
        return self.grade in (Grade.WRONG, Grade.FAULT)

    def __str__(self) -> str:
        return f"{self.grade.upper()}: {self.asked}\n    {self.answer}"


def grade_result(claim: Claim, result: phicurve.Result) -> tuple[Grade, str]:
    answer = f"It is {claim.truth}; got {result.verdict}. {result.detail}"
    if result.verdict == "proved" and claim.truth is not Truth.TRUE:
        return Grade.WRONG, answer
    if result.verdict == "refuted":
        if claim.truth is not Truth.FALSE:
            return Grade.WRONG, f"{answer} Witness: {result.witness}"
        if not claim.fails_at(result.witness or {}):
            return Grade.WRONG, f"It is false, but not at the witness {result.witness}."
    for said in (result.detail, *result.notes, *(check.detail for check in result.checks)):
        if any(sign in said for sign in _FAULT_SIGNS):
            return Grade.FAULT, f"It is {claim.truth}; got {result.verdict}. {said}"
    if result.verdict in ("proved", "refuted"):
        return Grade.RIGHT, answer
    if result.verdict == "supported":
        return Grade.UNDECIDED if claim.truth is Truth.TRUE else Grade.MISSED, answer
    says_why = result.undefined_at is not None or _NO_VALUE in result.detail
    return Grade.RIGHT if claim.truth is Truth.NO_VALUE and says_why else Grade.UNDECIDED, answer


def mark_claim(claim: Claim, seed: int) -> Mark:
    # No hints are sought for a refutation that is expected.
    expect = "holds" if claim.truth is Truth.TRUE else "refuted"
    started = time.monotonic()
    try:
        result = phicurve.check(
            claim.text,
            expect=expect,
            effort="quick",
            seed=seed,
            timeout=_CLAIM_SECONDS,
            **claim.setup,
        )
    except Exception as error:
        grade, answer = Grade.FAULT, f"{type(error).__name__}: {error}"
    else:
        grade, answer = grade_result(claim, result)
    asked = f"{claim.text}  {claim.setup or ''}".strip()
    return Mark(grade, asked, answer, seconds=time.monotonic() - started)


def grade_digits(value: Value | None, printed: str, digits: int) -> tuple[Grade, str]:
    if value is None:
        return Grade.WRONG, f"It has no value; got {printed}."
    if value in (math.inf, -math.inf):
        rounded = Decimal(value)
    else:
        rounded = Context(digits, ROUND_HALF_EVEN).divide(value.numerator, value.denominator)
    is_right = Decimal(printed.replace("oo", "Infinity")) == rounded
    return Grade.RIGHT if is_right else Grade.WRONG, f"It is {rounded}; got {printed}."


def grade_refusal(value: Value | None, error: Exception) -> tuple[Grade, str]:
    answer = f"It is {value}; got {type(error).__name__}: {error}"
    if not isinstance(error, phicurve.InputError) or any(s in str(error) for s in _FAULT_SIGNS):
        return Grade.FAULT, answer
    if not _is_finite(value):
        return Grade.RIGHT, answer
    return Grade.WRONG if f"There is {_NO_VALUE}" in str(error) else Grade.UNDECIDED, answer


def _is_finite(value: Value | None) -> bool:
    return value not in (None, math.inf, -math.inf)


def mark_values(examples: Sequence[Example], digits: int, seed: int) -> Iterator[Mark]:
    started = time.monotonic()
    try:
        texts = dict.fromkeys(example.expression for example in examples)
        values = phicurve.evaluate(*texts, digits=digits, seed=seed, timeout=_EVAL_SECONDS)
    except Exception as error:
        if len(examples) > 1:  # One refusal ends the whole call.
            for example in examples:
                yield from mark_values([example], digits, seed)
            return
        grades = [grade_refusal(examples[0].value, error)]
    else:
        grades = [grade_digits(e.value, values[e.expression], digits) for e in examples]
    seconds = (time.monotonic() - started) / len(examples)
    for example, (grade, answer) in zip(examples, grades, strict=True):
        yield Mark(grade, f"eval {example.expression}", answer, True, seconds)


def mark_batch(family: Family, seed: int, positions: range) -> Iterator[Mark]:
    examples = [family.example(seed, position) for position in positions]
    for example in examples:
        yield from (mark_claim(claim, seed) for claim in example.claims)
    examples = [example for example in examples if example.expression]
    digits = _DIGITS[positions.start // BATCH % len(_DIGITS)]
    together = [example for example in examples if _is_finite(example.value)]
    alone = [[example] for example in examples if not _is_finite(example.value)]
    for group in filter(None, [together, *alone]):
        yield from mark_values(group, digits, seed)


def batches(examples: int) -> list[range]:
    return [range(start, min(start + BATCH, examples)) for start in range(0, examples, BATCH)]
