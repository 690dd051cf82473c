"""An immutable snapshot of the paintings that can be recognized.

It is a few segments, from the largest to the newest, and whose each of their rows is. A change
makes a new snapshot that shares the segments, so it costs what it changes and no search waits.
"""

from __future__ import annotations

import copy
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from artglance.arrays import Array
from artglance.errors import FormatError
from artglance.features.shape import infer_shape
from artglance.imaging.decode import Source, as_image
from artglance.index.searcher import GONE, Part, Searcher
from artglance.index.segment import Segment
from artglance.index.vocabulary import Vocabulary
from artglance.methods import DEFAULT_METHOD, get_method
from artglance.painting import Painting
from artglance.reference import Reference
from artglance.rooms import check_rooms

_MERGE_RATIO = 3  # a segment absorbs the next when at most this many times its size
_LOOSE_SHARE = 0.1  # of references that may be gone or outside the first segment
_LOOSE_MINIMUM = 32
_FEW_WORDS = 16  # a difference too small to be worth retraining for
_TRAINING_CODES = 10_000_000
_SEARCHERS_KEPT = 128


@dataclass(frozen=True)
class Entry:
    """A painting with all its references. A key names one set of features, for good."""

    painting: Painting
    references: Mapping[str, Reference | None]
    """None stands for features that the collection already holds."""


