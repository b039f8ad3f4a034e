"""Ten tight rates from PEPit's examples: each is proved exactly, and refuted when 1% too strong.

PEPit, which solves the same programs in floats, is timed beside it. Install it with the extra
`pepit`. It must find the same constant, which shows that both were asked the same question.
"""

import sys
import time
import warnings
from dataclasses import dataclass, field
from fractions import Fraction
from pkgutil import resolve_name

from proofs_checks.claims.setup import Setup
from proofs_checks.engine.deciding import checks_of
from proofs_checks.kernel.verdicts import finding_of, including
from proofs_checks.studies.opening import open_study
from symbolic.core.budget import Budget

SECONDS_ALLOWED = 10
SMOOTH, STRONG = "f: convex, smooth(L)", "f: strongly_convex(L/10), smooth(L)"
STATIONARY, NEAR = "grad(f, z) == 0", "norm(x0 - z) <= R"
CONVEX, COMPOSITE = "unconstrained_convex_minimization", "composite_convex_minimization"


@dataclass(frozen=True)
class Rate:
    """`measure <= constant*unit`. PEPit's `example` finds the constant, with these `arguments`."""

    example: str
    arguments: dict[str, float]
    measure: str
    constant: Fraction
    unit: str
    declare: list[str]
    assume: list[str]
    let: dict[str, str] = field(default_factory=dict)


def steps(count: int, formula: str, name: str = "x") -> dict[str, str]:
    return {f"{name}{k + 1}": formula.replace("#", f"{name}{k}") for k in range(count)}


def vectors(name: str, count: int) -> str:
    return ", ".join(f"{name}{k}" for k in range(count + 1)) + ", z: vector"


def gradient_descent(n: int) -> Rate:
    return Rate(
        f"{CONVEX}:wc_gradient_descent", {"L": 1, "gamma": 1, "n": n},
        f"f(x{n}) - f(z)", Fraction(1, 4 * n + 2), "L*R^2",
        [SMOOTH, "x0, z: vector"], [STATIONARY, NEAR], steps(n, "# - grad(f, #)/L"),
    )  # fmt: skip


def momentum(n: int) -> dict[str, str]:
    let = {"y0": "x0"}
    for k in range(n):
        let[f"x{k + 1}"] = f"y{k} - grad(f, y{k})/L"
        let[f"y{k + 1}"] = f"x{k + 1} + {k}/{k + 3}*(x{k + 1} - x{k})"
    del let[f"y{n}"]
    return let


def each(formula: str, count: int) -> list[str]:
    return [formula.replace("#", str(k)).replace("@", str(k + 1)) for k in range(count)]


