"""Opening the catalogue, ready for recognition."""

from collections.abc import Callable

from artglance.methods import DEFAULT_METHOD, get_method
from artglance_server.catalogue.purging import sweep_caches
from artglance_server.errors import NotFoundError
from artglance_server.settings import Settings
from artglance_server.store import Store, reindex
from artglance_server.store.database import SQLITE_FILE


def open_catalogue(
    settings: Settings, method: str | None, report: Callable[[int, int], None], *, create: bool
) -> Store:
    """The catalogue, indexed by `method` or else by the one it already uses.

    While images are indexed again, `report` is told how many are done, and of how many.
    """
    if not (create or settings.database_url or (settings.data / SQLITE_FILE).exists()):
        raise NotFoundError(
            f"There is no catalogue in {settings.data}. Give its folder with --data, "
            "or start one with `artglance import`."
        )
    store = Store.open(settings, method or DEFAULT_METHOD)
    try:
        sweep_caches(store, store.head().purged)
        reindex.reindex(store, get_method(method) if method else store.method, report)
    except BaseException:
        store.close()
        raise
    return store
