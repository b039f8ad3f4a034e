"""Names and norms to which a convention may give another meaning.

Taken as they stand, x_i would have nothing to do with X, and a true claim would be refuted.
"""

import re
from collections.abc import Iterator, Mapping, Set
from itertools import permutations

from symbolic.core.errors import InputError
from symbolic.inference.numbers import may_be_transposed
from symbolic.inference.texts import Trees
from symbolic.language.clues import Clues
from symbolic.language.declarations import KINDS_OF_MATRIX, Declaration
from symbolic.language.notation import ACCENTS, FONTS, Notation
from symbolic.language.shapes import Form, form
from symbolic.language.terms import APART
from symbolic.language.tree import (
    APPLY,
    INDEX,
    Call,
    Chain,
    Infix,
    Name,
    Node,
    Power,
    Transpose,
    call,
    children,
    free_names,
    is_product,
    is_sum,
    names,
    walk,
    whole,
)

_SPECTRAL = re.compile(r"(lambda|sigma)_(max|min|[0-9dnijkr])")
_PART = re.compile(r"S|plus|minus.?|k")
_SIZES = ("k", "r", "s", "D", "K", "N")
_MEASURES = ("dot", "norm", "opnorm", "tr")
_SUMMARIES = {"bar": "mean", "max": "largest", "min": "least"}
_CAPITAL = re.compile(r"[A-Z]")
_COVARIANCES = frozenset({"Sigma", "Lambda", *"ACHKQSVW"})
_MARKS = frozenset({*ACCENTS, *FONTS.values(), *_SUMMARIES, "star", "oo"})
_BASIS = re.compile(r"e_[0-9ij]")


def conventions(
    trees: Trees, clues: Clues, notation: Notation, given: set[str]
) -> Iterator[InputError]:
    """`given` are the names that the user has declared or defined."""
    claimed = set().union(*map(names, trees.subjects))
    tied = set().union(*map(names, (*trees.assumed, *trees.guards, *trees.definitions.values())))
    for name in sorted(claimed - given - tied):
        if meaning := _other_meaning(name, trees, notation, claimed):
            yield InputError(
                f"{name.removesuffix(APART)} may be {meaning}, or a name of its own.",
                r"Write that out, as in A^\top, A_{ij} or \max_i a_i. For a name of its own,"
                " declare it or assume something of it.",
            )
    if "i" not in given | tied and _may_be_imaginary(trees):
        yield InputError(
            "i may be the imaginary unit, but values are real.",
            "State the real and the imaginary part. For a real i, assume a range for it.",
        )
    yield from _of_norms(trees, clues, notation, given)
    yield from _of_two_indices(trees, notation.sequences - given)
    yield from _of_quadratic_forms(trees, notation, given)
    for claim in (s for s in trees.subjects if isinstance(s, Chain) and s.operators == ("==",)):
        for matrix, number in permutations(claim.operands):
            is_measure = any(getattr(p, "function", "") in _MEASURES for p in walk(number))
            guessed = min((names(matrix) & notation.matrices) - given - {"I"}, default="")
            forms = form(matrix, notation), form(number, notation)
            if guessed and is_measure and forms == (Form.MATRIX, Form.NUMBER):
                yield InputError(
                    f"With {guessed} a matrix, this equates a matrix and a number.",
                    f"Declare '{guessed}: vector', or assume a range for a number. Write I for the"
                    " identity.",
                )


