"""Apply: write the steps that passed, in batches that together are one change in the history."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from artglance_server.errors import ConflictError, InvalidError, NotFoundError
from artglance_server.fields import RECORDING_NAME, check_fields
from artglance_server.importing.images.load import Found, Loader, Seen
from artglance_server.importing.images.workers import Workers
from artglance_server.importing.listing import EXTRA, Listing, Picture, Values, flatten, nest
from artglance_server.importing.plan import Step, plan_pictures
from artglance_server.importing.recordings import read_recording
from artglance_server.limits import REFERENCES
from artglance_server.store import Change, Head, Record, Store, Writer
from artglance_server.store.imports import has_been
from artglance_server.store.recordings import name_for
from artglance_server.store.records import PreparedReference, read_head, read_works

# A batch holds the write lock, and is what an interruption loses.
BATCH_SIZE = 100
BATCH_SECONDS = 1.0

Prepared = dict[str, PreparedReference]
"""By location."""
_Made = tuple[Found, PreparedReference]


@dataclass
class Applier:
    store: Store
    change: Change
    listing: Listing
    loader: Loader
    workers: Workers
    seen: Seen
    head: Head | None
    """A moment that must stay in the catalogue's past: the plan's, and then the last batch's."""
    overwrite: bool = False
    done: list[Step] = field(default_factory=list)

    def apply(self, steps: Iterable[Step], advance: Callable[[], None]) -> None:
        batch: list[tuple[Step, Prepared]] = []
        due = time.monotonic() + BATCH_SECONDS
        for ready in self.prepared(steps):
            batch.append(ready)
            advance()
            if len(batch) >= BATCH_SIZE or time.monotonic() >= due:
                self._write(batch)
                batch, due = [], time.monotonic() + BATCH_SECONDS
        if batch:
            self._write(batch)

    def check_not_restored(self, writer: Writer) -> None:
        if self.head and not has_been(writer.connection, self.head):
            raise ConflictError(
                "A backup was restored during the import, which has stopped. Run it again."
            )

    def prepared(self, steps: Iterable[Step]) -> Iterator[tuple[Step, Prepared]]:
        """Each step in order, with references made of its new images, on every core."""
        # Threads only wait: on a download, or on the worker that they have handed an image to.
        threads = 3 * max(1, self.workers.count)
        pool = ThreadPoolExecutor(threads)
        ahead: deque[tuple[Step, dict[Picture, Future[_Made]]]] = deque()
        try:
            for step in steps:
                wanted = [
                    picture
                    for picture in step.item.pictures
                    if picture.location in step.added
                    or not (step.record or picture.location in self.seen)
                ]
                jobs = {each: pool.submit(self._make, each, step) for each in wanted}
                ahead.append((step, jobs))
                if len(ahead) > 8 * threads:  # enough to keep the workers busy during a write
                    yield self._collect(*ahead.popleft())
            while ahead:
                yield self._collect(*ahead.popleft())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _make(self, picture: Picture, step: Step) -> _Made:
        found = (earlier := self.seen.get(picture.location)) or self.loader.look(picture)
        known = step.before | step.values
        fields = check_fields(
            nest({name: known[name] for name in known if _bears_on_indexing(name)})
        )
        prepared = self.loader.prepare(picture, found, self.workers, fields)
        if not earlier:
            self.loader.forget(found)
        return found, prepared

    def _collect(self, step: Step, jobs: dict[Picture, Future[_Made]]) -> tuple[Step, Prepared]:
        prepared: Prepared = {}
        if not jobs:
            return step, prepared
        places = (picture.location for picture in step.item.pictures)
        seen = {location: self.seen[location] for location in places if location in self.seen}
        for picture, job in jobs.items():
            try:
                seen[picture.location], prepared[picture.location] = job.result()
            except InvalidError as error:
                seen[picture.location] = None
                self.listing.fail(picture.place, error, step.item.id)
        plan_pictures(step, seen, overwrite=self.overwrite)
        return step, prepared

    def _audio(self, step: Step) -> dict[str, bytes]:
        """The files that the step's new values name."""
        files = self.listing.recordings
        named = (
            {found[0] for found in RECORDING_NAME.finditer(str(step.values))} if files else set()
        )
        audio = {name: read_recording(files[name]) for name in named & files.keys()}
        if any(name_for(data) != name for name, data in audio.items()):
            raise ConflictError("its recordings changed during the import. Run that again.")
        return audio

    def _write(self, batch: list[tuple[Step, Prepared]]) -> None:
        with self.store.write(self.change) as writer:
            self.check_not_restored(writer)
            for step, prepared in batch:
                if not (step.record or step.added) and step.item.pictures:
                    continue  # its images have all failed
                try:
                    _take(step, prepared, self._audio(step), writer)
                except (InvalidError, ConflictError, NotFoundError) as error:
                    self.listing.fail(step.item.place, error, step.item.id)
                else:
                    self.done.append(step)
            reached = read_head(writer.connection)
        self.head = reached


