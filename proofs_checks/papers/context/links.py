"""The steps of one statement, and what each of them is: a definition, a hypothesis or a claim."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from proofs_checks.papers.canonical import key, summands
from proofs_checks.papers.context.facts import Fact
from proofs_checks.papers.context.quantifiers import INDEX_LETTER, generic_names
from proofs_checks.papers.results import Status
from proofs_checks.papers.tasks import Given, Shape
from symbolic.documents.cues import Role
from symbolic.documents.letters import RATE
from symbolic.documents.nodes import free, head, is_term, kind_of, operands, shown, trait
from symbolic.documents.sentences import Side, Statement
from symbolic.documents.tidying import COMPARISONS, DEFINED_BY, DEFINES, LOOSE, ORDERS_OF_MATRICES
from symbolic.language.latex.tokens import Token
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Chain,
    Name,
    Node,
    Number,
    call,
    children,
    walk,
    whole,
)

_UP_TO_A_CONSTANT = {r"\lesssim": 1, r"\gtrsim": -1}


@dataclass(eq=False)
class Link:
    """A step as it was read. `status` is set where there is nothing to judge.

    `facts` are those in sight, `cited` the labels that its sentence refers to.
    """

    number: int
    chain: int
    sign: Token
    left: Side
    right: Side
    inline: bool
    role: Role
    status: Status | None = None
    detail: str = ""
    is_reason: bool = False
    has_unread_reason: bool = False
    chain_sides: tuple[str, ...] = ()
    facts: list[Fact] = field(default_factory=list)
    cited: tuple[str, ...] = ()
    proving: tuple[object, ...] = ()
    settings: dict[str, str] = field(default_factory=dict)
    hints: dict[str, Shape] = field(default_factory=dict)

    @property
    def tree(self) -> Chain | None:
        """None unless it is a relation that a claim can state."""
        left, right = self.left.tree, self.right.tree
        if left is None or right is None:
            return None
        if self.sign.text in _UP_TO_A_CONSTANT:
            low, high = (left, right)[:: _UP_TO_A_CONSTANT[self.sign.text]]
            return Chain((low, call(RATE, Name("O"), high)), ("<=",))
        if self.sign.text not in COMPARISONS:
            return None
        return Chain((left, right), (COMPARISONS[self.sign.text],))

    @property
    def read_as(self) -> str | None:
        if self.left.tree is None or self.right.tree is None:
            return None
        sign = COMPARISONS.get(self.sign.text, self.sign.text)
        return f"{shown(self.left.tree)} {sign} {shown(self.right.tree)}"

    @property
    def hides_a_constant(self) -> bool:
        return self.tree is not None and any(kind_of(part) == RATE for part in walk(self.tree))

    def settle(self, status: Status, detail: str) -> None:
        if self.status is None:
            self.status, self.detail = status, detail


def pairs(statement: Statement) -> Iterator[tuple[Side, Token, Side]]:
    """The relations that are steps: all of a display's, and the comparisons in the text."""
    sides = statement.sides
    for left, sign, right in zip(sides, statement.clause.relations, sides[1:], strict=False):
        if not statement.inline or (
            sign.text in (*COMPARISONS, *LOOSE) and left.tokens and right.tokens
        ):
            yield left, sign, right


def _settle_by_form(link: Link, statement: Statement) -> None:
    """Give a status to a step that no claim can state."""
    sign = link.sign.text
    for place, side in (("left", link.left), ("right", link.right)):
        if side.tree is None:
            link.settle(Status.UNREAD, f"The {place} side was not read: {side.fault}")
    if statement.clause.enumerates and link.right is statement.sides[-1]:
        link.settle(Status.DEFINITION, "It lists values.")
    elif link.role.is_given and (sign not in COMPARISONS or link.hides_a_constant):
        link.settle(Status.DEFINITION, "It is a hypothesis.")
    elif link.tree is None:
        link.settle(Status.OPEN, f"A step with {sign} is not judged.")


