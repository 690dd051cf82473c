"""Opening the catalogue for a command."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from artglance_server.cli.output import console, progress

if TYPE_CHECKING:
    from artglance_server.store import Store


def open_store(data: Path, method: str | None = None, *, create: bool = False) -> "Store":
    """`open_catalogue` for the folder `data`, with a progress bar if it has to index."""
    from artglance_server.catalogue.opening import open_catalogue
    from artglance_server.runtime.processes import single_threaded
    from artglance_server.settings import load_settings

    single_threaded()
    with ExitStack() as stack:
        bar = None

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                console.print(f"Indexing {total} stored images.")
                bar = stack.enter_context(progress())
                bar.add_task("Indexing")
            bar.update(bar.task_ids[0], completed=done, total=total)

        return open_catalogue(load_settings(data=data), method, report, create=create)
