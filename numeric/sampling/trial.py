"""One comparison at one point: does it hold, and by what margin?"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from operator import methodcaller

import sympy as sp
from flint import arb, ctx

from numeric.balls.digits import truth
from numeric.balls.enclosure import NO_RULES, Divergent, Encloser, Rules, Undefined, Unsupported
from symbolic.algebra.constraints import SIGNS_OF
from symbolic.core.statements import Comparison, Obligation, Point, Problem

# A tie at the last of these hides no gap above about 1e-380 of the sides.
BITS = (128, 1280)
# Quadrature and long sums cost far more for each bit.
BITS_WITH_BINDERS = (64, 192)
_BITS_WHEN_LOST = 8192
_GOOD_BITS = 24
_LEAST_DIGITS = 10
_JUMPS = (sp.floor, sp.ceiling, sp.sign, sp.Piecewise)


class Truth(Enum):
    HOLDS = auto()
    TIE = auto()
    FAILS = auto()
    UNDEFINED = auto()
    OUTSIDE = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True)
class Trial:
    """`margin` is negative where the comparison fails; `relative` is that against its terms.

    In a tie the sides agree to `digits` digits; otherwise those are the working digits.
    """

    point: Point
    finding: Truth
    margin: arb = arb(0)  # noqa: RUF009
    relative: arb = arb(0)  # noqa: RUF009
    digits: int = 0
    left_is_larger: bool = False
    reason: str = ""
    is_strict_tie: bool = False


def has_binders(comparison: Comparison) -> bool:
    return comparison.has(sp.Sum, sp.Product, sp.Integral)


def truth_at(problem: Problem, point: Point, rules: Rules = NO_RULES) -> Truth:
    """Whether a point meets the assumptions, the text has a value there, and the claim is true."""
    statement = problem.statement
    try:
        met = {truth(assumption, point, rules=rules) for assumption in problem.assumptions}
    except Undefined:
        return Truth.OUTSIDE
    except Unsupported:
        return Truth.UNKNOWN
    if met - {True}:
        return Truth.OUTSIDE if False in met else Truth.UNKNOWN
    defined = defined_at(problem.obligations, point, rules)
    if not (defined and isinstance(statement, Comparison)):
        return Truth.UNDEFINED if defined is False else Truth.UNKNOWN
    # Neighbouring large numbers differ only in their last digits.
    longest = max((abs(v.p).bit_length() for v in point.values() if v.is_Rational), default=0)
    usual = BITS_WITH_BINDERS if has_binders(statement) else BITS
    precisions = usual if 4 * longest < usual[-1] else (*usual, 64 + 4 * longest)
    return try_at(statement, point, precisions, rules).finding


def defined_at(
    obligations: Iterable[Obligation], point: Point, rules: Rules = NO_RULES
) -> bool | None:
    """Whether the obligations on free symbols hold. Evaluation itself meets the others."""
    try:
        for obligation in (o for o in obligations if not (o.bound or o.near)):
            if all(truth(given, point, rules=rules) is not False for given in obligation.given):
                holds = truth(obligation.condition, point, rules=rules)
                if not holds:
                    is_reached = all(truth(g, point, rules=rules) for g in obligation.given)
                    return holds if is_reached else None
    except Undefined:
        return False
    except Unsupported:
        return None
    return True


def try_at(
    comparison: Comparison,
    point: Point,
    precisions: tuple[int, ...] = BITS,
    rules: Rules = NO_RULES,
) -> Trial:
    """Raise the precision until the comparison is decided at the point, or the list ends.

    >>> x = sp.Symbol("x")
    >>> try_at(Comparison(sp.log(1 + sp.exp(x)), x, "=="), {x: sp.Integer(700)}).finding.name
    'FAILS'
    """
    try:
        for bits in precisions:
            for form in _forms(comparison):
                trial = _at_precision(form, point, bits, rules, last=bits == precisions[-1])
                if trial.finding in (Truth.HOLDS, Truth.FAILS):
                    return trial
        if trial.finding is Truth.UNKNOWN and precisions[:2] == BITS:
            trial = _at_precision(comparison, point, _BITS_WHEN_LOST, rules, last=True)
        strict = trial.finding is Truth.TIE and 0 not in SIGNS_OF[comparison.operator]
        at_a_jump = trial.finding is Truth.UNKNOWN and comparison.has(*_JUMPS)
        if strict or at_a_jump:
            exact = truth(comparison, point, rules=rules, max_bits=precisions[-1])
            finding = {True: Truth.HOLDS, False: Truth.FAILS, None: Truth.UNKNOWN}[exact]
            digits = precisions[0] * 3 // 10
            return Trial(point=point, finding=finding, digits=digits, is_strict_tie=strict)
    except (Undefined, Unsupported) as error:
        # A total that is infinite has a value, but not one that balls can compare.
        is_infinite = isinstance(error, Divergent) and error.sign
        undefined = isinstance(error, Undefined) and not is_infinite
        finding = Truth.UNDEFINED if undefined else Truth.UNKNOWN
        return Trial(point=point, finding=finding, reason=str(error))
    return trial


@lru_cache(maxsize=64)
def _forms(comparison: Comparison) -> tuple[Comparison, ...]:
    """The comparison, then with erf written by its tails: far out, 1 - erf loses every digit."""
    erfs = sp.Tuple(comparison.left, comparison.right).atoms(sp.erf)
    tails = (
        {f: side * (1 - sp.erfc(side * f.args[0], evaluate=False)) for f in erfs}
        for side in ((1, -1) if erfs and not has_binders(comparison) else ())
    )
    return (comparison, *(comparison.map(methodcaller("xreplace", values)) for values in tails))


def _at_precision(
    comparison: Comparison, point: Point, bits: int, rules: Rules, *, last: bool
) -> Trial:
    left, right, allowed = comparison.left, comparison.right, SIGNS_OF[comparison.operator]
    with ctx.workprec(bits):
        at = Encloser(point, bits=bits, rules=rules)
        signs = at.signs(left, right)
        if signs is None:
            return Trial(point=point, finding=Truth.UNKNOWN)
        gap = at(left) - at(right)
        terms = (term for side in (left, right) for term in _terms(side, comparison))
        scale = sum((abs(at(term)) for term in terms), arb(0))
        digits = bits * 3 // 10
        if signs.isdisjoint(allowed):
            finding = Truth.FAILS
        elif signs == {0}:
            return Trial(point=point, finding=Truth.HOLDS, digits=digits)
        elif signs <= allowed and (
            last or not gap.is_finite() or gap.rel_accuracy_bits() > _GOOD_BITS
        ):
            finding = Truth.HOLDS
        else:
            digits = min(digits, _agreement(gap, scale))
            finding = Truth.TIE if digits >= _LEAST_DIGITS else Truth.UNKNOWN
            return Trial(point=point, finding=finding, digits=digits)
        if not gap.is_finite():
            return Trial(
                point=point, finding=finding, margin=arb(1), relative=arb(1), digits=digits
            )
        margin = abs(gap.mid()) * (-1 if finding is Truth.FAILS else 1)
        relative = margin / scale.mid() if scale.mid() > 0 else margin
        return Trial(
            point=point,
            finding=finding,
            margin=margin.mid(),
            relative=relative.mid(),
            digits=digits,
            left_is_larger=signs == {1},
        )


def _terms(side: sp.Expr, comparison: Comparison) -> tuple[sp.Expr, ...]:
    """What a gap is measured against: the sides, or the terms of a side compared with 0."""
    return sp.Add.make_args(side) if 0 in (comparison.left, comparison.right) else (side,)


def _agreement(gap: arb, scale: arb) -> int:
    """The digits to which a gap is zero: relative to the scale, unless that may be zero too."""
    ratio = gap.abs_upper() / (scale.lower() if scale > 0 else 1)
    if not (ratio.is_finite() and ratio > 0):
        return 0
    return int(min(max(-float(ratio.log_base(10)), 0), 10**6))
