r"""What "x \in R^d" and "X \sim N(0, 1)" say of a name."""

import re
from collections.abc import Iterator

from symbolic.core.errors import InputError
from symbolic.documents.descriptions import described
from symbolic.documents.habits import Habits
from symbolic.documents.nodes import COMPLEX, free, head, is_term, kind_of, trait
from symbolic.documents.sentences import Sentence, Side
from symbolic.documents.terms import read_side
from symbolic.documents.tidying import typed
from symbolic.language.latex.tokens import Tokens, split
from symbolic.language.tree import (
    APPLY,
    Call,
    Chain,
    Logic,
    Name,
    Negate,
    Node,
    whole,
)

_REALS = r"(?:\\math(?:bb|bf)\{? ?R\}?|R|\\Re)"
# A law would be taken as exact and unconditional, and the terms of a sequence as independent.
_HEDGED = re.compile(
    r"\b(not (\w+ ){,2}independent|dependent|correlated|conditional|asymptotic|truncated|null)"
)
_SPHERE = r"\{?\\math(?:bb|cal|bf)\{? ?S\}*(?=(_\{?\++\}?)?\^)"


def stated(sentence: Sentence, position: int) -> Iterator[Node]:
    """The traits and ranges that one statement, and the words beside it, give."""
    statement = sentence.statements[position]
    signs = [sign.text for sign in statement.clause.relations]
    trees = [side.tree for side in (statement.sides[0], *statement.others)]
    for subject in (tree for tree in trees if tree is not None):
        if signs == [r"\in"]:
            yield from _member(subject, statement.sides[1].groups, sentence.habits)
        elif signs == [r"\sim"] and is_term(subject):
            yield from _law(subject, statement.sides[1], sentence)
        if is_term(subject) and statement.inline and signs in ([], [r"\in"], [r"\to"], [">"]):
            yield from described(subject, sentence.statements, position)


def is_whole_space(tokens: Tokens) -> bool:
    return bool(re.match(rf"\{{*({_REALS}|\\mathbb\{{? ?[ZC])", typed(tokens)))


def listed(sentence: Sentence, position: int) -> Iterator[Chain]:
    """The bounds of "i = 1, ..., n". A list that ends in a number may count down."""
    statement = sentence.statements[position]
    if not statement.clause.enumerates:
        return
    index, first = (side.tree for side in statement.sides[-2:])
    last = (
        None
        if "dots" in typed(statement.clause.last)
        else _value(statement.clause.last, sentence.habits)
    )
    if first and last and free(first) and not free(last):
        first, last = last, first
    yield from (Chain((a, b), ("<=",)) for a, b in ((first, index), (index, last)) if a and b)


def _value(tokens: Tokens, habits: Habits) -> Node | None:
    try:
        return read_side(tokens, habits)[0]
    except InputError:
        return None


def _member(subject: Node, tokens: Tokens, habits: Habits) -> Iterator[Node]:
    while len(tokens) == 1 and tokens[0].text == "{":
        tokens = tokens[0].inside
    text, zero = typed(tokens), whole(0)
    space = habits.spaces.get(text) or (habits.whole or habits).spaces.get(text)
    if space and re.search(r"\^\{?[dnp]\}?$", typed(space)) and isinstance(subject, Name):
        yield trait(subject, "vector")
    if len(tokens) == 1 and tokens[0].text in ("(", "[", r"\{"):
        ends = [_value(part, habits) for part in split(tokens[0].inside, ",")]
        yield from _between(subject, tokens[0].text + tokens[0].closing, ends, text)
    elif not is_term(subject):
        return
    elif re.match(r"\{?\\mathbb\{? ?[NZ]", text) and not re.search(
        r"\^\{?[a-z0-9]|/|_[pqn2]", text
    ):
        yield trait(subject, "integer")
        if "N" in text or "+" in text:
            yield Chain((subject, zero), (">=",))
    elif re.match(r"\{?\\mathbb\{? ?C", text):
        yield trait(subject, COMPLEX)
    elif re.fullmatch(rf"\{{?{_REALS}\}}?([_^]\{{?(\+|\+\+|>0|\\ge ?0)\}}?)?", text):
        yield trait(subject, "scalar")
        if re.search(r"[_^]", text):
            yield Chain((subject, zero), (">" if "++" in text or ">" in text else ">=",))
    elif re.match(_SPHERE, text) and head(subject)[:1].isupper() and "-" not in text:
        yield trait(subject, "psd" if "+" in text else "symmetric")
    elif re.match(_SPHERE, text):
        yield trait(subject, "vector")
    elif re.fullmatch(r"(\\math\w+)?\{? ?S?O\}?\([a-z]\)", text) and head(subject)[:1].isupper():
        yield trait(subject, "orthogonal")
    elif (
        re.match(rf"(\{{?{_REALS}\}}?(_\+)?|\[.*\]|\\\{{.*\\\}})\^", text)
        and tokens[-2].text == "^"
    ):
        power = tokens[-1].inside or tokens[-1:]
        sizes = [_value(part, habits) for part in split(power, r"\times")]
        known = [size for size in sizes if size is not None]
        if len(sizes) == len(known) <= 2:
            is_column = len(known) == 1 or known[1] == whole(1)
            yield trait(subject, *(("vector", known[0]) if is_column else ("matrix", *known)))  # type: ignore[arg-type]


def _between(subject: Node, brackets: str, ends: list[Node | None], text: str) -> Iterator[Node]:
    known = [end for end in ends if end is not None]
    if text in (r"\{\pm1\}", r"\{-1,+1\}"):
        known = [Negate(whole(1)), whole(1)]
        ends = [*known]
    if (brackets == "[]" and len(ends) == 1) or (brackets == r"\{\}" and r"\dots" in text):
        is_grid = len(ends) > 1 and re.search(r"[/.]|frac|\^\{-|-1,", text)  # or it counts down
        if known and ends[-1] is not None and is_term(subject) and not is_grid:
            yield trait(subject, "integer")
            yield Chain((known[0] if len(ends) > 1 else whole(1), subject), ("<=",))
            yield Chain((subject, known[-1]), ("<=",))
    elif len(known) == len(ends) == 2 and brackets == r"\{\}":
        if re.fullmatch(r"\\\{[-+0-9,]+\\\}|.*pm.*", text):
            yield Logic("or", tuple(Chain((subject, end), ("==",)) for end in known))
    elif len(known) == len(ends) == 2:
        if known[0] != Negate(Name("oo")):
            yield Chain((known[0], subject), ("<=" if brackets[0] == "[" else "<",))
        if known[1] != Name("oo"):
            yield Chain((subject, known[1]), ("<=" if brackets[1] == "]" else "<",))


def _law(subject: Node, law: Side, sentence: Sentence) -> Iterator[Node]:
    yield trait(subject, "random")
    tree = law.tree
    if isinstance(tree, Call) and kind_of(tree) == APPLY and not _HEDGED.search(sentence.text):
        name, parameters = head(tree), tree.arguments[1:]
        if name in ("N", "N_cal", "Normal") and len(parameters) == 2:
            yield trait(subject, "normal", *parameters)
        elif name in ("Ber", "Bern", "Bernoulli") and len(parameters) == 1:
            yield trait(subject, "bernoulli", *parameters)
