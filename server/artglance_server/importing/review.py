"""A curator's decision on something that an import held back."""

import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from artglance.formats.bundle import make_thumbnail
from artglance.imaging.decode import decode_image
from artglance_server import limits
from artglance_server.errors import ConflictError
from artglance_server.importing.holds import item_of
from artglance_server.importing.identify import Identity
from artglance_server.importing.images.download import Fetcher
from artglance_server.importing.images.load import Found
from artglance_server.importing.listing import Listing, Remark
from artglance_server.importing.memory import ImportedImage, Memory
from artglance_server.importing.run import Choices, Run
from artglance_server.store import Change, Store
from artglance_server.store.imports import ACCEPTED, DISMISSED, Hold


def dismiss(store: Store, hold_id: str) -> None:
    """It is not raised again until the source asks for something else."""
    store.imports.decide(store.imports.get(hold_id).id, DISMISSED)


def thumbnails(store: Store, hold_id: str) -> list[bytes]:
    masters = store.imports.pictures(store.imports.get(hold_id).id).values()
    return [make_thumbnail(decode_image(master, limits.CARD_SIDE)) for master in masters]


def accept(store: Store, hold_id: str, change: Change, *, same_work: bool = False) -> None:
    """Import that one row again, as it was, with the doubt set aside.

    A row with another painting's id becomes a painting of its own, or with `same_work` changes
    that painting. A stopped import goes ahead the next time that it is run.
    """
    hold = store.imports.get(hold_id)
    if not hold.name:
        store.imports.decide(hold.id, ACCEPTED)
        return
    item, memory = item_of(hold.row), Memory(store)
    listing = Listing({item.id: item}, key=hold.row["key"], complete=False)
    # It says nothing of the source's other paintings, so none of them can have been renamed to it.
    listing.filtered_ids = set(memory.listed.get(hold.source, ())) - {hold.row["former_id"]}
    choices = Choices(without_pictures=not item.pictures, force=True, accept=[hold.id])
    with (
        tempfile.TemporaryDirectory(prefix="artglance-") as folder,
        closing(Run(hold.source, listing, memory, choices, Fetcher())) as run,
    ):
        _supply_pictures(run, hold, store.imports.pictures(hold.id), Path(folder))
        known = memory.works.get(hold.work or "")
        merges = hold.kind == "other_work" and (same_work or not item.pictures)
        if known and known.record and (merges or item.stale is not None):
            run.identities[item.id] = Identity(known.id, known)
        if merges:
            run.judge.accepted = [item.id]
        change.action = "import" if item.stale is None else "edit"
        run.change = change
        run.plan()
        run.apply(store, 0)
    if failures := listing.remarks[Remark.FAILURE]:
        raise ConflictError(failures[0])


def _supply_pictures(run: Run, hold: Hold, masters: dict[str, bytes], folder: Path) -> None:
    """From the store alone. With every picture marked as seen, no file or address is opened."""
    item, images = run.listing.items[hold.name], hold.row["images"]
    item.pictures = [each for each in item.pictures if each.location in images]
    item.partial |= len(item.pictures) < len(hold.row["item"]["pictures"])
    for number, (location, image) in enumerate(images.items()):
        path = folder / str(number)
        if location in masters:
            path.write_bytes(masters[location])
        run.seen[location] = Found(ImportedImage(**image), partial(Path, path))
