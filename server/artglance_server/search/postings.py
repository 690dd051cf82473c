"""An inverted index of some paintings' words, with fuzzy and prefix lookup."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from artglance.arrays import Array, runs, starts_of
from artglance_server.search.tokens import edits_allowed, id_form, words_of

_EDIT_COST = 1.5  # in letters: so that an exact word ranks well above a near one
_UNFINISHED = 0.9  # what a word scores for merely beginning with the term


class Kind(IntEnum):
    """Where a word is written."""

    WHOLE_ID = 0
    ID = 1
    TITLE = 2
    ARTIST = 3
    PICTURE = 4
    PUBLIC_EXTRA = 5
    PRIVATE_EXTRA = 6


class Placement(NamedTuple):
    """All that decides who may find a painting. Many paintings share one."""

    hidden: bool
    room: str
    show_from: str
    show_until: str


class Hits(NamedTuple):
    """One entry for each place where a word like the term is written."""

    rows: Array
    kinds: Array
    likeness: Array
    """From 0 to 1."""
    shares: Array
    """How much of its field the word makes up."""


@dataclass(frozen=True, eq=False)
class Segment:
    ids: list[str]
    """In order. A painting's row is its place here."""
    placements: list[Placement]
    placement_of: Array
    words: list[str]
    """In order, so that those with one beginning lie together."""
    lengths: Array
    letters: Array
    """For each word, a bit for each letter that it has."""
    starts: Array
    """Where each word's entries begin in `rows`, `kinds` and `shares`."""
    rows: Array
    kinds: Array
    shares: Array

    @classmethod
    def of(cls, paintings: Mapping[str, Mapping[str, Any]], public: tuple[str, ...]) -> "Segment":
        """Index paintings as `Store.texts` gives them. `public` names the public extra fields."""
        ids = sorted(paintings)
        # Artists and extra fields repeat, so each distinct text is tokenized once.
        texts: dict[tuple[Kind, str], int] = defaultdict(count().__next__)
        uses = [
            number
            for row, each in enumerate(ids)
            for text in _texts(each, paintings[each], public)
            if text[1]
            for number in (row, texts[text])
        ]
        used_by, used = np.array(uses, np.int32).reshape(-1, 2).T
        numbers: dict[str, int] = defaultdict(count().__next__)
        spelt = [[numbers[word] for word in _words(*text)] for text in texts]
        words = sorted(numbers)
        lengths = np.array([len(word) for word in words], np.int32)
        place = np.argsort(np.array([numbers[word] for word in words], np.int32))
        flat = place[np.array([number for text in spelt for number in text], np.int32)]
        sizes = np.array([len(text) for text in spelt], np.int32)
        text_of = np.repeat(np.arange(len(spelt)), sizes)
        shares = lengths[flat] / np.bincount(text_of, lengths[flat])[text_of]

        entries = runs(starts_of(sizes)[used], sizes[used])
        order = np.argsort(flat[entries], kind="stable")
        entries = entries[order]
        placements: dict[Placement, int] = defaultdict(count().__next__)
        placement_of = np.array([placements[_placement(paintings[each])] for each in ids], np.int32)
        return cls(
            ids=ids,
            placements=list(placements),
            placement_of=placement_of,
            words=words,
            lengths=lengths,
            letters=_letters(words, lengths),
            starts=flat[entries].searchsorted(np.arange(len(words) + 1)),
            rows=np.repeat(used_by, sizes[used])[order],
            kinds=np.array([kind for kind, _ in texts], np.uint8)[text_of[entries]],
            shares=shares[entries].astype(np.float32),
        )

    def row_of(self, painting_id: str) -> int | None:
        return _place(self.ids, painting_id)

    def has_word(self, word: str) -> bool:
        return _place(self.words, word) is not None

    def hits(self, term: str, *, unfinished: bool = False, exact: bool = False) -> Hits:
        """Where `term` is written, or a word a few edits away, or one that it begins."""
        first = bisect_left(self.words, term)
        end = bisect_left(self.words, term + ("\U0010ffff" if unfinished else "\0"), first)
        found = np.arange(first, end)
        likeness = np.where(self.lengths[first:end] == len(term), 1, _UNFINISHED)
        if edits := 0 if exact else edits_allowed(term):
            near, nearness = self._near(term, edits, unfinished)
            found, likeness = np.concatenate([found, near]), np.concatenate([likeness, nearness])
        sizes = self.starts[found + 1] - self.starts[found]
        at = runs(self.starts[found], sizes)
        likeness = np.repeat(likeness.astype(np.float32), sizes)
        return Hits(self.rows[at], self.kinds[at], likeness, self.shares[at])

    def _near(self, term: str, edits: int, unfinished: bool) -> tuple[Array, Array]:
        size = len(term)
        own = _letters([term], np.array([size]))[0]
        # An edit loses at most one of the term's letters, and brings in at most one other.
        some = np.flatnonzero(_few_bits(own & ~self.letters, edits))
        longer = self.lengths[some] - size
        whole = some[(np.abs(longer) <= edits) & _few_bits(self.letters[some] & ~own, edits)]
        distances = _distances(term, [self.words[at] for at in whole.tolist()], edits)
        kept = (distances > 0) & (distances <= edits)
        near, nearness = whole[kept], 1 - _EDIT_COST * distances[kept] / size
        if unfinished and size >= 5 and term.isalpha():  # half typed and mistyped, once
            begun = some[(longer > 0) & _few_bits(own & ~self.letters[some], 1)]
            beginnings = [self.words[at][:size] for at in begun.tolist()]
            begun = begun[_distances(term, beginnings, 1) == 1]
            near = np.concatenate([near, begun])
            nearness = np.append(nearness, [_UNFINISHED - _EDIT_COST / size] * len(begun))
        return near, nearness


