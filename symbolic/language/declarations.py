"""Declarations, which give a name its sort: `u, v: vector(d)`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from symbolic.core.errors import InputError, suggest
from symbolic.language import tree
from symbolic.language.clues import Clues
from symbolic.language.notation import LATEX_SPAN, STANDARD, Notation
from symbolic.language.parser import parse
from symbolic.language.tree import (
    Call,
    Chain,
    Infix,
    Logic,
    Name,
    Node,
    Number,
    children,
    names,
    transform,
    whole,
)
from symbolic.language.usual import IDENTITIES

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

    def with_traits(self, *traits: Trait) -> "Declaration":
        """A shape with no sizes is left out once another trait says as much."""
        stated = (*self.traits, *traits)
        sized = {trait.name for trait in stated if trait.parameters}
        sized |= {"matrix"} if any(trait.name in KINDS_OF_MATRIX for trait in stated) else set()
        kept = (trait for trait in stated if trait.parameters or trait.name not in sized)
        return replace(self, traits=tuple(dict.fromkeys(kept)))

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
                require_compatible(name, Declaration(traits[name]))
        except InputError as error:
            raise error.inside(f"declare '{text[:60]}'") from None
    return {name: Declaration(stated) for name, stated in traits.items()}


def with_sorts(notation: Notation, declarations: Mapping[str, Declaration]) -> Notation:
    """The notation, told the sorts of these names."""

    def those(has_sort: Callable[[Declaration], object]) -> set[str]:
        return {name for name, declared in declarations.items() if has_sort(declared)}

    vectors, matrices = those(lambda d: d.trait("vector")), those(lambda d: d.is_matrix)
    sequences = those(lambda d: d.is_sequence)
    return replace(
        notation,
        abbreviations=notation.abbreviations.union(declarations),
        functions=notation.functions | those(lambda d: d.is_function),
        vectors=notation.vectors | vectors,
        matrices=notation.matrices | matrices,
        sequences=notation.sequences | sequences,
        with_entries=frozenset((vectors | matrices) - sequences),
    )


def stated_sort(condition: Node) -> tuple[str, tuple[Trait, ...]]:
    r"""The name and the traits in a condition such as x \in \mathbb{R}^d."""
    match condition:
        case Call(tree.OF_SORT, (Name(name) | Call(tree.INDEX, (Name(name), *_)), *described)):
            traits = [Trait(c.function, c.arguments) for c in described if isinstance(c, Call)]
            indices = children(condition.arguments[0])[1:]
            _require_alike(name, traits, set().union(*map(names, indices)))
            if traits[0].name in LAWS and not all(isinstance(i, Name) for i in indices):
                raise InputError(
                    f"A law is that of all terms of {name}, and this is one of them.",
                    "Give that term a name of its own.",
                )
            if indices and traits[0].name == "integer":
                raise InputError(
                    "Only a name can be whole, and not a term.",
                    r"Assume a_i = \lfloor a_i \rfloor.",
                )
            if traits[0].name == "normal" and len(traits[0].parameters) == 2:
                return name, _normal(*traits[0].parameters)
            for trait in (trait for trait in traits if trait.name in LAWS):
                _require_parameters(trait.name, len(trait.parameters))
            return name, tuple(traits)
    raise InputError("This is not a declaration.", _USAGE)


def _require_alike(name: str, traits: Iterable[Trait], indices: set[str]) -> None:
    """A parameter is one number for all terms, so p_i would silently be the same for each i."""
    endings = tuple(f"_{index}" for index in {*indices, *"ijkt"}) if indices else ()
    for used in (n for trait in traits for p in trait.parameters for n in names(p)):
        if used in indices or used.endswith(endings):
            raise InputError(
                f"The terms of {name} are declared alike, so {used} would not vary with them.",
                "Declare them with fixed parameters, and scale or shift each term in the claim.",
            )


def _normal(mean: Node, variance: Node) -> tuple[Trait, ...]:
    """With a multiple of the identity for its variance, it is the law of a vector's entries."""
    identity = min(names(variance) & set(IDENTITIES), default="")
    if not identity:
        return (Trait("normal", (mean, variance)),)
    size = identity.removeprefix("I_")
    variance = transform(variance, lambda part: whole(1) if part == Name(identity) else part)
    if isinstance(variance, Infix) and variance.operators == ("*",):
        variance = variance.operands[0] if variance.operands[1] == whole(1) else variance
    sizes = (Name(size),) if len(size) == 1 and size != "I" else ()
    return Trait("vector", sizes), Trait("normal", (mean, variance))


def _in_latex(text: str, notation: Notation) -> Iterator[tuple[str, tuple[Trait, ...]]]:
    clues = Clues()
    for part in re.sub(r"\$\s*(,|and|, and)\s*\$", "$\0$", text).split("\0"):
        stated = parse(part, notation=replace(notation, clues=clues))
        is_list = isinstance(stated, Logic) and stated.operator == "and"
        for condition in children(stated) if is_list else (stated,):
            match condition:
                case Chain((Name(name) as matrix, Number(0)), (">" | ">=" as sign,)) if (
                    matrix in clues.symmetric
                ):
                    yield name, (Trait("pd" if sign == ">" else "psd"),)
                case _:
                    name, traits = stated_sort(condition)
                    if Trait("integer") in traits:
                        raise InputError("This is not a sort.", f"List {name} under integers.")
                    below = clues.subscripts.get(name)
                    if (
                        below
                        and below.indices[0] in [*map(Name, "ijkt")]
                        and traits[0].name in TRAITS
                    ):
                        _require_alike(below.family, traits, names(below.indices[0]))
                        name, traits = below.family, (Trait("sequence"), *traits)
                    yield from [(name, traits)] if traits != (Trait("real"),) else []


def _read(text: str, notation: Notation) -> Iterator[tuple[str, tuple[Trait, ...]]]:
    if ":" not in text and re.search(LATEX_SPAN, text, re.DOTALL):
        yield from _in_latex(text, notation)
        return
    listed, colon, described = text.partition(":")
    if not (colon and listed.strip() and described.strip()):
        raise InputError("This is not a declaration.", _USAGE)
    traits = tuple(_trait(part, notation) for part in split_at_commas(described))
    for name in split_at_commas(listed):
        node = parse(name, notation=notation)
        if not isinstance(node, Name) or node.name in ("pi", "oo"):
            raise InputError(f"'{name}' is not a name.", _USAGE)
        yield node.name, traits


def _trait(text: str, notation: Notation) -> Trait:
    match = re.fullmatch(r"(\w+)\s*(?:\((.*)\))?", text, re.DOTALL)
    if match is None or match[1] not in TRAITS:
        word = match[1] if match else text
        raise InputError(f"'{word}' is not a trait.", suggest(word, TRAITS))
    given = split_at_commas(match[2] or "")
    _require_parameters(match[1], len(given))
    return Trait(match[1], tuple(parse(part, notation=notation) for part in given))


def _require_parameters(name: str, count: int) -> None:
    wanted = TRAITS[name]
    if count != len(wanted) and (count or name not in SHAPES):
        usage = f"{name}({', '.join(wanted)})" if wanted else name
        raise InputError(f"{name} cannot take {count} parameters.", f"Write {usage}.")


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


def require_compatible(name: str, declared: Declaration) -> None:
    if declared.is_sequence:
        _require_alike(name, declared.traits, {"i"})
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