def other_readings(
    trees: Trees, notation: Notation, declarations: Mapping[str, Declaration]
) -> Iterator[str]:
    """Readings that are usual enough to be decided, but that a refutation should point out."""
    inferred = {n for n, d in declarations.items() if d.inferred and not d.trait(*KINDS_OF_MATRIX)}
    products = (children(part) for part in trees.parts() if is_product(part))
    rows = (f for factors in products for f in factors[:-1] if isinstance(f, Transpose))
    capitals = sorted(set().union(*map(names, rows)) & inferred & notation.matrices)
    if capitals and not any(trees.calls("tr", "det", "eigmin", "eigmax")):
        yield (
            f"A capital was taken for a matrix. If {capitals[0]} is a vector, declare"
            f" '{', '.join(capitals)}: vector'."
        )
    tied = set().union(*map(names, trees.assumed), trees.definitions)
    claimed = set().union(*map(free_names, trees.subjects))
    for name in sorted(claimed - tied - declarations.keys()):
        if meaning := _derived(name, trees, claimed):
            yield f"{name} is any number. For {meaning}, define it with let."
    if idle := _idle(trees, declarations):
        yield f"Something is assumed of {min(idle)}, but the claim has no such name."
    powers = [part for part in trees.parts() if may_be_transposed(part)]
    if powers and "T" not in tied and len(powers) == list(trees.parts()).count(Name("T")):
        yield "^T was taken for a power. A transpose is .T, or ^\\top in LaTeX."
    points = {
        name for c in trees.calls(APPLY) for point in c.arguments[1:] for name in names(point)
    }
    stated = set().union(*map(free_names, trees.assumed)) - trees.in_claim() - trees.general
    for name in sorted(points & stated - trees.definitions.keys()):
        yield f"What is assumed of {name} holds at one point. Otherwise add 'for all {name}'."
    for part in dict.fromkeys(trees.calls(APPLY)):
        match part.arguments:
            case (Name(f), Name(point)) if point.endswith("_star") and point not in tied:
                yield f"{point} is any point. For a minimum, assume grad({f}, {point}) == 0."


def _idle(trees: Trees, declarations: Mapping[str, Declaration]) -> set[str]:
    """The names in assumptions that nothing ties to the claim, as lam is beside \\lambda."""
    groups = [free_names(tree) - {"pi", "oo"} for tree in trees.assumed]
    assumed = set().union(*groups)
    groups += ({name, *free_names(tree)} for name, tree in trees.definitions.items())
    for name, declared in declarations.items():
        groups.append({name}.union(*(names(p) for t in declared.traits for p in t.parameters)))
    reached = set().union(*map(free_names, trees.subjects))
    for _ in groups:
        reached = reached.union(*(group for group in groups if group & reached))
    return assumed - reached


def unclear_moments(
    trees: Trees, notation: Notation, declarations: Mapping[str, Declaration]
) -> Iterator[InputError]:
    r"""In x \sim N(\mu, \Sigma/n), numbers would make the entries independent and alike."""
    used = set().union(*map(names, trees.roots), trees.definitions, declarations, ["pi"])
    for name in sorted(notation.vectors & declarations.keys()):
        if law := declarations[name].trait("normal"):
            mean, variance = map(names, law.parameters)
            for kind, found in (("vector", mean), ("psd", variance & _COVARIANCES)):
                for other in sorted(found - used):
                    yield InputError(
                        f"In the law of {name}, {other} may have a shape, or be one number.",
                        f"Declare '{other}: {kind}', or assume a range for a number.",
                    )


def _of_two_indices(trees: Trees, inferred: Set[str]) -> Iterator[InputError]:
    counts = {(c.arguments[0], len(c.arguments) - 1) for c in trees.calls(INDEX)}
    for name in (name for name in sorted(inferred) if (Name(name), 2) in counts):
        if name == "delta":
            yield InputError(
                "delta may be Kronecker's delta, or a name of its own.",
                r"Write \mathbb{1}\{i = j\}, or declare 'delta: sequence'.",
            )
        if (Name(name), 1) in counts:
            yield InputError(
                f"The second index of {name} may pick an entry of a term.",
                f"Declare '{name}: sequence, vector' and write {name}[t][i], or use two names.",
            )


