"""Short scripts that reproduce a refutation. Users' text enters them only as string literals."""

from collections.abc import Iterator, Mapping
from pprint import pformat

import sympy as sp

from proofs_checks.claims.results import Result
from proofs_checks.claims.setup import Setup, SetupOptions
from proofs_checks.engine.hints import as_plain
from proofs_checks.studies.opening import open_study
from symbolic.core.errors import InputError
from symbolic.core.statements import Comparison
from symbolic.meaning.reading import read_expression
from symbolic.printing.code import to_code

_SPARE_DIGITS = 60


def script_for(result: Result) -> Iterator[str]:
    """The task: a script that needs only mpmath if the sides are plain formulas, else phicurve."""
    relation = (
        result.steps[result.failing_step - 1].read_as if result.failing_step else result.read_as
    )
    refutation = result.refutation
    try:
        exact = refutation is not None and not refutation.measurements
        independent = _with_mpmath(relation, result) if exact else None
    except InputError:
        independent = None
    yield independent or _with_phicurve(relation, result)


def _with_mpmath(relation: str, result: Result) -> str | None:
    study = open_study([relation], result.claim.setup)
    (link,) = study.context.links(study.trees[0])
    plain, witness = as_plain(study.context, link.problem), result.witness or {}
    if plain is None or not isinstance(statement := plain.statement, Comparison):
        return None
    symbols = sorted(statement.free_symbols, key=str)
    if any(symbol.name not in witness for symbol in symbols):
        return None
    values = {symbol: read_expression(witness[symbol.name]) for symbol in symbols}
    irrational = {symbol: value for symbol, value in values.items() if not value.is_Rational}
    sides = {
        "left": statement.left.xreplace(irrational),
        "right": statement.right.xreplace(irrational),
    }
    shown = max(len(result.refutation.left or "") if result.refutation is not None else 0, 20)
    longest = max((len(str(value)) for value in values.values()), default=0)
    lines = [f"mp.mp.dps = {_SPARE_DIGITS + 2 * (shown + longest)}"]
    for name, side in sides.items():
        arguments = ", ".join(_literal(values[s]) for s in sorted(side.free_symbols, key=str))
        lines.append(f'print("{name}:", mp.nstr({name}({arguments}), {shown}))')
    comment = f"# The claim is left {statement.operator} right. The arguments are the witness."
    return "\n".join([to_code(sides, "mpmath").rstrip(), "", "", comment, *lines, ""])


def _literal(value: sp.Rational) -> str:
    return f"mp.mpf({value.p})" + (f" / {value.q}" if value.q != 1 else "")


def _with_phicurve(relation: str, result: Result) -> str:
    setup, blank = result.claim.setup, Setup()
    given = {key: getattr(setup, key) for key in SetupOptions.__annotations__}
    options = {
        key: _plain(value)
        for key, value in given.items()
        if _plain(value) != _plain(getattr(blank, key))
    }
    options |= {"seed": result.seed, "effort": str(result.effort)}
    arguments = "".join(
        f"    {key}={pformat(value, width=10**6)},\n" for key, value in options.items()
    )
    return (
        f"import phicurve\n\nresult = phicurve.check(\n    {relation!r},\n{arguments})\n"
        "print(result.verdict, result.witness, result.detail)\n"
    )


def _plain(value: object) -> object:
    """A value as Python literals. A user's own model has none, and is left for them to put in."""
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    return (
        str(value)
        if hasattr(value, "__fspath__")
        else float(value)
        if hasattr(value, "__float__")
        else ...
    )
