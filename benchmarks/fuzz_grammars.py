"""Feed both grammars damaged and random text: each must end in a tree or in an InputError.

Every tree must also be printed as text and read back unchanged, and as LaTeX be read back
unchanged or refused. Usage: python benchmarks/fuzz_grammars.py [SECONDS [SEED]]
"""

import random
import re
import sys
import time
from collections import Counter
from pathlib import Path

from symbolic.core.errors import InputError
from symbolic.language.latex import vocabulary
from symbolic.language.parser import Notation, parse
from symbolic.printing.latex import to_latex
from symbolic.printing.text import to_text

TABLE = Path(__file__).parents[1] / "tests" / "symbolic" / "language" / "formulas.txt"
PIECE = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]{2,}|.")
MODEL = "n d lam s2 R N B_R V_N kappa df1 df2 X y noise Sigma beta I"
NOTATIONS = (Notation(), Notation(frozenset(MODEL.split()), abbreviations=frozenset({"G"})))
ODDITIES = [*"$#%&~\"'\\\n\t\0٣²ᵀ₁½√∞\u0302\u200b\ud800𝜆é中", r"\mathit{a[110000]}", "9" * 5000]
SLOWEST_ALLOWED = 3.0  # seconds for one text, which is read three times and printed twice


def damaged(pieces: list[str], pool: list[str], generator: random.Random) -> str:
    pieces = list(pieces)
    for _ in range(generator.choice([1, 1, 2, 3, 8])):
        start = generator.randrange(len(pieces) + 1)
        end = start + generator.choice([0, 0, 1, 1, 2, 6])
        choices = [[], generator.choices(pool, k=generator.randint(1, 2)), pieces[start:end] * 2]
        is_flood = generator.random() < 0.01
        pieces[start:end] = pieces[start:end] * 1500 if is_flood else generator.choice(choices)
    return "".join(piece + " " * piece.startswith("\\") for piece in pieces)


def outcome(text: str, notation: Notation) -> str:
    try:
        tree = parse(text, notation=notation)
    except InputError as error:
        return "refused" if error.rule and error.fix else "FAILED: refused without a fix"
    outcomes = {"parsed"}
    for form, printed in (("text", to_text(tree)), ("LaTeX", f"${to_latex(tree)}$")):
        try:
            if parse(printed) != tree:
                return f"FAILED: its {form} reads back as another tree"
        except InputError as error:
            if form == "text" and "limit" not in error.rule:
                return "FAILED: its text is refused"
            outcomes = {f"parsed, but its {form} is refused"}
    return outcomes.pop()


def main(seconds: float = 60, seed: float = 0) -> int:
    rows = [line.split(" ⇒ ") for line in TABLE.read_text(encoding="utf-8").splitlines()]
    corpus = [
        (PIECE.findall(text), i == 0) for r in rows if len(r) == 2 for i, text in enumerate(r)
    ]
    pool = [piece for pieces, _ in corpus for piece in pieces]
    pool += 5 * [*vocabulary.SYNONYMS, *vocabulary.FIXES, *ODDITIES]
    generator, counts, slowest = random.Random(seed), Counter[str](), 0.0
    while (start := time.process_time()) < seconds:
        pieces, is_latex = generator.choice(corpus)
        text = damaged(pieces, pool, generator)
        text = f"${text}$" if is_latex else text
        try:
            result = outcome(text, generator.choice(NOTATIONS))
        except Exception as error:
            result = f"FAILED: {type(error).__name__}: {str(error)[:60]}"
        slowest = max(slowest, time.process_time() - start)
        counts[result] += 1
        if result not in ("parsed", "refused") and counts[result] <= 5:
            print(f"{result}: {text[:200]!a}")
    for result, count in counts.most_common():
        print(f"{count:9,} {result}")
    print(f"slowest text: {slowest:.2f} s (target: under {SLOWEST_ALLOWED} s, and no failure)")
    return int(slowest > SLOWEST_ALLOWED or any(r.startswith("FAILED") for r in counts))


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
