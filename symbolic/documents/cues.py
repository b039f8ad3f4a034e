"""What the words around a formula make of it: a hypothesis, a definition, a goal or a claim."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from symbolic.documents.nodes import is_term, kind_of
from symbolic.documents.sentences import Sentence, Statement
from symbolic.language.tree import APPLY, Name, Node, children, whole


class Role(Enum):
    INTRODUCED = auto()  # let, define, where
    SUPPOSED = auto()  # suppose, such that
    CASE = auto()  # if, when
    RANGED = auto()  # for all
    ASSERTED = auto()
    GOAL = auto()  # it suffices to show; it is no fact
    DENIED = auto()  # not, whether; it is no fact, and need not be true

    @property
    def is_given(self) -> bool:
        return self in (Role.INTRODUCED, Role.SUPPOSED, Role.CASE, Role.RANGED)


_CUES = {
    Role.INTRODUCED: (
        r"let(ting)?(?! (us|s)\b)|defin(e|es|ed|ing)|denot(e|es|ed|ing)|set(ting)?|choos(e|ing)"
        r"|choice|tak(e|ing)|pick(ing)?|put(ting)?|fix(ing)?|consider|where|with|here|introduce"
        r"|(function|objective)$|updates?|initiali[sz]\w+|substituting|plugging"
    ),
    Role.SUPPOSED: (
        r"suppos(e|ing)|assum(e|ing|ption)|such that|such|satisf(y|ying|ies)|given(?! by)|provided"
        r"|subject to|conditions?|constraints?|solv(e|es|ing)|equation|require[sd]?|for which"
    ),
    Role.CASE: (
        r"if|when(ever)?|once|case|as long as|unless|iff|either|or|otherwise|event|until|while"
    ),
    Role.RANGED: r"for( (all|any|every|each|some))?|exists?|at",
    Role.ASSERTED: (
        r"then|have|has|get|obtain|gives?|yields?|impl(y|ies)|thus|hence|so|therefore|follows"
        r"|holds?|see|not(e|ing|ice)|observe|since|because|using|uses?|used|find|conclude|deduce"
        r"|becomes|leads|know|recall|shows|proves|shown|fact|inequality|identity|compute"
    ),
    Role.GOAL: (
        r"(?<!can )(?<!easy to )(show|prove|verify|check|establish)|claim|want|need|suffices"
        r"|(will|shall) see|goal|remains|aim|enough|equivalent(ly)?|proving|showing"
        r"|would like|wish|our target|argue|sufficient that|(statement|problem|task) reduces to"
    ),
}
_CUE = re.compile("|".join(rf"\b(?P<{role.name}>{words})\b" for role, words in _CUES.items()))
_DENIAL = re.compile(
    r"\b(not|cannot|never|false(ly)?|wrong(ly)?|incorrect(ly)?|whether|fails?|tempt\w+|naive(ly)?"
    r"|contradict\w*|absurd|impossible|mod|modulo|mistake\w*|erroneous\w*|n t"
    r"|conjectur\w+|we ask)\b"
)
_WAIVED = re.compile(
    r"\b(unless|equality (holds |holding )?(if and only if|only (if|when)|iff?|when)"
    r"|(not|t|never|without|no longer) (assum|suppos|requir)\w+( that)?)$"
)
_REPHRASED_CASE = re.compile(r"\b(if|when(ever)?)\b(?!.*\bthen\b).*\b(i e|that is)( ,)?$")
_UNREAD_REASON = re.compile(
    r"\b(up to|characteristic two|(are|is) (\w+ )?(orthogonal|orthonormal|perpendicular)"
    r"|(first|second|leading|higher) order|ignoring|neglecting|at (the|a) (fixed point|optimum)"
    r"|(is|are|has|have) (an? )?(cente?red|zero mean|mean zero|binary)|(solutions?|roots?) of"
    r"|by symmetry|zero one|omitting|absorbing|sufficiently (large|small)|(large|small) enough"
    r"|eventually|roughly|for (large|small))\b"
)
_REASON_FOR_A_BOUND = re.compile(r"^ (since|because) [^$]*,|\bchoice of|\$ (large|small)\b")
_SUPPOSING_OR_CLAIMING = re.compile(
    r"\b(then|there|let|suppose|assume|if|any|all|every|choose|set|pick|take|fix|define|given)\b"
)
_OTHER_SENSE = re.compile(
    r"in (distribution|law)\b|up to (\w+ )?(const|log)|asymptotically$|(entry|element) ?wise"
)
_OTHER_CASE = re.compile(
    r"(\w+ ){,2}otherwise|else|conversely|if not|(\w+ ){,4}the (converse|(opposite|other|second"
    r"|remaining|general|reverse) (case|direction|implication))"
    r"|in (both|either|all|any) case|for (larger|smaller|the (remaining|other)) "
)
_DISPOSED_OF = re.compile(
    r"^(if|when)\b.*\b(done|trivial(ly)?|nothing to|obvious|immediate|(had|were) .*[wc]ould)\b"
)
_JOINS = frozenset({"and", ",", "also", "that", "as", "by"})
_JUSTIFYING = ("indeed", "to see", "to prove", "to show", "to verify", "this is because")
# How many words may stand between a cue and the formula that it governs.
_REACH = {Role.INTRODUCED: 9, Role.SUPPOSED: 9, Role.CASE: 4, Role.RANGED: 5}


def roles(sentence: Sentence) -> Iterator[Role]:
    """The role of each statement."""
    role, said = Role.ASSERTED, ""
    is_goal = False
    for statement in sentence.statements:
        text = " ".join(statement.before)
        said += f" {text}"
        cues = list(_CUE.finditer(text))
        is_goal |= any(cue.lastgroup == Role.GOAL.name for cue in cues)
        if cues:
            role = _governed(cues[-1], statement, text)
            is_relative = cues[-1][0].startswith(("such", "satisf", "for which"))
            is_relative |= said.startswith(" there") and said.endswith(" with")
            if is_relative and _concludes(said):
                role = Role.ASSERTED
        elif not _carries_on(role, statement):
            role = Role.ASSERTED
        role = Role.CASE if _REPHRASED_CASE.search(said) else role
        is_loose = text.endswith("probability that")
        is_loose |= bool(
            statement.clause.relations and _OTHER_SENSE.match(" ".join(statement.after))
        )
        if (role.is_given and _WAIVED.search(text)) or is_loose or _is_alternative(statement):
            role = Role.DENIED
        if statement.clause.is_beside and role is Role.ASSERTED and _is_qualifier(statement):
            yield Role.RANGED
        elif role.is_given:
            yield Role.CASE if "implies" in statement.after[:1] else role
        elif (
            role is Role.DENIED
            or _DENIAL.search(said)
            or _DENIAL.search(" ".join(statement.after[:6]))
        ):
            yield Role.DENIED
        elif statement.after[:1] in (("implies",), ("iff",), ("if",)) and statement.inline:
            yield Role.CASE
        else:
            yield Role.GOAL if is_goal or statement.after[:1] == ("iff",) else role


def _is_alternative(statement: Statement) -> bool:
    """As each of "x > 1 or y > 1"."""
    return ("or",) in (statement.before, statement.after) and bool(statement.clause.relations)


def _concludes(said: str) -> bool:
    """Whether "such that" or "satisfies" leads to what is claimed, and not to what is supposed."""
    marks = _SUPPOSING_OR_CLAIMING.findall(said)
    return not marks or marks[-1] in ("then", "there") or _is_main_verb(said)


def _is_main_verb(said: str) -> bool:
    """As in "for any x, f satisfies"."""
    is_supposed = re.search(r"\b(suppose|assume|if|let)\b", said)
    return not is_supposed and bool(re.search(r",[^,]*(?<!that) satisf(y|ies)\b[^,]*$", said))


def _governed(cue: re.Match[str], statement: Statement, text: str) -> Role:
    role, between = Role[cue.lastgroup or ""], text[cue.end() :].split()
    reach = _REACH.get(role, len(between))
    if cue[0] in ("where", "with", "here", "at", "or", "equation", "set", "such"):
        reach = 0 if cue[0] != "where" else 3
    if cue[0] in ("function", "objective"):
        is_applied = kind_of(statement.sides[0].tree or Name("")) == APPLY
        reach = (
            0
            if is_applied and [sign.text for sign in statement.clause.relations][:1] == ["="]
            else -1
        )
    if role is Role.RANGED and not statement.inline and not statement.clause.is_beside:
        reach = -1
    if role is Role.INTRODUCED and re.match("be (an )?a(ny|rbitrary)", " ".join(statement.after)):
        role = Role.RANGED
    is_cut = "," in between and not cue[0].startswith(("defin", "assum", "suppos"))
    return role if len(between) <= reach and not (is_cut and role.is_given) else Role.ASSERTED


def _carries_on(role: Role, statement: Statement) -> bool:
    """Whether the cue of the statement before governs this one too."""
    words = statement.before
    opens_display = not statement.inline and statement.clause.words == () and words != ("and",)
    if role in (Role.CASE, Role.RANGED) and (opens_display or words == (",",)):
        return statement.inline and _is_qualifier(statement)
    if words[-1:] in ((",",), (":",)) and opens_display:
        return False
    return len(words) <= 9 and ("," not in words or "and" in words or set(words) <= _JOINS)


def _is_qualifier(statement: Statement) -> bool:
    """As x > 0 or i = 1, ..., n: short, and set beside what it qualifies."""
    signs = {sign.text for sign in statement.clause.relations}
    sizes = [len(side.groups) for side in statement.sides]
    has_name = any(side.tree is not None and is_term(side.tree) for side in statement.sides[:2])
    is_short = has_name and sum(sizes) < 3 * len(sizes)
    return statement.clause.enumerates or r"\in" in signs or (is_short and "=" not in signs)


def justifies(sentence: Sentence) -> bool:
    """Whether it goes on to prove what was just stated."""
    return " ".join(sentence.words[:3]).startswith(_JUSTIFYING)


def has_unread_reason(sentence: Sentence, step: Node | None) -> bool:
    """Whether its words may make the step true, although it is false as it stands."""
    words = " ".join(sentence.words)
    # What is set to zero explains much, but not the gradient that is then written out.
    sides = children(step) if step else (whole(0),)
    is_zeroed = "to zero" in words and (kind_of(sides[0]) != "grad" or whole(0) in sides)
    is_bound = getattr(step, "operators", ("==",)) != ("==",)
    if is_bound and _REASON_FOR_A_BOUND.search(sentence.text):
        return True
    return is_zeroed or bool(_UNREAD_REASON.search(words))


def opens_another_case(sentence: Sentence) -> bool:
    return "otherwise" in sentence.words[:3] or bool(_OTHER_CASE.match(" ".join(sentence.words)))


def is_conditional(sentence: Sentence) -> bool:
    """As "If it errs, set w = ..." is, and "If we set w = ..." is not."""
    return sentence.words[:1] in (["if"], ["when"], ["whenever"]) and sentence.words[1:2] != ["we"]


def opens_a_part(sentence: Sentence) -> bool:
    """As "(ii)" and "Case 2" do."""
    return sentence.words[:1] in (["i"], ["ii"], ["iii"], ["iv"], ["b"], ["c"], ["case"])


def ends_its_case(sentence: Sentence) -> bool:
    words = set(sentence.words)
    is_absurd = any(re.match("contradict|impossible|absurd", word) for word in words)
    is_absurd &= words.isdisjoint({"suppose", "assume", "by", "proof", "prove"})
    return is_absurd or bool(_DISPOSED_OF.search(" ".join(sentence.words)))
