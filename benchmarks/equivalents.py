"""How long the calculus takes to derive words of two and of four resolvents.

Each word is derived in a fresh process, so that no cache helps. The baseline is the time allowed.
"""

import multiprocessing
import sys
import time

from proofs_checks.models.ridge.theory import ridge
from proofs_checks.studies.extensions import declare
from symbolic.equivalents.equivalent import equivalent
from symbolic.equivalents.naming import described
from symbolic.meaning.reading import read_expression

LET = {"S": "X.T*X", **{f"G{k}": f"(S + lam{k})^-1" for k in range(1, 5)}}
SECONDS_ALLOWED = {
    "tr(A*G1*B*G2)": 2,
    "dot(beta, S*G1*A*G2*S*beta)": 2,
    "tr(A*G1*B*G2*Sigma*G3*A*G4)": 20,
    "tr(Sigma*G1*S*G1*Sigma*G1*S*G1)": 20,
    "dot(beta, G1*A*G2*Sigma*G3*B*G4*beta)": 20,
    "dot(beta, S*G1*A*S*G2*Sigma*S*G3*B*S*G4*beta)": 20,
}


def seconds_to_derive(text: str) -> float:
    """From the text of the word to the text of its equivalent."""
    start = time.process_time()
    model = declare(ridge(), [text], matrices={"A": "", "B": ""}, let=LET).model
    assert model is not None
    described(equivalent(read_expression(text, model=model, let=LET), model).expression, model)
    return time.process_time() - start


def main() -> int:
    misses = 0
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for text, allowed in SECONDS_ALLOWED.items():
            seconds = pool.apply(seconds_to_derive, (text,))
            misses += seconds >= allowed
            verdict = "met" if seconds < allowed else "MISSED"
            share = seconds / allowed
            print(f"{text:48} {seconds:6.2f} s  target {allowed:2} s  {share:5.1%}  {verdict}")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
