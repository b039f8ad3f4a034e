"""The precision layer for formulas over a spectrum: enclose both sides in many settings."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto

import sympy as sp
from flint import ctx

from numeric.balls.digits import digits, truth
from numeric.balls.enclosure import Encloser, Rules
from numeric.balls.errors import Undefined, Unsupported
from numeric.spectra.ridgeless import with_exact_freedom
from numeric.spectra.spectrum import Setting
from proofs_checks.kernel import findings
from proofs_checks.kernel.checks import Check, Layer, Verdict
from proofs_checks.methods.spectra.settings import SettingSource, contradiction
from symbolic.core.budget import Budget, Effort
from symbolic.core.eigenvalues import EigenvalueBinder
from symbolic.core.errors import InputError
from symbolic.core.statements import Comparison, Problem
from symbolic.spectral.lowering import everything_in

_METHOD = "enclosures in many settings"
_POINTS = {Effort.QUICK: 24, Effort.NORMAL: 90, Effort.THOROUGH: 500}
_POINTS_BESIDE_A_PROOF = 9
_SECONDS = {Effort.QUICK: 1.0, Effort.NORMAL: 3.0, Effort.THOROUGH: 30.0}
_BITS = 256
_BITS_FOR_A_SIGN = 64
# Sides that overlap agree only if the enclosure is this narrow, relative to their size or to 1.
_AGREED_DIGITS = 45
_SIDE_DIGITS = (15, 40, 70)


class _Outcome(Enum):
    HOLDS = auto()
    TIES = auto()
    FAILS = auto()
    UNDEFINED = auto()
    UNCLEAR = auto()


@dataclass(frozen=True)
class _Trial:
    outcome: _Outcome
    setting: Setting | None = None
    reason: str = ""


def search(
    problem: Problem,
    settings: SettingSource,
    budget: Budget,
    *,
    provisos: Sequence[sp.Basic] = (),
    brief: bool = False,
) -> Check:
    """Try a comparison in concrete settings. It says nothing where a proviso fails.

    If the settings are finitely many and it certainly holds in each, that is a proof.
    """
    needed = sp.Tuple(everything_in(problem), *provisos)
    # A brief search lists only a domain of one point.
    listed = None if brief and settings.symbols(needed) else settings.listed(needed)
    if listed is None:
        budget = budget.at_most(_SECONDS[budget.effort])
    candidates: Iterable[Setting | None] = listed or settings.searched(needed, budget)
    most = _POINTS_BESIDE_A_PROOF if brief else _POINTS[budget.effort]
    trials: list[_Trial] = []
    exhausted = listed is not None
    for setting in candidates:
        trials.append(_try(problem, provisos, setting, settings))
        if trials[-1].outcome is _Outcome.FAILS and setting is not None:
            return _refuted(problem, setting, settings.rules(setting))
        if budget.spent or (listed is None and len(trials) >= most):
            exhausted = False
            break
    if exhausted and not trials:
        raise contradiction()
    # Anything short of a refutation at an extreme setting is no evidence.
    for corner in settings.extreme(needed, budget) if listed is None and not brief else ():
        if _try(problem, provisos, corner, settings).outcome is _Outcome.FAILS:
            return _refuted(problem, corner, settings.rules(corner))
    if listed is None and not brief and (crossing := _crossing(problem, trials, settings)):
        return findings.undecided(Layer.PRECISION, _METHOD, crossing)
    return _survived(trials, exhausted=exhausted, guarded=bool(provisos))


def _try(
    problem: Problem, provisos: Sequence[sp.Basic], setting: Setting | None, settings: SettingSource
) -> _Trial:
    if setting is None:
        return _Trial(_Outcome.UNCLEAR)
    rules, point = settings.rules(setting), setting.values

    def holds(condition: sp.Basic) -> bool | None:
        return truth(
            with_exact_freedom(condition, point, rules), point, rules=rules, max_bits=_BITS
        )

    try:
        for obligation in problem.obligations:
            if not (met := holds(obligation.outright)):
                outcome = _Outcome.UNCLEAR if met is None else _Outcome.UNDEFINED
                return _Trial(outcome, setting, obligation.reason)
        if not all(map(holds, provisos)):
            return _Trial(_Outcome.UNCLEAR, setting, "the limit was not found there")
        return _Trial(_compare(problem, setting, rules), setting)
    except Undefined as error:
        return _Trial(_Outcome.UNCLEAR if provisos else _Outcome.UNDEFINED, setting, str(error))
    except Unsupported as error:
        return _Trial(_Outcome.UNCLEAR, setting, str(error))


def _compare(problem: Problem, setting: Setting, rules: Rules) -> _Outcome:
    statement = problem.statement
    if not isinstance(statement, Comparison):
        return _Outcome.UNCLEAR
    statement = statement.map(lambda side: with_exact_freedom(side, setting.values, rules))
    relation = sp.Rel(statement.left, statement.right, statement.operator, evaluate=False)
    allows_a_tie = statement.operator in ("==", "<=", ">=")
    for bits in (_BITS, 4 * _BITS):
        with ctx.workprec(bits):
            of = Encloser(setting.values, bits=bits, rules=rules)
            if (holds := of.holds(relation)) is not None:
                return _Outcome.HOLDS if holds else _Outcome.FAILS
            left, right = of(statement.left), of(statement.right)
            if statement.left == statement.right and left.is_finite():
                return _Outcome.HOLDS if allows_a_tie else _Outcome.FAILS
            scale = left.abs_lower().max(right.abs_lower())
            narrow = (left - right).rad() * 10**_AGREED_DIGITS < (scale if scale > 0 else 1)
        if narrow and allows_a_tie:
            return _Outcome.TIES
    return _Outcome.UNCLEAR


def _crossing(problem: Problem, trials: Sequence[_Trial], settings: SettingSource) -> str | None:
    """Where something that must not be 0 takes both signs. No sample would hit the zero itself."""
    statement = problem.statement
    pairs = [
        (o.condition.lhs - o.condition.rhs, "A divisor")
        for o in problem.obligations
        if isinstance(o.outright, sp.Ne) and o.condition not in problem.assumptions
    ]
    if isinstance(statement, Comparison) and statement.operator == "!=":
        pairs.append((statement.left - statement.right, "The difference of the sides"))
    tried = [t.setting for t in trials if t.setting and t.outcome is not _Outcome.UNCLEAR]
    for value, name in pairs:
        if not value.has(EigenvalueBinder):
            continue
        by_sign = {_sign(value, setting, settings): setting for setting in reversed(tried)}
        if True in by_sign and False in by_sign:
            return (
                f"{name} is positive at {_place(by_sign[True])} and negative at"
                f" {_place(by_sign[False])}, so it may be 0 in between."
            )
    return None


def _sign(value: sp.Expr, setting: Setting, settings: SettingSource) -> bool | None:
    with ctx.workprec(_BITS_FOR_A_SIGN), suppress(Undefined, Unsupported):
        ball = Encloser(setting.values, bits=_BITS_FOR_A_SIGN, rules=settings.rules(setting))(value)
        return True if ball > 0 else False if ball < 0 else None
    return None


def witness_of(setting: Setting) -> dict[str, str]:
    return findings.point_text(setting.values) | (
        setting.spectrum.texts if setting.spectrum else {}
    )


def _place(setting: Setting) -> str:
    return ", ".join(f"{name} = {value}" for name, value in witness_of(setting).items())


def _refuted(problem: Problem, setting: Setting, rules: Rules) -> Check:
    left = right = None
    exact = problem.statement.map(lambda side: with_exact_freedom(side, setting.values, rules))
    sides = (exact.left, exact.right)
    for count in _SIDE_DIGITS:
        try:
            left, right = (digits(side, setting.values, count, rules=rules) for side in sides)
        except InputError:
            break
        if left != right:
            break
    return Check(
        layer=Layer.PRECISION,
        verdict=Verdict.REFUTED,
        method="enclosure at a witness",
        detail=f"It fails at {_place(setting)}.",
        witness=witness_of(setting),
        left=left,
        right=right,
    )


def _survived(trials: Sequence[_Trial], *, exhausted: bool, guarded: bool) -> Check:
    check = Check(layer=Layer.PRECISION, verdict=Verdict.UNDECIDED, method=_METHOD)
    for trial in trials:
        if trial.outcome is _Outcome.UNDEFINED and trial.setting is not None:
            detail = (
                f"The claim has no value at {_place(trial.setting)}: {trial.reason}."
                " Exclude that by an assumption."
            )
            return replace(check, detail=detail, undefined_at=witness_of(trial.setting))
    unclear = [trial for trial in trials if trial.outcome is _Outcome.UNCLEAR]
    passed = len(trials) - len(unclear)
    if not trials:
        return replace(
            check,
            detail="No setting was found that meets the assumptions. Fix some values with let.",
        )
    if len(unclear) * 4 > passed or (unclear and guarded):
        first = unclear[0]
        place = f" at {_place(first.setting)}" if first.setting else ""
        why = first.reason or "they may be equal"
        return replace(check, detail=f"The sides could not be compared{place}: {why}.")
    if exhausted and all(trial.outcome is _Outcome.HOLDS for trial in trials):
        detail = f"It holds at each of the {passed} points of its domain." if passed > 1 else ""
        return replace(
            check, verdict=Verdict.PROVED, method="enclosures", detail=detail, points=passed
        )
    detail = (
        f"It held in {passed} setting{'s' * (passed > 1)}, to at least {_AGREED_DIGITS} digits."
    )
    return replace(
        check, verdict=Verdict.SUPPORTED, detail=detail, points=passed, digits=_AGREED_DIGITS
    )