def _of_quadratic_forms(trees: Trees, notation: Notation, given: set[str]) -> Iterator[InputError]:
    """As in x' A x with x a number, and in x^T A x with A one."""
    for factors in (children(part) for part in trees.parts() if is_product(part)):
        for first, middle, last in zip(factors, factors[1:], factors[2:], strict=False):
            forms = [form(factor, notation) for factor in (first, middle, last)]
            marked: set[Node] = {
                Name(f"{name}_{m}") for name in names(last) - given for m in ("prime", "star")
            }
            if forms[:2] == [Form.NUMBER, Form.MATRIX] and first in marked:
                yield InputError(
                    f"{min(names(first))} may be a transpose, or a name of its own.",
                    r"Write ^\top, or put the numbers in front of the matrix.",
                )
            is_guessed = isinstance(middle, Name) and _CAPITAL.fullmatch(middle.name)
            if forms[:2] == [Form.ROW, Form.NUMBER] and is_guessed and not names(middle) & given:
                yield InputError(
                    f"{min(names(middle))} is used as a number, but stands where a matrix would.",
                    r"Write \succeq for the order of matrices, or put the number in front.",
                )


def _of_norms(
    trees: Trees, clues: Clues, notation: Notation, given: set[str]
) -> Iterator[InputError]:
    has_evidence = any(trees.calls("tr", "det")) or any(
        form(c.arguments[0], notation) is Form.MATRIX for c in trees.calls("norm")
    )
    averaged = {part for c in trees.calls("mean", "var") for part in walk(c)}
    for norm in trees.calls("norm"):
        operand, *power = norm.arguments
        capitals = sorted(filter(_CAPITAL.fullmatch, names(operand) - given))
        is_number = form(operand, notation) is Form.NUMBER
        is_moment = is_number and norm not in averaged and averaged & set(map(Name, capitals))
        if is_moment or (power and notation.vectors.intersection(capitals)):
            yield InputError(
                f"This norm of {capitals[0]} may be of a vector, a matrix or a random variable.",
                f"Declare '{capitals[0]}: vector', or write the norm out.",
            )
    for operand, is_bare in clues.unnamed_norms:
        may_be_vector = not (has_evidence or names(operand) & given)
        is_open = form(operand, notation) is Form.MATRIX and (is_bare or may_be_vector)
        if is_open and _looks_euclidean(call("opnorm", operand), trees, notation):
            yield InputError(
                "This norm of a capital could be the operator norm or the Euclidean one.",
                r"Write \|A\|_{op} or \|A\|_F, or declare a vector, as in 'X: vector'.",
            )


def _other_meaning(name: str, trees: Trees, notation: Notation, claimed: set[str]) -> str:
    matrices = (claimed & notation.matrices) - {"I"}
    stem, _, mark = name.rpartition("_")
    uses = [part for part in trees.parts() if part == Name(name)]
    with_it = [p for p in trees.parts() if isinstance(p, Infix) and name in names(p)]
    shaped = [part for part in with_it if form(part, notation) is not Form.NUMBER]
    is_compared = any(is_sum(part) and stem in names(part) for part in shaped)
    is_sequence = name in notation.sequences
    stem, mark = (stem[:-4], "bar") if stem.endswith("_bar") and mark in "nNT" else (stem, mark)
    if mark in _SUMMARIES and stem in notation.sequences and not is_sequence:
        return f"the {_SUMMARIES[mark]} of the terms of {stem}"
    if mark in ("star", "min", "inf") and stem in notation.functions:
        return "" if name in notation.functions else f"the least value of {stem}"
    if name in notation.vectors and (_BASIS.fullmatch(name) or _is_basis(name, trees)):
        return "a vector of the standard basis"
    if matrices and (_SPECTRAL.fullmatch(name) or (is_sequence and name in ("lambda", "sigma"))):
        return "" if shaped else "an eigenvalue or a singular value"
    if _PART.fullmatch(mark) and stem in claimed & {*notation.vectors, *matrices}:
        return "" if is_compared else f"a part of {stem}"
    if name in _SIZES and len(uses) == 1 and _may_be_size(name, trees, notation):
        return "a size or a rank"
    if is_sequence and (
        (name != name.upper() and name.upper() in matrices - notation.sequences)
        or (name.endswith(APART) and stem in matrices and not is_compared)
    ):
        return "the rows, columns or entries of a matrix"
    family, _, below = name.partition("_")
    if (
        below not in ("", "prime")
        and _MARKS.isdisjoint(below.split("_"))
        and form(Name(name), notation) is Form.NUMBER
    ):
        if family in notation.functions and name not in notation.functions:
            return f"a value of {family}"
        if family in notation.sequences | notation.with_entries and not is_sequence:
            return f"a term or an entry of {family}"
    if any(isinstance(part, Transpose) for part in trees.parts()):
        return ""
    if mark in ("prime", "star") and stem in matrices and not is_compared:
        return f"the transpose of {stem}"
    if mark == "prime" and stem in notation.vectors and name not in notation.vectors:
        return f"the transpose of {stem}"
    powers = (p for p in trees.parts() if isinstance(p, Power) and p.exponent == Name(name))
    raised = [power for power in powers if form(power.base, notation) is Form.MATRIX]
    return "the sign of a transpose" if name in ("t", "H") and len(raised) == len(uses) else ""


