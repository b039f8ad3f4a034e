"""The per-sample convention: which models take it, and the lets that give its names a meaning."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs_checks.claims.setup import PER_SAMPLE, Setup
from symbolic.core.errors import InputError
from symbolic.language.heads import defined_by
from symbolic.language.tree import APPLY, EXTREMA, Asymptotic, Call, Node, names, walk
from symbolic.meaning.reader import Reader
from symbolic.meaning.reading import Context, notation_of, parse_in
from symbolic.modelling.conventions import per_sample
from symbolic.modelling.model import Model
from symbolic.modelling.parameters import d, n

# The equivalents of tr((X'X/n - z)^-1)/d and of tr((XX'/n - z)^-1)/n.
STIELTJES = {
    "m(z)": "at(tr((Sigma + kappa)^-1)/d/(1 - df1/n), lam, -z)",
    "v(z)": "at(1/kappa, lam, -z)",
}
RATIO = "gamma"
_SIZES = {"n", "d"}


def in_convention(model: Model | None, setup: Setup) -> Model | None:
    if setup.convention != PER_SAMPLE:
        return model
    if setup.estimator is not None:
        fix = "Write X.T*X/n in the estimator itself, and leave the convention out."
        raise InputError("An estimator takes no convention.", fix, "convention")
    if model is None or PER_SAMPLE not in model.conventions:
        subject = f"Model {model.name}" if model else "A claim without a model"
        fix = "Use model isotropic or ridge, or leave the convention out."
        raise InputError(f"{subject} does not take the convention {PER_SAMPLE}.", fix, "convention")
    return per_sample(model)


def with_usual_lets(
    setup: Setup, model: Model, texts: Sequence[str], swept: Iterable[str], any_size: bool
) -> tuple[Setup, frozenset[str]]:
    """The setup with lets for m, v and gamma where it uses them, and the names that those define.

    A name that the user defines or declares stays the user's own. With `any_size`, d is 1 if the
    values depend on gamma alone.
    """
    own = notation_of(model, setup.macros, (), setup.declare)
    taken = own.functions | own.vectors | own.matrices | own.sequences | defined_by(setup.let)
    offered = {k: v for k, v in STIELTJES.items() if k[0] not in {*taken, *setup.let}}

    def read(text: str) -> list[Node]:
        # What cannot be read is reported when the claim itself is read.
        with suppress(InputError):
            keys = [*defined_by(setup.let), *(k for k in setup.let if defined_by([k])), *offered]
            return [parse_in(text, model, setup.macros, keys, setup.declare)]
        return []

    lets = {
        name: set().union(*map(names, read(text)))
        for key, text in setup.let.items()
        for head in read(key)
        for name in (names(head) if not defined_by([key]) else ())
    }
    formulas = [part for part in (setup.spectrum, setup.target) if isinstance(part, str)]
    found = [read(text) for text in (*texts, *setup.assume, *setup.let.values())]
    parts = [p for trees in (*found, *map(read, formulas)) for tree in trees for p in walk(tree)]
    calls = (p for p in parts if isinstance(p, Call) and p.function in (APPLY, "grad"))
    applied = set().union(*(names(call.arguments[0]) for call in calls))
    added = {key: text for key, text in offered.items() if key[0] in applied or not all(found)}
    swept = {name for text in swept for tree in read(text) for name in names(tree)}
    if RATIO not in taken:
        added |= _ratio_lets(lets, parts, swept)
    mentioned = {name for part in parts for name in names(part)} | lets.keys() | swept
    is_sized = model.has_spectrum or mentioned & _sized(model) or not all(found)
    if any_size and "n" in added and not is_sized:
        added["d"] = "1"
    is_free = RATIO not in {*taken, *lets, *added, *swept}
    assume = (*setup.assume, f"{RATIO} > 0") if is_free else setup.assume
    defined = frozenset(key.partition("(")[0] for key in added)
    return replace(setup, let={**setup.let, **added}, assume=assume), defined


def _sized(model: Model) -> set[str]:
    """The names whose values change as n and d grow in step."""
    return {*_SIZES, *model.quantities, *model.matrices} - {*model.observables, "kappa"}


def _ratio_lets(lets: Mapping[str, set[str]], parts: list[Node], swept: set[str]) -> dict[str, str]:
    """gamma follows from the sizes. If it is given or moves, one size follows from it instead."""
    if lets.get(RATIO, set()) & _SIZES or any(RATIO in lets.get(size, ()) for size in _SIZES):
        return {}
    movers = ("diff", "limit", "at", "integrate", *EXTREMA)
    calls = (p for p in parts if isinstance(p, Call) and p.function in movers)
    bound = set().union(*(names(call.arguments[1]) for call in calls))
    moving = swept | {part.variable for part in parts if isinstance(part, Asymptotic)}
    if RATIO not in {*lets, *bound, *moving}:
        return {RATIO: "d/n"}
    if moved := sorted(bound & _SIZES):
        raise InputError(
            f"{RATIO} = d/n is given or moves here, so {moved[0]} cannot move on its own.",
            f"Write d/n in place of {RATIO}. To move both sizes, write at(f, d, 2*n) inside.",
        )
    given = _SIZES & {*lets, *moving}
    if given == _SIZES:
        if RATIO in bound | moving or moving & _SIZES:
            raise InputError(f"n, d and {RATIO} = d/n cannot all be chosen.", "Leave one out.")
        return {}
    return {"d": f"{RATIO}*n"} if "n" in given else {"n": f"d/{RATIO}"}


def require_ratio(context: Context) -> None:
    """Lets of n, d and gamma that do not mention each other must agree."""
    scope = context.scope
    given = [scope.definitions.get(name) for name in (RATIO, *_SIZES)]
    if all(tree and names(tree).isdisjoint({RATIO, *_SIZES}) for tree in given):
        ratio = context.fixed[d] / context.fixed[n]
        if ratio != Reader(scope).scalar(scope.definitions[RATIO]):
            raise InputError(f"{RATIO} is d/n, which is {ratio}.", "Leave one out.", f"let {RATIO}")


def with_advice(error: InputError, model: Model | None, setup: Setup) -> InputError:
    """The error, which names the convention if it is about an m or a v that is no function here."""
    if model is None or setup.convention == PER_SAMPLE or PER_SAMPLE not in model.conventions:
        return error
    if not re.match(r"'?[mv](_prime)*\b", error.rule):
        return error
    fix = f"For the Stieltjes transforms m and v, add --convention {PER_SAMPLE}. {error.fix}"
    return InputError(error.rule, fix, error.where)
