"""What a function does between the points at which it was sampled.

Samples alone miss a narrow case, pole or peak. So an evaluation leaves a mark at each operation
that could make one, and a rule for smooth functions is used only where the marks run evenly.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from numeric.direct.rounded import BIT, Finite


class Kind(Enum):
    JUMP = auto()  # what decides a case, a sign or a floor
    EDGE = auto()  # a divisor, or what stands under a root or a logarithm
    BEND = auto()  # the argument of a smooth step, such as tanh
    WAVE = auto()  # the argument of a sine
    PEAK = auto()  # a product or a power


class Mark(NamedTuple):
    """`side` is mostly a sign, and `size` that of the number marked. None is for unknown."""

    kind: Kind
    side: object
    size: float | None


class Sample(NamedTuple):
    value: Finite
    marks: list[Mark]


def differ(first: Sample, second: Sample, ignored: tuple[Kind, ...] = ()) -> bool:
    """Whether something switches between two samples."""
    return len(first.marks) != len(second.marks) or any(
        a.side != b.side and None not in (a.side, b.side) and a.kind not in ignored
        for a, b in zip(first.marks, second.marks, strict=True)
    )


def sharp_turns(samples: Sequence[Sample]) -> list[int]:
    """The places of samples beside which a peak, or a dip to zero, may hide."""
    turns = []
    for place in range(1, len(samples) - 1):
        for before, mark, after in zip(*(s.marks for s in samples[place - 1 : place + 2])):  # noqa: B905
            if before.size is None or mark.size is None or after.size is None:
                continue
            way = 1 if mark.kind is Kind.PEAK else -1
            steps = way * (mark.size - before.size), way * (mark.size - after.size)
            if min(steps) >= 0 and max(steps) > BIT:
                turns.append(place)
                break
    return turns
