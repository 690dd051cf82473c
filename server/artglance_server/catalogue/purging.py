"""Erasing deleted paintings for good: from the database, its files, and the caches."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from filelock import FileLock

from artglance_server.errors import ConflictError, DiskFullError, NotFoundError, UnavailableError
from artglance_server.store import Store, purge
from artglance_server.store.history import DeletedPainting, require_deleted
from artglance_server.store.records import lookup_form
from artglance_server.store.restoring import copies_in

log = logging.getLogger(__name__)


def deleted_with_ids(store: Store, ids: Sequence[str]) -> list[DeletedPainting]:
    """Every deleted painting that last had one of these ids. Each id must name one."""
    wanted = set(map(lookup_form, ids))
    found = [each for each in store.history.deleted()[0] if each.id in wanted]
    for painting_id in sorted(wanted - {each.id for each in found}):
        if store.records([painting_id]):
            raise ConflictError(f"{painting_id!r} is not deleted. Remove it first, then purge it.")
        raise NotFoundError(
            f"No deleted painting has the id {painting_id[:200]!r}. "
            "`artglance list --deleted` lists them."
        )
    return found


def purge_works(store: Store, works: Sequence[str]) -> None:
    """With none, it still rewrites the files, which finishes a purge that was interrupted."""
    with store.write() as writer:
        for work in works:
            require_deleted(writer.connection, work)
        purge.purge(writer, works)
    sweep_caches(store, store.head().purged)
    for copy in copies_in(store.settings.data):  # a command shows this, and a server logs it
        log.warning("%s, which a restore set aside, is not purged. Delete it if need be.", copy)
    try:
        store.database.scrub(purge.tables_to_scrub())
    except (UnavailableError, DiskFullError) as error:
        raise type(error)(
            "The paintings are purged, but the database's files could not be rewritten and may "
            f"hold traces of them. Run `artglance purge` with no id to finish. ({error})"
        ) from error


def sweep_caches(store: Store, purged: int) -> None:
    """Empty this data folder's caches, once for each purge. Every replica has its own."""
    folder = store.settings.data / "cache"
    marker = folder / "purged"
    with suppress(FileNotFoundError):
        if not purged or marker.read_text() == str(purged):
            return
    folder.mkdir(exist_ok=True)
    # Those who write the index and the spool hold these, so no older file can appear later.
    with FileLock(folder / "sync.lock"), FileLock(store.settings.data / "cache.lock"):
        for file in list(folder.rglob("*")):
            if file.is_file() and file.suffix != ".lock":
                file.unlink(missing_ok=True)
        marker.write_text(str(purged))
