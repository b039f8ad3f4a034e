"""What the words beside a name say of it, as in "a convex and $L$-smooth function $f$"."""

import re
from collections.abc import Iterator

from symbolic.documents.nodes import ANY, COMPLEX, is_term, trait
from symbolic.documents.sentences import Statement
from symbolic.documents.tidying import typed
from symbolic.language.tree import Chain, Node, Power, call, join, whole

_LAST = r"(?! (?!and\b|at\b)\w)"  # after a noun that qualifies no other
_ADJECTIVES = {
    "psd": r"psd|positive semi ?definite|p s d|covariance matrix",
    "pd": r"positive definite|spd",
    "symmetric": r"\bsymmetric(?! (random|distribution|around|about))|hermitian"
    rf"|(hessian|(sample|population|empirical|data) covariance){_LAST}",
    "orthogonal": r"orthogonal matri|(?<=square )orthonormal",
    "projection": r"orthogonal project(?!.* onto .*(convex|ball|simplex|set))",
    "diagonal": r"\bdiagonal matri",
    "invertible": r"\binvertible|non ?singular",
    "matrix": rf"matri(x|ces)|operators?\b|linear maps?|(jacobian|preconditioner){_LAST}",
    "vector": r"\b(eigen)?vectors?\b(?! space)",
    "integer": r"integers?|natural numbers?",
    "scalar": r"scalars?|constants?|real numbers?|reals|step ?size|learning rate",
    COMPLEX: r"complex (numbers?|scalars?|vectors?|matri|valued)",
    "random": r"random|(stopping|hitting|first) (time|round)|^(we )?(draw|sample) ,"
    rf"|data dependent|(?<!mean )(?<!expected )\b(noise|reward){_LAST}",
    "rademacher": r"rademacher (random )?variable|rademacher$",
    "convex": r"\bconvex(?! (set|sub|hull|body|comb|cone|dom|conj|concave|near|around))",
}
_SIGNS = {
    r"non ?negative(?! definite)": ">=",
    r"\bpositive(?! (semi|definite|example|sample|instance|point|class|part|rate|label))"
    r"|step ?size|learning rate": ">",
}
# The words after a constant. The first that fit count.
_CLASSES = {
    r"(lipschitz )?smooth|gradient lipschitz|lipschitz (continuous )?gradients?": "smooth",
    r"lipschitz( continuous)?(?! (continuous|hess|deriv))": "lipschitz",
    r"strongly convex": "strongly_convex",
}
# After one of these, a word no longer means what it does alone.
_WEAKENING = (
    r"\b(non(?! (negative|singular))|semi(?! definite)|quasi|pseudo|skew|anti|block|cross|star|log"
    r"|weakly|locally|geodesically|relatively|piecewise|approximately|nearly|almost(?! surely)"
    r"|possibly|false|restricted|conditionally|one point|off|half"
    r"|(random|gaussian|learned|query|key|value|output)(?= projection)"
    r"|(coordinate|block|entry|element) ?wise(?! (non|pos)))"
)
_AFTER_A_CONSTANT = re.compile(r"smooth|lipschitz|gradient lip|strongly|sub ?gaussian|dimensional")
_ENDS_A_DESCRIPTION = re.compile(r"\b(of|with|in|on|for|if|that|such|then|whose|to|from|when|by)\b")
_ARBITRARY = re.compile(
    r"\b(arbitrary|general|not necessarily|non ?(convex|smooth|symmetric)"
    r"|(any|every) (\w+ ){,2}(function|matrix|variable))\b"
)
_OBLONG = re.compile(r"\b(\w)\\times ?(?!\1)\w")
_JOINS = (("and",), (",",), (":",))
Constants = list[tuple[str, Node]]  # a class of functions, and its constant


