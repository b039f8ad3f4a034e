"""Notation with two readings whose verdicts may differ: it is refused, with what settles it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set

from symbolic.core.errors import InputError
from symbolic.inference.numbers import is_capital, may_be_transposed, numbers
from symbolic.inference.texts import Trees, conjuncts, indices_in
from symbolic.language.clues import Clues
from symbolic.language.notation import GREEK, Notation
from symbolic.language.terms import APART
from symbolic.language.tree import (
    EXTREMA,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Node,
    Number,
    Power,
    call,
    children,
    free_names,
    is_product,
    is_sum,
    names,
    walk,
    whole,
)

_OPERATORS = {
    "E": r"Write a mean as \mathbb{E}",
    **dict.fromkeys(("V", "V_bb"), r"Write a variance as \mathrm{Var}"),
    "P_bb": r"Write a probability as in \Pr(X \ge t)",
}


def doubts(
    trees: Trees, clues: Clues, notation: Notation, known: set[str], declared: Set[str]
) -> Iterator[InputError]:
    """`known` are the names that have a meaning, and `declared` those whose sort is stated."""
    stated = {*declared, *trees.definitions, *notation.model_names}
    known = known | notation.vectors | notation.matrices
    for name in sorted(clues.before_brackets - clues.bare - known):
        yield InputError(
            f"{name} only ever stands before brackets, so it may be a function or a factor.",
            rf"Declare '{name}: function', or put \cdot before the bracket.",
        )
    for derivative in trees.calls("diff", "grad"):
        match derivative.arguments:
            case (Name(name), Name(variable), *_) if name not in {variable, *known}:
                yield InputError(
                    f"{name} is differentiated, so it may be a function of {variable}.",
                    f"Define it with let, or declare '{name}: function' and write"
                    f" grad({name}, {variable}).",
                )
            case (body, Name(variable) as moving, *_) if clues.has_latex:
                is_alone = list(trees.parts()).count(moving) == 1 and variable not in stated
                if (
                    is_alone
                    and names(body).isdisjoint(stated)
                    and (held := free_names(body) - {"pi"})
                ):
                    yield InputError(
                        f"Nothing here has {variable}, so {min(held)} may be a function of it.",
                        "Define it with let, or declare a function.",
                    )
    for total in trees.calls("sum", "product"):
        (index,) = names(total.arguments[1])
        for name in sorted(n for n in names(total.arguments[0]) - known if n.endswith(f"_{index}")):
            yield InputError(
                f"{name} is one name, so it would not vary with {index}.",
                f"Write {name.removesuffix(f'_{index}')}[{index}], or rename it.",
            )
    for quantity, name in sorted(clues.ridges):
        moved = names(trees.definitions.get(name, Name(name))) & notation.model_names
        if moved - {"lam", "kappa"} and name.partition("_")[0] not in ("lam", "lambda"):
            yield InputError(
                f"{quantity}({name}) could be {quantity} at the ridge {name}, or as it depends on"
                f" {name}.",
                f"Write {quantity} alone, or at({quantity}, lam, {name}).",
            )
    yield from _of_bound_names(trees)
    if clues.has_latex:
        yield from _of_iterates(trees, notation.model_names)
        yield from _of_operators(trees, clues, stated)
        yield from _of_constants(trees)
        yield from _of_labels(trees, known)
        yield from _of_transposes(trees, clues, notation, known)
    for name, below in clues.subscripts.items():
        sequence = below.family + APART
        if name in known and {below.family, sequence} & notation.sequences:
            yield InputError(
                f"{name} is a name of its own here, and also a term of a sequence.",
                "State its value as an assumption, or rename it.",
            )
        is_general = name in declared and set(below.indices) <= {Name("i"), Name("j")}
        is_number = name not in notation.vectors | notation.matrices
        if is_general and is_number and below.family in notation.with_entries:
            yield InputError(
                f"{name} is a name of its own here, and also an entry of {below.family}.",
                f"Declare the law of all entries, as in '{below.family}: normal(0, 1)'.",
            )


def _of_bound_names(trees: Trees) -> Iterator[InputError]:
    """An assumption on x says nothing of the x of sup(f, x)."""
    stated = (*trees.subjects, *trees.definitions.values(), *trees.guards)
    assumed = set().union(*map(free_names, trees.assumed))
    assumed = assumed.difference(*map(free_names, stated), *map(indices_in, trees.roots))
    for part in (part for tree in stated for part in walk(tree)):
        match part:
            case Call(function, (body, Name(name))) if function in EXTREMA:
                if name in assumed - indices_in(body):
                    yield InputError(
                        f"What is assumed of {name} does not restrict the {function} over {name}.",
                        f"Write the range in it, as in {function}(f, {name}, {name} > 0), or say"
                        f" 'for all {name}' in the assumption.",
                    )
            case Call("limit", (body, Name(name) as variable, point)) if name in assumed:
                is_reflected = getattr(body, "function", "") == "at"
                if not is_reflected and _is_assumed_below(variable, point, trees):
                    yield InputError(
                        f"A limit is from the right, where what is assumed of {name} fails.",
                        rf"From the left, write \lim_{{{name} \to a^-}}, or put a - t for {name}.",
                    )


def _is_assumed_below(low: Node, high: Node, trees: Trees) -> bool:
    chains = (c for tree in trees.assumed for c in conjuncts(tree) if isinstance(c, Chain))
    links = (
        link for c in chains for link in zip(c.operands, c.operators, c.operands[1:], strict=False)
    )
    below = {(low, "<", high), (low, "<=", high), (high, ">", low), (high, ">=", low)}
    return high != Name("oo") and not below.isdisjoint(links)


def _of_iterates(trees: Trees, of_model: Set[str]) -> Iterator[InputError]:
    """As x^{k+1} is beside x^0 or x^*, or in a recursion, if x never stands alone."""
    uses = Counter(part for part in trees.parts() if isinstance(part, Name))
    powers = [part for part in trees.parts() if isinstance(part, Power)]
    for base in (name for name in uses if name.name not in {*of_model, *trees.definitions, "pi"}):
        own = [power for power in powers if power.base == base]
        steps = {power for power in own if _is_step(power.exponent)}
        is_recursion = any(len(steps.intersection(walk(tree))) > 1 for tree in trees.assumed)
        has_start = Power(base, whole(0)) in own and len(steps) > 1
        has_goal = steps and Name(f"{base.name}_star") in uses
        if len(own) == uses[base] and (is_recursion or has_start or has_goal):
            yield InputError(
                f"A superscript on {base.name} may be a power, or the number of an iterate.",
                f"Write an iterate as {base.name}_{{k+1}}. For a power, assume a range for"
                f" {base.name}.",
            )


def _is_step(exponent: Node) -> bool:
    first, *shift = children(exponent) if is_sum(exponent) else (exponent,)
    return first in (whole(0), whole(1), *map(Name, "ijkKmnNstT")) and shift in (
        [],
        [whole(1)],
        [whole(2)],
    )


def _of_operators(trees: Trees, clues: Clues, known: set[str]) -> Iterator[InputError]:
    r"""As in E X^2 and \mathbb{V}[X]: a letter that only ever stands before an operand."""
    uses = Counter(part.name for part in trees.parts() if isinstance(part, Name))
    operands = defaultdict[Node, list[Node]](list)
    for part in trees.parts():
        is_index = isinstance(part, Call) and part.function == INDEX
        signs = part.operators if isinstance(part, Infix) else "*" * is_index
        for head, sign, operand in zip(children(part), signs, children(part)[1:], strict=False):
            operands[head] += [operand] * (sign == "*")
    indexed = {c.arguments[0] for c in trees.calls(INDEX)}
    for name in sorted(uses.keys() - known):
        found = operands[Name(name)]
        is_of_chance = any(names(operand) & set("XYZ") for operand in found)
        is_likely = (
            name in (*clues.operators, "V_bb", "P_bb")
            or (name == "E" and len(found) > 1)
            or (is_of_chance and (name in ("E", "V") or Name(name) in indexed))
        )
        if is_likely and len(found) == uses[name]:
            yield InputError(
                f"{name} only ever stands before an operand, so it may be an operator.",
                f"{_OPERATORS.get(name, 'Define a function with let')}. For a factor or a sequence,"
                " declare it or assume a range for it.",
            )


def _of_constants(trees: Trees) -> Iterator[InputError]:
    """Nobody assumes anything of Euler's number or of pi, so those letters are meant as names."""
    euler = call("exp", whole(1))
    is_meant = any(euler in walk(tree) for tree in trees.subjects)
    for tree in (tree for tree in trees.assumed if isinstance(tree, Chain)):
        first = tree.operands[0]
        is_measured = first in (call("abs", euler), call("norm", euler))
        is_subject = first == euler and (tree.operators == ("==",) or not names(tree))
        is_apart = is_meant and "e" in free_names(tree) - trees.in_claim()
        if is_measured or is_subject or is_apart:
            yield InputError(
                "Something is assumed of e, but in LaTeX e is Euler's number.",
                r"For a symbol, write \mathit{e} or use another letter.",
            )
        if Name("pi") in tree.operands and names(tree) == {"pi"}:
            yield InputError("Something is assumed of pi, which is a constant.", "Rename it.")


