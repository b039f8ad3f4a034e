"""Plain tables of text."""

from collections.abc import Iterable, Sequence

from proofs_checks.cli.output import console, printable


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table between blank lines. A narrow terminal folds cells and cuts no digits."""
    from rich.table import Column, Table

    columns = (Column(printable(title), overflow="fold") for title in titles)
    table = Table(*columns, box=None, pad_edge=False, header_style="bold underline")
    for row in rows:
        table.add_row(*map(printable, row))
    console().print("", table, "", sep="\n")