def _derived(name: str, trees: Trees, claimed: set[str]) -> str:
    """What a free name may stand for. A proof covers that too, but a witness need not."""
    stem, _, mark = name.rpartition("_")
    if mark in ("plus", "minus") and stem in claimed:
        return f"the {'positive' if mark == 'plus' else 'negative'} part of {stem}"
    if mark in ("prime", "dot") and stem in trees.definitions:
        return f"the derivative of {stem}"
    if mark in _SUMMARIES and {f"{stem}_1", f"{stem}_2"} <= claimed:
        return f"the {_SUMMARIES[mark]} of {stem}_1 and {stem}_2"
    for let, formula in trees.definitions.items() if stem else ():
        family, *below = let.split("_")
        letters = {*below[0]} if below == ["ij"] else set(below)
        if name.startswith(f"{family}_") and letters & {*"ijknt", *free_names(formula)}:
            return f"{let} at another index"
    return ""


def _may_be_imaginary(trees: Trees) -> bool:
    powers = [c for c in trees.calls("exp") if "i" in free_names(c)]
    is_angle = any(names(c) & {"pi", "theta", "omega", "phi"} for c in powers)
    is_periodic = bool(powers) and any(trees.calls("sin", "cos", "abs"))
    return "i" in trees.in_claim() and (is_angle or is_periodic)


def _may_be_size(name: str, trees: Trees, notation: Notation) -> bool:
    """Whether it is a factor in a claim that compares unlike norms, or traces."""
    measures = trees.calls("tr", "det", "norm")
    feels_size = any(
        c.arguments[1:] or form(c.arguments[0], notation) is Form.MATRIX for c in measures
    )
    factors = (factor for part in trees.parts() if is_product(part) for factor in children(part))
    is_factor = not {Name(name), call("sqrt", Name(name))}.isdisjoint(factors)
    return feels_size and is_factor and form(Name(name), notation) is Form.NUMBER


def _is_basis(name: str, trees: Trees) -> bool:
    terms = (c for c in trees.calls(INDEX) if c.arguments[0] == Name(name))
    return name == "e" and all(c.arguments[1] in (Name("i"), Name("j")) for c in terms)


def _looks_euclidean(norm: Call, trees: Trees, notation: Notation) -> bool:
    """Beside an inner product of matrices, or squared in an identity or a mean."""
    if any(form(c.arguments[0], notation) is Form.MATRIX for c in trees.calls("dot")):
        return True
    inside = (part for c in trees.calls("opnorm") for part in walk(c))
    if any(trees.calls("eigmax")) or any(isinstance(part, Transpose) for part in inside):
        return False
    identities = (s for s in trees.subjects if isinstance(s, Chain) and "==" in s.operators)
    places: list[Node] = [*identities, *trees.calls("mean")]
    return any(Power(norm, whole(2)) in walk(place) for place in places)
