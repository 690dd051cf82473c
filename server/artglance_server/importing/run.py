"""Bring the catalogue into line with a listing, in batches that survive an interruption."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from artglance_server.errors import ConflictError, InvalidError, NotFoundError
from artglance_server.fields import check_fields
from artglance_server.importing.images.download import Fetcher, shown
from artglance_server.importing.images.load import Loader, is_unchanged
from artglance_server.importing.images.workers import Workers
from artglance_server.importing.listing import (
    ImportOptions,
    Item,
    Listing,
    Remark,
    flatten,
    is_url,
    nest,
)
from artglance_server.importing.merge import Change, ImportState, Loaded, apply, plan
from artglance_server.importing.missing import find_missing, source_name
from artglance_server.importing.sources.detect import read_source
from artglance_server.runtime.process_pool import cores
from artglance_server.store import Record, Store, Writer

# A batch holds the write lock, and is what an interruption loses.
BATCH_SIZE = 100
BATCH_SECONDS = 1.0

_RowError = (InvalidError, ConflictError, NotFoundError)
_Loads = dict[str, Future[Loaded]]
_Batch = list[tuple[Item, ImportState, dict[str, Loaded | None]]]


@dataclass
class Run:
    """One import. With no store it is a dry run."""

    listing: Listing
    source: str
    records: dict[str, Record]
    states: dict[str, ImportState]
    overwrite: bool = False
    store: Store | None = None
    changes: list[Change] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    unchanged: int = 0

    @classmethod
    def read(
        cls,
        source: str,
        options: ImportOptions,
        store: Store | None,
        fetcher: Fetcher,
        advance: Callable[[], None],
    ) -> "Run":
        """A dry run of `source` against the catalogue in `store`, if there is one yet."""
        records = {record.id: record for record in store.records()} if store else {}
        stored = store.memos() if store else {}
        states = {each: ImportState.from_json(state) for each, state in stored.items()}
        listing = read_source(source, options, states, fetcher, advance)
        given = shown(source) if is_url(source) else str(Path(source).resolve())
        run = cls(listing, source_name(given, listing, states), records, states)
        if store:
            run._mark_own_export(store)
        return run

    def select_missing(self, *, force: bool) -> None:
        """Have `import_all` hide the paintings that the source no longer lists."""
        self.hidden = find_missing(
            self.listing, self.source, self.records, self.states, force=force
        )

    def is_empty(self) -> bool:
        return not (self.listing.items or self.listing.failed_ids or self.hidden)

    def _mark_own_export(self, store: Store) -> None:
        """An export names images by their keys. Those that are still held need no importing."""
        for item in self.listing.items.values():
            record = self.records.get(item.id)
            for reference in record.references if record else ():
                for picture in [each for each in item.pictures if reference.key in each.location]:
                    item.own_export, path = True, Path(picture.location)
                    if path.is_file() and path.read_bytes() == store.master(reference.key):
                        item.pictures.remove(picture)

    def import_all(self, fetcher: Fetcher, advance: Callable[[], None]) -> None:
        workers = Workers(self.store.head().method, cores()) if self.store else None
        # Threads only wait: on a download, or on the worker that they have handed an image to.
        loader, threads = Loader(fetcher, workers), 3 * cores()
        batch: _Batch = []
        due = time.monotonic() + BATCH_SECONDS
        pool = ThreadPoolExecutor(threads)
        try:
            for item, state, loads in self._started(pool, loader, threads, advance):
                batch.append((item, state, self._finished(item, loads)))
                advance()
                if len(batch) >= BATCH_SIZE or time.monotonic() >= due:
                    self._write(batch)
                    batch, due = [], time.monotonic() + BATCH_SECONDS
            self._write(batch)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            if workers:
                workers.close()
        self._hide_missing()

    def _started(
        self, pool: ThreadPoolExecutor, loader: Loader, threads: int, advance: Callable[[], None]
    ) -> Iterator[tuple[Item, ImportState, _Loads]]:
        """The items that need writing, in order, each with its images well under way."""
        ahead: deque[tuple[Item, ImportState, _Loads]] = deque()
        for item in self.listing.items.values():
            record = self.records.get(item.id)
            if (state := self._state_for(item, record)) is None:
                advance()
                continue
            known = {imported.fingerprint for imported in state.pictures.values()}
            known |= {reference.fingerprint for reference in record.references} if record else set()
            loads = {
                picture.location: pool.submit(loader.load, picture, imported, known)
                for picture in item.pictures
                if not is_unchanged(picture, imported := state.pictures.get(picture.location))
            }
            if not loads and self._is_current(item, record, state):
                advance()
                continue
            ahead.append((item, state, loads))
            if len(ahead) > 8 * threads:  # enough to keep the workers busy while a batch is written
                yield ahead.popleft()
        yield from ahead

    def _state_for(self, item: Item, record: Record | None) -> ImportState | None:
        """The last import's view of the painting, or None if there is nothing to be done."""
        place, state = f"{item.place} ({item.id})", self.states.get(item.id)
        if record is None and state and not self.overwrite:
            self.listing.remark(Remark.CONFLICT, place, "it was removed, and stays so.")
            return None
        if record is None and not item.pictures:
            self.listing.remark(Remark.NO_IMAGE, place)
            return None
        if record is None or state is None:
            state = ImportState()
        if record and self.overwrite:
            held = {"", *(reference.key for reference in record.references)}
            kept = {place: image for place, image in state.pictures.items() if image.key in held}
            state = replace(state, pictures=kept)
        if any(state.values.get(name, "") != (value or "") for name, value in item.values.items()):
            try:  # compare as the store would hold them, and refuse before decoding anything
                stored = flatten(check_fields(nest(item.values)))
            except InvalidError as error:
                self.listing.fail(item.place, error, item.id)
                return None
            item.values = {name: stored.get(name, "") for name in item.values}
        return state if item.own_export else replace(state, source=self.source)

    def _is_current(self, item: Item, record: Record | None, state: ImportState) -> bool:
        try:
            change = plan(item, record, state, {}, overwrite=self.overwrite)
        except InvalidError:
            return False
        if change or change.state != self.states.get(item.id):
            return False
        self._count(item, change)
        return True

    def _finished(self, item: Item, loads: _Loads) -> dict[str, Loaded | None]:
        loaded: dict[str, Loaded | None] = dict.fromkeys(loads)
        for picture in item.pictures:
            try:
                if picture.location in loads:
                    loaded[picture.location] = loads[picture.location].result()
            except InvalidError as error:
                self.listing.fail(picture.place, error, item.id)
        return loaded

    def _write(self, batch: _Batch) -> None:
        with self.store.write() if self.store and batch else nullcontext() as writer:
            current = self.records
            if self.store and batch:  # curators may have edited while images were being prepared
                current = {each.id: each for each in self.store.records([b[0].id for b in batch])}
            for item, state, loaded in batch:
                record = current.get(item.id)
                if record is None and (item.id in self.records or not any(loaded.values())):
                    continue
                stored = writer.recall(item.id) if writer and record else None
                if stored and (newer := ImportState.from_json(stored)) != self.states.get(item.id):
                    self.states[item.id] = state = newer  # another import has just been here
                try:
                    change = plan(item, record, state, loaded, overwrite=self.overwrite)
                    if writer:
                        self._remember(writer, item.id, apply(change, writer))
                except _RowError as error:
                    self.listing.fail(item.place, error, item.id)
                else:
                    self._count(item, change)

    def _remember(self, writer: Writer, painting_id: str, state: ImportState) -> None:
        if state != self.states.get(painting_id):
            writer.remember(painting_id, state.to_json())
            self.states[painting_id] = state

    def _count(self, item: Item, change: Change) -> None:
        for conflict in change.conflicts:
            self.listing.remark(Remark.CONFLICT, f"{item.place} ({item.id})", conflict)
        if change:
            change.added = {place: Loaded(image.imported) for place, image in change.added.items()}
            self.changes.append(change)
        else:
            self.unchanged += 1

    def _hide_missing(self) -> None:
        if not (self.store and self.hidden):
            return
        with self.store.write() as writer:
            for painting_id in self.hidden:
                if writer.get(painting_id) and writer.update(painting_id, {"hidden": True}):
                    state = self.states[painting_id]
                    hidden = replace(state, values=state.values | {"hidden": True}, missing=True)
                    self._remember(writer, painting_id, hidden)
