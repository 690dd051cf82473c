"""The words of the whole catalogue, kept current at a cost that follows the change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from artglance.arrays import Array
from artglance.errors import FormatError
from artglance.formats import container
from artglance.formats.atomic import write_atomically
from artglance_server.search.postings import Placement, Segment
from artglance_server.store import Store
from artglance_server.store.changes import Texts
from artglance_server.store.records import Head, lookup_form
from artglance_server.store.visibility import Status, status_of

Admits = Callable[[Placement], bool]
_RECENT = 200  # changed paintings held apart, or 2% of a large catalogue, before a rebuild
_WORTH_SAVING = 1000  # fewer paintings are indexed quickly enough at each start

FORMAT = 1  # raise it, too, when words are tokenized differently
_KIND = "word index"
_FILE = "cache/words.arrays"
_LISTS = ("ids", "words")


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Immutable: a large segment with a mask of its current rows, and a small one of changes."""

    head: Head
    main: Segment
    current: Array
    changed: Mapping[str, Mapping[str, Any]]
    recent: Segment

    @classmethod
    def of(cls, head: Head, main: Segment) -> "WordIndex":
        return cls(head, main, np.ones(len(main.ids), bool), {}, Segment.of({}, ()))

    @classmethod
    def open(cls, store: Store) -> "WordIndex":
        """From the copy on disk, which may be behind the store, or else from the store."""
        copy = _load(store.settings.data)
        return cls.of(*copy) if copy else cls._built(store, store.texts(None))

    @classmethod
    def _built(cls, store: Store, everything: Texts) -> "WordIndex":
        main = Segment.of(dict(everything.rows), everything.head.public_fields)
        if len(main.ids) >= _WORTH_SAVING:
            _save(store.settings.data, everything.head, main)
            if store.head().purged > everything.head.revision:  # a purge overtook it
                (store.settings.data / _FILE).unlink(missing_ok=True)
        return cls.of(everything.head, main)

    def caught_up(self, store: Store) -> "WordIndex":
        head, reset, rows, deleted = texts = store.texts(self.head)
        if head == self.head:
            return self
        if reset:
            return self._built(store, texts)
        gone = set(deleted)
        changed = {each: fields for each, fields in self.changed.items() if each not in gone}
        changed.update(rows)
        too_many = len(changed) > max(_RECENT, len(self.main.ids) // 50)
        if too_many or head.public_fields != self.head.public_fields:
            return self._built(store, store.texts(None))
        current = self.current.copy()
        for painting_id in gone.union(each for each, _ in rows):
            if (row := self.main.row_of(painting_id)) is not None:
                current[row] = False
        return WordIndex(head, self.main, current, changed, Segment.of(changed, head.public_fields))

    def segments(self, admits: Admits) -> Iterator[tuple[Segment, Array]]:
        """Each segment that holds anything, with a mask of the rows that may be found."""
        for segment, current in ((self.main, self.current), (self.recent, True)):
            if segment.ids:
                admitted = np.array([admits(placement) for placement in segment.placements])
                yield segment, admitted.take(segment.placement_of) & current


def admitting(
    rooms: Sequence[str], *, on_view: bool, hidden: bool | None = None, status: Status | None = None
) -> Admits:
    """Paintings in `rooms`, or in any; with `on_view`, only those that visitors may see today.

    Without `on_view`, an empty name stands for no room.
    """
    names = {name for name in map(lookup_form, rooms) if name or not on_view}
    wanted = "on_view" if on_view else status

    def admits(it: Placement) -> bool:
        if wanted and status_of(it) != wanted:
            return False
        return hidden in (None, it.hidden) and (not names or it.room in names)

    return admits


def best_ids(scored: list[tuple[Segment, Array]], count: int) -> list[str]:
    """The ids with the highest scores above 0. Ties go by id, so that pages do not overlap."""
    best = []
    for segment, scores in scored:
        rows = np.flatnonzero(scores > 0)
        if len(rows) > count:
            rows = rows[scores[rows] >= np.sort(scores[rows])[-count]]
        rows = rows[np.argsort(-scores[rows], kind="stable")[:count]]
        best += [(-float(scores[row]), segment.ids[row]) for row in rows.tolist()]
    return [painting_id for _, painting_id in sorted(best)[:count]]


def _save(data: Path, head: Head, segment: Segment) -> None:
    """A copy on disk, so that commands and new workers need not build the index again."""
    arrays = {name: value for name, value in vars(segment).items() if isinstance(value, np.ndarray)}
    arrays["letters"] = segment.letters.view(np.int64)
    for name in _LISTS:
        text = "".join(f"{each}\0" for each in getattr(segment, name))
        arrays[name] = np.frombuffer(text.encode(), np.uint8)
    meta = {"format": FORMAT, "head": vars(head), "placements": segment.placements}
    with suppress(OSError):  # a full or read-only disk only makes the next start slower
        (data / _FILE).parent.mkdir(exist_ok=True)
        write_atomically(data / _FILE, container.chunks(_KIND, FORMAT, meta, arrays))


def _load(data: Path) -> tuple[Head, Segment] | None:
    """None if there is no usable copy."""
    try:
        meta, arrays = container.read(data / _FILE, _KIND, FORMAT)
        head = Head(**meta["head"] | {"public_fields": tuple(meta["head"]["public_fields"])})
    except (OSError, FormatError, TypeError):
        return None
    if meta["format"] != FORMAT:
        return None
    ids, words = (arrays.pop(name).tobytes().decode().split("\0")[:-1] for name in _LISTS)
    arrays["letters"] = arrays["letters"].view(np.uint64)
    placements = [Placement(*each) for each in meta["placements"]]
    return head, Segment(ids=ids, words=words, placements=placements, **arrays)
