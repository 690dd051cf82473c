"""Opening the catalogue for a command."""

from pathlib import Path
from typing import TYPE_CHECKING

from artglance_server.cli.output import console, progress

if TYPE_CHECKING:
    from artglance_server.store import Store


def open_store(data: Path, method: str | None = None, *, create: bool = False) -> "Store":
    """The catalogue in `data`, indexed by `method` or else by the one it already uses."""
    from artglance.methods import DEFAULT_METHOD
    from artglance_server.errors import NotFoundError
    from artglance_server.runtime.processes import single_threaded
    from artglance_server.settings import load_settings
    from artglance_server.store import Store
    from artglance_server.store.database import SQLITE_FILE

    single_threaded()
    settings = load_settings(data=data)
    if not (create or settings.database_url or (data / SQLITE_FILE).exists()):
        raise NotFoundError(
            f"There is no catalogue in {data}. Give its folder with --data, "
            "or start one with `artglance import`."
        )
    store = Store.open(settings, method or DEFAULT_METHOD)
    try:
        _index(store, method)
    except BaseException:
        store.close()
        raise
    return store


def _index(store: "Store", method_name: str | None) -> None:
    from artglance.methods import get_method
    from artglance_server.store import reindex

    method = get_method(method_name or store.head().method)
    if count := len(reindex.unindexed(store, method)):
        console.print(f"Indexing {count} stored images for the method {method.name}.")
        with progress() as bar:
            task = bar.add_task("Indexing", total=count)
            reindex.reindex(store, method, lambda done, total: bar.update(task, completed=done))
    elif method.name != store.head().method:
        reindex.reindex(store, method)
