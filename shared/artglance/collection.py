"""An immutable snapshot of the paintings that can be recognized.

It is a few segments, from the largest to the newest, and a mask of what is gone from each. A
change makes a new snapshot that shares them, so it costs what it changes and no search waits.
"""

from __future__ import annotations

import copy
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from artglance.arrays import Array
from artglance.errors import FormatError, UnknownRoomError
from artglance.formats import container
from artglance.imaging.decode import Source, as_image
from artglance.index.searcher import Searcher
from artglance.index.segment import Segment
from artglance.index.vocabulary import Vocabulary
from artglance.methods import DEFAULT_METHOD, get_method
from artglance.painting import Painting
from artglance.reference import Reference

_MERGE_RATIO = 3  # a segment absorbs the next when at most this many times its size
_LOOSE_SHARE = 0.1  # of references that may be gone or outside the first segment
_LOOSE_MINIMUM = 32
_FEW_WORDS = 16  # a difference too small to be worth retraining for
_TRAINING_CODES = 10_000_000
_SCOPES_KEPT = 128


@dataclass(frozen=True)
class Entry:
    """A painting with all its references. A key names one set of features, for good."""

    painting: Painting
    references: Mapping[str, Reference | None]
    """None stands for features that the collection already holds."""


class Collection:
    def __init__(self, method: str = DEFAULT_METHOD) -> None:
        self.method = get_method(method)
        self.revision = 0
        self.vocabulary = Vocabulary.blank(self.method.code_bytes)
        self.paintings: Mapping[str, Painting] = {}
        self.rooms: Counter[str] = Counter()
        """How many paintings hang in each room."""
        self.segments: Sequence[Segment] = ()
        self._live: Sequence[Array] = ()
        self._keys: Mapping[str, tuple[str, ...]] = {}
        self._owners: Mapping[str, str] = {}
        self._dated: frozenset[str] = frozenset()
        self._scopes: dict[tuple[frozenset[str], str], Searcher] = {}
        self._room_segments: dict[frozenset[str], Segment] = {}

    def __len__(self) -> int:
        return len(self.paintings)

    def reference_keys(self, painting_id: str) -> tuple[str, ...]:
        return self._keys.get(painting_id, ())

    def has_reference(self, key: str) -> bool:
        return key in self._owners

    def reference(self, key: str) -> Reference:
        segment, row = self._row(key)
        return segment.reference(row)

    def _row(self, key: str) -> tuple[Segment, int]:
        for segment in reversed(self.segments):
            if key in segment.rows:
                return segment, segment.rows[key]
        raise KeyError(key)

    def add(self, painting: Painting, *images: Source) -> Collection:
        """With this painting added or edited, and these images among its references."""
        references: dict[str, Reference | None] = dict.fromkeys(self.reference_keys(painting.id))
        references |= {secrets.token_hex(8): self.method.extract(as_image(i)) for i in images}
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
        paintings, keys, owners = dict(self.paintings), dict(self._keys), dict(self._owners)
        touched = {*removed, *changed}
        rooms, dropped = self.rooms.copy(), []
        for painting_id in touched & paintings.keys():
            rooms[paintings.pop(painting_id).room] -= 1
            for key in keys.pop(painting_id):
                del owners[key]
                dropped.append(key)
        fresh = {}
        for painting_id, entry in changed.items():
            paintings[painting_id], keys[painting_id] = entry.painting, tuple(entry.references)
            rooms[entry.painting.room] += 1
            for key, reference in entry.references.items():
                owners[key] = painting_id
                if key not in self._owners:
                    if reference is None:
                        raise FormatError(f"The features of reference {key} are missing.")
                    fresh[key] = reference
        del rooms[""]
        new.paintings, new._keys, new._owners, new.rooms = paintings, keys, owners, +rooms
        new._dated = (self._dated - touched) | _dated(e.painting for e in changed.values())
        new._mask([key for key in dropped if key not in owners])
        if fresh:
            new._append(Segment.build(self.vocabulary, fresh))
        return new

    def _copy(self) -> Collection:
        new = copy.copy(self)
        new._scopes = {}
        return new

    def _mask(self, gone: Sequence[str]) -> None:
        self._live = [mask.copy() for mask in self._live]
        for segment, mask in zip(self.segments, self._live, strict=True):
            mask[[segment.rows[key] for key in gone if key in segment.rows]] = False

    def _append(self, segment: Segment) -> None:
        segments, live = list(self.segments), list(self._live)
        rows = [(segment, row) for row in range(len(segment))]
        while segments and live[-1].sum() <= _MERGE_RATIO * len(rows):
            last = segments.pop()
            rows = [(last, row) for row in np.flatnonzero(live.pop()).tolist()] + rows
        if len(rows) > len(segment):
            segment = Segment.gather(self.vocabulary, rows)
        self.segments, self._live = [*segments, segment], [*live, np.ones(len(segment), bool)]

    @property
    def needs_compaction(self) -> bool:
        stored = sum(len(segment) for segment in self.segments)
        loose = stored - (int(self._live[0].sum()) if self.segments else 0)
        return loose > max(_LOOSE_MINIMUM, _LOOSE_SHARE * stored)

    @property
    def needs_vocabulary(self) -> bool:
        """Whether the vocabulary is far from the size that suits the collection."""
        size, wanted = len(self.vocabulary), self.method.vocabulary_size(self._code_count())
        return not size / 8 <= wanted + _FEW_WORDS <= 2 * (size + _FEW_WORDS)

    def _code_count(self) -> int:
        pairs = zip(self.segments, self._live, strict=True)
        return sum(int(np.diff(segment.starts)[live].sum()) for segment, live in pairs)

    def train_vocabulary(self) -> Vocabulary:
        count = self._code_count()
        keys = self._ordered_keys()[:: 1 + count // _TRAINING_CODES]
        if not count:
            return Vocabulary.blank(self.method.code_bytes)
        sample = np.concatenate([self.reference(key).codes for key in keys])
        return self.method.train(sample, self.method.vocabulary_size(count))

    def _ordered_keys(self) -> list[str]:
        return [key for painting_id in sorted(self._keys) for key in self._keys[painting_id]]

    def compacted(self, vocabulary: Vocabulary | None = None) -> Collection:
        """The same paintings in one segment, laid out the same whatever changes led to them."""
        new, keys = self._copy(), self._ordered_keys()
        if vocabulary is not None and vocabulary.id != self.vocabulary.id:
            new.vocabulary, new._room_segments = vocabulary, {}
        elif [segment.keys for segment in self.segments] == [tuple(keys)]:
            return self
        rows = [self._row(key) for key in keys]
        new.segments = [Segment.gather(new.vocabulary, rows)] if rows else []
        new._live = [np.ones(len(rows), bool)] if rows else []
        return new

    def maintained(self) -> Collection:
        """Retrained or compacted if that is due, which takes seconds in a large collection."""
        if self.needs_vocabulary:
            return self.compacted(self.train_vocabulary())
        return self.compacted() if self.needs_compaction else self

    def prepare(self) -> Collection:
        """Build now the indexes that the first photo would otherwise wait for."""
        self.method.prepare(self.scope())
        return self

    def scope(self, rooms: Iterable[str] = (), day: str = "") -> Searcher:
        """What a search may name in `rooms` (none means all) on `day` (YYYY-MM-DD, or any)."""
        asked = frozenset(rooms), day if self._dated else ""
        if (scope := self._scopes.get(asked)) is None:
            scope = _keep(self._scopes, asked, self._new_scope(*asked))
        return scope

    def _new_scope(self, rooms: frozenset[str], day: str) -> Searcher:
        if missing := sorted(rooms - self.rooms.keys()):
            known = ", ".join(sorted(self.rooms)[:20]) or "none"
            raise UnknownRoomError(f"No painting hangs in room {missing[0]!r}. Rooms: {known}.")
        view = self._copy()
        if rooms and sum(self.rooms[room] for room in rooms) < len(self):
            # An index of their own, so that other rooms' features cannot crowd out the true ones.
            ids = sorted(p.id for p in self.paintings.values() if p.room in rooms)
            keys = [key for painting_id in ids for key in self._keys[painting_id]]
            view.segments = [self._room_segment(rooms, keys)] if keys else []
            view._live = [np.ones(len(keys), bool)] if keys else []
        away = [i for i in self._dated if day and not self.paintings[i].on_view(day)]
        view._mask([key for painting_id in away for key in self._keys[painting_id]])
        return Searcher(view.segments, view._live, self._owners, self.paintings)

    def _room_segment(self, rooms: frozenset[str], keys: list[str]) -> Segment:
        """Kept from snapshot to snapshot, so that a change elsewhere does not rebuild it."""
        segment = self._room_segments.get(rooms)
        if segment is None or segment.keys != tuple(keys):
            segment = Segment.gather(self.vocabulary, [self._row(key) for key in keys])
            kept = sum(len(other) for other in list(self._room_segments.values()))
            if kept + len(segment) > 2 * len(self._owners):
                self._room_segments.clear()
                self._scopes.clear()
            _keep(self._room_segments, rooms, segment)
        return segment

    def to_arrays(self) -> tuple[container.Meta, dict[str, Array]]:
        """The compacted collection, as plain data and plain arrays."""
        whole = self.compacted()
        meta = {
            "method": self.method.name,
            "method_version": self.method.version,
            "revision": self.revision,
            "paintings": [self.paintings[i].to_dict() for i in sorted(self.paintings)],
            "references": [self._keys[i] for i in sorted(self.paintings)],
        }
        features = whole.segments[0].to_arrays() if whole.segments else {}
        return meta, {**self.vocabulary.to_arrays(), **features}

    @classmethod
    def from_arrays(
        cls, meta: container.Meta, arrays: container.Arrays, saved_index: Array | None = None
    ) -> Collection:
        try:
            new = cls(meta["method"])
            if meta["method_version"] != new.method.version:
                raise FormatError(
                    f"Its features are version {meta['method_version']}, and this release uses "
                    f"{new.method.version}. Run the same release on the server and here."
                )
            new.revision = int(meta["revision"])
            new.paintings = {p["id"]: Painting(**p) for p in meta["paintings"]}
            new._keys = dict(zip(new.paintings, map(tuple, meta["references"]), strict=True))
            new._owners = {key: i for i, keys in new._keys.items() for key in keys}
            new.rooms = Counter(p.room for p in new.paintings.values() if p.room)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise FormatError(f"The collection is damaged ({error!r}).") from None
        new._dated = _dated(new.paintings.values())
        new.vocabulary = Vocabulary.from_arrays(arrays)
        if new.vocabulary.words.shape[1] != new.method.code_bytes:
            raise FormatError("The collection is damaged: its codes are not its method's.")
        if new._owners:
            new.segments = [
                Segment.from_arrays(new.vocabulary, [*new._owners], arrays, saved_index)
            ]
            new._live = [np.ones(len(new._owners), bool)]
        return new


def _dated(paintings: Iterable[Painting]) -> frozenset[str]:
    return frozenset(p.id for p in paintings if p.show_from or p.show_until)


def _keep(kept: dict[Any, Any], key: Any, value: Any) -> Any:
    if len(kept) >= _SCOPES_KEPT:
        kept.clear()
    kept[key] = value
    return value
