"""What commands print."""

import json
from typing import TYPE_CHECKING, Any, NoReturn

import typer
from rich.console import Console

from artglance.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress


console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
"""For messages. Results go to standard output."""


def complain(message: str) -> None:
    console.print("Error:", "\n".join(map(printable, message.split("\n"))), style="red")


def fail(message: str) -> NoReturn:
    complain(message)
    raise typer.Exit(1)


def print_json(value: Any) -> None:
    print(json.dumps(value, default=str), flush=True)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Plain aligned columns, which pipe well and stay quick at 100,000 rows."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in [header, *rows]] if rows else []
    widths = [min(48, max(map(cell_len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print("  ".join(cells).rstrip())


def progress() -> "Progress":
    from rich import progress as bars

    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