def described(subject: Node, statements: list[Statement], position: int) -> Iterator[Node]:
    """As "a unit vector $u$", "$A$ and $B$ be symmetric" or "$f$ is convex and $L$-smooth"."""
    if _AFTER_A_CONSTANT.match(" ".join(statements[position].after)):
        return
    first = last = position
    is_bounded = [sign.text for sign in statements[position].clause.relations] == [">"]
    while first and statements[first].before in _JOINS and _is_name(statements[first - 1]):
        if is_bounded:  # as in "a random variable X and t > 0"
            return
        first -= 1
    while last + 1 < len(statements) and statements[last].after in _JOINS:
        if not _is_name(statements[last + 1]) and statements[last].after != (":",):
            break
        last += 1
    constants: Constants = []
    # In "the gradient of f is Lipschitz", the verb is not about f.
    is_object = statements[first].before[-1:] in (("of",), ("on",), ("in",), ("over",), ("at",))
    said = f"{_before(statements, first, constants)} , "
    said += "" if is_object else _after(statements, last, constants)
    if _ARBITRARY.search(said):
        yield trait(subject, ANY)
    if re.search(r"\b(not|no|n?or)\b", said):
        return
    said = re.sub(rf"{_WEAKENING}( strongly| strictly)? \w+", "", said)
    beside = (typed(s.sides[-1].tokens) for s in statements[max(position - 1, 0) : last + 2])
    if any(map(_OBLONG.search, beside)):  # then only its columns are orthonormal
        said = said.replace("orthogonal matri", "matri")
    yield from (trait(subject, name, constant) for name, constant in constants)
    yield from (
        trait(subject, name) for name, words in _ADJECTIVES.items() if re.search(words, said)
    )
    if re.search(r"unit (eigen)?vector", said):
        yield Chain((call("norm", subject), whole(1)), ("==",))
    if re.search(_ADJECTIVES["rademacher"], said):
        yield Chain((Power(subject, whole(2)), whole(1)), ("==",))
    if re.search(
        r"idempotent|bernoulli (random )?variable|projection matri|\ba projection\W*$", said
    ):
        yield Chain((join("*", subject, subject), subject), ("==",))
    if not re.search("matri|vector|function|operator|kernel", said):
        sign = next((sign for words, sign in _SIGNS.items() if re.search(words, said)), None)
        yield from [Chain((subject, whole(0)), (sign,))] if sign else ()


def _class_at(statement: Statement, constants: Constants) -> str | None:
    """If it is the constant of a class, take that down, and give the words after the class."""
    constant, words = statement.sides[0].tree, " ".join(statement.after)
    is_another = re.search(
        r"respect|norm|\bw r t|relative|coordinate|\bolder|density", words
    ) or re.search(rf"{_WEAKENING}$", " ".join(statement.before))
    if constant is None or statement.clause.relations or is_another:
        return None
    is_size = any(token.text == r"\times" for token in statement.sides[0].tokens)
    if is_size or words.startswith("dimensional"):
        return words
    for pattern, name in _CLASSES.items():
        if found := re.match(pattern, words):
            constants.append((name, constant))
            return words[found.end() :]
    return None


def _before(statements: list[Statement], first: int, constants: Constants) -> str:
    said = ""
    while first and len(words := statements[first].before) <= 5:
        if _ENDS_A_DESCRIPTION.search(text := " ".join(words)) or (not said and "," in text):
            break
        is_clause = re.search(r"\b(is|are|be|let|an?|the|we)\b|and$" if not said else "$^", text)
        if is_clause or (rest := _class_at(statements[first - 1], constants)) is None:
            break
        first, said = first - 1, f"{rest} {said}"
    text = _ENDS_A_DESCRIPTION.split(" ".join(statements[first].before[-4:]))[-1]
    return f"{text.removesuffix(' ,' * bool(said)).rpartition(',')[2]} {said}".strip()


def _after(statements: list[Statement], last: int, constants: Constants) -> str:
    text = " ".join(statements[last].after)
    is_listed = statements[last].before[-1:] == ("and",) and text.startswith("the ")
    if not (is_listed or re.match(r"(be|is|are|denotes?)\b|has( an?)?$", text)):
        return ""
    for statement in statements[last + 1 :]:
        is_ended = _ENDS_A_DESCRIPTION.search(re.sub(r"with( an?)?$", "", text)) or len(text) >= 60
        if is_ended or "gradient" in text or (rest := _class_at(statement, constants)) is None:
            break
        text += f" {rest}"
    said, end, *_ = *_ENDS_A_DESCRIPTION.split(text), ""
    return "" if end == "if" and not said.endswith(("and ", ", ")) else said  # that defines a word


def _is_name(statement: Statement) -> bool:
    tree = statement.sides[0].tree
    return not statement.clause.relations and tree is not None and is_term(tree)
