"""Your own experiment against your own formula.

python examples/own_experiment.py
phicurve check "T == d/(n - d)" --model examples/own_experiment.py:wishart --assume "n > d"
"""

import numpy as np

import phicurve


def inverse_trace(rng: np.random.Generator, n: int, d: int) -> float:
    """tr (X'X)^-1 for a Gaussian design with n rows and d columns."""
    design = rng.standard_normal((n, d))
    return float(np.trace(np.linalg.inv(design.T @ design)))


# A whole model: claims about T are decided by algebra, and simulated as well.
wishart = phicurve.define_model(
    "wishart",
    parameters=["n", "d"],
    sizes=["n", "d"],
    formulas={"T": "d/(n - d)"},
    experiment=inverse_trace,
    growth=["n", "d"],
)

CASES = [
    ("the exact mean", "d/(n - d - 1)", {"n": 20, "d": 10}, [], "supported"),
    ("its limit, as an exact mean", "d/(n - d)", {"n": 20, "d": 10}, [], "refuted"),
    ("its limit, as n and d grow", "d/(n - d)", {"n": 20, "d": 10}, ["n", "d"], "supported"),
    ("a mean without a variance", "d/(n - d - 1)", {"n": 20, "d": 18}, [], "undecided"),
]


def main() -> None:
    for title, formula, parameters, growth, expected in CASES:
        result = phicurve.check_experiment(
            inverse_trace, formula, parameters=parameters, growth=growth
        )
        print(f"{title}: {result.verdict}. {result.detail}")
        if result.verdict != expected:
            raise SystemExit(f"Expected {expected}.")


if __name__ == "__main__":
    main()
