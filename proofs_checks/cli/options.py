"""The options that commands share, declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from proofs_checks.claims.claim import RunOptions
from proofs_checks.claims.setup import SetupOptions
from symbolic.core.errors import InputError

Command = Callable[..., None]
Expressions = Annotated[
    list[str] | None,
    typer.Argument(metavar="EXPR", help="By default all of the model's quantities."),
]
_MODEL, _DATA, _RUN = "Model and domain", "Real data", "Running"


def _option(kind: Any, default: object, flag: str, text: str, panel: str, meta: str = "") -> Any:
    option = typer.Option(flag, help=text, rich_help_panel=panel, metavar=meta or None)
    return Annotated[kind, option], default


_TEXT, _TEXTS = str | None, list[str] | None
SETUP = {
    "model": _option(
        _TEXT, None, "--model", "ridge, another from `list`, or FILE.py:NAME.", _MODEL, "M"
    ),
    "convention": _option(
        _TEXT, None, "--convention", "total, or per-sample: lam beside X'X/n.", _MODEL, "NAME"
    ),
    "let": _option(
        _TEXTS, None, "--let", "Fix a parameter or define a name. Repeats.", _MODEL, "NAME=VALUE"
    ),
    "assume": _option(_TEXTS, None, "--assume", "Restrict the domain. Repeats.", _MODEL, "COND"),
    "integers": _option(_TEXTS, None, "--integer", "A whole number. Repeats.", _MODEL, "NAME"),
    "declare": _option(
        _TEXTS, None, "--declare", "A sort, as in 'u, v: vector'. Repeats.", _MODEL, "NAMES: TRAITS"
    ),
    "spectrum": _option(_TEXT, None, "--spectrum", "A formula in k, or a file.", _MODEL),
    "target": _option(_TEXT, None, "--target", "A formula in k, or a file.", _MODEL),
    "design": _option(_TEXT, None, "--design", "gaussian, rademacher or uniform.", _MODEL, "LAW"),
    "macros": _option(_TEXT, None, "--macros", "LaTeX macros: text or a file.", _MODEL),
    "estimator": _option(_TEXT, None, "--estimator", "An estimator linear in y.", _MODEL, "EXPR"),
    "designs": _option(
        _TEXTS, None, "--design-matrix", "A further design. Repeats.", _MODEL, "NAME=SPEC"
    ),
    "matrices": _option(
        _TEXTS, None, "--matrix", "A further fixed matrix. Repeats.", _MODEL, "NAME=SPEC"
    ),
}
DATA = {
    "data": _option(_TEXT, None, "--data", "A table of samples, or 'digits'.", _DATA, "FILE"),
    "target_column": _option(_TEXT, None, "--target-column", "Its labels' column.", _DATA, "NAME"),
    "activation": _option(_TEXT, None, "--activation", "relu, erf, or a formula in x.", _DATA),
    "pool": _option(int | None, None, "--pool", "Features that estimate the kernel.", _DATA),
    "standardize": _option(bool, False, "--standardize", "Centre and scale the columns.", _DATA),
}
JSON = {"as_json": _option(bool, False, "--json", "Print only JSON on standard output.", _RUN)}
RUN = {
    "seed": _option(int, 0, "--seed", "The seed of every random choice.", _RUN),
    "effort": _option(str, "normal", "--effort", "quick, normal or thorough.", _RUN),
    "timeout": _option(float | None, None, "--timeout", "The limit on a claim.", _RUN, "SECONDS"),
    "jobs": _option(int | None, None, "--jobs", "Workers; by default one a core.", _RUN),
    "scheduler": _option(_TEXT, None, "--scheduler", "Run on a Dask cluster.", _RUN, "ADDRESS"),
    **JSON,
}


@dataclass(frozen=True)
class Shared:
    """The shared options of one call, as keyword arguments for the public functions."""

    setup: SetupOptions
    run: RunOptions
    as_json: bool


def with_options(*groups: dict[str, Any]) -> Callable[[Command], Command]:
    """Add groups of options to a command, which receives them as its argument `shared`."""
    added = {name: option for group in groups for name, option in group.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**arguments: Any) -> None:
            command(shared=_shared({name: arguments.pop(name) for name in added}), **arguments)

        own = inspect.signature(command).parameters
        parameters = [parameter for name, parameter in own.items() if name != "shared"] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=value)
            for name, (kind, value) in added.items()
        ]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def _shared(values: dict[str, Any]) -> Shared:
    as_json = values.pop("as_json", False)
    run = {name: values.pop(name) for name in RUN if name in values}
    setup = {name: v for name, v in values.items() if v is not False and v not in (None, [])}
    for name in setup.keys() & {"let", "designs", "matrices"}:
        setup[name] = _pairs(setup[name], name)
    if "integers" in setup:
        setup["integers"] = [name for names in setup["integers"] for name in names.split(",")]
    if ".py:" in setup.get("model", ""):
        from proofs_checks.experiments.loading import load_model

        setup["read_from"] = (Path(setup["model"].rpartition(":")[0]),)
        setup["model"] = load_model(setup["model"])
    return Shared(cast(SetupOptions, setup), cast(RunOptions, run), as_json)


def _pairs(texts: list[str], option: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals and option == "let":
            raise InputError(f"'{text}' has no '='.", "Write --let NAME=VALUE.", "let")
        if name in pairs:
            raise InputError(f"{name} is given twice.", "Keep one of them.", option)
        pairs[name] = value
    return pairs
