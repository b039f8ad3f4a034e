"""Reading a claim, its lets and its assumptions together, until the sorts of their names settle.

What a text means depends on its names' sorts: a_t may be a term, and A^T a transpose. So the texts
are read again whenever more is known, and a last time with nothing left open.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from symbolic.core.errors import InputError
from symbolic.inference import sequences
from symbolic.inference.chance import random_names, require_random_effects
from symbolic.inference.conventions import conventions, other_readings, unclear_moments
from symbolic.inference.doubts import doubts, unquantified_recursions
from symbolic.inference.forms import Forms, symmetric_names
from symbolic.inference.naming import Naming
from symbolic.inference.ranges import unclear_members, unclear_ranges
from symbolic.inference.sizes import ONE, Shape
from symbolic.inference.texts import Trees, for_every_index, indices_in, without_premises
from symbolic.language.clues import Clues
from symbolic.language.declarations import (
    KINDS_OF_MATRIX,
    TRAITS,
    Declaration,
    Trait,
    require_compatible,
    stated_sort,
    with_sorts,
)
from symbolic.language.notation import USUAL_FUNCTIONS, Notation
from symbolic.language.shapes import symbol_of
from symbolic.language.terms import APART
from symbolic.language.tree import (
    EXTREMA,
    FOR_ALL,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Node,
    Number,
    Power,
    Transpose,
    call,
    free_names,
    names,
    transform,
)
from symbolic.language.usual import IDENTITIES


@dataclass(frozen=True)
class Reading:
    """The trees, in which no premise is left, with all that they were read under."""

    trees: Trees
    notation: Notation
    declarations: Mapping[str, Declaration]
    integers: frozenset[str]
    guesses: tuple[str, ...] = ()


def read_together(
    read: Callable[[Notation], Trees],
    notation: Notation,
    declarations: Mapping[str, Declaration],
    integers: Iterable[str] = (),
    model_shapes: Mapping[str, Shape] | None = None,
) -> Reading:
    """`read` parses all the texts in a notation."""
    return _Inference(read, notation, declarations, set(integers), model_shapes or {}).run()


class _Inference:
    def __init__(
        self,
        read: Callable[[Notation], Trees],
        notation: Notation,
        declarations: Mapping[str, Declaration],
        integers: set[str],
        model_shapes: Mapping[str, Shape],
    ) -> None:
        self._read, self._integers, self._model_shapes = read, integers, model_shapes
        self._stated, self._declarations = dict(declarations), dict(declarations)
        self._base = replace(notation, with_entries=frozenset())
        self._seen: Notation | None = None
        self._trees, self._clues = Trees((), {}, ()), Clues()

    @property
    def _notation(self) -> Notation:
        return replace(
            with_sorts(self._base, self._declarations), with_entries=self._base.with_entries
        )

    def run(self) -> Reading:
        listed = frozenset(self._integers)
        self._settle(self._find_stated, self._find_sequences)
        self._settle(self._find_shapes)
        self._find_entries()
        self._find_measured()
        self._settle()
        known = {*self._notation.abbreviations, *self._notation.model_names, *self._integers, "pi"}
        traits = (t for declared in self._stated.values() for t in declared.traits)
        known |= {name for t in traits for parameter in t.parameters for name in names(parameter)}
        for doubt in doubts(self._trees, self._clues, self._notation, known, self._stated.keys()):
            raise doubt
        for doubt in unclear_members(self._trees, self._clues, listed):
            raise doubt
        if self._clues.has_latex:
            if not self._notation.model_names:
                given = {*self._stated, *self._trees.definitions, *self._integers}
                for doubt in conventions(self._trees, self._clues, self._notation, given):
                    raise doubt
                for doubt in unclear_moments(self._trees, self._notation, self._declarations):
                    raise doubt
                for doubt in unclear_ranges(self._trees, self._clues, self._notation, given):
                    raise doubt
            self._find_kinds()
            self._find_chance()
        require_random_effects(self._trees, self._random)
        return self._finish()

    def _settle(self, *steps: Callable[[], None]) -> None:
        while True:
            if self._seen != self._notation:
                self._seen, self._clues = self._notation, Clues()
                self._trees = without_premises(self._read(replace(self._seen, clues=self._clues)))
            for step in steps:
                step()
                if self._seen != self._notation:
                    break
            else:
                return

    def _infer(self, name: str, *traits: Trait, is_stated: bool = False) -> None:
        before = self._declarations.get(name, Declaration(()))
        if (after := before.with_traits(*traits)) != before.with_traits():
            require_compatible(name, after)
            self._declarations[name] = replace(after, inferred=before.inferred or not is_stated)
            if is_stated:
                self._stated[name] = after

    def _find_stated(self) -> None:
        self._integers |= self._clues.integers
        for name, traits in map(stated_sort, (*self._trees.sorts, *self._clues.sorts)):
            self._integers |= {name} if Trait("integer") in traits else set()
            below = self._clues.subscripts.get(name)
            if below and below.family in sequences.families(
                self._trees, self._clues, self._notation
            ):
                continue  # It is read again as a term.
            self._infer(name, *(t for t in traits if t.name in TRAITS), is_stated=True)
        own = self._base.abbreviations | self._trees.definitions.keys()
        self._base = replace(
            self._base,
            abbreviations=own | self._clues.bare.intersection(USUAL_FUNCTIONS),
            formulas={**sequences.formulas(self._trees, self._clues), **self._base.formulas},
        )

    def _find_sequences(self) -> None:
        notation, alone = self._notation, sequences.standing_alone(self._trees)
        if of_model := sequences.of_the_model(self._trees, self._clues, notation):
            self._base = replace(self._base, model_entries=notation.model_entries | of_model)
            return
        shaped = notation.vectors | notation.matrices
        for family in sorted(sequences.families(self._trees, self._clues, notation)):
            is_taken = (
                family in alone | shaped | notation.functions | self._trees.definitions.keys()
            )
            self._infer(family + APART * is_taken, Trait("sequence"))
        for part in self._trees.calls(INDEX):
            name = part.arguments[0].name if isinstance(part.arguments[0], Name) else ""
            given = {*alone, *shaped, *notation.model_names, *self._trees.definitions}
            if name and name not in given | notation.sequences:
                self._infer(name, Trait("sequence"))

    def _fixed(self) -> set[str]:
        notation = self._notation
        return {
            *notation.model_names,
            *notation.functions,
            *self._integers,
            *self._trees.definitions,
            "pi",
            "oo",
        }

    def _find_shapes(self) -> None:
        notation, trees = self._notation, self._trees
        # In plain text an undeclared name is a number, unless it is transposed.
        transposed = (p.operand for p in trees.parts() if isinstance(p, Transpose))
        is_open = self._clues.has_latex or any(
            names(operand).isdisjoint(notation.abbreviations | notation.model_names)
            for operand in transposed
        )
        if not (is_open or notation.vectors or notation.matrices):
            return
        fixed = self._fixed().union(*map(names, () if is_open else trees.roots))
        identities = set(IDENTITIES) - self._stated.keys() - trees.definitions.keys()
        forms = Forms(trees, self._clues, notation, fixed - identities)
        self._find_moments(fixed | identities | self._declarations.keys())
        for kind, found in (("vector", forms.vectors), ("matrix", forms.matrices)):
            for name in sorted(found - notation.vectors - notation.matrices - fixed - identities):
                self._infer(name, Trait(kind))
        lets = trees.definitions.keys()
        has_identity = "I" in identities and forms.matrices & identities
        self._base = replace(
            self._base,
            vectors=self._base.vectors | forms.vectors & lets,
            matrices=self._base.matrices
            | forms.matrices & lets
            | ({"I"} if has_identity else set()),
        )

    def _find_moments(self, fixed: set[str]) -> None:
        r"""In x \sim N(\mu, \Sigma), all three have a shape."""
        notation = self._notation
        for name, declared in self._stated.items() if self._clues.has_latex else ():
            match (law := declared.trait("normal")) and law.parameters:
                case (mean, Name(variance)) if variance in ("Sigma", *notation.matrices) or (
                    name in notation.vectors and variance[0].isupper()
                ):
                    self._infer(name, Trait("vector"))
                    for other, kind in ((Name(variance), "psd"), (mean, "vector")):
                        if isinstance(other, Name) and other.name not in fixed:
                            self._infer(other.name, Trait(kind))

    def _find_entries(self) -> None:
        """Beside a vector x, numbers x_i are its entries."""
        notation = self._notation
        shaped = notation.vectors | notation.matrices
        own = shaped - notation.sequences - notation.model_names - {"I"}
        for name in own:
            if name + APART not in shaped | self._stated.keys():
                self._declarations.pop(name + APART, None)
        self._base = replace(self._base, with_entries=own)

    def _find_measured(self) -> None:
        """A calligraphic R is the risk on one draw, where the claim sets it beside something that
        is random or beside its equivalent. In a formula alone it is that equivalent."""
        trees, fonts = self._trees, self._clues.fonts.values()
        if any(True in kinds for kinds in fonts):
            used = sequences.used_by(trees.subjects, trees, self._clues)
            is_measured = (
                any(len(kinds) > 1 for kinds in fonts)
                or not used.isdisjoint({"X", "Z", "y", "noise"} & self._base.model_names)
                or any(isinstance(s, Chain) and "~" in s.operators for s in trees.subjects)
                or any(trees.calls("mean", "var", "std"))
            )
            self._base = replace(self._base, calligraphic_is_measured=is_measured)

    def _find_kinds(self) -> None:
        """A matrix is symmetric, or more, if its notation has no meaning otherwise."""
        trees, clues, notation = self._trees, self._clues, self._notation
        kinds = [("psd", weight) for weight in clues.weights]
        for part in trees.assumed:
            match part:
                case Chain((side, Number(0)), (">" | ">=" as sign,)) | Chain(
                    (Number(0), side), ("<" | "<=" as sign,)
                ) if isinstance(side, Name) and side in clues.symmetric:
                    kinds.insert(0, ("psd" if "=" in sign else "pd", side))
        kinds += [("symmetric", side) for side in clues.symmetric]
        kinds += [
            ("symmetric", c.arguments[0])
            for c in trees.calls("eigmin", "eigmax", "sqrt", "exp", "log")
        ]
        kinds += [
            ("symmetric", p.base)
            for p in trees.parts()
            if isinstance(p, Power) and isinstance(p.exponent, Infix)
        ]
        for kind, node in kinds:
            is_whole = isinstance(node, Power) or symbol_of(node, notation)
            for name in symmetric_names(node, notation):
                declared = self._declarations.get(name)
                if (
                    declared
                    and name not in self._stated_shapes
                    and not declared.trait(*KINDS_OF_MATRIX)
                ):
                    self._infer(name, Trait(kind if is_whole else "symmetric"))

    @property
    def _stated_shapes(self) -> set[str]:
        return {name for name, declared in self._stated.items() if declared.is_matrix}

    @property
    def _random(self) -> set[str]:
        return {name for name, declared in self._declarations.items() if declared.is_random}

    def _find_chance(self) -> None:
        if not self._notation.model_names:
            fixed = self._fixed() | self._stated_shapes | {"I"}
            for name in sorted(random_names(self._trees, self._clues, self._random, fixed)):
                self._infer(name, Trait("random"))

    def _finish(self) -> Reading:
        clues, trees = self._clues, self._trees
        rectangular = self._declarations.keys() - self._stated_shapes
        naming = Naming(
            trees,
            self._notation,
            self._declarations,
            rectangular,
            self._model_shapes,
            clues.has_latex,
        )
        for name, trait in naming.traits():
            self._infer(name, trait)
        notation = replace(self._notation, last_indices=naming.ends)
        if clues.has_latex:
            trees = without_premises(self._read(notation))
        traits = (trait for declared in self._declarations.values() for trait in declared.traits)
        sizes = {name for trait in traits for p in trait.parameters for name in names(p)}
        for size in sorted(clues.identities & trees.in_claim() - sizes - notation.model_names):
            raise InputError(
                f"I_{size} takes its size from its neighbours, and none is known to have {size}.",
                f"Declare their sizes, as in 'U: matrix(n, {size})'.",
            )
        trees = for_every_index(trees, (self._integers | sizes) - clues.integers)
        for doubt in unquantified_recursions(trees, notation.sequences - self._stated.keys()):
            raise doubt
        trees = _within_ranges(trees, naming, clues.lengths)
        guesses = tuple(f"{name} was taken for {meant}." for name, meant in clues.guesses.items())
        if not notation.model_names:
            lets = (n for n in clues.before_brackets if free_names(trees.definitions.get(n, ONE)))
            guesses += tuple(
                f"{name}(...) was taken for a product. For a function, define {name}(x) with let."
                for name in sorted(lets)
            )
            guesses += tuple(other_readings(trees, notation, self._declarations))
        return Reading(trees, notation, self._declarations, frozenset(self._integers), guesses)


def _within_ranges(trees: Trees, naming: Naming, lengths: list[Node]) -> Trees:
    """An index with no range of its own runs from 1, and a range that is left out is not empty."""

    def within(index: str, last: Node) -> Node:
        return Chain((ONE, Name(index), last), ("<=", "<="))

    def ranged(node: Node) -> Node:
        match node:
            case Call(function, (body, Name(index) as variable)) if function in (*EXTREMA, FOR_ALL):
                ends = {**({} if function == FOR_ALL else naming.ends), **naming.entries}
                if index in ends and index in indices_in(body):
                    return call(function, body, variable, within(index, ends[index]))
        return node

    free = set().union(*map(free_names, trees.subjects))
    added = [within(index, last) for index, last in naming.entries.items() if index in free]
    ends = dict.fromkeys(e for e in (*naming.ends.values(), *lengths) if isinstance(e, Name))
    added += [Chain((end, ONE), (">=",)) for end in ends]
    assumed = (*(transform(tree, ranged) for tree in trees.assumed), *trees.guards)
    return Trees(
        tuple(transform(tree, ranged) for tree in trees.subjects),
        {name: transform(tree, ranged) for name, tree in trees.definitions.items()},
        (*assumed, *(condition for condition in added if condition not in assumed)),
    )
