"""Opening the catalogue for a command."""

from pathlib import Path
from typing import TYPE_CHECKING

from artglance_server.cli.output import console, progress

if TYPE_CHECKING:
    from artglance_server.store import Store


def open_store(
    data: Path, method: str | None = None, *, create: bool = False, switch: bool = False
) -> "Store":
    """`open_catalogue` for the folder `data`, with a progress bar if it has to index."""
    from artglance_server.catalogue.opening import open_catalogue
    from artglance_server.runtime.processes import single_threaded
    from artglance_server.settings import load_settings

    single_threaded()
    with progress() as bar:
        task = bar.add_task("Indexing", visible=False)

        def report(done: int, total: int) -> None:
            if not done:
                console.print(f"Indexing {total} stored images.")
            bar.update(task, completed=done, total=total, visible=True)

        return open_catalogue(
            load_settings(data=data), method, report, create=create, switch=switch
        )