def givens_of(
    link: Link, statement: Statement, seen: Container[str] | None, quantified: dict[str, bool]
) -> list[Given]:
    """Give the step the status that needs no judging, and say what it makes known.

    An equation for a name that is not among the `seen` defines it.
    """
    is_first = link.left is statement.sides[0]
    if "ignore" in link.settings:
        link.settle(Status.OPEN, "A comment asks that it be ignored.")
    _settle_by_form(link, statement)
    tree = link.tree
    if tree is None or link.status is not None or link.hides_a_constant:
        return []
    is_new = seen is not None and head(tree.operands[0]) not in seen
    if defined := _definition(link, is_first=is_first, is_new=is_new):
        link.settle(Status.DEFINITION, f"It defines {head(children(defined.tree)[0])}.")
        link.role = link.role if link.role.is_given else Role.INTRODUCED
        return [defined]
    computes = not is_first and (link.role is Role.INTRODUCED or not statement.inline)
    if link.role.is_given and computes and statement.clause.relations[0].text in ("=", DEFINES):
        link.role = Role.ASSERTED
    elif link.role.is_given or link.sign.text in (DEFINES, DEFINED_BY):
        link.settle(Status.DEFINITION, "It is a hypothesis.")
    first, second = tree.operands
    is_set = link.role is Role.INTRODUCED and tree.operators == ("==",)
    if is_set and isinstance(first, Name) and first in operands(second):
        return []  # an update, and no equation
    subjects = [tree.operands[0], *(o.tree for o in statement.others if o.tree and is_first)]
    trees = [Chain((subject, tree.operands[1]), tree.operators) for subject in subjects]
    if link.sign.text in ORDERS_OF_MATRICES:
        return [Given(found) for each in trees for found in _of_order(each)]
    return [Given(each, generic_names(each, quantified)) for each in trees]


def _of_order(tree: Chain) -> list[Node]:
    """A matrix that is above 0 is psd."""
    (sign,) = tree.operators
    low, high = tree.operands[:: 1 if sign[0] == "<" else -1]
    if low == whole(0) and head(high):
        return [trait(high, "psd" if "=" in sign else "pd")]
    return [
        *(trait(side, "symmetric") for side in tree.operands if head(side) not in ("", "I")),
        tree,
    ]


def ends(links: list[Link]) -> list[Node]:
    """What a whole chain says of its first side and its last."""
    signs = {COMPARISONS.get(link.sign.text, "!=") for link in links} - {"=="}
    trees = [link.tree for link in links if link.tree and link.status is not Status.OPEN]
    if any(link.hides_a_constant for link in links):
        return []
    if len(links) < 2 or len(trees) < len(links) or links[-1].sign.text in ORDERS_OF_MATRICES:
        return []
    if len({sign[0] for sign in signs}) > 1 or "!=" in signs or links[-1].role.is_given:
        return []
    sides = trees[0].operands[0], trees[-1].operands[1]
    return [Chain(sides, (min(signs, key=len, default="=="),))]


def _definition(link: Link, *, is_first: bool, is_new: bool) -> Given | None:
    """The step as the definition of a term, if it is marked, introduced or the term `is_new`."""
    tree, sign = link.tree, link.sign.text
    if tree is None or tree.operators != ("==",):
        return None
    term, value = tree.operands[:: -1 if sign == DEFINED_BY else 1]
    is_marked = sign in (DEFINES, DEFINED_BY)
    if is_marked and not is_term(term):
        term, value = value, term
    is_cued = is_first and (link.role is Role.INTRODUCED or (is_new and link.role is Role.ASSERTED))
    if not is_term(term) or not (is_marked or is_cued) or head(term) in ("", "oo"):
        return None
    is_derivative = kind_of(term) == APPLY and head(term).endswith("_prime") and not is_marked
    if is_derivative or key(term) in map(key, operands(value)):
        return None
    return Given(Chain((term, value), ("==",)), _variables(term, value), defines=True)


def _variables(term: Node, value: Node) -> tuple[str, ...]:
    """The indices and arguments for whose every value a definition is meant."""
    found: list[str] = []
    while kind_of(term) in (INDEX, APPLY):
        inner, *places = children(term)
        for place in places:
            parts = [part for _, part in summands(place) if not isinstance(part, Number)]
            if len(parts) == 1 and isinstance(name := parts[0], Name):
                is_index = kind_of(term) == INDEX and INDEX_LETTER.fullmatch(name.name)
                is_argument = kind_of(term) == APPLY and name == place and "star" not in name.name
                found += [name.name] if is_index or is_argument else []
        term = inner
    is_constant = not free(value) & set(found)
    return () if is_constant and not isinstance(value, Name) else tuple(dict.fromkeys(found))
