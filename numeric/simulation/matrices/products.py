"""The cheapest order in which to multiply a chain of matrices."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cache

# An entry that is only scaled or added costs about as much as this many operations in a product.
ENTRYWISE = 20


@dataclass(frozen=True)
class Register:
    """A value of a program. `axes` is 0 for a scalar, 1 for a diagonal, 2 for a full matrix."""

    index: int
    axes: int = 0
    rows: int = 1
    columns: int = 1
    random: bool = False

    @property
    def entries(self) -> int:
        return self.rows * self.columns if self.axes == 2 else self.rows


Chain = tuple[Register, ...]


def product_flops(left: Chain, right: Chain) -> float:
    rows, inner, columns = left[0].rows, right[0].rows, right[-1].columns
    full = sum(any(factor.axes == 2 for factor in side) for side in (left, right))
    return (2 * inner + ENTRYWISE if full == 2 else ENTRYWISE) * rows * (columns if full else 1)


class ChainOrder:
    """Dynamic programming over sub-chains, in which the `known` products are free."""

    def __init__(self, known: Container[Chain]) -> None:
        self._known = known
        self.best = cache(self._best)

    def _best(self, chain: Chain) -> tuple[float, int]:
        """The least cost of a product, and where its last multiplication splits it."""
        if len(chain) == 1 or chain in self._known:
            return 0.0, 0
        return min(
            (self._halves(chain, cut) + product_flops(chain[:cut], chain[cut:]), cut)
            for cut in range(1, len(chain))
        )

    def _halves(self, chain: Chain, cut: int) -> float:
        left, right = chain[:cut], chain[cut:]
        return self.best(left)[0] + (0 if left == right else self.best(right)[0])

    def for_trace(self, chain: Chain) -> tuple[Chain, Chain]:
        """The two halves of a rotation of the chain whose entrywise product gives the trace."""
        turns = [chain[turn:] + chain[:turn] for turn in range(len(chain))]
        turned, cut = min(
            ((turned, cut) for turned in turns for cut in range(1, len(chain))),
            key=lambda pair: self._halves(*pair) + pair[0][0].rows * pair[0][pair[1]].rows,
        )
        return turned[:cut], turned[cut:]
