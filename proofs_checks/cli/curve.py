"""`phicurve curve`."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from proofs_checks.cli.options import DATA, RUN, SETUP, Shared, with_options
from proofs_checks.cli.output import print_json, print_note, printable, progress_bar
from symbolic.core.errors import InputError

if TYPE_CHECKING:
    from proofs_checks.curves.result import Curve

_FIGURES = "risk, norm, phi, parts, l-curve, cubics or values. Repeats."


@with_options(SETUP, DATA, RUN)
def command(
    expressions: Annotated[
        list[str] | None,
        typer.Argument(metavar="EXPR", help="By default all of the model's quantities."),
    ] = None,
    *,
    sweep: Annotated[str, typer.Option(help="name=first:last:count, then :log if wanted.")],
    each: Annotated[
        str | None, typer.Option(help="One curve for each value, as in 'lam=0.001,0.1'.")
    ] = None,
    best_lam: Annotated[
        bool,
        typer.Option("--best-lam", help="Find the ridge, or the stopping time, of least risk."),
    ] = False,
    norm: Annotated[float | None, typer.Option(help="Find the ridge at which N is this.")] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Add measured means.")] = False,
    trials: Annotated[int, typer.Option(help="Random draws at each point.")] = 20,
    simulated_points: Annotated[int, typer.Option(help="The most sizes to simulate.")] = 30,
    out: Annotated[str | None, typer.Option(metavar="FILE", help="Write a CSV file.")] = None,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw a PNG, PDF or SVG.")
    ] = None,
    figure: Annotated[list[str] | None, typer.Option(metavar="KIND", help=_FIGURES)] = None,
    against: Annotated[
        str | None, typer.Option(metavar="EXPR", help="Plot against this, such as a let.")
    ] = None,
    xlabel: Annotated[str | None, typer.Option(help="The horizontal axis's label.")] = None,
    ylabel: Annotated[str | None, typer.Option(help="The vertical axis's label.")] = None,
    xscale: Annotated[str | None, typer.Option(metavar="SCALE", help="linear or log.")] = None,
    yscale: Annotated[str | None, typer.Option(metavar="SCALE", help="linear or log.")] = None,
    shared: Shared,
) -> None:
    """Follow quantities along a sweep, as a table and as figures."""
    from proofs_checks.api.curve import curve

    if not plot and any((xlabel, ylabel, xscale, yscale)):
        raise InputError("Labels and scales belong to a figure.", "Add --plot curve.png.")
    with progress_bar("Sweeping") as progress:
        found = curve(
            *(text.strip() for text in expressions or ()),
            sweep=sweep,
            each=each,
            best_lam=best_lam,
            norm=norm,
            simulate=simulate,
            trials=trials,
            simulated_points=simulated_points,
            out=out,
            plot=plot,
            figure=figure or (),
            against=against,
            xlabel=xlabel,
            ylabel=ylabel,
            xscale=xscale,
            yscale=yscale,
            seed=shared.run["seed"],
            jobs=shared.run["jobs"],
            scheduler=shared.run["scheduler"],
            timeout=shared.run["timeout"],
            progress=progress,
            **shared.setup,
        )
    if shared.as_json:
        print_json(found.as_dict())
    elif out or plot:
        _print_findings(found, sys.stdout)
        print(printable(f"Wrote {' and '.join(filter(None, (out, plot)))}."))
    else:
        print(printable(found.as_csv()), end="")
        _print_findings(found, sys.stderr)
    for warning in found.warnings:
        print_note(f"warning: {warning}")


def _print_findings(found: "Curve", stream: TextIO) -> None:
    for mark in found.landmarks:
        line = f"{mark.kind}: {_listed(mark.at, 11)} gives {_listed(mark.values, 6)}"
        print(printable(line), file=stream)
    for note in found.notes:
        print_note(f"note: {note}")


def _listed(values: Mapping[str, float], digits: int) -> str:
    return ", ".join(f"{name} = {value:.{digits}g}" for name, value in values.items())
