"""One import, from reading the source to the last write: plan, judge, apply."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from artglance_server.errors import InvalidError
from artglance_server.importing.apply import Applier
from artglance_server.importing.holds import record_holds, record_stop, settled
from artglance_server.importing.identify import Identifier, Identity, headings_read, source_name
from artglance_server.importing.images.download import Fetcher, shown
from artglance_server.importing.images.load import Loader, Seen
from artglance_server.importing.images.workers import Workers
from artglance_server.importing.judge import RULES, SLOW_RULES, Doubt, Judge, broken_source
from artglance_server.importing.listing import ImportOptions, Item, Listing, Remark, is_url
from artglance_server.importing.memory import Memory
from artglance_server.importing.own_export import reduce_to_edits
from artglance_server.importing.plan import Step, plan_hiding, plan_pictures, plan_step
from artglance_server.importing.sources.detect import read_source
from artglance_server.runtime.process_pool import cores
from artglance_server.store import Change, Store, Writer
from artglance_server.store.imports import drop_holds, put_source

Advance = Callable[[], None]


@dataclass(frozen=True)
class Choices:
    """What the operator allows an import to do."""

    hide_missing: bool = False
    without_pictures: bool = False
    overwrite: bool = False
    force: bool = False
    accept: Collection[str] = ()
    dry_run: bool = False
    check_first: bool = False
    """Open every local picture while planning, even where the plan does not depend on it."""


class Run:
    """Call `plan`, and then `apply` unless it is a dry run. Close it afterwards."""

    def __init__(
        self,
        source: str,
        listing: Listing,
        memory: Memory,
        choices: Choices,
        fetcher: Fetcher,
        columns: dict[str, str] | None = None,
    ) -> None:
        self.source, self.listing, self.memory, self.choices = source, listing, memory, choices
        self.columns = columns
        """The operator's mapping, to be remembered. None if no source was read."""
        earlier = memory.store.imports.holds_of(source) if memory.store else {}
        self.judge = Judge(source, listing.key, memory, earlier, choices.overwrite, choices.accept)
        self.loader = Loader(fetcher, memory.images(source))
        self.seen: Seen = {}
        self.identities: dict[str, Identity] = {}
        """Those that are settled beforehand, by the row's id."""
        self.steps: list[Step] = []
        """What passed; after `apply`, what was done."""
        self.stopped: Doubt | None = None
        self.change = Change(source, "import")

    @classmethod
    def read(
        cls,
        location: str,
        options: ImportOptions,
        choices: Choices,
        store: Store | None,
        fetcher: Fetcher,
        advance: Advance = lambda: None,
        name: str = "",
    ) -> "Run":
        """`name` stands for a `location` that is only temporary."""
        memory = Memory(store)
        given = name or (shown(location) if is_url(location) else str(Path(location).resolve()))
        given = given.encode(errors="replace").decode()

        def read_as(source: str) -> Listing:
            remembered = memory.sources.get(source, {}).get("columns", {})
            ids = {at: memo.id for memo in memory.memos_of(source) for at in memo.pictures}
            return read_source(
                location, replace(options, remembered=remembered), ids, fetcher, advance
            )

        listing = read_as(given)
        identities = reduce_to_edits(listing, memory)
        source = given if identities is not None else source_name(given, listing, memory)
        if source != given and (not listing.mapping or _columns_of(source, memory)):
            listing = read_as(source)
        columns = _columns_of(source, memory) | dict(options.columns)
        run = cls(source, listing, memory, choices, fetcher, columns)
        if identities is not None:
            run.identities, run.change.action = identities, "edit"
        return run

    def close(self) -> None:
        self.loader.close()

    def plan(self, advance: Advance = lambda: None) -> None:
        judge, listing = self.judge, self.listing
        self._look(advance)
        planned = list(self._planned())
        steps = [step for step in planned if judge.passes(step, RULES) and self._is_possible(step)]
        wanted = self.choices.hide_missing or listing.filtered_ids
        missing = list(plan_hiding(self.source, listing, self.memory, planned)) if wanted else []
        if self.choices.hide_missing:
            steps += missing
        elif left := [step for step in missing if step.item.id in listing.filtered_ids]:
            text = (
                f"{len(left):,} paintings on view no longer meet it, such as {left[0].item.id!r}."
            )
            listing.remark(Remark.NOTE, "--where", f"{text} --hide-missing hides them.")
        self.stopped = None if self.choices.force else broken_source(steps, listing, judge)
        self.steps = [step for step in steps if self.stopped or judge.passes(step, SLOW_RULES)]

    def _look(self, advance: Advance) -> None:
        """Fingerprint the pictures that the plan depends on. The rest wait until needed."""
        memory, items, choices = self.memory, self.listing.items, self.choices
        own = memory.listed.get(self.source, {})
        may_rename = any(each not in items for each in own)
        wanted = []
        for item in items.values():
            for picture in item.pictures:
                if picture.location in self.seen:
                    continue
                if found := self.loader.unchanged(picture):
                    self.seen[picture.location] = found
                elif not is_url(picture.location):
                    wanted += (
                        [(item, picture)]
                        if memory.works or choices.dry_run or choices.check_first
                        else []
                    )
                elif (
                    may_rename
                    or item.id in own
                    or item.id in memory.by_id
                    or self.loader.knows(picture)
                ):
                    wanted.append((item, picture))
        pool = ThreadPoolExecutor(3 * cores())
        try:
            distinct = {picture.location: picture for _, picture in wanted}
            jobs = {at: pool.submit(self.loader.look, picture) for at, picture in distinct.items()}
            for item, picture in wanted:
                advance()
                try:
                    self.seen[picture.location] = jobs[picture.location].result()
                except InvalidError as error:
                    self.seen[picture.location] = None
                    self.listing.fail(picture.place, error, item.id)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _planned(self) -> Iterator[Step]:
        identifier = Identifier(self.source, self.listing, self.memory, self.seen)
        for item in self.listing.items.values():
            identity = self.identities.get(item.id) or identifier.identify(item)
            # With no picture it cannot be a painting of its own, so it can only overwrite.
            if identity.rival and not (item.pictures or self.choices.without_pictures):
                if self.choices.overwrite or item.id in self.choices.accept:
                    identity = Identity(item.id, identity.rival)
            elif not (identity.known or item.stale or self._can_stand_alone(item)):
                continue
            try:
                step = plan_step(item, identity, self.source, self.memory, self.seen)
            except InvalidError as error:
                self.listing.fail(item.place, error, item.id)
                continue
            if self.choices.overwrite:
                plan_pictures(step, self.seen, overwrite=True)
            yield step

    def _is_possible(self, step: Step) -> bool:
        return bool(step.record) or self._can_stand_alone(step.item)

    def _can_stand_alone(self, item: Item) -> bool:
        """Whether the row has the picture that a new painting needs. If not, that is reported."""
        if item.pictures:
            return any(self.seen.get(picture.location, True) for picture in item.pictures)
        if self.choices.without_pictures or (item.exported and not item.exported_keys):
            return True
        self.listing.remark(Remark.NO_IMAGE, item.label)
        return False

    def pending(self) -> list[Step]:
        """The steps that have something to write, if only to memory."""
        return [s for s in self.steps if s or (s.memo != s.last and s.item.stale is None)]

    def apply(self, store: Store, processes: int, advance: Advance = lambda: None) -> None:
        """Of an import that was stopped, this writes only the reason."""
        with closing(Workers(store.head().method, processes)) as workers:
            applier = Applier(
                store, self.change, self.listing, self.loader, workers, self.seen, self.memory.head
            )
            applier.overwrite = self.choices.overwrite
            if self.stopped:
                record_stop(store, self.judge, self.stopped)
                return
            pending = self.pending()
            planned = set(map(id, pending))
            applier.apply(pending, advance)
            self.steps = applier.done + [step for step in self.steps if id(step) not in planned]
            record_holds(applier, self.judge)
        with store.write() as writer:
            applier.check_not_restored(writer)
            drop_holds(writer.connection, settled(self.judge, self.listing))
            self._remember_reading(writer)
        store.settle_all()

    def _remember_reading(self, writer: Writer) -> None:
        reading = {"headings": headings_read(self.listing), "columns": self.columns}
        if self.columns is not None and reading != self.memory.sources.get(self.source):
            put_source(writer.connection, self.source, reading)


def _columns_of(source: str, memory: Memory) -> dict[str, str]:
    return dict(memory.sources.get(source, {}).get("columns", {}))
