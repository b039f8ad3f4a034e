"""The equivalent of a word in one design: a sum over the ways to pair X with X' without crossing.

A pair X' B X has the equivalent tr(B) C, and X B X' has tr(C B), where C is the covariance and B
is itself replaced by its equivalent. The pairs within one resolvent sum to its fixed point. Those
between two resolvents form a geometric series, which is summed here. This is the fixed point of
the block-triangular matrix whose inverse has the word in its corner, one diagonal at a time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sympy as sp

from symbolic.equivalents.words import Words, total
from symbolic.matrices.nodes import MatrixAtom

Trace = Callable[[Words, sp.Expr], sp.Expr]


@dataclass(frozen=True, eq=False)
class Port:
    """Where a path enters or leaves a lane of a block, and the matrix that it picks up there."""

    lane: int
    matrix: Words


@dataclass(frozen=True, eq=False)
class Slot:
    """One occurrence of the design: a path leaves at `before` and comes back at `after`."""

    design: MatrixAtom
    before: Port
    after: Port


@dataclass(frozen=True, kw_only=True, eq=False)
class PairedBlock:
    """A resolvent or a lone design. Its lanes are the equivalents on either side of the design."""

    lanes: tuple[Words, Words]
    entry: Port
    exit: Port
    slots: tuple[Slot, ...]

    def through(self, start: Port, stop: Port) -> Words:
        if start.lane != stop.lane:
            return Words()
        return start.matrix * self.lanes[start.lane] * stop.matrix

    def other(self, slot: Slot) -> Slot:
        return self.slots[0] if slot is self.slots[-1] else self.slots[-1]


def lone_design(design: MatrixAtom) -> PairedBlock:
    one = Words.word()
    left, right = Port(0, one), Port(1, one)
    return PairedBlock(lanes=(one, one), entry=left, exit=right, slots=(Slot(design, left, right),))


class Pairings:
    """Sums the pairings of blocks B_0 A_0 B_1 A_1 ... B_k, where the `gaps` A_i are given."""

    def __init__(
        self, blocks: Sequence[PairedBlock], gaps: Sequence[Words], covariance: Words, trace: Trace
    ) -> None:
        self._blocks, self._gaps, self._covariance, self._trace = blocks, gaps, covariance, trace
        self._paths: dict[tuple[int, Port, int, Port], Words] = {}
        self._pairs: dict[tuple[int, Slot, int, Slot], sp.Expr] = {}

    def equivalent(self) -> Words:
        last = len(self._blocks) - 1
        return self._path(0, self._blocks[0].entry, last, self._blocks[last].exit)

    def _path(self, i: int, start: Port, j: int, stop: Port) -> Words:
        """The equivalent of all that lies between a port of block i and one of block j."""
        if i == j:
            return self._blocks[i].through(start, stop)
        key = (i, start, j, stop)
        if key not in self._paths:
            self._paths[key] = self._arrivals(i, start, j, stop, earliest=i)
        return self._paths[key]

    def _arrivals(self, i: int, start: Port, j: int, stop: Port, *, earliest: int) -> Words:
        """The paths that enter block j from its gap, or by a pair from block `earliest` on."""
        block, ways = self._blocks[j], []
        if end := block.through(block.entry, stop):
            before = self._path(i, start, j - 1, self._blocks[j - 1].exit)
            ways.append(before * self._gaps[j - 1] * end)
        for closing in block.slots:
            if not (end := block.through(closing.after, stop)):
                continue
            for h in range(earliest, j):
                for opening in self._blocks[h].slots:
                    if opening.design == closing.design:
                        continue
                    if before := self._path(i, start, h, opening.before):
                        pair = self._pair(h, opening, j, closing)
                        ways.append((before * self._outside(opening) * end).times(pair))
        return total(ways)

    def _pair(self, i: int, opening: Slot, j: int, closing: Slot) -> sp.Expr:
        """The trace of what two paired occurrences enclose."""
        key = (i, opening, j, closing)
        if key not in self._pairs:
            value = self._source(*key)
            first, last = self._blocks[i], self._blocks[j]
            if len(first.slots) == len(last.slots) == 2:
                # The other occurrences in the two resolvents may pair directly inside this
                # pair, and these two again inside theirs, and so on.
                twin = (i, first.other(opening), j, last.other(closing))
                rung = self._rung(*key)
                value = (value + rung * self._source(*twin)) / (1 - rung * self._rung(*twin))
            self._pairs[key] = value
        return self._pairs[key]

    def _source(self, i: int, opening: Slot, j: int, closing: Slot) -> sp.Expr:
        inside = self._arrivals(i, opening.after, j, closing.before, earliest=i + 1)
        return self._trace(self._outside(closing) * inside, closing.design.shape[0])

    def _rung(self, i: int, opening: Slot, j: int, closing: Slot) -> sp.Expr:
        first, last = self._blocks[i], self._blocks[j]
        inside = (
            first.through(opening.after, first.other(opening).before)
            * self._outside(closing)
            * last.through(last.other(closing).after, closing.before)
        )
        return self._trace(self._outside(closing) * inside, closing.design.shape[0])

    def _outside(self, slot: Slot) -> Words:
        """The covariance on the left of an occurrence: C for X', and the identity for X."""
        return self._covariance if slot.design.transposed else Words.word()
