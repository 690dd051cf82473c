"""Opening the catalogue, ready for recognition."""

from collections.abc import Callable

from artglance.methods import DEFAULT_METHOD, get_method
from artglance_server.catalogue.purging import sweep_caches
from artglance_server.errors import ConflictError, NotFoundError
from artglance_server.private_files import restrict
from artglance_server.settings import Settings
from artglance_server.store import Filter, Store, reindex
from artglance_server.store.database import SQLITE_FILE


def require_catalogue(settings: Settings) -> None:
    if not (settings.database_url or (settings.data / SQLITE_FILE).exists()):
        raise NotFoundError(
            f"There is no catalogue in {settings.data}. Give its folder with --data, "
            "or start one with `artglance import`."
        )


def open_catalogue(
    settings: Settings,
    method: str | None,
    report: Callable[[int, int], None],
    *,
    create: bool,
    switch: bool = False,
) -> Store:
    """The catalogue. An empty one takes on `method`; any other does so only with `switch`.

    While images are indexed again, `report` is told how many are done, and of how many.
    """
    if not create:
        require_catalogue(settings)
    store = Store.open(settings, method or DEFAULT_METHOD)
    try:
        (settings.data / "cache").mkdir(exist_ok=True)
        restrict(settings.data / "cache")
        wanted = get_method(method) if method else store.method
        if wanted.name != store.method.name and not switch and store.page(Filter(), 0, 1)[1]:
            raise ConflictError(
                f"The catalogue uses the method {store.method.name}. Leave out --method, or change "
                f"it for every kiosk and device with `artglance reindex --method {method}`."
            )
        sweep_caches(store, store.head().purged)
        reindex.reindex(store, wanted, report)
    except BaseException:
        store.close()
        raise
    return store
