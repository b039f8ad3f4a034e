"""Names for the sizes and the ends of ranges that a claim leaves out."""

from collections.abc import Container, Iterator, Mapping
from itertools import chain, count

from symbolic.core.errors import InputError
from symbolic.inference.sizes import ONE, Shape, Sizes, is_unknown, unknown
from symbolic.inference.texts import Trees, indices_in
from symbolic.language.clues import OPEN_END, open_end
from symbolic.language.declarations import KINDS_OF_MATRIX, SHAPES, Declaration, Trait
from symbolic.language.notation import Notation
from symbolic.language.shapes import Form, form
from symbolic.language.tree import (
    EXTREMA,
    INDEX,
    Chain,
    Name,
    Node,
    Number,
    free_names,
    names,
    walk,
)

_LENGTHS = frozenset({"n", "N", "T", "m", "d", "K"})


class Naming:
    """`traits` give names their sizes, and `ends` the last value of each index that lacks one.

    `entries` is the same for the indices of entries that no sum binds.
    """

    def __init__(
        self,
        trees: Trees,
        notation: Notation,
        declarations: Mapping[str, Declaration],
        of_any_shape: Container[str],
        given: Mapping[str, Shape],
        has_latex: bool,
    ) -> None:
        self._trees, self._notation = trees, notation
        self._shapes = {
            n: s for n, d in declarations.items() if (s := _shape(n, d, n in of_any_shape))
        }
        self._sizes = Sizes(trees, notation, {**given, **self._shapes})
        self._tie_laws(declarations)
        self._taken = set().union(
            *map(names, trees.roots),
            *(names(p) for d in declarations.values() for t in d.traits for p in t.parameters),
            notation.abbreviations,
            notation.model_names,
        )
        self._free = set().union(*map(free_names, trees.roots)) - declarations.keys()
        self._name_rectangles()
        if has_latex and not notation.model_names:
            self._adopt_dimension()
        self.ends = {index: self._end(index) for index in sorted(self._open_indices(has_latex))}
        entries = self._sizes.entries.items() if has_latex else ()
        self.entries = {index: self._named(size) for index, size in entries}

    def traits(self) -> Iterator[tuple[str, Trait]]:
        for name, shape in self._shapes.items():
            rows, columns = map(self._sizes.find, shape)
            if any(map(is_unknown, shape)) and not is_unknown(rows):
                self._require_whole_size(name, rows)
                is_vector = shape[1] == ONE
                yield (
                    name,
                    Trait("vector", (rows,)) if is_vector else Trait("matrix", (rows, columns)),
                )

    def _require_whole_size(self, name: str, size: Node) -> None:
        """With k <= d, a sum of entries up to k is more likely a part than the whole."""
        totals = self._trees.calls("sum", "product")
        ends = {total.arguments[3] for total in totals if total.arguments[2] == ONE}
        if size not in ends - {Name("d"), Name("n")}:
            return
        sizes = {self._sizes.find(s) for shape in self._shapes.values() for s in shape}
        larger = set[Node](map(Name, "dnpDN")) - sizes - ends
        for tree in (*self._trees.assumed, *self._trees.guards):
            for link in (part for part in walk(tree) if isinstance(part, Chain)):
                sides = link.operands[:: -1 if link.operators[0][0] == ">" else 1]
                if size in sides and larger.intersection(sides[sides.index(size) :]):
                    raise InputError(
                        f"A sum up to {min(names(size))} may take all entries of {name}, or some.",
                        rf"State its size, as in {name} \in \mathbb{{R}}^d.",
                    )

    def _tie_laws(self, declarations: Mapping[str, Declaration]) -> None:
        for name, shape in self._shapes.items():
            law = declarations[name].trait("normal")
            for other in set().union(*map(names, law.parameters if law else ())):
                for size in self._shapes.get(other, ()):
                    self._sizes.equate(size, shape[0])

    def _fresh(self, letters: str) -> Name:
        candidates = chain(letters, (f"{letters[0]}_{number}" for number in count(1)))
        self._taken.add(name := next(c for c in candidates if c not in self._taken))
        return Name(name)

    def _open(self) -> list[Node]:
        found = (self._sizes.find(size) for shape in self._shapes.values() for size in shape)
        return [size for size in dict.fromkeys(found) if is_unknown(size)]

    def _named(self, size: Node) -> Node:
        """Sizes that are left open are one size, and get their name together."""
        if is_unknown(self._sizes.find(size)):
            named = {self._sizes.find(s) for shape in self._shapes.values() for s in shape}
            named = {s for s in named if not is_unknown(s) and s != ONE}
            shared = named.pop() if len(named) == 1 else self._fresh("dnm")
            for other in (size, *self._open()):
                self._sizes.equate(other, Name("d") if self._notation.model_names else shared)
        return self._sizes.find(size)

    def _name_rectangles(self) -> None:
        for name, shape in self._shapes.items():
            rows, columns = map(self._sizes.find, shape)
            if columns not in (ONE, rows) and (is_unknown(rows) or is_unknown(columns)):
                if letters := self._dimensions("dnmp") if self._feels_size() else []:
                    raise InputError(
                        f"It is unclear whether {letters[0]} is a size of {name}, and which.",
                        f"Declare it, as in '{name}: matrix(n, d)' or '{name}: matrix'.",
                    )
                for size, usual in ((rows, "nmkp"), (columns, "dmkp")):
                    if is_unknown(size):
                        self._sizes.equate(size, self._fresh(usual))

    def _dimensions(self, letters: str) -> list[str]:
        """The letters that the claim uses, and not as a size, a length or the power of a norm."""
        sizes = (self._sizes.find(size) for shape in self._shapes.values() for size in shape)
        others = (a for c in self._trees.calls("sum", "product", "norm") for a in c.arguments[1:])
        ends = {self._sizes.find(Name(name)) for name in self._taken if name.startswith(OPEN_END)}
        has_open_sum = any(map(is_unknown, ends.difference(self._open())))
        used = set().union(*map(names, (*sizes, *others)), "nm" * has_open_sum)
        return [
            letter for letter in letters if letter in self._free - used - self._notation.model_names
        ]

    def _feels_size(self) -> bool:
        """Whether it says more than inner products can, so that a size could matter in it."""
        for part in self._trees.calls("tr", "det", "norm", "mean", INDEX):
            first, *rest = part.arguments
            shape = form(first, self._notation)
            if part.function in ("tr", "det", "mean") or shape is Form.MATRIX:
                return True
            if rest and shape is Form.COLUMN and names(first).isdisjoint(self._notation.sequences):
                return True
        return False

    def _adopt_dimension(self) -> None:
        r"""In \|x\|_1 \le \sqrt{d} \|x\|_2, d is the size of x."""
        for letter in self._dimensions("dnpm" if self._feels_size() else "d")[:1]:
            for size in self._open():
                self._sizes.equate(size, Name(letter))

    def _open_indices(self, has_latex: bool) -> set[str]:
        found = {name.removeprefix(OPEN_END) for name in self._taken if name.startswith(OPEN_END)}
        for extremum in self._trees.calls(*EXTREMA) if has_latex else ():
            body, variable, *guard = extremum.arguments
            found |= set() if guard else names(variable) & indices_in(body)
        return found - self._sizes.entries.keys()

    def _end(self, index: str) -> Node:
        end = self._sizes.find(open_end(index))
        if not is_unknown(end) or end in self._open():
            return self._named(end)
        totals = [c.arguments[1:] for c in self._trees.calls("sum", "product")]
        stated = {(v, last) for v, first, last in totals if first == ONE and not is_unknown(last)}
        ends = {last for v, last in stated if v == Name(index)} or {last for _, last in stated}
        if not ends:
            sizes = {self._sizes.find(size) for shape in self._shapes.values() for size in shape}
            ends = set[Node](map(Name, {*_LENGTHS, index.upper()} & self._free)) - sizes
            ends = {Name("T")} if index in "st" and Name("T") in ends else ends
            is_unclear = not ends <= {Name("n"), Name("N"), Name("T")}
            is_unclear |= not ends and any(isinstance(last, Number) for _, _, last in totals)
        else:
            is_unclear = False
        if len(ends) > 1 or is_unclear:
            raise InputError(
                f"It is unclear how far {index} runs.",
                rf"Write its range, as in 1 \le {index} \le n.",
            )
        if not ends:
            self._free |= names(end := self._fresh("TnN" if index in "st" else "nNT"))
        return ends.pop() if ends else end


def _shape(name: str, declared: Declaration, may_be_oblong: bool) -> Shape | None:
    """A declared matrix is square unless its sizes are named. An inferred one need not be."""
    if not (declared.is_matrix or declared.trait("vector")):
        return None
    named = next((t.parameters for t in declared.traits if t.name in SHAPES and t.parameters), ())
    if not declared.is_matrix:
        return (named[0] if named else unknown(name), ONE)
    is_any = may_be_oblong and not declared.trait(*KINDS_OF_MATRIX)
    return (named[0], named[1]) if named else (unknown(name), unknown(name + "'" * is_any))
