"""A claim on measures of matrices, from ever more facts about them, as a claim on numbers."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

import sympy as sp

from proofs_checks.sorts.matrices.eigenvalues import attained
from proofs_checks.sorts.matrices.facts import Facts
from proofs_checks.sorts.matrices.order import Order
from symbolic.algebra import smt
from symbolic.algebra.exact import UNSATISFIABLE
from symbolic.algebra.lemmas import is_algebraic
from symbolic.core.proofs import Rule, Step
from symbolic.core.rewriting import rewrite_nodes
from symbolic.matrices.declared import LeastEigenvalue
from symbolic.matrices.nodes import MatrixAtom, MatrixTrace, OperatorNorm
from symbolic.matrices.traits import MEASURES, measures_in

_ROUNDS = 3
_MOST_NODES = 60
_SECONDS_TO_SOLVE, _SECONDS_FOR_TACTICS = 0.25, 1.0


def by_facts(order: Order, claim: sp.Basic) -> Step | None:
    givens, tried = order.givens, 0
    stated = sp.Tuple(claim, *givens.assumed)
    goal = _split_logs(givens.numbers(claim))
    firsts = _with_normal_forms(order, measures_in(stated))
    extremes = (node for node in firsts if isinstance(node, LeastEigenvalue | OperatorNorm))
    tight = [fact for node in extremes for fact in attained(givens, node, firsts)]
    source = Facts(order, roots=any(map(_is_norm, stated.atoms(sp.Pow))))
    for turn, usable in enumerate(_stages(order, source, firsts)):
        if turn > 1 and len(usable) == tried:
            continue
        tried = len(usable)
        for more in ([], tight) if tight else ([],):
            if step := _follows(order, goal, [*usable, *more], with_tactics=turn == 1):
                names = [*dict.fromkeys(usable.values()), *["extreme eigenvalues"] * bool(more)]
                how = f"It is a claim on numbers, given {', '.join(names) or 'their signs'}"
                return Step(Rule.SUBSTITUTE, None, how, (step, *(why for *_, why in source.known)))
    return None


def _is_norm(power: sp.Expr) -> bool:
    return bool(power.exp.is_Rational and power.exp.q == 2 and power.has(MatrixTrace))


def _stages(order: Order, source: Facts, firsts: list[sp.Expr]) -> Iterator[dict[sp.Basic, str]]:
    """Ever more facts, with their names. Each round admits the measures that the last spoke of."""
    givens, seen, new, found = order.givens, list(firsts), firsts, dict[sp.Basic, str]()
    # Traces say nothing new between extreme eigenvalues of matrices that hold no vector.
    wants_traces = not all(
        isinstance(node, LeastEigenvalue | OperatorNorm) for node in firsts
    ) or any(1 in name.shape for name in sp.Tuple(*firsts).atoms(MatrixAtom))
    for turn in range(_ROUNDS):
        singly = (fact for node in new for fact in source.of(node))
        jointly = (fact for pair in combinations(firsts, 2) for fact in source.between(*pair))
        if turn:
            pairs = product(firsts, new if turn == 1 else [])
            jointly = (fact for pair in pairs for fact in source.triangles(*pair, seen))
        spoken: list[sp.Expr] = []
        for facts in (singly, jointly):
            for name, fact in facts:
                if givens.budget.spent:
                    return
                spoken += measures_in(sp.Tuple(*_relations(fact)))
                found.setdefault(givens.fact(fact), name)
            unseen = {x for node, x in givens.symbols.items() if isinstance(node, MEASURES)}
            unseen -= givens.numbers(sp.Tuple(*seen)).free_symbols
            yield {
                _split_logs(fact): name
                for fact, name in found.items()
                if fact is not sp.true and not fact.free_symbols & unseen
            }
        new = [node for node in _with_normal_forms(order, spoken) if node not in seen]
        new = [node for node in new if wants_traces or not isinstance(node, MatrixTrace)]
        new = sorted(new, key=_complexity)[:_MOST_NODES]
        seen += new


def _complexity(node: sp.Expr) -> tuple[int, int]:
    names = [part for part in sp.preorder_traversal(node) if isinstance(part, MatrixAtom)]
    return len(names), sum(name.transposed for name in names)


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