def _texts(
    painting_id: str, fields: Mapping[str, Any], public: tuple[str, ...]
) -> Iterator[tuple[Kind, str]]:
    yield Kind.WHOLE_ID, painting_id
    yield Kind.ID, painting_id
    yield Kind.PICTURE, fields["words"]
    for version in (fields, *fields["translations"].values()):
        yield Kind.TITLE, version.get("title", "")
        yield Kind.ARTIST, version.get("artist", "")
    for name, text in fields["extra"].items():
        yield Kind.PUBLIC_EXTRA if name.casefold() in public else Kind.PRIVATE_EXTRA, text


def _words(kind: Kind, text: str) -> list[str]:
    if kind == Kind.WHOLE_ID:
        return id_form(text).split()
    words = words_of(text)
    if kind == Kind.ARTIST:  # vangogh, davinci, okeeffe
        words += [first + second for first, second in pairwise(words) if len(first) <= 3]
    return words


def _placement(fields: Mapping[str, Any]) -> Placement:
    days = (str(fields[name] or "") for name in ("show_from", "show_until"))
    return Placement(fields["hidden"], fields["room"], *days)


def _place(ordered: list[str], wanted: str) -> int | None:
    at = bisect_left(ordered, wanted)
    return at if ordered[at : at + 1] == [wanted] else None


def _letters(words: list[str], lengths: Array) -> Array:
    points = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    places = np.where(points <= ord("9"), points, points % 48)  # digits get bits of their own
    bits = np.uint64(1) << places.astype(np.uint64)
    letters: Array = np.bitwise_or.reduceat(bits, starts_of(lengths)[:-1].astype(np.intp))
    return letters


def _few_bits(masks: Array, most: int) -> Array:
    for _ in range(most):
        masks = masks & (masks - np.uint64(1))
    few: Array = masks == 0
    return few


def _distances(term: str, words: list[str], most: int) -> Array:
    distances: Array = process.cdist([term], words, scorer=OSA.distance, score_cutoff=most)[0]
    return distances
