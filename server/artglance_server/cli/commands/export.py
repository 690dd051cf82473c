"""`artglance export`."""

from pathlib import Path
from typing import Annotated

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data
from artglance_server.cli.output import progress


def export(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    data: Data = DEFAULT_DATA,
) -> None:
    """Write a CSV file and images that import back whole, private fields included."""
    from artglance_server.importing import export

    with open_store(data) as store, progress() as bar:
        task = bar.add_task("Exporting", total=None)
        count = export.export(store, folder, lambda total: bar.update(task, total=total, advance=1))
    print(printable(f"Exported {count:,} paintings to {folder / export.SHEET}."))
