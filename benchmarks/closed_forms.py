"""How long the results of `derive` are, as a multiple of their published forms.

Length is the count of names, numbers and operators. The target is 1.3 for each formula.
Give `tuned` or `held_out` to run one of the two lists in closed_forms.toml.
"""

import re
import sys
import tomllib
from pathlib import Path
from statistics import geometric_mean

import phicurve

TARGET = 1.3
_TOKEN = re.compile(r"[\w.]+|[-+*/^]")
_BINDER = re.compile(r"\b(sum|integrate|limit|inf|sup)\(")


def ratio(case: dict) -> tuple[float, str]:
    """The ratio and the formula. It is infinite if no closed form was found."""
    options = {key: case[key] for key in case.keys() - {"ask", "published", "result"}}
    try:
        found = phicurve.derive(*([case["ask"]] if "ask" in case else []), **options)
    except phicurve.InputError as error:
        return float("inf"), str(error)
    left, _, right = found.results[case.get("result", 0)].formula.partition(" == ")
    formula = left if right == "0" and "relation" in case else right
    if _BINDER.search(formula):
        return float("inf"), formula
    if case.get("model") == "isotropic" and "kappa" in formula and "kappa" not in case["published"]:
        formula += f" where {found.where[-1].formula}"  # a name does not make a radical short
    return len(_TOKEN.findall(formula)) / len(_TOKEN.findall(case["published"])), formula


def main(*chosen: str) -> int:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    missed = 0
    for name in chosen or lists:
        ratios = []
        for case in lists[name]:
            times, formula = ratio(case)
            ratios.append(times)
            print(f"{times:5.2f}  {case.get('ask', 'relation')}  ==  {formula}", flush=True)
        met = sum(times <= TARGET for times in ratios)
        mean = geometric_mean(times for times in ratios if times < float("inf"))
        print(f"{name}: {met} of {len(ratios)} within {TARGET}; geometric mean {mean:.2f}")
        missed += len(ratios) - met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
