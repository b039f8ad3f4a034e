"""The `phicurve` program."""

import io
import os
import sys
from pkgutil import resolve_name

import typer

from proofs_checks.claims.results import BAD_INPUT
from proofs_checks.cli.output import print_note
from symbolic.core.errors import InputError

# The modules of the commands, each of which defines a function `command`.
COMMANDS = {
    "verify": "verify",
    "check": "check",
    "list": "listing",
    "derive": "derive",
    "eval": "evaluate",
    "simulate": "simulate",
    "curve": "curve",
    "snapshot": "snapshot",
    "audit": "audit",
    "scaling": "scaling",
    "fit": "fit",
    "entropy": "entropy",
    "capacity": "capacity",
    "experiment": "experiment",
}
# A formula may begin with a minus sign, which must not be taken for an option.
_TAKE_FORMULAS = ("check", "derive", "eval", "simulate", "curve")
_INTERNAL_ERROR = 70


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("phicurve"))
        raise typer.Exit


def _program(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """Verify theorem statements, derive closed forms and regression-test formulas."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_program)
    for name, module in COMMANDS.items():
        app.command(name)(resolve_name(f"proofs_checks.cli.{module}:command"))
    return app


def _protect_formulas(arguments: list[str]) -> list[str]:
    if not arguments or arguments[0] not in _TAKE_FORMULAS:
        return arguments
    protected = list(arguments)
    for index, argument in enumerate(arguments[1:], start=1):
        if argument.startswith("-") and not argument.startswith("--") and argument != "-h":
            protected[index] = f" {argument}"
    return protected


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    given = sys.argv[1:] if arguments is None else arguments
    try:
        build_app()(args=_protect_formulas(given), prog_name="phicurve")
    except InputError as error:
        print_note(f"error: {error}")
        raise SystemExit(BAD_INPUT) from None
    except Exception as error:
        if os.environ.get("PHICURVE_TRACEBACK"):
            raise
        print_note(
            f"internal error: {type(error).__name__}: {error}\n"
            "This is a fault in phicurve. Please report it; PHICURVE_TRACEBACK=1 shows where it is."
        )
        raise SystemExit(_INTERNAL_ERROR) from None
