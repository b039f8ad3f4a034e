"""A claim on measures of matrices, from ever more facts about them, as a claim on numbers."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

import sympy as sp

from proofs_checks.sorts.matrices.eigenvalues import attained
from proofs_checks.sorts.matrices.facts import Fact, Facts
from proofs_checks.sorts.matrices.order import Order
from symbolic.algebra import smt
from symbolic.algebra.exact import UNSATISFIABLE
from symbolic.algebra.lemmas import is_algebraic
from symbolic.core.proofs import Rule, Step
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.declared import LeastEigenvalue
from symbolic.matrices.nodes import MatrixTrace, OperatorNorm
from symbolic.matrices.traits import measures_in

_ROUNDS = 3
_MOST_NODES = 60
_SECONDS_TO_SOLVE, _SECONDS_FOR_TACTICS = 0.25, 1.0


def by_facts(order: Order, claim: sp.Basic) -> Step | None:
    """Each round admits the measures that the facts of the last one spoke of."""
    givens = order.givens
    stated = sp.Tuple(claim, *givens.assumed)
    roots = any(
        p.exp.is_Rational and p.exp.q == 2 and p.has(MatrixTrace) for p in stated.atoms(sp.Pow)
    )
    source, goal = Facts(order, roots=roots), _split_logs(givens.numbers(claim))
    firsts = _with_normal_forms(order, measures_in(stated))
    extremes = (node for node in firsts if isinstance(node, LeastEigenvalue | OperatorNorm))
    tight = [fact for node in extremes for fact in attained(givens, node, firsts)]
    seen, new, found = list(firsts), firsts, dict[sp.Basic, str]()
    for turn in range(_ROUNDS):
        pairs = product(firsts, new) if turn else combinations(firsts, 2)
        facts: list[Fact] = [fact for node in new for fact in source.of(node)]
        facts += [fact for pair in pairs if turn < 2 for fact in source.between(*pair)]
        for name, fact in dict.fromkeys(facts):
            found.setdefault(_split_logs(givens.masked(givens.algebra.scalar(fact))), name)
            if givens.budget.spent:
                return None
        admitted = givens.numbers(sp.Tuple(*seen)).free_symbols
        others = set(givens.symbols.values()) - admitted - givens.masked(stated).free_symbols
        usable = {
            f: name for f, name in found.items() if f is not sp.true and not f.free_symbols & others
        }
        for more in ([], tight) if tight else ([],):
            if step := _follows(order, goal, [*usable, *more], with_tactics=turn == 0):
                names = [
                    *dict.fromkeys(usable.values()),
                    *(["extreme eigenvalues"] if more else []),
                ]
                how = f"It is a claim on numbers, given {', '.join(names) or 'their signs'}"
                return Step(
                    Rule.SUBSTITUTE, None, how, (step, *(why for _, _, why in source.known))
                )
        spoken = measures_in(sp.Tuple(*(part for _, fact in facts for part in _relations(fact))))
        new = [node for node in _with_normal_forms(order, spoken) if node not in seen]
        new = sorted(new, key=sp.count_ops)[:_MOST_NODES]
        seen += new
    return None


def _relations(fact: sp.Basic) -> Iterator[sp.Basic]:
    return iter(fact.args if isinstance(fact, sp.Or) else [fact])


def _with_normal_forms(order: Order, nodes: Iterable[sp.Expr]) -> list[sp.Expr]:
    written = list(dict.fromkeys(nodes))
    normal = measures_in(order.givens.algebra.normal(sp.Tuple(*written)))
    return list(dict.fromkeys([*written, *normal]))


def _split_logs(condition: sp.Basic) -> sp.Basic:
    return rewrite_nodes(condition, sp.log, lambda node: sp.expand_log(node, deep=False))


def _follows(
    order: Order, goal: sp.Basic, facts: list[sp.Basic], *, with_tactics: bool
) -> Step | None:
    givens = order.givens
    conditions = [*map(_split_logs, givens.conditions), *facts, ~goal]
    for x in sp.ordered(sp.Tuple(*conditions).free_symbols):
        if x.is_nonnegative:
            least = 1 if x.is_integer and x.is_positive else 0
            conditions.append(
                (sp.Gt if x.is_positive and not least else sp.Ge)(x, least, evaluate=False)
            )
    for linearising in (True, False):
        seconds = _SECONDS_TO_SOLVE * givens.budget.scale
        answer = smt.solve(conditions, givens.budget, seconds=seconds, linearising=linearising)
        if answer.impossible:
            return Step(Rule.ORACLE, None, "Z3 finds that no point breaks it", oracle=UNSATISFIABLE)
        if answer.model is not None:
            break
    if with_tactics and goal.is_Relational and not is_algebraic(goal.lhs - goal.rhs):
        return givens.proof(goal, facts, _SECONDS_FOR_TACTICS)
    return None
