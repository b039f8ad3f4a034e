r"""What "x \in R^d" and "A is symmetric" say of a name."""

import re
from collections.abc import Iterator

from symbolic.core.errors import InputError
from symbolic.documents.habits import Habits
from symbolic.documents.nodes import head, is_term, kind_of
from symbolic.documents.sentences import Sentence, Side, Statement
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
    Power,
    call,
    join,
    whole,
)

TRAIT = "is"  # the call of a term and its trait, such as vector(d)
COMPLEX = "complex"

_REALS = r"(?:\\math(?:bb|bf)\{? ?R\}?|R|\\Re)"
_ADJECTIVES = {
    "psd": r"psd|positive semi ?definite|p \. s \. d|covariance matrix",
    "pd": r"positive definite|spd",
    "symmetric": r"(?<!skew )(?<!anti )symmetric(?! (random|distribution|around|about))|hermitian",
    "orthogonal": r"orthogonal matri|(?<=square )orthonormal",
    "projection": r"orthogonal project",
    "diagonal": r"diagonal matri",
    "invertible": r"invertible|non ?singular",
    "matrix": r"matri(x|ces)|operators?\b",
    "vector": r"\b(eigen)?vectors?\b(?! space)",
    "integer": r"integers?|natural numbers?",
    "scalar": r"scalars?|constants?|real numbers?|reals|step ?size|learning rate",
    COMPLEX: r"complex (numbers?|scalars?|vectors?|matri|valued)",
    "random": r"random",
    "rademacher": r"rademacher (random )?variable|rademacher$",
    "convex": r"(?<!quasi )(?<!non )\bconvex(?! (set|sub|hull|body|comb|cone|dom|conj))",
}
_SIGNS = {
    r"non ?negative(?! definite)": ">=",
    r"(?<!non )\bpositive(?! (semi|definite))|step ?size|learning rate": ">",
}
_CLASSES = {"smooth": "smooth", "lipschitz": "lipschitz", "strongly convex": "strongly_convex"}
_ENDS_A_DESCRIPTION = re.compile(r"\b(of|with|in|on|for|if|that|such|then|whose|to|from|when|by)\b")


def trait(subject: Node, name: str, *parameters: Node) -> Call:
    return call(TRAIT, subject, Call(name, parameters))


def stated(sentence: Sentence, position: int) -> Iterator[Node]:
    """The traits and ranges that one statement, and the words beside it, give."""
    statement = sentence.statements[position]
    signs = [sign.text for sign in statement.clause.relations]
    trees = [side.tree for side in (statement.sides[0], *statement.others)]
    for subject in (tree for tree in trees if tree is not None):
        if signs == [r"\in"]:
            yield from _member(subject, statement.sides[1].groups, sentence.habits)
        elif signs == [r"\sim"] and is_term(subject):
            yield from _law(subject, statement.sides[1])
        if is_term(subject) and statement.inline and signs in ([], [r"\in"], [r"\to"], [">"]):
            yield from _described(subject, sentence.statements, position)


def _value(tokens: Tokens, habits: Habits) -> Node | None:
    try:
        return read_side(tokens, habits)[0]
    except InputError:
        return None


def _member(subject: Node, tokens: Tokens, habits: Habits) -> Iterator[Node]:
    while len(tokens) == 1 and tokens[0].text == "{":
        tokens = tokens[0].inside
    text, zero = typed(tokens), whole(0)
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
    elif re.match(rf"\{{?{_REALS}\}}?(_\+)?\^", text) and tokens[-2].text == "^":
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
        if known and ends[-1] is not None and is_term(subject):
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


def _law(subject: Node, law: Side) -> Iterator[Node]:
    yield trait(subject, "random")
    tree = law.tree
    if isinstance(tree, Call) and kind_of(tree) == APPLY:
        name, parameters = head(tree), tree.arguments[1:]
        if name in ("N", "N_cal", "Normal") and len(parameters) == 2:
            yield trait(subject, "normal", *parameters)
        elif name in ("Ber", "Bern", "Bernoulli") and len(parameters) == 1:
            yield trait(subject, "bernoulli", *parameters)


def _described(subject: Node, statements: list[Statement], position: int) -> Iterator[Node]:
    """As "a unit vector $u$", "$A$ and $B$ be symmetric" or "$f$ is convex and $L$-smooth"."""
    first = last = position
    while (
        first
        and statements[first].before in (("and",), (",",), (":",))
        and _is_name(statements[first - 1])
    ):
        first -= 1
    while last + 1 < len(statements) and statements[last].after in (("and",), (",",), (":",)):
        if not _is_name(statements[last + 1]) and statements[last].after != (":",):
            break
        last += 1
    before = _ENDS_A_DESCRIPTION.split(" ".join(statements[first].before[-4:]))[-1]
    said = before.rpartition(",")[2]
    after = statements[last].after
    if after[:1] in (("be",), ("is",), ("are",)):
        text = " ".join(after)
        while (
            last + 1 < len(statements) and not _ENDS_A_DESCRIPTION.search(text) and len(text) < 60
        ):
            last += 1
            constant, words = statements[last].sides[0].tree, " ".join(statements[last].after)
            name = next((c for start, c in _CLASSES.items() if words.startswith(start)), None)
            if (
                name is None
                or constant is None
                or re.search("not|gradient|respect|norm", text + words)
            ):
                break
            yield trait(subject, name, constant)
            text += " " + words.replace("strongly convex", "")
        said += " , " + _ENDS_A_DESCRIPTION.split(text)[0]
    if re.search(r"\b(not|no|or)\b", said):
        return
    yield from (
        trait(subject, name) for name, words in _ADJECTIVES.items() if re.search(words, said)
    )
    if re.search(r"unit (eigen)?vector", said):
        yield Chain((call("norm", subject), whole(1)), ("==",))
    if re.search(_ADJECTIVES["rademacher"], said):
        yield Chain((Power(subject, whole(2)), whole(1)), ("==",))
    if re.search(r"idempotent|projection matri|\ba projection\W*$", said):
        yield Chain((join("*", subject, subject), subject), ("==",))
    if not re.search("matri|vector|function|operator|kernel", said):
        sign = next((sign for words, sign in _SIGNS.items() if re.search(words, said)), None)
        yield from [Chain((subject, whole(0)), (sign,))] if sign else ()


def _is_name(statement: Statement) -> bool:
    tree = statement.sides[0].tree
    return not statement.clause.relations and tree is not None and is_term(tree)
