"""`curve`: quantities along a sweep of one parameter, as a table and as figures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from numeric.figures.labelling import Labelling
from numeric.figures.saving import image_format, save_figure
from numeric.files import require_writable, write_atomically
from numeric.precision_lock import sole_use_of_flint
from numeric.progress import Progress, watched
from proofs_checks.claims.claim import Run
from proofs_checks.claims.setup import Setup, SetupOptions, as_text, files_named, texts
from proofs_checks.curves.result import Curve, View
from proofs_checks.running.runner import backend
from symbolic.core.errors import InputError

_NOT_CSV = ".xlsx .xls .ods .json .npy .npz .mat .parquet .gz .tsv .tex .html .png .pdf .svg"


@sole_use_of_flint()
def curve(
    *expressions: object,
    sweep: str,
    each: str | None = None,
    best_lam: bool = False,
    norm: float | None = None,
    simulate: bool = False,
    trials: int = 20,
    simulated_points: int = 30,
    out: str | Path | None = None,
    plot: str | Path | None = None,
    figure: str | Sequence[str] = (),
    against: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    xscale: str | None = None,
    yscale: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: Progress | None = None,
    **setup: Unpack[SetupOptions],
) -> Curve:
    """Evaluate expressions, by default all of a model's quantities, to 11 digits along a sweep.

    `sweep` is "name=first:last:count[:log]", and `each`, as in "lam=0.001,0.1", repeats it for
    several values of another name. `best_lam` asks for the ridge of least risk, and `norm` for
    the ridge at which N has that value. `simulate` adds measured means, at up to
    `simulated_points` sizes. `out` names a CSV file to write and `plot` a PNG, PDF or SVG file,
    whose panels `figure` chooses from risk, norm, phi, parts, l-curve, cubics and values.
    `against` is a let or an expression for the horizontal axis, and becomes a column. It, the
    labels and the scales ("linear" or "log") apply to that file and to `Curve.plot`.

    >>> values = {"n": 50, "d": 100, "b": 1, "s2": "1/4"}
    >>> found = curve("R", sweep="lam=1:100:9:log", model="isotropic", let=values)
    >>> [mark.at["lam"] for mark in found.landmarks if mark.kind == "best lam"]
    [25.0]
    """
    from proofs_checks.curves import drawing, measuring, ranges, tracing
    from proofs_checks.curves.course import open_course

    for output in filter(None, (out, plot)):
        require_writable(Path(output), files_named(setup))
    run = Run.of(seed=seed, timeout=timeout, jobs=jobs, scheduler=scheduler)
    report, asked = watched(progress, timeout), texts(expressions, "expression")
    _require_files(out, plot, figure)
    labelling = Labelling(xlabel=xlabel, ylabel=ylabel, xscale=xscale, yscale=yscale)
    against = None if against is None else as_text(against, "against").strip()
    if not isinstance(simulated_points, int) or simulated_points < 1:
        raise InputError(
            f"{simulated_points} is not a count.", "Ask for 1 or more.", "simulated points"
        )
    grid, family = ranges.read_sweep(sweep), None if each is None else ranges.read_list(each)
    course = open_course(
        asked, grid, family, Setup.of(setup), against=against, whole_sizes=simulate, seed=seed
    )
    kinds = drawing.chosen_figures(course, texts(figure, "figure"), by_default=not asked)
    if plot and ylabel is not None:
        drawing.require_one_panel(course, kinds)
    found, measured = tracing.trace(course, best_lam=best_lam, norm=norm, progress=report), None
    if simulate:
        with backend(run):
            workers = jobs or (-1 if scheduler else None)
            measured = measuring.measure_along(
                course,
                trials=trials,
                most=simulated_points,
                seed=seed,
                jobs=workers,
                progress=report,
            )
        columns = {**found.columns, **tracing.measured_columns(course, measured)}
        warnings = found.warnings + measured.warnings
        found = replace(found, columns=columns, trials=trials, seed=seed, warnings=warnings)
    if out:
        write_atomically(Path(out), found.as_csv().encode())
    if plot:
        from numeric.figures.figure import draw

        shown = drawing.plot_of(course, kinds, found.columns, measured)
        save_figure(lambda: draw(shown, kinds, labelling), Path(plot))
    view = View(
        names=("R",) if course.is_regression and not asked else tuple(course.formulas),
        against=against,
        each=course.each.name if course.each else None,
        is_logarithmic=grid.is_logarithmic,
        labelling=labelling,
    )
    return replace(found, _view=view)


def _require_files(out: str | Path | None, plot: str | Path | None, figure: object) -> None:
    if out and Path(out).suffix.lower() in _NOT_CSV.split():
        fix = "End it in .csv, which spreadsheets open. For a figure use --plot; for JSON, --json."
        raise InputError(f"The table is written as CSV, which '{out}' does not name.", fix, "out")
    if out:
        require_writable(Path(out))
    if plot:
        image_format(Path(plot))
    elif figure:
        raise InputError("A figure needs a file.", "Add --plot curve.png.", "figure")
