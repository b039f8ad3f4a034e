"""Is a formula a spectrum, and do its infinite sums converge, on a claim's whole domain?

The algebra takes both for granted, and a search sees only the settings that it tries.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from numeric.spectra.spectrum import INDEX
from proofs_checks.methods.comparisons.obligations import first_gap
from proofs_checks.methods.comparisons.prover import Prover
from proofs_checks.methods.spectra.settings import SettingSource, is_plain
from symbolic.algebra.domain import Domain
from symbolic.core.budget import Budget
from symbolic.core.definedness import obligations_of
from symbolic.core.eigenvalues import EIGENVALUE, EigenvalueBinder
from symbolic.core.errors import OutOfReach
from symbolic.core.statements import Obligation, OpenObligation
from symbolic.matrices.spectral import SpectralSum, SpectralTrace, TargetForm
from symbolic.modelling.parameters import d
from symbolic.modelling.question import Question
from symbolic.spectral.power_laws.sequences import PowerSequence

_DIVERGES = "an infinite sum that diverges"
# A geometric sequence falls faster than any power, so any large one bounds it.
_GEOMETRIC_DECAY = sp.Integer(1000)


def spectrum_gap(
    formulas: sp.Basic, settings: SettingSource, budget: Budget
) -> OpenObligation | None:
    """None if the spectrum is admissible for the formulas at every point of the domain."""
    question, given = settings.question, _given_formulas(settings)
    length = question.fixed.get(d, d)
    sums = {node for node in formulas.atoms(SpectralSum) if node.dimension is sp.oo}
    if length is sp.oo:
        sums.add(SpectralTrace(EIGENVALUE, sp.oo))
    obligations = [o for role, part in given.items() for o in _of_terms(role, part, length)]
    try:
        needed = [condition for node in sums for condition in _convergence(node, given)]
    except OutOfReach:
        return OpenObligation(Obligation(condition=sp.false, reason=_DIVERGES))
    if sp.false in needed:
        reason = f"{_DIVERGES}{' for some spectrum or target' * bool(settings.open_parts)}"
        return OpenObligation(Obligation(condition=sp.false, reason=reason), point={})
    obligations += (Obligation(condition=condition, reason=_DIVERGES) for condition in needed)
    symbols = sp.Tuple(length, *(o.condition for o in obligations)).free_symbols - {INDEX}
    domain = Domain.of(settings.plain_conditions(), symbols)
    return first_gap(obligations, domain, Prover(), budget, sizes=question.problem.sizes)


def scalar_gap(settings: SettingSource, budget: Budget) -> OpenObligation | None:
    """The first doubtful obligation among those on the parameters alone."""
    question = settings.question
    problem = question.problem.map(question.theory)
    plain = [o for o in problem.obligations if is_plain(sp.Tuple(o.condition, *o.given))]
    symbols = sp.Tuple(*(o.outright for o in plain)).free_symbols
    domain = Domain.of(settings.plain_conditions(), symbols)
    return first_gap(plain, domain, Prover(), budget, sizes=problem.sizes)


def with_convergence_stated(settings: SettingSource) -> Question:
    """The question with each assumption `sum < oo` over a power law as one on the exponents."""
    question, given = settings.question, _given_formulas(settings)

    def stated(assumption: sp.Basic) -> sp.Basic:
        if getattr(assumption, "rel_op", "") not in ("<", ">") or assumption.gts is not sp.oo:
            return assumption
        total = question.theory(assumption.lts)
        is_sum = isinstance(total, SpectralSum) and total.dimension is sp.oo
        if not (is_sum and total.summand.is_positive):
            return assumption
        needed = ["spectrum", *(["target"] if isinstance(total, TargetForm) else [])]
        laws = [PowerSequence.of(given[role], INDEX) if role in given else None for role in needed]
        if not all(law and law.scale.is_positive for law in laws):
            return assumption
        with suppress(OutOfReach):
            return sp.And(*list(_convergence(total, given)) or [assumption])
        return assumption

    assumptions = tuple(map(stated, question.problem.assumptions))
    return replace(question, problem=replace(question.problem, assumptions=assumptions))


def _given_formulas(settings: SettingSource) -> dict[str, sp.Expr]:
    if settings.spectrum is None:
        return {}
    parts = {"spectrum": settings.spectrum.eigenvalues, "target": settings.spectrum.target}
    return {
        role: settings.question.theory(part)
        for role, part in parts.items()
        if isinstance(part, sp.Expr) and role not in settings.open_parts
    }


def _has_symbols(*formulas: sp.Expr) -> bool:
    return bool(sp.Tuple(*formulas).free_symbols - {INDEX})


def _of_terms(role: str, formula: sp.Expr, length: sp.Expr) -> Iterator[Obligation]:
    """What each term needs. If no symbol is free, any evaluation checks them all."""
    if not _has_symbols(formula, length):
        return
    needs = [(o.outright, f"{o.reason} in the {role}") for o in obligations_of(formula)]
    if role == "spectrum":
        needs.append((formula >= 0, "a negative eigenvalue"))
    within = () if length is sp.oo else (length >= INDEX,)
    for condition, reason in needs:
        yield Obligation(condition=condition, reason=reason, given=within, bound=(INDEX,))


def _convergence(node: SpectralSum, given: dict[str, sp.Expr]) -> Iterator[sp.Basic]:
    """Conditions under which it converges. Open parts have a finite trace and a finite norm."""
    weight = given.get("target") if isinstance(node, TargetForm) else sp.S.One
    spectrum = given.get("spectrum")
    is_concrete = spectrum is not None and weight is not None and not _has_symbols(spectrum, weight)
    if is_concrete and not _has_free_exponent(node):
        return  # any evaluation shows whether it converges
    order = _order_at_zero(node.summand)
    if weight is None:
        yield order >= 0
        return
    own = 2 * (yield from _decay(weight))
    if spectrum is None:
        yield (order >= 0) & ((own > 1) | ((own >= 0) & (order >= 1)))
        return
    decay = yield from _decay(spectrum)
    if decay == _GEOMETRIC_DECAY and not order.is_nonnegative:
        raise OutOfReach
    yield own + order * decay > 1


def _has_free_exponent(node: SpectralSum) -> bool:
    return any(power.exp.free_symbols for power in node.summand.atoms(sp.Pow))


def _order_at_zero(summand: sp.Expr) -> sp.Expr:
    """The m for which the summand behaves like x^m at small eigenvalues x."""
    letters = {node: sp.Dummy(positive=True) for node in summand.atoms(EigenvalueBinder)}
    law = PowerSequence.of(summand.xreplace({**letters, EIGENVALUE: 1 / INDEX}), INDEX)
    if law is None:
        raise OutOfReach
    return law.decay


def _decay(formula: sp.Expr) -> Generator[sp.Basic, None, sp.Expr]:
    """An a for which the sequence is O(k^-a), after the conditions for that."""
    if law := PowerSequence.of(formula, INDEX):
        return law.decay
    ratio = sp.powsimp(sp.expand(formula.xreplace({INDEX: INDEX + 1}) / formula))
    if ratio.has(INDEX):
        raise OutOfReach
    yield abs(ratio) < 1
    return _GEOMETRIC_DECAY