def _of_transposes(
    trees: Trees, clues: Clues, notation: Notation, known: set[str]
) -> Iterator[InputError]:
    powers = [part for part in trees.parts() if may_be_transposed(part)]
    if "T" in known or sum(part == Name("T") for part in trees.parts()) > len(powers):
        if clues.transposes_by_t:
            yield InputError(
                "^T on a matrix could be its transpose or its power, as T is a number here too.",
                r"Write ^\top for the transpose, or ^{{T}} for the power.",
            )
        return
    sure, likely = numbers(trees, clues, notation)
    for base in (children(power)[0] for power in powers):
        has_literal = any(isinstance(part, Number) for part in walk(base))
        if not has_literal and (unclear := free_names(base) - sure - likely - known - {"pi"}):
            name = min(unclear)
            yield InputError(
                "^T could be a transpose or a power.",
                rf"Write ^\top, or declare '{name}: {'matrix' if is_capital(name) else 'vector'}'."
                " For a power, assume T >= 0.",
            )


def _of_labels(trees: Trees, known: set[str]) -> Iterator[InputError]:
    """As in R^{LS}: a word above a symbol, none of whose letters has any other use."""
    words = []
    for power in (part for part in trees.parts() if isinstance(part, Power)):
        factors = children(power.exponent) if is_product(power.exponent) else (power.exponent,)
        letters = ["e" if f == call("exp", whole(1)) else getattr(f, "name", "1") for f in factors]
        is_word = "".join(letters).isalpha() and len("".join(letters)) > 1
        is_divided = isinstance(power.exponent, Infix) and "/" in power.exponent.operators
        if is_word and not is_divided and GREEK.isdisjoint(letters) and "oo" not in letters:
            words += [letters] if isinstance(power.base, Name | Call) else []
    uses = Counter(part.name for part in trees.parts() if isinstance(part, Name))
    uses.subtract(letter for word in words for letter in word)
    for word in words:
        if any(uses[letter] <= 0 and letter not in known | {"e"} for letter in word):
            yield InputError(
                f"^{{{''.join(word)}}} could be a power or part of a name.",
                "Move a label into the subscript. For a power, assume a range for its symbols.",
            )


def unquantified_recursions(trees: Trees, inferred: Set[str]) -> Iterator[InputError]:
    """A recursion at the claim's own t says little of other terms, such as a_0."""
    claimed = {term for tree in trees.subjects for term in _terms(tree, inferred)}
    assumed = {term for tree in trees.assumed for term in _terms(tree, inferred)}
    for tree in trees.assumed:
        terms = defaultdict[Node, set[Call]](set)
        for term in _terms(tree, inferred):
            terms[term.arguments[0]] |= {term} if indices_in(term) & indices_in(tree) else set()
        for sequence in (name for name, found in terms.items() if len(found) > 1):
            if any(term.arguments[0] == sequence for term in claimed - assumed):
                index = min(indices_in(tree))
                yield InputError(
                    f"The recursion may be assumed at this {index} only, or at every {index}.",
                    rf"Add \forall {index} \ge 0 to it, or declare"
                    f" '{min(names(sequence))}: sequence'.",
                )


def _terms(tree: Node, sequences: Set[str]) -> Iterator[Call]:
    for part in walk(tree):
        if (
            isinstance(part, Call)
            and part.function == INDEX
            and names(part.arguments[0]) <= sequences
        ):
            yield part
