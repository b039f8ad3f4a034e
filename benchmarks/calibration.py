"""Error rates of the simulation judge, over seeded runs across models, designs and regimes.

Each run draws its own settings from its seed. `--runs` is the number of true claims; the planted
errors and the tests of the stated resolution are in proportion. The default takes about ten
minutes on two cores.
"""

import argparse
import sys
import time
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import sympy as sp
from joblib import Parallel, delayed
from scipy.stats import binom

from numeric.simulation.designs import DESIGNS
from numeric.spectra.spectrum import INDEX, Setting, Spectrum
from proofs_checks.engine.driver import solve
from proofs_checks.kernel.evidence import Evidence, Exclusion, Support
from proofs_checks.methods.inquiry import Inquiry
from proofs_checks.methods.simulation.judging import judge
from proofs_checks.models.registry import model_kit
from proofs_checks.sorts.laws.sampling import by_sampling
from symbolic.core.budget import Budget, Effort
from symbolic.meaning.reading import read_problem, read_question

ABBREVIATIONS = {"S": "X.T*X", "G": "(X.T*X + lam)^-1", "g": "(Sigma + kappa)^-1"}
PARTS = ("R", "N", "B_R", "V_R", "B_N", "V_N")


VERDICTS = {Exclusion: "refuted", Support: "supported"}


@dataclass(frozen=True)
class Family:
    """A true claim. `{}` marks a factor that is 1 unless an error is planted."""

    model: str
    claim: str
    let: dict[str, str] = field(default_factory=dict)
    any_design: bool = True


def against_theory(model: str, name: str, any_design: bool = True) -> Family:
    return Family(model, f"measured({name}) ~ {{}}*{name}", any_design=any_design)


ISOTROPIC = [
    Family("isotropic", "R == {}*(b - N)", {"lam": "d*s2/b"}, any_design=False),
    Family("isotropic", "V_R == {}*s2*d/(n*(1 + kappa)^2 - d)", any_design=False),
    Family("isotropic", "B_N == {}*(b + d*B_R/n)/(1 + kappa)^2", any_design=False),
    *(against_theory("isotropic", name, any_design=False) for name in ("R", "N", "B_R")),
]
GENERAL = [
    *(against_theory("ridge", name) for name in PARTS),
    Family("ridge", "V_R == {}*s2*df2/(n - df2)"),
    Family("ridge", "tr(S*G) ~ {}*tr(Sigma*g)"),
    Family("ridge", "lam*dot(beta, S*G^2*beta) ~ {}*lam*dot(beta, Sigma*g^2*beta)/(n - df2)"),
    against_theory("features", "R"),
    against_theory("features", "N"),
]
OTHERS = [
    against_theory("isotropic", "R"),
    Family("ridge", "measured(N) ~ {}*N", {"lam": "0"}),
    Family("ridge", "diff(V_N, lam) <= {}*diff(s2*tr(Sigma*g^2)/(n - df2), lam)"),
    Family("isotropic", "{}*diff(R, lam) == 0", {"lam": "d*s2/b"}),
    Family(
        "isotropic",
        "opnorm(S/n - Sigma) ~ {}*(max((1 + sqrt(d/n))^2 - 1, 1 - max(0, 1 - sqrt(d/n))^2))",
    ),
    Family(
        "isotropic",
        "mean(measured(V_R)) == {}*s2*min(n, d)/(abs(n - d) - 1)",
        {"lam": "0"},
        any_design=False,
    ),
    Family("isotropic", "measured(R) - R == O({}/sqrt(n)) as size -> oo"),
    Family("isotropic", "mean(measured(V_R)) - V_R == O({}/n) as size -> oo"),
]


@dataclass(frozen=True)
class LawFamily:
    """A true claim about named laws, with no room to spare. Only sampling judges it here."""

    declare: list[str]
    claim: str
    assume: list[str] = field(default_factory=list)
    model: str = "named laws"


