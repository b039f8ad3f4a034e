"""Products of sums of matrices beside their expansions, whole or with one word spoilt.

Words in general matrices are independent, so spoiling one makes the identity false. The oracle
is NumPy's arithmetic on fractions.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import product
from random import Random
from typing import Any

import numpy as np

from generated.examples import Claim, Example, Truth
from generated.terms import Unfit

Word = tuple[str, ...]
Combination = list[tuple[int, Word]]

_LETTERS = ("A", "B", "C", "A.T", "B.T")
_FORMS = ("{}", "({})*u", "dot(v, ({})*u)")


def _text(terms: Combination) -> str:
    return " + ".join(f"({weight})*{'*'.join(word)}" for weight, word in terms)


def _array(text: str) -> Any:
    entries = np.array([Fraction(entry) for entry in re.findall(r"[-\d/]+", text)])
    return entries.reshape(text.count("[") - 1, -1) if text.startswith("[[") else entries


def _value(word: Word, at: Mapping[str, str]) -> Any:
    factors = (_array(at[letter[0]]).T if "." in letter else _array(at[letter]) for letter in word)
    return reduce(np.matmul, factors)


def make(random: Random) -> Example:
    factors = [
        [(random.choice((1, -1, 2, 3)), (letter,)) for letter in random.sample(_LETTERS, 2)]
        for _ in range(random.randint(2, 3))
    ]
    expansion = [
        (int(np.prod([weight for weight, _ in chosen])), tuple(word[0] for _, word in chosen))
        for chosen in product(*factors)
    ]
    random.shuffle(expansion)
    weight, word = expansion[0]
    flipped = word[0].removesuffix(".T") if "." in word[0] else f"{word[0]}.T"
    spoilt = random.choice([word[::-1], (flipped, *word[1:])])
    if spoilt == word:
        raise Unfit("The word reads the same backwards.")
    form = random.choice(_FORMS)

    def fails_at(witness: Mapping[str, str]) -> bool:
        gap = _value(word, witness) - _value(spoilt, witness)
        gap = gap @ _array(witness["u"]) if "u" in form else gap
        return bool(np.any(_array(witness["v"]) @ gap if "v" in form else gap))

    left = form.format("*".join(f"({_text(factor)})" for factor in factors))
    true, false = (
        f"{left} == {form.format(_text([(weight, first), *expansion[1:]]))}"
        for first in (word, spoilt)
    )
    setup = {"declare": ["A, B, C: matrix", "u, v: vector"]}
    claims = Claim(true, Truth.TRUE, setup), Claim(false, Truth.FALSE, setup, fails_at)
    return Example(claims, "", None)
