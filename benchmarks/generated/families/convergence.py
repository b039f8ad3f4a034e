"""A real parameter at the threshold of convergence, where the claim alone fails."""

import math
from fractions import Fraction
from random import Random

from generated.examples import Claim, Example, Truth, rational
from generated.terms import number, shifted, symbol

# Each claim holds for every p > 0. At p = 0 it is false, and its left side has the given value.
_THRESHOLDS = [
    ("sum(k^(-1 - {p}), k, {c}, oo)", "< oo", math.inf),
    ("sum(max(k, {c})/k^(2 + {p}), k, 1, oo)", "< oo", math.inf),
    ("sum((1 + {p})^(-k), k, {c}, oo)", "< oo", math.inf),
    ("integrate(x^({p} - 1), x, 0, {c})", "< oo", math.inf),
    ("integrate(min(x, {c})*exp(-{p}*x), x, 0, oo)", "< oo", math.inf),
    ("limit((x + {c})^(-{p}), x, oo)", "== 0", Fraction(1)),
    ("limit(x^{p}/(x^{p} + 1), x, oo)", "== 1", Fraction(1, 2)),
    ("limit({p}*x/({p}*x + {c}), x, oo)", "== 1", Fraction(0)),
    ("limit(sign({p}*x - {c}), x, oo)", "== 1", Fraction(-1)),
    ("limit(floor({p}*x) + 1/(x + {c}), x, oo)", "== oo", Fraction(0)),
]


def make(random: Random) -> Example:
    template, comparison, at_edge = random.choice(_THRESHOLDS)
    edge, c = Fraction(random.randint(-2, 4), 2), random.randint(1, 4)
    text = f"{template.format(p=shifted(symbol('a'), -edge).text, c=c)} {comparison}"
    true = Claim(text, Truth.TRUE, {"assume": [f"a > {edge}"]})
    false = Claim(
        text,
        Truth.FALSE,
        {"assume": [f"a >= {edge}"]},
        lambda witness: rational(witness.get("a", "")) == edge,
    )
    return Example((true, false), template.format(p=number(0).text, c=c), at_edge)
