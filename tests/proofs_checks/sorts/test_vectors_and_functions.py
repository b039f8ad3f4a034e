"""Each true claim is proved, and its near miss is refuted and gets past no prover."""

import pytest

from proofs_checks.kernel.checks import Verdict
from symbolic.core.errors import InputError
from tests.deciding import decided

UV, XY = "u, v: vector", "x, y: vector"
STEP = "f(x - eta*grad(f, x)) <= f(x) - eta/2*norm(grad(f, x))^2"
TURN = "dot(grad(f, x) - grad(f, y), x - y) >= norm(grad(f, x) - grad(f, y))^2/L"

# The declarations, the assumptions and the claim; then the slip that makes it false.
PAIRS = {
    "young": (f"{UV} | c > 0 | dot(u, v) <= norm(u)^2/(2*c) + c*norm(v)^2/2", "(2*c)", "(3*c)"),
    "strict": (f"{UV} | norm(u) > 0 | dot(u, u) + dot(v, v) > dot(u, v)", "(u) > 0", "(u) >= 0"),
    "equation": (f"{UV} | u == 2*v | dot(u, v) == 2*norm(v)^2", "u == 2*v", "u == 3*v"),
    "triangle": (f"{UV} || abs(norm(u) - norm(v)) <= norm(u - v)", "(u - v)", "(u - v)/2"),
    "sign of a root": (f"{UV} | c >= 1 | norm(u) <= c*norm(u)", "c >= 1", "c^2 >= 1"),
    "form": ("u: vector; A: psd || dot(u, A*u) >= 0", "psd", "symmetric"),
    "definite": ("u: vector; A: pd | norm(u) > 0 | dot(u, A*u) > 0", "pd", "psd"),
    "hoelder": (f"{UV} || dot(u, v) <= norm(u, 1)*norm(v, oo)", "(u, 1)", "(u)"),
    "branch": (f"{UV} || cases(norm(u/norm(u)), norm(u) > 0, 1) == 1", "0, 1)", "0, 0)"),
    "descent": (f"f: smooth(L); x: vector | 0 < eta <= 1/L | {STEP}", "1/L", "1.01/L"),
    "number": (f"f: smooth(L) | 0 < eta <= 1/L | {STEP}", "1/L", "2/L"),
    "co-coercivity": (f"f: convex, smooth(L); {XY} || {TURN}", "convex, ", ""),
    "jensen": (
        f"f: convex; {XY} | 0 <= t <= 1 | f(t*x + (1 - t)*y) <= t*f(x) + (1 - t)*f(y)",
        "t <= 1",
        "t <= 2",
    ),
    "for all": (
        f"f: smooth(L); {XY} | f(y) >= 0 for all y | norm(grad(f, x))^2 <= 2*L*f(x)",
        "2*L",
        "L",
    ),
    "tight rate": (
        f"f: convex, smooth(L); {XY} | grad(f, y) == 0"
        " | f(x - grad(f, x)/L) - f(y) <= L*norm(x - y)^2/6",
        "/6",
        "/6.01",
    ),
}


def verdict(text, **options):
    declare, assume, claim = (part.strip() for part in text.split("|"))
    setup = {"declare": declare.split("; "), "assume": [assume] if assume else []}
    return decided(claim, **setup, **options).verdict


@pytest.mark.parametrize(("text", "right", "wrong"), PAIRS.values(), ids=PAIRS)
def test_claim_and_near_miss(text, right, wrong):
    slipped = text.replace(right, wrong)
    assert verdict(text, searching=False) is Verdict.PROVED
    assert verdict(slipped, searching=False, seconds=1) is not Verdict.PROVED
    assert verdict(slipped) is Verdict.REFUTED


def test_a_class_without_functions_is_bad_input():
    with pytest.raises(InputError, match="both strongly convex and Lipschitz"):
        verdict("f: strongly_convex(1), lipschitz(2) || f(x) >= 0")
