"""The usual notation of the field, as the names of a model: σ² is `s2`, λ_* is `kappa`."""

import re

from symbolic.language.notation import Notation
from symbolic.language.shapes import Form, form
from symbolic.language.tree import (
    APPLY,
    Call,
    Infix,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Transpose,
    call,
    is_sum,
    join,
    names,
    whole,
)

_SYNONYMS = {
    "lambda": "lam",
    "lambda_star": "kappa",
    "kappa_lambda": "kappa",
    "beta_star": "beta",
    "theta_star": "theta",
    "df_1": "df1",
    "df_2": "df2",
    "nu_1": "nu1",
    "nu_2": "nu2",
    **dict.fromkeys(("I_d", "I_n", "I_p", "I_bb", "Id"), "I"),
}
IDENTITIES = ("I", "I_d", "I_n", "I_p", "I_m", "I_k", "I_bb", "Id")
_NOISE_LEVELS = ("sigma", "sigma_epsilon")
_ESTIMATORS = ("beta_hat", "beta_hat_lambda")
_AT_A_RIDGE = re.compile(r"([RN]|[BV]_[RN])_(lambda|oo|[0-9]{1,9})")
_MATRICES = frozenset({"X", "Z", "Sigma", "Lambda", "I"})
_VECTORS = frozenset({"beta", "theta", "y", "noise"})

OBSERVED = ("R", "N", "B_R", "V_R", "B_N", "V_N")
# What may be written as a function of the ridge, as in R(\lambda).
FUNCTIONS_OF_RIDGE = (*OBSERVED, "kappa", "nu1", "nu2")


def usual_name(name: str, notation: Notation) -> Node:
    """What a typeset name stands for in the model; the name itself if nothing else.

    >>> usual_name("lambda_star", Notation(frozenset({"kappa"})))
    Name(name='kappa')
    """
    if name in notation.model_names or name in notation.abbreviations:
        return Name(name)
    node = _meaning(name, notation)
    if notation.clues and node != Name(name) and (meant := _guessed(name)):
        notation.clues.guesses[name] = meant
    return node


def _guessed(name: str) -> str | None:
    """What the name is taken for, if papers use it for other things too."""
    if name == "lambda_star":
        return "kappa, the effective ridge. For the best ridge, define it with let"
    if name in _ESTIMATORS:
        return "the ridge estimator. For another, define it with let"
    if (match := _AT_A_RIDGE.fullmatch(name)) and match[2] != "lambda":
        return f"{match[1]} at lam = {match[2]}. For anything else, define it with let"
    return None


def _meaning(name: str, notation: Notation) -> Node:
    known = notation.model_names
    if _SYNONYMS.get(name) in known or (name in IDENTITIES and "I" in notation.matrices):
        return Name(_SYNONYMS.get(name, "I"))
    if name in _NOISE_LEVELS and "s2" in known:
        return call("sqrt", Name("s2"))
    if name in _ESTIMATORS and {"X", "y", "lam"} <= known:
        transposed = Transpose(Name("X"))
        penalty = join("*", Name("n"), Name("lam")) if notation.is_per_sample else Name("lam")
        gram = join("+", join("*", transposed, Name("X")), penalty)
        return join("*", Power(gram, whole(-1)), transposed, Name("y"))
    if name.startswith(("B_cal_", "V_cal_")) and name[0] + name[5:7] in known:
        return usual_name(name[0] + name[5:], notation)
    if (match := _AT_A_RIDGE.fullmatch(name)) and match[1] in known:
        quantity, ridge = match.groups()
        value = whole(int(ridge)) if ridge.isdigit() else usual_name(ridge, notation)
        return at_ridge(Name(quantity), value)
    return Name(name)


def is_models_label(label: str, name: str, notation: Notation) -> bool:
    """Whether a superscript on a quantity only names the model, as LS does in R^{LS}."""
    labels = ("RF", "RFM") if "nu2" in notation.model_names else ("LS", "ridge")
    return label in labels and not names(usual_name(name, notation)).isdisjoint(
        notation.model_names.intersection(FUNCTIONS_OF_RIDGE)
    )


def primed(name: str, point: Node, notation: Notation) -> Node | None:
    """f'(x) or f''(x), if the name is that of a function with primes."""
    function = re.sub(r"(_prime)+$", "", name)
    order = (len(name) - len(function)) // len("_prime")
    if not order or function not in notation.functions:
        return None
    if order == 1:
        return call("grad", Name(function), point)
    variable = Name(f"{function}_argument")
    slope = call("diff", call(APPLY, Name(function), variable), variable, whole(order))
    return call("at", slope, variable, point)


def at_ridge(quantity: Node, ridge: Node) -> Node:
    if ridge == Name("lam"):
        return quantity
    return call("limit" if ridge == Name("oo") else "at", quantity, Name("lam"), ridge)


def usual_power(base: Node, exponent: Node, notation: Notation) -> Node:
    """The power, with the square root that the notation brought in cancelled: σ⁴ is s2^2."""
    square = _square(base) if notation.model_names else None
    if square is None or not isinstance(exponent, Number) or exponent.value % 2:
        return Power(base, exponent)
    return square if exponent.value == 2 else Power(square, Number(exponent.value / 2))


def _square(base: Node) -> Node | None:
    match base:
        case Call("sqrt", (Name("s2" | "b") | Call("dot") as square,)):
            # A general inner product may be negative, and its root then undefined.
            is_square = isinstance(square, Name) or _is_weighted_square(square)
            return square if is_square else None
        case Call("norm", (Name("beta" | "theta") as target,)):
            return call("dot", target, target)
    return None


def _is_weighted_square(product: Call) -> bool:
    vector, image = product.arguments
    return any(image == join("*", Name(weight), vector) for weight in ("Sigma", "Lambda"))


def euclidean_norm(operand: Node, notation: Notation) -> Node:
    r"""\|v\|_2 of a vector. Of a matrix the same sign means the operator norm."""
    if operand == Name("beta") and "b" in notation.model_names:
        return call("sqrt", Name("b"))
    return call("opnorm" if may_be_matrix(operand, notation) else "norm", operand)


def may_be_matrix(node: Node, notation: Notation) -> bool:
    """False if the node is surely a column vector or a number."""
    found = form(node, notation)
    if found is Form.COLUMN or not notation.model_names & _MATRICES:
        return found is Form.MATRIX
    return bool(
        names(node) & (_MATRICES | notation.abbreviations | notation.matrices)
    ) and not _is_vector(node)


def _is_vector(node: Node) -> bool:
    pending = [node]
    while pending:
        match part := pending.pop():
            case Name() if part.name in _VECTORS:
                return True
            case Negate():
                pending.append(part.operand)
            case Infix():
                pending.extend(part.operands if is_sum(part) else part.operands[-1:])
    return False


def is_matrix_valued(node: Node, notation: Notation) -> bool:
    """Whether the node mentions one of the model's matrices or vectors."""
    return bool(names(node) & notation.model_names & (_MATRICES | _VECTORS))