# fmt: off
RATES = {
    **{f"gradient descent, {n} steps": gradient_descent(n) for n in (1, 3, 5, 10)},
    "accelerated gradient, 4 steps": Rate(
        f"{CONVEX}:wc_accelerated_gradient_convex_simplified", {"mu": 0, "L": 1, "n": 4},
        "f(x4) - f(z)", Fraction(2, 42), "L*R^2",
        [SMOOTH, "x0, z: vector"], [STATIONARY, NEAR], momentum(4)),
    "optimised gradient, 1 step": Rate(
        f"{CONVEX}:wc_optimized_gradient", {"L": 1, "n": 1},
        "f(x1) - f(z)", Fraction(1, 8), "L*R^2",
        [SMOOTH, "x0, z: vector"], [STATIONARY, NEAR], steps(1, "# - 3/2*grad(f, #)/L")),
    "subgradient method, 3 steps": Rate(
        f"{CONVEX}:wc_subgradient_method", {"M": 1, "n": 3, "gamma": 0.5},
        "min(f(x0), f(x1), f(x2), f(x3)) - f(z)", Fraction(1, 2), "G*R",
        ["f: convex, lipschitz(G)", "x0, z: vector"], [STATIONARY, NEAR, "R > 0"],
        steps(3, "# - R/(2*G)*grad(f, #)")),
    "proximal point, 4 steps": Rate(
        f"{CONVEX}:wc_proximal_point", {"gamma": 1, "n": 4},
        "f(x4) - f(z)", Fraction(1, 16), "R^2/eta", ["f: convex", vectors("x", 4)],
        [STATIONARY, NEAR, "eta > 0", *each("x@ == x# - eta*grad(f, x@)", 4)]),
    "exact line search, 2 steps": Rate(
        f"{CONVEX}:wc_gradient_exact_line_search", {"L": 1, "mu": 0.1, "n": 2},
        "f(x2) - f(z)", Fraction(9, 11) ** 4, "(f(x0) - f(z))", [STRONG, vectors("x", 2)],
        [STATIONARY, *each("dot(grad(f, x@), x@ - x#) == 0", 2),
         *each("dot(grad(f, x@), grad(f, x#)) == 0", 2)]),
    "inexact gradient, 1 step": Rate(
        f"{CONVEX}:wc_inexact_gradient_descent", {"L": 1, "mu": 0.1, "epsilon": 0.1, "n": 1},
        "f(x0 - 200*g/(119*L)) - f(z)", Fraction(101, 119) ** 2, "(f(x0) - f(z))",
        [STRONG, "x0, g, z: vector"],
        [STATIONARY, "norm(g - grad(f, x0)) <= norm(grad(f, x0))/10"]),
    "contraction, 2 steps": Rate(
        "tutorials:wc_gradient_descent_contraction", {"L": 1, "mu": 0.1, "gamma": 1, "n": 2},
        "norm(x2 - y2)^2", Fraction(9, 10) ** 4, "norm(x0 - y0)^2", [STRONG, "x0, y0: vector"], [],
        steps(2, "# - grad(f, #)/L") | steps(2, "# - grad(f, #)/L", "y")),
    "proximal gradient, 2 steps": Rate(
        f"{COMPOSITE}:wc_proximal_gradient", {"L": 1, "mu": 0.1, "gamma": 1, "n": 2},
        "norm(x2 - z)^2", Fraction(9, 10) ** 4, "norm(x0 - z)^2",
        [STRONG, "h: convex", vectors("x", 2)],
        ["grad(f, z) + grad(h, z) == 0", *each("x@ == x# - (grad(f, x#) + grad(h, x@))/L", 2)]),
    "non-convex descent, 3 steps": Rate(
        "nonconvex_optimization:wc_gradient_descent", {"L": 1, "gamma": 1, "n": 3},
        f"min({', '.join(each('norm(grad(f, x#))^2', 4))})", Fraction(4, 9), "L*(f(x0) - f(x3))",
        ["f: smooth(L)", "x0: vector"], [], steps(3, "# - grad(f, #)/L")),
}
# fmt: on


def verdict_of(rate: Rate, share: Fraction) -> tuple[str, float]:
    """The verdict on that share of the constant, and the processor time from the text to it."""
    claim, start = f"{rate.measure} <= {share * rate.constant}*{rate.unit}", time.process_time()
    setup = Setup.of({"declare": rate.declare, "assume": rate.assume, "let": rate.let})
    study = open_study([claim], setup)
    (link,) = study.context.links(study.trees[0])
    checks = ()
    for check in checks_of(link, study, Budget.of(3 * SECONDS_ALLOWED)):
        checks = including(checks, check)
    return str(finding_of(claim, checks).verdict), time.process_time() - start


def by_pepit(rate: Rate) -> tuple[float, float]:
    example, start = resolve_name(f"PEPit.examples.{rate.example}"), time.process_time()
    with warnings.catch_warnings(action="ignore"):
        found, _ = example(**rate.arguments, solver="CLARABEL", verbose=-1)
    return found, time.process_time() - start


def main() -> int:
    warm_up = gradient_descent(2)
    verdict_of(warm_up, Fraction(1)), by_pepit(warm_up)
    misses = 0
    for name, rate in RATES.items():
        (true, proving), (false, refuting) = (verdict_of(rate, Fraction(k, 100)) for k in (100, 99))
        found, baseline = by_pepit(rate)
        is_met = (true, false) == ("proved", "refuted") and max(proving, refuting) < SECONDS_ALLOWED
        is_met &= abs(found / rate.constant - 1) < 1e-3
        misses += not is_met
        print(
            f"{name:30} {rate.constant!s:>12}  {true} {proving:5.2f} s  {false} {refuting:5.2f} s"
            f"  PEPit {found:.7f} {baseline:5.2f} s  {'met' if is_met else 'MISSED'}",
            flush=True,
        )
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
