"""For which values of its letters a sentence speaks: all, those of a range, or only some."""

import re
from collections.abc import Iterator

from symbolic.documents.cues import Role, roles
from symbolic.documents.nodes import free, kind_of
from symbolic.documents.sentences import Sentence, Statement
from symbolic.documents.tidying import COMPARISONS, typed
from symbolic.documents.traits import is_whole_space, listed, stated
from symbolic.language.tree import APPLY, INDEX, Chain, Name, Node, children, walk

INDEX_LETTER = re.compile(r"[i-nr-t]|tau|ell")
_LIMITING = ("with", "such that", "satisfying")
_LIMITING_ROLES = (Role.RANGED, Role.CASE)
_UNSURE = re.compile(
    r"with (\w+ )?probability(?! one)|\bw \.? ?h \.? ?p\b|\bon (the|this|that) event"
    r"|\bcondition(ed|al|ally) on|\bw p\b|\b(on|under) (\w+ ){,3}event\b"
    r"|(^ |, )(on|under) \$(\\math\w+)?[{ ]*[EGA]\b"
)
_NOT_ALL = re.compile(
    r"\b(some|exists?|there is|at the point|at least one|for a fixed)( \w+){,2}$"
    r"|\b(sub ?optimal|active|bad|good|misclassified|eliminated|surviving) \w+$"
    r"|\b(even|odd|large|small|many|most|almost (all|every))( enough)?$"
)
_NARROWING = re.compile(
    r"(in(?! the domain)|close|near|consistent|after|before|up to|that|which|whose|outside|within) "
)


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
        if words in _LIMITING:
            limited = (name for side in statement.sides if side.tree for name in free(side.tree))
            found |= {n: False for n in limited if n in found and not INDEX_LETTER.fullmatch(n)}
    particular = particular_in(sentence)
    return {name: is_free and name not in particular for name, is_free in found.items()}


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
        found += listed(sentence, position)
        for left, sign, right in zip(trees, statement.clause.relations, trees[1:], strict=False):
            if left and right and sign.text in COMPARISONS:
                found.append(Chain((left, right), (COMPARISONS[sign.text],)))
        yield from (t for t in found if isinstance(t, Chain) and t.operators[0][0] in "<>")


def sets_in(
    sentence: Sentence, limiting: tuple[Role, ...] = _LIMITING_ROLES
) -> Iterator[tuple[str, str]]:
    r"""Each name that a "for" or an "if" limits, with the LaTeX of that, as "i \in S"."""
    quantified = quantified_in(sentence)
    for position, role in enumerate(roles(sentence)):
        statement = sentence.statements[position]
        signs, sides = statement.clause.relations, statement.sides
        subject = sides[len(sides) == 3].tree
        if not signs or subject is None or len(free(subject)) != 1:
            continue
        (name,) = free(subject)
        is_added = name in quantified and " ".join(statement.before) in _LIMITING
        said = list(stated(sentence, position))
        is_space = bool(said) and not any(isinstance(tree, Chain) for tree in said)
        is_space &= is_whole_space(sides[-1].groups) or signs[0].text == r"\sim"
        rest = (
            token for s, side in zip(signs, sides[1:], strict=True) for token in (s, *side.groups)
        )
        text = typed((*sides[0].groups, *rest))
        text += rf",\dots,{typed(statement.clause.last)}" * statement.clause.enumerates
        is_start = INDEX_LETTER.fullmatch(name) and re.search(
            r"(\\ge ?[01]|>0|\{N\}|=[01],.*dots)$", text
        )
        if (role in limiting or is_added) and not (is_space or is_start):
            yield name, text
            for other in statement.others:  # the i of "i, j \in S"
                if isinstance(other.tree, Name):
                    yield (
                        other.tree.name,
                        text.replace(typed(sides[0].groups), typed(other.groups), 1),
                    )


def members_in(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """The same for names that "let" puts in a set, where they stay for the sentences after."""
    return ((n, text) for n, text in sets_in(sentence, (Role.INTRODUCED,)) if r"\in" in text)


def particular_in(sentence: Sentence) -> frozenset[str]:
    """The names that no sum or supremum may move, as after "for some" or "for even"."""
    statements = sentence.statements
    if re.search(r"\b(eventually|infinitely often)\b", sentence.text):
        names = (name for s in statements if (tree := s.sides[0].tree) for name in free(tree))
        return frozenset(filter(INDEX_LETTER.fullmatch, names))
    # In "for each h, with high probability", the event is another for each h.
    chance = next((i for i, s in enumerate(statements) if _UNSURE.search(" ".join(s.before))), 0)
    return frozenset(
        side.tree.name
        for position, statement in enumerate(statements)
        if position < chance or _is_singled_out(statement)
        for side in statement.sides[len(statement.sides) == 3 :][:1]
        if isinstance(side.tree, Name)
    )


def chosen_in(sentence: Sentence) -> set[str]:
    """The indices that stay at one value in the sentences after, as in "let i be the best"."""
    found = re.findall(r"\blet \$(\w)\$ (?:be|denote) the\b", sentence.text)
    return set(filter(INDEX_LETTER.fullmatch, found))


def _is_singled_out(statement: Statement) -> bool:
    before, after = " ".join(statement.before), " ".join(statement.after)
    is_chosen = re.search(r"\b(let|fix|choose|pick|take)( an?( \w+)?)?$", before) and re.match(
        r"(be (\w+ ){,4})?(such that|with|satisfy(ing)?|for which)$", after
    )
    is_late = re.match(r"(is )?(sufficiently (large|small)|(large|small) enough)", after)
    is_narrowed = re.search(r"\b(all|any|every|each)( \w+)?$", before) and _NARROWING.match(after)
    is_late = is_late or is_narrowed
    return bool(statement.clause.skips or is_chosen or is_late or _NOT_ALL.search(before))


def is_sure(sentence: Sentence) -> bool:
    return not (_UNSURE.search(" ".join(sentence.words)) or _UNSURE.search(sentence.text))
