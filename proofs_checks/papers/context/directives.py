"""The author's `% phicurve:` comments."""

import re
from collections.abc import Iterator

from proofs_checks.papers.tasks import Given
from symbolic.core.errors import InputError, suggest
from symbolic.documents.nodes import head, trait
from symbolic.language.declarations import read_declarations
from symbolic.language.parser import Notation, parse
from symbolic.language.tree import (
    INDEX,
    Chain,
    Logic,
    Name,
    Node,
    call,
    children,
    is_condition,
    names,
    quantified,
    transform,
    whole,
)

SETTINGS = ("model", "ignore", "complete")
_WORDS = ("assume", "declare", "let", *SETTINGS)
_SUBSCRIPT = re.compile(r"(.+)_([A-Za-z]|[0-9]+)")


def split_directive(text: str) -> tuple[str, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    if word not in _WORDS:
        raise InputError(f"'{word[:20]}' is not a comment of phicurve's.", suggest(word, _WORDS))
    return word, rest


def givens_of(word: str, text: str, *, in_model: bool) -> Iterator[Given]:
    """What `assume`, `declare` or `let` says, in the terms in which formulas are read."""

    def indexed(node: Node) -> Node:
        found = isinstance(node, Name) and not in_model and _SUBSCRIPT.fullmatch(node.name)
        if not found:
            return node
        index = whole(int(found[2])) if found[2].isdigit() else Name(found[2])
        return call(INDEX, Name(found[1]), index)

    if word == "declare":
        for name, declared in read_declarations([text]).items():
            subject = indexed(Name(name))
            subject = call(INDEX, subject, Name("i")) if declared.is_sequence else subject
            yield from (Given(trait(subject, t.name, *t.parameters)) for t in declared.traits)
        return
    applied = re.findall(r"\b([A-Za-z]|ell|phi)\(", text) + re.findall(r"^(\w+)\(.*\)\s*=", text)
    functions = frozenset(() if in_model else applied)
    tree, ranges = quantified(
        transform(parse(text, notation=Notation(functions=functions)), indexed)
    )
    if not is_condition(tree):
        raise InputError(f"{word} needs a relation.", f"Write, say, {word} x = 1.")
    if word == "let":
        if not (isinstance(tree, Chain) and tree.operators == ("==",) and head(tree.operands[0])):
            raise InputError("let needs a name and its value.", "Write, say, let eta = 1/L.")
        variables = (part.name for part in children(tree.operands[0])[1:] if isinstance(part, Name))
        yield Given(tree, tuple(variables), defines=True)
        return
    generic = tuple(
        min(names(stated), key=lambda name: (name.isupper(), name)) for stated in ranges
    )
    is_joint = isinstance(tree, Logic) and tree.operator == "and"
    for part in children(tree) if is_joint else (tree,):
        yield from (Given(link, generic) for link in _links(part))


def _links(tree: Node) -> list[Node]:
    if not isinstance(tree, Chain):
        return [tree]
    return [Chain(tree.operands[i : i + 2], (sign,)) for i, sign in enumerate(tree.operators)]