def _bears_on_indexing(name: str) -> bool:
    return name in ("shape", "close_ups", "dimensions") or name.startswith(EXTRA)


def _take(step: Step, prepared: Prepared, audio: dict[str, bytes], writer: Writer) -> None:
    """Whatever can refuse it comes first, so that it is taken whole or not at all."""
    painting_id = step.identity.id
    if step.added.keys() - prepared.keys():
        raise ConflictError("its images changed during the import. Run that again.")
    fresh = [prepared[location] for location in step.added]
    if step.record is None:
        keys = writer.add(painting_id, nest(step.values), fresh, audio)
    else:
        record = _as_planned(step, step.record, writer)
        fields = check_fields(nest(flatten(record.fields) | step.values)) if step.values else None
        if len(record.references) + len(fresh) - len(step.removed) > REFERENCES:
            raise InvalidError(f"it has over {REFERENCES} images. Leave some out with --exclude.")
        if step.renames and writer.work_of(painting_id):
            raise ConflictError(
                f"the id {painting_id!r} has just been taken. Run the import again."
            )
        if fields:
            writer.update_record(record, dict(fields), audio)
        if step.renames:
            record = writer.rename(record.id, painting_id)
        painting_id = record.id
        # Replacing keeps a reference's place, and so the cover stays the cover.
        swaps = list(zip(step.removed, fresh, strict=False))
        keys = [writer.replace_reference(key, reference) for key, reference in swaps]
        keys += [writer.add_reference(painting_id, each) for each in fresh[len(swaps) :]]
        for key in step.removed[len(swaps) :]:
            writer.remove_reference(key)
        if fields and "details" in step.values and step.removed:  # they are of the new picture
            cover = {"picture": writer.require(painting_id).cover_reference}
            writer.update(painting_id, {"details": [{**cover, **each} for each in fields.details]})
        for view in read_works(
            writer.connection, [each.work for each in step.identity.views]
        ).values():
            writer.merge(view.id, painting_id)
    if step.item.stale is None:  # an export's edits are a curator's, and no source's
        made = {each.fingerprint: key for each, key in zip(fresh, keys, strict=True)}
        pictures = {
            location: replace(each, key=made.get(each.fingerprint, each.key))
            for location, each in step.memo.pictures.items()
        }
        name = step.identity.link or f"{step.memo.id} in {step.memo.source}"
        writer.remember(painting_id, replace(step.memo, pictures=pictures).to_json(), name)


def _as_planned(step: Step, planned: Record, writer: Writer) -> Record:
    """The painting as it is now, provided that nobody has changed what the step would."""

    def touched(record: Record) -> tuple[Values, list[str]]:
        values = flatten(record.fields)
        pictures = record.references if step.added or step.removed else []
        return {name: values.get(name, "") for name in step.values}, [each.key for each in pictures]

    record = read_works(writer.connection, [planned.work]).get(planned.work)
    if record is None or touched(record) != touched(planned):
        raise ConflictError("someone changed it during the import. The next import will settle it.")
    return record
