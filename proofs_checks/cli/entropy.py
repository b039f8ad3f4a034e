"""`phicurve entropy`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proofs_checks.cli.options import JSON, Shared, with_options
from proofs_checks.cli.output import print_json, print_note
from proofs_checks.cli.tables import print_table

if TYPE_CHECKING:
    from proofs_checks.models.entropy.calculator import EntropyBounds

_ROWS = {
    "constant": "constant C",
    "entropy": "entropy bound C eps^-p",
    "network_samples": "samples that suffice for a network",
    "beats_kernel_samples": "fewer samples than a kernel for eps <",
    "beats_kernel_exponent": "entropy bound below eps^-d for eps <",
    "beats_plain": "below log(2d)/eps^2 for eps <",
    "beats_gaussian": "below 16 pi log(2) log(2d)/eps^2 for eps <",
}


@with_options(JSON)
def command(
    d: Annotated[str, typer.Option("--d", "-d", metavar="D", help="The dimension, at least 6.")],
    eps: Annotated[str, typer.Option(metavar="EPS", help="The accuracy, in (0, 1].")],
    constant: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="A formula for C, such as 30*d. Repeats."),
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits.")] = 6,
    plot: Annotated[Path | None, typer.Option(help="Write a .png, .pdf or .svg figure.")] = None,
    *,
    shared: Shared,
) -> None:
    """The metric-entropy bound of ReLU networks, against kernels and log(2d)/eps^2."""
    from proofs_checks.api.entropy import CONSTANTS, entropy_bounds

    bounds = entropy_bounds(d, eps, constants=constant or CONSTANTS, digits=digits, plot=plot)
    if shared.as_json:
        print_json(asdict(bounds))
    else:
        _show(bounds)
    if plot:
        print_note(f"wrote {plot}")


def _show(bounds: "EntropyBounds") -> None:
    print(f"Two-layer ReLU networks of path norm at most 1, at d = {bounds.d}, eps = {bounds.eps}")
    print(f"entropy exponent p = {bounds.entropy_exponent}")
    print(f"sample exponent 1 + p/2 = {bounds.sample_exponent}")
    columns = bounds.by_constant.values()
    rows = [(title, *(getattr(each, name) for each in columns)) for name, title in _ROWS.items()]
    print_table(("", *bounds.by_constant), rows)
    print(f"samples that a kernel needs, eps^-d = {bounds.kernel_samples}")
    print(f"log(2d)/eps^2 = {bounds.plain_entropy}")
    print(f"16 pi log(2) log(2d)/eps^2 = {bounds.gaussian_entropy}\n")
    for caveat in bounds.caveats:
        print(f"note: {caveat}")
