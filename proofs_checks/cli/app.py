"""The `phicurve` program."""

import errno
import os
import sys
from pkgutil import resolve_name
from typing import Any

import typer

from proofs_checks.claims.results import BAD_INPUT, INTERRUPTED
from proofs_checks.cli.formulas import with_formulas_last
from proofs_checks.cli.output import print_note
from proofs_checks.cli.streams import forgiving_stderr, forgiving_stdout
from symbolic.core.errors import RAISE_FAULTS, InputError

# The modules of the commands, each of which defines a function `command`.
COMMANDS = {
    "paper": "paper",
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
_TAKE_FORMULAS = ("check", "derive", "eval", "simulate", "curve", "scaling")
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


def _run(arguments: list[str]) -> None:
    program: Any = typer.main.get_command(build_app())
    if arguments and (name := arguments[0]) in _TAKE_FORMULAS:
        options = [p for p in program.commands[name].params if not getattr(p, "is_flag", True)]
        values_taken = {flag: option.nargs for option in options for flag in option.opts}
        arguments = [name, *with_formulas_last(arguments[1:], values_taken, claims=name == "check")]
    program(args=arguments, prog_name="phicurve")


def _report(error: BaseException) -> int:
    """Say what went wrong, and give the exit status."""
    # Ctrl-C within an import may come out as the cause of another exception.
    if any(isinstance(e, KeyboardInterrupt) for e in (error, error.__cause__, error.__context__)):
        return INTERRUPTED
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        error = InputError("Memory ran out.", "Ask for smaller sizes, fewer points or fewer jobs.")
    if isinstance(error, InputError):
        print_note(f"error: {error}")
        return BAD_INPUT
    if os.environ.get(RAISE_FAULTS):
        raise error
    print_note(
        f"internal error: {type(error).__name__}: {error}\n"
        f"This is a fault in phicurve. Please report it; {RAISE_FAULTS}=1 shows where it is."
    )
    return _INTERNAL_ERROR


def main(arguments: list[str] | None = None) -> None:
    with forgiving_stderr():
        try:
            with forgiving_stdout():
                _run(sys.argv[1:] if arguments is None else arguments)
        except (Exception, KeyboardInterrupt) as error:
            raise SystemExit(_report(error)) from None
