"""Programs written for a release keep working: nothing that it offered has gone or moved.

`cases/released.json` is the output of `interface()` at commit d164381.
"""

import dataclasses
import inspect
import json
from pathlib import Path

import pytest
import typer

import phicurve
from proofs_checks.claims.setup import SetupOptions
from proofs_checks.cli import app

RECORD = Path(__file__).parents[1] / "cases" / "released.json"


def _parameters(function):
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        position = f" at {place}" * (p.kind is p.POSITIONAL_OR_KEYWORD)
        has_value = p.default is not p.empty and not callable(p.default)
        yield f"{p.name}{position}" + f" = {p.default!r}" * has_value


def _members(kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    names = {*dir(kind), *(field.name for field in fields)} - {*dir(str), *dir(Exception)}
    return (name for name in names if not name.startswith("_"))


def _commands(name, command):
    yield name, sorted(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def interface():
    public = {name: getattr(phicurve, name) for name in phicurve.__all__}
    return {
        **{
            n: sorted((_members if inspect.isclass(x) else _parameters)(x))
            for n, x in public.items()
        },
        "**setup": sorted(SetupOptions.__annotations__),
        **dict(_commands("phicurve", typer.main.get_command(app.build_app()))),
    }


def test_every_released_name_argument_and_flag_is_still_there():
    today = interface()
    released = json.loads(RECORD.read_text())
    lost = {name: set(parts) - set(today[name]) for name, parts in released.items()}
    assert {name: parts for name, parts in lost.items() if parts} == {}


@pytest.mark.parametrize(
    "name", ["sup", "argmin", "prob", "var", "cov", "std", "grad", "pinv", "Phi", "digamma", "det"]
)
def test_a_word_of_the_newer_language_is_still_free_as_a_name(name):
    assert phicurve.check(f"({name} + 1)^2 >= 4*{name}").verdict == "proved"
    assert phicurve.check(f"({name} + 1)^2 > 4*{name}").verdict == "refuted"
