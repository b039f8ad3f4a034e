"""Every family. A new one is a file with a function from `Random` to `Example`, and a line here."""

from generated.examples import Family
from generated.families import (
    convergence,
    divergent,
    edges,
    finite_totals,
    improper_integrals,
    integrals,
    limits,
    matrices,
    parameters,
    poles,
    series,
)

# The costly families are the rare ones.
FAMILIES = (
    Family("finite totals", finite_totals.make, weight=870, tested=64, least_decided=0.8),
    Family("parameters", parameters.make, weight=50, tested=8, least_decided=0.7),
    Family("poles", poles.make, weight=25, tested=8, least_decided=0.5),
    Family("integrals", integrals.make, weight=20, tested=6, least_decided=0.5),
    Family("limits", limits.make, weight=12, tested=4, least_decided=0.25),
    Family("series", series.make, weight=9, tested=3, least_decided=0.3),
    Family("divergent", divergent.make, weight=6, tested=3, least_decided=0.3),
    Family("matrices", matrices.make, weight=5, tested=2, least_decided=0.5),
    Family("edges", edges.make, weight=3, tested=1, least_decided=0.5),
    Family("convergence", convergence.make, weight=3, tested=2, least_decided=0.5),
    Family("improper integrals", improper_integrals.make, weight=2, tested=1, least_decided=0.5),
)
