"""Integrals and sums against a density: where they converge, and their values there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import sympy as sp

from proofs_checks.methods.totals.confirmation import points_in, record_agrees
from symbolic.algebra.constraints import conjuncts
from symbolic.asymptotics.cases import Case, NoValue, Split, explore, tidy
from symbolic.core.alarm import attempt
from symbolic.core.budget import Budget
from symbolic.core.errors import OutOfReach
from symbolic.core.evident import BINDERS
from symbolic.core.nodes import Cases
from symbolic.core.proofs import Rule, Step
from symbolic.core.relations import SIGNS_ALLOWED, relation
from symbolic.laws.variables import variables
from symbolic.matrices.declared import Declared, ForAll, Independent, SortNode, has_sorts
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.totals.elimination import Eliminator

_SECONDS = 2.0
_OF_SORTS = (Declared, SortNode, MatrixTrace, OperatorNorm)


@dataclass(frozen=True)
class Evaluated:
    """The totals converge where `converges` holds, and have `value` there."""

    value: sp.Expr
    converges: sp.Basic = sp.true
    steps: tuple[Step, ...] = ()


def evaluated(
    totals: sp.Expr, assumptions: Sequence[sp.Basic], budget: Budget, *, is_convergent: bool
) -> Evaluated:
    """Totals without a closed form stay, if they are known to converge."""
    names: dict[sp.Expr, sp.Symbol] = {}
    plain = _in_symbols(totals, totals.free_symbols, names)
    conditions = _plain_conditions(assumptions, names)
    found = None
    if not has_sorts(plain):
        parameters = frozenset(sp.Tuple(plain, *conditions).free_symbols)
        root = Case(conditions=conditions, parameters=parameters, budget=budget)
        seconds = min(_SECONDS * budget.scale, budget.remaining / 2)
        found = attempt(lambda: _by_cases(plain, root), seconds)
    if is_convergent and (found is None or found.converges is not sp.true):
        return Evaluated(totals)
    if found is None:
        raise OutOfReach("It was not shown that a mean in the claim exists.")
    back = {symbol: node for node, symbol in names.items()}
    value = totals if found.value.has(*BINDERS) else found.value.xreplace(back)
    return Evaluated(value, found.converges.xreplace(back), found.steps)


def _in_symbols(part: sp.Basic, free: set[sp.Symbol], names: dict[sp.Expr, sp.Symbol]) -> sp.Basic:
    """With a symbol for each number of another sort. A root is one too: it is a deviation."""
    if not has_sorts(part):
        return part
    is_root = part.is_Pow and part.exp is sp.S.Half
    is_own_sum = isinstance(part, sp.Sum) and not part.has(sp.oo, sp.binomial)
    if (is_root or is_own_sum or isinstance(part, _OF_SORTS)) and part.free_symbols <= free:
        sign = {"nonnegative": True} if is_root else {"real": True}
        return names.setdefault(part, sp.Dummy("c", **sign))
    if isinstance(part, _OF_SORTS):
        return part
    return part.func(*(_in_symbols(inner, free, names) for inner in part.args))


def _plain_conditions(
    assumptions: Sequence[sp.Basic], names: dict[sp.Expr, sp.Symbol]
) -> tuple[sp.Basic, ...]:
    usable = (a for a in conjuncts(assumptions) if not (a.has(ForAll, Independent) or variables(a)))
    named = (assumption.xreplace(names) for assumption in usable)
    signs = (sp.Ge(x, 0, evaluate=False) for x in names.values() if x.is_nonnegative)
    return (*(a for a in named if not (has_sorts(a) or a.has(*BINDERS))), *signs)


def _by_cases(totals: sp.Expr, root: Case) -> Evaluated | None:
    def work(case: Case) -> tuple[sp.Expr, Eliminator]:
        record = Eliminator(confirm=None)
        return record.side(totals, case), record

    values: list[tuple[sp.Expr, sp.Basic]] = []
    divergent, steps = [], list[Step]()
    # The open cases come first, since their formulas tend to hold on their edges too.
    for case, result in sorted(explore(root, work), key=lambda found: _equations(found[0])):
        region = sp.And(*case.readable_splits)
        if isinstance(result, OutOfReach):
            if not isinstance(result, NoValue):
                return None
            divergent.append(region)
        elif result[1].unsettled:
            return None
        elif result[0].is_infinite:
            divergent.append(region)
        else:
            value, record = result
            is_checked = case.budget.searching and not value.has(*BINDERS)
            points = points_in(case, 1) if is_checked else []
            if any(record_agrees(record, point, case) is False for point in points):
                return None
            steps += record.steps
            _add(values, _tidied(value, case), region, case)
    value = Cases(*values[:-1], (values[-1][0], True)) if values else sp.S.Zero
    step = Step(Rule.SPLIT, None, "", tuple(steps))
    return Evaluated(value, ~reduce(_union, divergent, sp.false), (step,))


def _union(first: sp.Basic, second: sp.Basic) -> sp.Basic:
    """With `t > 0 or t == 0` as `t >= 0`."""
    if first.is_Relational and second.is_Relational and first.args == second.args:
        signs = SIGNS_ALLOWED[first.rel_op] | SIGNS_ALLOWED[second.rel_op]
        operator = next((sign for sign, own in SIGNS_ALLOWED.items() if own == signs), None)
        return sp.true if operator is None else relation(first.lhs, operator, first.rhs)
    return first | second


def _equations(case: Case) -> int:
    return sum(split.rel_op == "==" for split in case.splits)


def _add(
    values: list[tuple[sp.Expr, sp.Basic]], value: sp.Expr, region: sp.Basic, case: Case
) -> None:
    """Add a value on a region, to an earlier formula if that gives the same there."""
    for place, (earlier, where) in enumerate(values):
        try:
            if case.is_defined(case.specialise(earlier)) and case.vanishes(earlier - value):
                values[place] = earlier, _union(where, region)
                return
        except (OutOfReach, Split):
            continue
    values.append((value, region))


def _tidied(value: sp.Expr, case: Case) -> sp.Expr:
    if value.has(*BINDERS):
        return value
    value = value.replace(lambda part: part.is_Pow and not part.exp.is_number, _in_prime_powers)
    for node in value.atoms(sp.gamma):
        if (k := node.args[0] - sp.S.Half).is_integer and case.knows(relation(k, ">=", 0)):
            doubled = sp.sqrt(sp.pi) * sp.factorial(2 * k) / (4**k * sp.factorial(k))
            value = value.xreplace({node: doubled})
    # gamma(a + 2) is a (a + 1) gamma(a), provided that gamma(a) is known to have a value.
    lowered = value.replace(
        lambda part: (
            isinstance(part, sp.gamma)
            and part.args[0].as_coeff_Add()[0] >= 1
            and value.has(sp.gamma(part.args[0].as_coeff_Add()[1]))
        ),
        sp.expand_func,
    )
    return min(value, tidy(value), tidy(lowered), key=sp.count_ops)


def _in_prime_powers(power: sp.Expr) -> sp.Expr:
    """So that 4^n cancels against 2^(2 n)."""
    content, rest = power.base.as_content_primitive()
    primes = (sp.S(p) ** (count * power.exp) for p, count in sp.factorrat(content).items())
    return sp.Mul(*primes, rest**power.exp)
