"""`artglance backup`, `restore` and `reindex`."""

import os
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from artglance.text import printable
from artglance_server.cli.opening import open_store
from artglance_server.cli.options import DEFAULT_DATA, Data, MethodName
from artglance_server.cli.output import console, fail


def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False)], data: Data = DEFAULT_DATA
) -> None:
    """Save everything to one file. A server may be running."""
    from artglance_server.catalogue.opening import require_catalogue
    from artglance_server.settings import load_settings
    from artglance_server.store.backup import back_up, opened_for_backup

    require_catalogue(settings := load_settings(data=data))
    with opened_for_backup(settings, file) as database:
        count = back_up(database, file)
    console.print(f"Saved {count} paintings to {file}.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    data: Data = DEFAULT_DATA,
    force: Annotated[bool, typer.Option("--force", help="Replace what is there.")] = False,
) -> None:
    """Bring a backup back. Running servers and edge devices follow."""
    from artglance_server.errors import DamagedError
    from artglance_server.runtime.live_collection import load_collection
    from artglance_server.store import backup, restoring
    from artglance_server.store.database import SQLITE_FILE, Database, sqlite_engine

    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=data, prefix=".restore-") as folder,
        closing(backup.unpack(file, Path(folder))) as saved,
    ):

        def bring_back(damaged: Database | None = None) -> restoring.Restored:
            with open_store(data, create=True) as store:
                return restoring.restore(store, saved, replace=force, damaged=damaged)

        try:
            restored = bring_back()
        except DamagedError:
            if not force:
                fail("The catalogue there is damaged. Stop its server, and add --force.")
            aside = Path(tempfile.mkdtemp(dir=data, prefix=time.strftime("damaged-%F-")))
            for part in data.glob(f"{SQLITE_FILE}*"):
                part.rename(aside / part.name)
            console.print(
                f"Moved the damaged catalogue to {aside}. Restart any server that had it."
            )
            with closing(Database(sqlite_engine(aside / SQLITE_FILE))) as damaged:
                restored = bring_back(damaged)
    with open_store(data) as store:
        load_collection(store)
    console.print(f"Restored {restored.paintings} paintings.")
    if restored.replaced:
        console.print(f"What was there before is saved as the backup {restored.replaced}.")
    if restored.withheld:
        console.print(
            f"Hidden or restricted since the backup, and still so: {_some(restored.withheld)}. "
            f"To show them as the backup does, run `artglance undo {restored.withholding}`."
        )
    if restored.keys:
        console.print(
            f"The backup's keys now work: {_some(restored.keys)}. Check `artglance keys list`."
        )


def _some(names: list[str]) -> str:
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return printable(", ".join(names[:10]) + more)


def reindex(data: Data = DEFAULT_DATA, method: MethodName = None) -> None:
    """Bring the index up to date, or change the method. Kiosks keep working."""
    from artglance_server.runtime.live_collection import load_collection

    if hasattr(os, "nice"):
        os.nice(10)
    with open_store(data, method, switch=True) as store:
        collection = load_collection(store)
    console.print(
        f"{len(collection)} paintings are indexed by the method {collection.method.name}."
    )