class Collection:
    def __init__(self, method: str = DEFAULT_METHOD) -> None:
        self.method = get_method(method)
        self.feature_version = self.method.version
        """That of its oldest features, which is lower if an earlier release stored them."""
        self.revision = 0
        self.vocabulary = Vocabulary.blank()
        self.paintings: Mapping[str, Painting] = {}
        self.rooms: Counter[str] = Counter()
        """How many paintings hang in each room."""
        self._parts: Sequence[Part] = ()
        self._keys: Mapping[str, tuple[str, ...]] = {}
        self._ids: Mapping[str, str] = {}
        self._next_owner = 0
        self._dated: frozenset[str] = frozenset()
        self._searchers: dict[tuple[frozenset[str], str], Searcher] = {}
        self._room_segments: dict[str, Segment] = {}

    @classmethod
    def load(cls, path: Path | str) -> Collection:
        """Read what `save` wrote, or any other bundle."""
        from artglance.formats.bundle import Bundle

        return Bundle.from_bytes(Path(path).read_bytes()).collection

    def save(self, path: Path | str) -> None:
        """Write a bundle with no thumbnails. An interruption leaves any older file as it was."""
        from artglance.formats.bundle import Bundle

        Bundle(self, {}).save(path)

    def __len__(self) -> int:
        return len(self.paintings)

    @property
    def segments(self) -> list[Segment]:
        return [part.segment for part in self._parts]

    def reference_keys(self, painting_id: str) -> tuple[str, ...]:
        return self._keys.get(painting_id, ())

    def has_reference(self, key: str) -> bool:
        return key in self._ids

    def reference(self, key: str) -> Reference:
        segment, row = self._row(key)
        return segment.reference(row)

    def _row(self, key: str) -> tuple[Segment, int]:
        part, row = _find(self._parts, key)
        return self._parts[part].segment, row

    def add(self, painting: Painting, *images: Source) -> Collection:
        """With this painting added or edited, and these images among its references.

        Its `shape` and `close_ups` apply to these images. Earlier references stay as they are.
        """
        references: dict[str, Reference | None] = dict.fromkeys(self.reference_keys(painting.id))
        pictures = [as_image(image) for image in images]
        shape = painting.shape or infer_shape(pictures, map(self.reference, references))
        for picture in pictures:
            reference = self.method.extract(picture, shape, painting.needs_close_ups)
            references[secrets.token_hex(8)] = reference
        return self.updated([Entry(painting, references)]).maintained()

    def remove(self, painting_id: str) -> Collection:
        return self.updated([], [painting_id]).maintained()

    def updated(
        self, entries: Iterable[Entry], removed: Iterable[str] = (), revision: int | None = None
    ) -> Collection:
        """With the entries in place of any paintings of their ids, and without `removed`."""
        changed = {entry.painting.id: entry for entry in entries}
        new = self._copy()
        new.revision = self.revision + 1 if revision is None else revision
        paintings, keys, ids = dict(self.paintings), dict(self._keys), dict(self._ids)
        touched, rooms = {*removed, *changed}, self.rooms.copy()
        owners, fresh, fresh_owners = {}, {}, []
        for painting_id in touched & paintings.keys():
            rooms[paintings.pop(painting_id).room] -= 1
            for key in keys.pop(painting_id):
                del ids[key]
                owners[key] = GONE
        for owner, (painting_id, entry) in enumerate(changed.items(), self._next_owner):
            paintings[painting_id], keys[painting_id] = entry.painting, tuple(entry.references)
            rooms[entry.painting.room] += 1
            for key, reference in entry.references.items():
                ids[key] = painting_id
                if key in self._ids:
                    owners[key] = owner
                elif reference is None:
                    raise FormatError(f"The features of reference {key} are missing.")
                elif key not in fresh:
                    fresh[key] = reference
                    fresh_owners.append(owner)
        del rooms[""]
        new.paintings, new._keys, new._ids, new.rooms = paintings, keys, ids, +rooms
        new._next_owner += len(changed)
        new._dated = (self._dated - touched) | _dated(e.painting for e in changed.values())
        new._parts = _reassigned(self._parts, owners)
        if fresh:
            new._append(Segment.build(self.vocabulary, fresh), np.array(fresh_owners, np.int64))
        return new

    def _copy(self) -> Collection:
        new = copy.copy(self)
        new._searchers = {}
        return new

    def _append(self, segment: Segment, owners: Array) -> None:
        parts, rows = list(self._parts), [(segment, row) for row in range(len(segment))]
        while parts and parts[-1].live.sum() <= _MERGE_RATIO * len(rows):
            last = parts.pop()
            rows = [(last.segment, row) for row in np.flatnonzero(last.live).tolist()] + rows
            owners = np.concatenate([last.owners[last.live], owners])
        if len(rows) > len(segment):
            segment = Segment.gather(self.vocabulary, rows)
        self._parts = [*parts, Part(segment, owners)]

    @property
    def needs_compaction(self) -> bool:
        stored = sum(len(segment) for segment in self.segments)
        loose = stored - (int(self._parts[0].live.sum()) if self._parts else 0)
        return loose > max(_LOOSE_MINIMUM, _LOOSE_SHARE * stored)

    @property
    def needs_vocabulary(self) -> bool:
        """Whether the vocabulary is far from the size that suits the collection."""
        size, wanted = len(self.vocabulary), self.method.vocabulary_size(self._code_count())
        return not size / 8 <= wanted + _FEW_WORDS <= 2 * (size + _FEW_WORDS)

    def _code_count(self) -> int:
        return sum(int(np.diff(part.segment.starts)[part.live].sum()) for part in self._parts)

    def train_vocabulary(self) -> Vocabulary:
        if not (count := self._code_count()):
            return Vocabulary.blank()
        keys = self._keys_of(sorted(self._keys))[:: 1 + count // _TRAINING_CODES]
        sample = np.concatenate([self.reference(key).codes for key in keys])
        return self.method.train(sample, self.method.vocabulary_size(count))

    def _keys_of(self, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(key for painting_id in ids for key in self._keys[painting_id])

    def _hold(self, segment: Segment | None, ids: Sequence[str]) -> None:
        """Have one segment alone, whose rows are the references of these paintings in order."""
        self._parts = [Part(segment, self._owners_of(ids))] if segment else []
        self._next_owner = len(ids)

    def _owners_of(self, ids: Sequence[str]) -> Array:
        """For each reference of these paintings, its painting's place among them."""
        counts = np.array([len(self._keys[painting_id]) for painting_id in ids], np.intp)
        return np.repeat(np.arange(len(ids), dtype=np.int64), counts)

    def _gathered(self, keys: Sequence[str]) -> Segment | None:
        return Segment.gather(self.vocabulary, [self._row(key) for key in keys]) if keys else None

    def compacted(self, vocabulary: Vocabulary | None = None) -> Collection:
        """The same paintings in one segment, laid out the same whatever changes led to them."""
        new, ids = self._copy(), sorted(self._keys)
        keys = self._keys_of(ids)
        if vocabulary is not None and vocabulary.id != self.vocabulary.id:
            new.vocabulary, new._room_segments = vocabulary, {}
        elif [segment.keys for segment in self.segments] == [keys]:
            return self
        new._hold(new._gathered(keys), ids)
        return new

    def maintained(self) -> Collection:
        """Retrained or compacted if that is due, which takes seconds in a large collection."""
        if self.needs_vocabulary:
            return self.compacted(self.train_vocabulary())
        return self.compacted() if self.needs_compaction else self

    def restored(
        self, entries: Mapping[str, tuple[Painting, tuple[str, ...]]], segment: Segment | None
    ) -> Collection:
        """An empty collection's copy that holds stored paintings, with their keys and segment."""
        new = self._copy()
        new.paintings = {painting_id: painting for painting_id, (painting, _) in entries.items()}
        new._keys = {painting_id: keys for painting_id, (_, keys) in entries.items()}
        new._ids = {key: painting_id for painting_id, keys in new._keys.items() for key in keys}
        new.rooms = Counter(p.room for p in new.paintings.values() if p.room)
        new._dated = _dated(new.paintings.values())
        new._hold(segment, list(entries))
        return new

    def prepare(self) -> Collection:
        """Build now the indexes that the first photo would otherwise wait for."""
        if searcher := self.searcher():
            self.method.prepare(searcher)
        return self

    def searcher(self, rooms: Iterable[str] = (), day: str = "") -> Searcher:
        """What a search may name in `rooms` (none means all) on `day` (YYYY-MM-DD, or any)."""
        asked = frozenset(rooms), day if self._dated else ""
        if (searcher := self._searchers.get(asked)) is None:
            if len(self._searchers) >= _SEARCHERS_KEPT:
                self._searchers.clear()
            searcher = self._searchers[asked] = self._new_searcher(*asked)
        return searcher

    def _new_searcher(self, rooms: frozenset[str], day: str) -> Searcher:
        check_rooms(rooms, self.rooms)
        off_view = {i for i in self._dated if day and not self.paintings[i].on_view(day)}
        parts = self._parts
        if rooms and sum(self.rooms[room] for room in rooms) < len(self):
            parts = self._room_parts(rooms)
            off_view = {i for i in off_view if self.paintings[i].room in rooms}
        parts = _reassigned(parts, dict.fromkeys(self._keys_of(off_view), GONE))
        return Searcher(parts, self._ids, self.paintings)

    def _room_parts(self, rooms: frozenset[str]) -> list[Part]:
        """A small index for each room, which is quicker to search and serves any set of rooms.

        They are kept from snapshot to snapshot, so that a change elsewhere does not rebuild one.
        """
        ids: dict[str, list[str]] = {room: [] for room in sorted(rooms)}
        for painting in self.paintings.values():
            if painting.room in ids:
                ids[painting.room].append(painting.id)
        parts, first = [], 0
        for room, own in ids.items():
            keys, segment = self._keys_of(sorted(own)), self._room_segments.get(room)
            if segment := segment if segment and segment.keys == keys else self._gathered(keys):
                self._room_segments[room] = segment
                parts.append(Part(segment, first + self._owners_of(sorted(own))))
                first += len(own)
        for room in self._room_segments.keys() - self.rooms.keys():
            self._room_segments.pop(room, None)
        return parts


def _find(parts: Sequence[Part], key: str) -> tuple[int, int]:
    """The part and row of a key. One that was removed and added again is in the newest."""
    for at in reversed(range(len(parts))):
        if (row := parts[at].segment.rows.get(key)) is not None:
            return at, row
    raise KeyError(key)


def _reassigned(parts: Sequence[Part], owners: Mapping[str, int]) -> Sequence[Part]:
    """The same segments, with these keys' rows given to other paintings or marked as gone."""
    if not owners:
        return parts
    parts = [Part(part.segment, part.owners.copy()) for part in parts]
    for key, owner in owners.items():
        at, row = _find(parts, key)
        parts[at].owners[row] = owner
    return parts


def _dated(paintings: Iterable[Painting]) -> frozenset[str]:
    return frozenset(p.id for p in paintings if p.show_from or p.show_until)
