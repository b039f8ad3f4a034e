"""The precision layer for formulas over a spectrum: enclose both sides in many settings."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from flint import ctx

from numeric.balls.digits import truth
from numeric.balls.enclosure import Encloser
from numeric.balls.errors import Undefined, Unsupported
from numeric.sampling.trial import Truth, try_at
from numeric.spectra.spectrum import Setting
from proofs_checks.kernel.checks import Layer
from proofs_checks.kernel.evidence import Evidence, Proof, Sample, Stuck, Support, Witness, hole_at
from proofs_checks.kernel.wording import named_place
from proofs_checks.methods.spectra.theory import ModelTheory
from symbolic.core.budget import Budget, Effort
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import contradiction
from symbolic.core.proofs import Rule, Step
from symbolic.core.statements import Comparison, Problem

_METHOD = "enclosures in many settings"
_POINTS = {Effort.QUICK: 24, Effort.NORMAL: 90, Effort.THOROUGH: 500}
_POINTS_BESIDE_A_PROOF = 9
_SECONDS = {Effort.QUICK: 1.0, Effort.NORMAL: 3.0, Effort.THOROUGH: 30.0}
_BITS = 256
_BITS_FOR_A_SIGN = 64
# Sides that overlap agree only if the enclosure is this narrow, relative to their size or to 1.
_AGREED_DIGITS = 45


@dataclass(frozen=True)
class _Tried:
    truth: Truth
    sample: Sample | None = None
    reason: str = ""


def search(
    problem: Problem,
    theory: ModelTheory,
    budget: Budget,
    *,
    provisos: Sequence[sp.Basic] = (),
    brief: bool = False,
) -> Evidence:
    """Try a comparison in concrete settings. It says nothing where a proviso fails.

    If the settings are finitely many and it certainly holds in each, that is a proof.
    """
    settings, needed = theory.settings, sp.Tuple(problem.parts, *provisos)
    # A brief search lists only a domain of one point.
    listed = None if brief and settings.symbols(needed) else settings.listed(needed)
    if listed is None:
        budget = budget.at_most(_SECONDS[budget.effort])
    candidates: Iterable[Setting | None] = listed or settings.searched(needed, budget)
    most = _POINTS_BESIDE_A_PROOF if brief else _POINTS[budget.effort]
    trials: list[_Tried] = []
    exhausted = listed is not None
    for setting in candidates:
        trials.append(_try(problem, provisos, theory.sample(setting) if setting else None))
        if trials[-1].truth is Truth.FAILS and trials[-1].sample:
            return _witness(trials[-1].sample)
        if budget.spent or (listed is None and len(trials) >= most):
            exhausted = False
            break
    if exhausted and not trials:
        raise contradiction()
    # Anything short of a refutation at an extreme setting is no evidence.
    for corner in settings.extreme(needed, budget) if listed is None and not brief else ():
        if _try(problem, provisos, sample := theory.sample(corner)).truth is Truth.FAILS:
            return _witness(sample)
    if listed is None and not brief and (crossing := _crossing(problem, trials)):
        return _stuck(crossing)
    return _survived(trials, exhausted=exhausted, guarded=bool(provisos))


def _witness(sample: Sample) -> Witness:
    # The index of a sum has a value only to try the sum's obligations at.
    point = {x: value for x, value in sample.point.items() if not x.is_Dummy}
    sample = replace(sample, point=point)
    return Witness(sample, layer=Layer.PRECISION, method="enclosure at a witness")


def _stuck(detail: str) -> Stuck:
    return Stuck(layer=Layer.PRECISION, method=_METHOD, detail=detail)


def _try(problem: Problem, provisos: Sequence[sp.Basic], sample: Sample | None) -> _Tried:
    if sample is None or not isinstance(problem.statement, Comparison):
        return _Tried(Truth.UNKNOWN)

    def holds(condition: sp.Basic) -> bool | None:
        return truth(sample.exactly(condition), sample.point, rules=sample.rules, max_bits=_BITS)

    undefined = Truth.UNKNOWN if provisos else Truth.UNDEFINED
    try:
        for obligation in problem.obligations:
            if not (met := holds(obligation.outright)):
                found = Truth.UNKNOWN if met is None else Truth.UNDEFINED
                return _Tried(found, sample, obligation.reason)
        if not all(map(holds, provisos)):
            return _Tried(Truth.UNKNOWN, sample, "the limit was not found there")
        statement = problem.statement.map(sample.exactly)
    except (Undefined, Unsupported) as error:
        return _Tried(
            undefined if isinstance(error, Undefined) else Truth.UNKNOWN, sample, str(error)
        )
    # A strict gap shows at low precision, and is as certain there.
    for bits in (*[_BITS_FOR_A_SIGN] * (statement.operator != "=="), _BITS, 4 * _BITS):
        trial = try_at(statement, sample.point, (bits,), sample.rules)
        if trial.finding in (Truth.HOLDS, Truth.FAILS):
            return _Tried(trial.finding, sample)
        if trial.finding is Truth.UNDEFINED:
            return _Tried(undefined, sample, trial.reason)
        if trial.finding is Truth.TIE and statement.left == statement.right:
            return _Tried(Truth.HOLDS, sample)
        if trial.finding is not Truth.UNKNOWN and trial.digits >= _AGREED_DIGITS:
            return _Tried(trial.finding, sample)
    return _Tried(Truth.UNKNOWN, sample, trial.reason)


def _crossing(problem: Problem, trials: Sequence[_Tried]) -> str | None:
    """Where something that must not be 0 takes both signs. No sample would hit the zero itself."""
    statement = problem.statement
    pairs = [
        (o.condition.lhs - o.condition.rhs, "A divisor")
        for o in problem.obligations
        if isinstance(o.outright, sp.Ne) and o.condition not in problem.assumptions
    ]
    if isinstance(statement, Comparison) and statement.operator == "!=":
        pairs.append((statement.left - statement.right, "The difference of the sides"))
    tried = [t.sample for t in trials if t.sample and t.truth is not Truth.UNKNOWN]
    for value, name in pairs:
        if not value.has(EigenvalueBinder):
            continue
        by_sign = {_sign(value, sample): sample for sample in reversed(tried)}
        if True in by_sign and False in by_sign:
            above, below = (named_place(by_sign[sign].described) for sign in (True, False))
            return f"{name} is positive{above} and negative{below}, so it may be 0 in between."
    return None


def _sign(value: sp.Expr, sample: Sample) -> bool | None:
    with ctx.workprec(_BITS_FOR_A_SIGN), suppress(Undefined, Unsupported):
        ball = Encloser(sample.point, bits=_BITS_FOR_A_SIGN, rules=sample.rules)(value)
        return True if ball > 0 else False if ball < 0 else None
    return None


def _survived(trials: Sequence[_Tried], *, exhausted: bool, guarded: bool) -> Evidence:
    for trial in trials:
        if trial.truth is Truth.UNDEFINED and trial.sample is not None:
            return hole_at(trial.sample, trial.reason, Layer.PRECISION)
    unclear = [trial for trial in trials if trial.truth is Truth.UNKNOWN]
    passed = len(trials) - len(unclear)
    if not trials:
        return _stuck("No setting was found that meets the assumptions. Fix some values with let.")
    if len(unclear) * 4 > passed or (unclear and guarded):
        first = unclear[0]
        place = named_place(first.sample.described) if first.sample else ""
        why = first.reason or "they may be equal"
        return _stuck(f"The sides could not be compared{place}: {why}.")
    if exhausted and all(trial.truth is Truth.HOLDS for trial in trials):
        detail = f"It holds at each of the {passed} points of its domain." if passed > 1 else ""
        step = Step(Rule.ENUMERATE, None)
        return Proof(step, layer=Layer.PRECISION, method="enclosures", detail=detail, points=passed)
    detail = (
        f"It held in {passed} setting{'s' * (passed > 1)}, to at least {_AGREED_DIGITS} digits."
    )
    return Support(
        layer=Layer.PRECISION, method=_METHOD, detail=detail, points=passed, digits=_AGREED_DIGITS
    )