LAWS = [
    LawFamily(["Z: normal(m, v)"], "mean((Z - m)^4) == {}*3*v^2"),
    LawFamily(["Z: normal(0, 1)"], "prob(abs(Z) >= t) <= {}*2*Phi(-t)", ["t >= 0"]),
    LawFamily(["X: poisson(l)"], "prob(X < 1/2) == {}*exp(-l)"),
    LawFamily(["X: binomial(n, p)"], "var(X) == {}*n*p*(1 - p)"),
    LawFamily(["X: chi2(k)", "U: uniform(0, a)"], "mean(X*U) == {}*k*a/2"),
    LawFamily(["X: exponential(r)", "L: laplace(0, 1)"], "prob(X > abs(L)) == {}/(1 + r)"),
    LawFamily(["A: matrix", "e: vector, rademacher"], "mean(norm(A*e)^2) == {}*norm(A)^2"),
]
EVENTS = [
    Family("isotropic", "prob(dot(beta, X.T*X*beta) <= 2*b) == {}*(1 - exp(-1))", {"n": "2"}, False)
]


def sample_laws(
    family: LawFamily, seed: int, *, error: float = 0, effort: Effort = Effort.NORMAL
) -> Evidence | None:
    claim = family.claim.format(f"({1 + error:.12f})")
    problem = read_problem(claim, declare=family.declare, assume=family.assume)
    budget = Budget.of(300, seed=seed, effort=effort)
    return next(by_sampling(Inquiry(problem=problem, budget=budget, solve=solve), budget), None)


def random_spectrum(rng: np.random.Generator, dimension: int, *, hard: bool) -> Spectrum:
    k = INDEX
    decay = sp.Rational(int(rng.integers(1, 5)), 2)
    eigenvalues = [k**-decay, 1 + 3 / k, 5 / (k + 2)]
    if hard:
        cliff = int(rng.integers(1, dimension + 1))
        eigenvalues = [k**-4, sp.exp(-k / 3), np.where(np.arange(dimension) < cliff, 100.0, 1e-3)]
    targets = [1 / k, 1 / sp.sqrt(k), sp.S.One, k**-3 if hard else k / dimension]
    first, second = rng.integers(len(eigenvalues)), rng.integers(len(targets))
    label = f"{'hard ' * hard}{first} {decay} {second}"
    return Spectrum(eigenvalues=eigenvalues[first], target=targets[second], label=label)


