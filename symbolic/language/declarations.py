"""Declarations, which give a name its sort: `u, v: vector(d)`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from symbolic.core.errors import InputError, suggest
from symbolic.language.notation import STANDARD, Notation
from symbolic.language.parser import parse
from symbolic.language.tree import Name, Node

KINDS_OF_MATRIX = ("symmetric", "psd", "pd", "invertible", "orthogonal", "projection", "diagonal")
# The names of each trait's parameters. Those of a shape may be left out.
SHAPES = {"vector": ("d",), "matrix": ("n", "d")}
LAWS = {
    "normal": ("mean", "variance"),
    "uniform": ("a", "b"),
    "bernoulli": ("p",),
    "rademacher": (),
    "binomial": ("n", "p"),
    "poisson": ("l",),
    "exponential": ("rate",),
    "chi2": ("k",),
    "laplace": ("m", "b"),
}
FUNCTION_CLASSES = {
    "function": (),
    "convex": (),
    "smooth": ("L",),
    "strongly_convex": ("mu",),
    "lipschitz": ("G",),
}
RANDOMNESS = (*LAWS, "random", "iid")
TRAITS: dict[str, tuple[str, ...]] = {
    **SHAPES,
    **dict.fromkeys((*KINDS_OF_MATRIX, "sequence", "random", "iid"), ()),
    **LAWS,
    **FUNCTION_CLASSES,
}
_USAGE = "Write names, a colon and traits, as in 'u, v: vector' or 'X: matrix(n, d)'."


@dataclass(frozen=True)
class Trait:
    name: str
    parameters: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Declaration:
    """The traits of one name. They are `inferred` if its notation gave them."""

    traits: tuple[Trait, ...]
    inferred: bool = False

    def trait(self, *names: str) -> Trait | None:
        """The first trait with one of these names."""
        return next((trait for trait in self.traits if trait.name in names), None)

    @property
    def is_matrix(self) -> bool:
        return self.trait("matrix", *KINDS_OF_MATRIX) is not None

    @property
    def is_sequence(self) -> bool:
        return self.trait("sequence", "iid") is not None

    @property
    def is_function(self) -> bool:
        return self.trait(*FUNCTION_CLASSES) is not None

    @property
    def is_random(self) -> bool:
        return self.trait(*RANDOMNESS) is not None


def read_declarations(
    texts: Iterable[str], notation: Notation = STANDARD
) -> dict[str, Declaration]:
    """The declaration of each name. Those of a name that is declared twice add up.

    >>> read_declarations(["A, B: matrix", "A: psd"])["A"].traits
    (Trait(name='matrix', parameters=()), Trait(name='psd', parameters=()))
    """
    traits: dict[str, tuple[Trait, ...]] = {}
    for text in texts:
        try:
            for name, stated in _read(text, notation):
                traits[name] = tuple(dict.fromkeys((*traits.get(name, ()), *stated)))
                _require_compatible(name, Declaration(traits[name]))
        except InputError as error:
            raise error.inside(f"declare '{text[:60]}'") from None
    return {name: Declaration(stated) for name, stated in traits.items()}


def _read(text: str, notation: Notation) -> Iterator[tuple[str, tuple[Trait, ...]]]:
    names, colon, described = text.partition(":")
    if not (colon and names.strip() and described.strip()):
        raise InputError("This is not a declaration.", _USAGE)
    traits = tuple(_trait(part, notation) for part in split_at_commas(described))
    for name in split_at_commas(names):
        tree = parse(name, notation=notation)
        if not isinstance(tree, Name) or tree.name in ("pi", "oo"):
            raise InputError(f"'{name}' is not a name.", _USAGE)
        yield tree.name, traits


def _trait(text: str, notation: Notation) -> Trait:
    match = re.fullmatch(r"(\w+)\s*(?:\((.*)\))?", text, re.DOTALL)
    if match is None or match[1] not in TRAITS:
        word = match[1] if match else text
        raise InputError(f"'{word}' is not a trait.", suggest(word, TRAITS))
    name, wanted = match[1], TRAITS[match[1]]
    given = split_at_commas(match[2] or "")
    if len(given) != len(wanted) and (given or name not in SHAPES):
        usage = f"{name}({', '.join(wanted)})" if wanted else name
        raise InputError(f"{name} cannot take {len(given)} parameters.", f"Write {usage}.")
    return Trait(name, tuple(parse(part, notation=notation) for part in given))


def split_at_commas(text: str) -> list[str]:
    """The parts between those commas that are inside no bracket."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _require_compatible(name: str, declared: Declaration) -> None:
    names = [trait.name for trait in declared.traits]
    others = (*SHAPES, *KINDS_OF_MATRIX, *RANDOMNESS, "sequence")
    clashes = (
        declared.trait("vector") and declared.is_matrix,
        declared.is_function and declared.trait(*others),
        declared.trait(*LAWS) and declared.trait(*KINDS_OF_MATRIX),
        sum(trait in LAWS for trait in names) > 1,
        any(sum(bool(t.parameters) for t in declared.traits if t.name == n) > 1 for n in names),
    )
    if any(clashes):
        raise InputError(f"{name} cannot be all of: {', '.join(names)}.", "Remove a trait.")
