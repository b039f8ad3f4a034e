"""What the notation of a text shows about its names, and its tree does not."""

from dataclasses import dataclass, field

from symbolic.language.tree import Call, Chain, Name, Node

# The last index of a sum that is written without its range, until that is known.
OPEN_END = "last "


@dataclass(frozen=True)
class Subscript:
    """a_{t+1} as the `family` a, with the `indices` that it would have as a term or an entry."""

    family: str
    indices: tuple[Node, ...]


@dataclass
class Clues:
    """Filled in while texts are read. Whatever these could explain is not yet refused."""

    has_latex: bool = False
    transposes_by_t: bool = False
    bare: set[str] = field(default_factory=set)  # names that stand before no bracket
    before_brackets: set[str] = field(default_factory=set)
    operators: set[str] = field(default_factory=set)  # unknown words in \operatorname
    subscripts: dict[str, Subscript] = field(default_factory=dict)  # by the name as a whole
    steps: set[str] = field(default_factory=set)  # those of them that are written as x^{(t)}
    ridges: set[tuple[str, str]] = field(default_factory=set)  # the R and the x of R(x)
    shaped: list[Node] = field(default_factory=list)  # in bold, or the point of a gradient
    symmetric: list[Node] = field(default_factory=list)  # the sides of a Loewner order
    weights: list[Node] = field(default_factory=list)  # the A of a norm \|v\|_A
    # What stands in \|.\| or \|.\|_2, and whether it is the first.
    unnamed_norms: list[tuple[Node, bool]] = field(default_factory=list)
    means: list[tuple[Node, set[str]]] = field(default_factory=list)  # and what each is over
    drawn: set[tuple[str, str]] = field(default_factory=set)  # the x and the D of x \sim D there
    sorts: list[Node] = field(default_factory=list)  # stated in passing, under \min or \forall
    guesses: dict[str, str] = field(default_factory=dict)  # names, and what each was taken for
    fonts: dict[str, set[bool]] = field(default_factory=dict)  # is a quantity calligraphic?
    integers: set[str] = field(default_factory=set)
    counted: list[Chain] = field(default_factory=list)  # the bounds that stand for x \in [n]
    identities: set[str] = field(default_factory=set)  # the k of I_k
    lengths: list[Node] = field(default_factory=list)  # the n of [n]
    pairs: list[Call] = field(default_factory=list)  # double sums that one sign stands for
    from_one: list[Call] = field(default_factory=list)  # sums and extrema with no written start
    compared: list[Call] = field(default_factory=list)  # extrema, and sums over j > i


def open_end(index: str) -> Name:
    return Name(OPEN_END + index)