def random_values(rng: np.random.Generator, *, wide: bool, hard: bool) -> dict[str, sp.Expr]:
    """Hard values are tiny sizes, the threshold and its neighbours, and extreme ridges."""
    small = int(rng.integers(2 if hard else 10, 21))
    large = small + int(rng.integers(0, 5) if hard else rng.integers(8, 21))
    n, d = (small, large) if wide else (large, small)
    ridge = sp.Integer(10) ** int(rng.integers(-8, 6) if hard else rng.integers(-1, 2))
    width = max(1, n + int(rng.integers(-3, 4))) if hard else int(rng.choice([n // 2, 2 * n]))
    noise, signal = (sp.Rational(int(rng.integers(1, 21)), 10) for _ in range(2))
    values = {"n": n, "d": d, "p": width, "lam": ridge, "s2": noise, "b": signal}
    return {name: sp.S(value) for name, value in values.items()}


def run(
    family: Family,
    seed: int,
    *,
    error: float = 0,
    effort: Effort = Effort.NORMAL,
    hard: bool = False,
    draws: int = 0,
) -> Evidence | None:
    """Judge the claim in the settings of `seed`; `draws` changes the draws but not the settings."""
    subject, rng = model_kit(family.model), np.random.default_rng(seed)
    model = subject.theory
    let = {**(ABBREVIATIONS if family.model != "features" else {}), **family.let}
    question = read_question(family.claim.format(f"({1 + error:.12f})"), model, let=let)
    design = str(rng.choice(DESIGNS)) if family.any_design else "gaussian"
    settings = []
    for index in range(1 if hard else 3):
        named = random_values(rng, wide=(index + seed) % 2 == 0, hard=hard)
        values = {symbol: named[symbol.name] for symbol in model.symbols}
        values |= {symbol: value.xreplace(values) for symbol, value in question.fixed.items()}
        spectrum = random_spectrum(rng, int(named["d"]), hard=hard) if model.has_spectrum else None
        settings.append(Setting(values=values, spectrum=spectrum, design=design))
    budget = Budget.of(300, seed=seed + draws, effort=effort)
    return judge(question, subject.experiment, settings, budget)


def at_stated_resolution(family: Family, seed: int, sign: int) -> Evidence | None:
    """Plant the very error that a supported run says it would have refuted, and draw afresh."""
    first = run(family, seed)
    if not isinstance(first, Support):
        return None
    resolution = min(measurement.resolution for measurement in first.measurements)
    return run(family, seed, error=sign * resolution, draws=10**6)


@dataclass(frozen=True)
class Trial:
    """`planted` is the error of a false claim; None stands for the stated resolution."""

    title: str
    families: list[Family] | list[LawFamily]
    share: float
    planted: float | None = 0
    effort: Effort = Effort.NORMAL
    hard: bool = False

    def __call__(self, seed: int) -> tuple[str, str, float]:
        family, started = self.families[seed % len(self.families)], time.process_time()
        sign = (-1) ** (seed // len(self.families))
        if isinstance(family, LawFamily):
            check = sample_laws(family, seed, error=-(self.planted or 0), effort=self.effort)
        elif self.planted is None:
            check = at_stated_resolution(family, seed, sign)
        else:
            check = run(family, seed, error=sign * self.planted, effort=self.effort, hard=self.hard)
        verdict = "not run" if check is None else VERDICTS.get(type(check), "undecided")
        story = f"seed {seed}, {family.model}, {family.claim.format(1)}: "
        return (
            verdict,
            story + ("" if check is None else check.detail),
            time.process_time() - started,
        )


EVERY_FAMILY = [*ISOTROPIC, *GENERAL, *OTHERS]
TRUE_CLAIMS = [
    Trial("true, ordinary settings", EVERY_FAMILY, 0.85),
    Trial("true, hard settings", EVERY_FAMILY, 0.15, hard=True),
    Trial("true, named laws", LAWS, 0.05),
    Trial("true, probabilities in a model", EVENTS, 0.01),
]
FALSE_CLAIMS = [
    Trial("0.1% off, isotropic", ISOTROPIC, 0.2, 0.001),
    Trial("5% off, general", GENERAL, 0.2, 0.05),
    Trial("1% off, general, thorough", GENERAL, 0.1, 0.01, Effort.THOROUGH),
    Trial("off by the stated resolution", [*ISOTROPIC, *GENERAL], 0.1, None),
    Trial("5% off, named laws", LAWS, 0.02, 0.05),
    Trial("20% off, probabilities in a model", EVENTS, 0.01, 0.2),
]


def tally(trial: Trial, first_seed: int, options: argparse.Namespace) -> Counter[str]:
    seeds = range(first_seed, first_seed + max(1, round(trial.share * options.runs)))
    outcomes = Parallel(options.jobs)(delayed(trial)(seed) for seed in seeds)
    counts = Counter(verdict for verdict, _, _ in outcomes)
    seconds = np.mean([seconds for _, _, seconds in outcomes])
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    print(f"{trial.title}: {summary} ({seconds:.2f} s a run)", flush=True)
    for verdict, story, _ in outcomes:
        wrong = (verdict == "refuted") == (trial.planted == 0) and verdict != "not run"
        if wrong or (options.verbose and verdict == "undecided"):
            print(f"    {verdict}: {story}")
    return counts


def within(title: str, failures: int, runs: int, target: float) -> bool:
    """A miss is a count that a rate on target would reach less than once in twenty tries."""
    met = binom.sf(failures - 1, runs, target) >= 0.05
    print(f"{title}: {failures} of {runs}, target {target:.1%}: {'met' if met else 'MISSED'}")
    return bool(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--verbose", action="store_true", help="also list undecided runs")
    options = parser.parse_args()
    trials = [*TRUE_CLAIMS, *FALSE_CLAIMS]
    counts = [tally(t, options.seed + i * options.runs, options) for i, t in enumerate(trials)]
    true = sum(counts[: len(TRUE_CLAIMS)], Counter())
    met = [within("true claims refuted", true["refuted"], true.total(), 0.001)]
    for trial, count in zip(FALSE_CLAIMS, counts[len(TRUE_CLAIMS) :], strict=True):
        runs = count.total() - count["not run"]
        met.append(within(f"missed, {trial.title}", runs - count["refuted"], runs, 0.01))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
