"""An export that comes back to its own catalogue. Only what was edited in it counts."""

from contextlib import suppress
from pathlib import Path

from artglance_server.catalogue.ingest import fingerprint_of
from artglance_server.errors import NotFoundError
from artglance_server.importing.export import cell_mark, checksum
from artglance_server.importing.identify import Identity
from artglance_server.importing.listing import Item, Listing, Picture, blank, flatten
from artglance_server.importing.memory import Known, Memory
from artglance_server.importing.plan import WITHDRAWALS


def reduce_to_edits(listing: Listing, memory: Memory) -> dict[str, Identity] | None:
    """Returns whose each exported row is, or None if the listing is not this catalogue's export."""
    items = [item for item in listing.items.values() if item.exported is not None]
    if not (items and memory.store):
        return None
    # An export names images by their keys, which stay with a work through any change.
    owners = memory.store.imports.owners([key for item in items for key in item.exported_keys])
    if not owners:
        return None
    identities = {}
    for item in items:
        work = next((owners[key] for key in item.exported_keys if key in owners), None)
        known = memory.works.get(work) if work else memory.by_id.get(item.id)
        id_is_as_exported = _is_as_exported(item, "id", item.id)
        is_copy = (
            known
            and item.exported
            and not id_is_as_exported
            and item.id != known.id in listing.items
        )
        if is_copy or (work is None and not (item.exported and id_is_as_exported)):
            item.exported = None  # a row that was added by hand
        elif known and known.record:
            renamed = (
                item.exported and not id_is_as_exported and _is_as_exported(item, "id", known.id)
            )
            identities[item.id] = Identity(item.id if renamed else known.id, known)
            _reduce(item, known, owners, memory)
        else:
            item.stale, identities[item.id] = ["id"], Identity(item.id, known)
    return identities


def _is_as_exported(item: Item, name: str, value: str | bool) -> bool:
    sums = item.exported or ""
    return cell_mark(name) not in sums if value == blank(name) else checksum(name, value) in sums


def _reduce(item: Item, known: Known, owners: dict[str, str], memory: Memory) -> None:
    ours = flatten(known.record.fields) if known.record else {}
    held = {name: ours.get(name, blank(name)) for name in item.values}
    if item.exported:
        edited = (each for each in item.values.items() if not _is_as_exported(item, *each))
        item.values = dict(edited)
        item.stale = [name for name in item.values if not _is_as_exported(item, name, held[name])]
    else:  # with no checksums, a cell may replace only what has stood since it was first imported
        differing = [name for name in held if held[name] != item.values[name]]
        changed = (
            memory.store.imports.last_actions(known.work) if memory.store and differing else {}
        )
        said = [memo.values for memo in known.memos.values()] or [{}]
        item.stale = [
            name
            for name in differing
            if name in changed
            or (held[name] and name in WITHDRAWALS)
            or held[name] not in [values.get(name, blank(name)) for values in said]
        ]
    item.pictures = [each for each in item.pictures if _is_new(each, item, owners, memory)]
    item.partial = True


def _is_new(picture: Picture, item: Item, owners: dict[str, str], memory: Memory) -> bool:
    path = Path(picture.location)
    if path.stem not in owners:
        return True
    with suppress(OSError, NotFoundError):
        if item.exported:
            return not _is_as_exported(item, path.name, fingerprint_of(path))
        return bool(memory.store and path.read_bytes() != memory.store.master(path.stem))
    return False
