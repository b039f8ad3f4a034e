"""For which values of its letters a sentence speaks: all, those of a range, or only some."""

import re
from collections.abc import Iterator

from symbolic.documents.cues import Role, roles
from symbolic.documents.nodes import free, kind_of
from symbolic.documents.sentences import Sentence
from symbolic.documents.tidying import COMPARISONS
from symbolic.documents.traits import stated
from symbolic.language.tree import APPLY, INDEX, Chain, Name, Node, children, walk

INDEX_LETTER = re.compile(r"[i-nr-t]|tau|ell")


def quantified_in(sentence: Sentence) -> dict[str, bool]:
    """The names that follow "for all" in a sentence, and whether each may be anything."""
    found: dict[str, bool] = {}
    is_open = False
    for statement in sentence.statements:
        words = " ".join(statement.before)
        is_open = bool(re.search(r"\b(all|any|every|each)( \w+)?$", words)) or (
            is_open and words in (",", "and")
        )
        signs = statement.clause.relations
        subjects = statement.sides[1:2] if len(signs) == 2 else statement.sides[:1]
        for side in (*subjects, *statement.others) if is_open else ():
            if isinstance(side.tree, Name):
                is_space = any("R" in token.text for token in statement.sides[-1].tokens)
                is_space &= not any(token.text in "+>" for token in statement.sides[-1].tokens)
                is_index = bool(INDEX_LETTER.fullmatch(side.tree.name))
                found[side.tree.name] = (
                    not signs or is_index or (signs[0].text == r"\in" and is_space)
                )
        if re.fullmatch("with|such that|satisfying", words):
            limited = (name for side in statement.sides if side.tree for name in free(side.tree))
            found |= {n: False for n in limited if n in found and not INDEX_LETTER.fullmatch(n)}
    return found


def generic_names(tree: Node, quantified: dict[str, bool]) -> tuple[str, ...]:
    """Those that may be anything, and that an index or an argument fixes."""
    places = {
        name
        for part in walk(tree)
        if kind_of(part) in (INDEX, APPLY, "grad")
        for place in children(part)[1:]
        for name in free(place)
    }
    return tuple(sorted(name for name in places & free(tree) if quantified.get(name)))


def ranges_in(sentence: Sentence) -> Iterator[Chain]:
    """The inequalities that follow "for" or "if"."""
    for position, role in enumerate(roles(sentence)):
        if role not in (Role.RANGED, Role.CASE):
            continue
        statement = sentence.statements[position]
        trees, found = [side.tree for side in statement.sides], list(stated(sentence, position))
        for left, sign, right in zip(trees, statement.clause.relations, trees[1:], strict=False):
            if left and right and sign.text in COMPARISONS:
                found.append(Chain((left, right), (COMPARISONS[sign.text],)))
        yield from (t for t in found if isinstance(t, Chain) and t.operators[0][0] in "<>")


def particular_in(sentence: Sentence) -> frozenset[str]:
    """The names after "for some" or "there is", which no sum or supremum may move."""
    return frozenset(
        side.tree.name
        for statement in sentence.statements
        if re.search(
            r"\b(some|exists?|there is|at the point)( \w+){,2}$", " ".join(statement.before)
        )
        for side in statement.sides[len(statement.sides) == 3 :][:1]
        if isinstance(side.tree, Name)
    )


def is_sure(sentence: Sentence) -> bool:
    unsure = r"with (\w+ )?probability(?! one)|\bw \.? ?h \.? ?p\b|\bon (the|this|that) event"
    return not re.search(unsure, " ".join(sentence.words))
