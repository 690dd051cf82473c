"""Search by words, as the API and the commands call it, and rank what is found."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from artglance.arrays import Array
from artglance_server.errors import UnavailableError
from artglance_server.search.index import Admits, WordIndex, admitting, best_ids
from artglance_server.search.postings import Hits, Kind, Segment
from artglance_server.search.tokens import id_form, words_of
from artglance_server.store import Record, Store
from artglance_server.store.visibility import Status

_MAX_TERMS = 12
_FULLNESS = 0.25  # how much "Venus" prefers that title to "Venus and Adonis"
_MIN_SHARE = 0.6  # of the query's letters, when no painting has every word
_SEARCHED = ("title", "artist")
_WORTH = {
    Kind.WHOLE_ID: 1.2,
    Kind.ID: 0.9,
    Kind.TITLE: 1,
    Kind.ARTIST: 1,
    Kind.PICTURE: 0.7,
    Kind.PUBLIC_EXTRA: 0.6,
    Kind.PRIVATE_EXTRA: 0.6,
}


class Found(NamedTuple):
    ids: list[str]
    """The best first."""
    total: int


def _ranked(index: WordIndex, query: str, admits: Admits, count: int, *, private: bool) -> Found:
    """The paintings with every word of the query, or failing that with most of them."""
    terms = words_of(query)
    if not terms:
        return Found([], 0)
    worth = np.array([_WORTH[kind] for kind in Kind], np.float32)
    worth[Kind.PRIVATE_EXTRA] *= private
    scored = [
        (segment, *_score(segment, query, terms, worth), mask)
        for segment, mask in index.segments(admits)
    ]
    most = max((int((letters * mask).max()) for _, _, letters, mask in scored), default=0)
    needed = max(most, _MIN_SHARE * sum(map(len, terms[:_MAX_TERMS])))
    kept = [
        (segment, scores * (mask & (letters >= needed)))
        for segment, scores, letters, mask in scored
    ]
    return Found(best_ids(kept, count), sum(int((scores > 0).sum()) for _, scores in kept))


def _score(segment: Segment, query: str, terms: list[str], worth: Array) -> tuple[Array, Array]:
    """For each row, its score and how many of the query's letters are in words that it has."""

    def best_of(hits: Hits) -> Array:
        best = np.zeros(len(segment.ids), np.float32)
        values = hits.likeness * worth[hits.kinds] * (1 + np.float32(_FULLNESS) * hits.shares)
        np.maximum.at(best, hits.rows, values)
        return best

    scores = np.zeros(len(segment.ids), np.float32)
    letters = np.zeros(len(segment.ids), np.int16)
    for at, term in enumerate(terms[:_MAX_TERMS], 1):
        best = best_of(segment.hits(term, unfinished=at == len(terms)))
        scores += best * len(term)
        letters += (best > 0) * np.int16(len(term))

    # The query as one word: an id however it is punctuated, or a word with a stray space.
    total = sum(map(len, terms[:_MAX_TERMS]))
    as_id = segment.hits(id_form(query), unfinished=True)
    whole = best_of(as_id._replace(likeness=as_id.likeness * (as_id.kinds == Kind.WHOLE_ID)))
    if len(terms) > 1:
        whole = np.maximum(whole, best_of(segment.hits("".join(terms), exact=True)))
    rows = np.flatnonzero(whole > 0)
    letters[rows] = total
    scores[rows] = np.maximum(scores[rows], whole[rows] * total) + 0.01 * scores[rows]
    if (row := segment.row_of(query.strip())) is not None:
        scores[row] += total
    return scores, letters


def _says(record: Record, query: str) -> bool:
    """Whether it has every word as it was typed, the last perhaps unfinished."""
    fields = record.fields
    texts = [record.id, fields.title, fields.artist, *fields.extra.values()]
    texts += [each.get(name, "") for each in fields.translations.values() for name in _SEARCHED]
    words = set(words_of(" ".join(texts + [each.words or "" for each in record.references])))
    *whole, last = words_of(query) or [""]
    return words.issuperset(whole) and any(word.startswith(last) for word in words)


class TextSearch:
    """Follows the store by itself. Any number of threads may share one."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index: WordIndex | None = None
        self._lock = threading.Lock()

    def index(self) -> WordIndex:
        """Current, or the last one while the database is unavailable."""
        with self._lock:
            if self._index is None:
                self._index = WordIndex.open(self._store).caught_up(self._store)
            else:
                with suppress(UnavailableError):
                    self._index = self._index.caught_up(self._store)
            return self._index

    def search(
        self,
        query: str,
        count: int,
        rooms: Sequence[str] = (),
        *,
        everything: bool = False,
        hidden: bool | None = None,
        status: Status | None = None,
    ) -> Found:
        """What visitors may find, or with `everything` what an admin may."""
        admits = admitting(rooms, on_view=not everything, hidden=hidden, status=status)
        return _ranked(self.index(), query, admits, count, private=everything)

    def near_misses(self, query: str, found: Sequence[Record]) -> set[str]:
        """The ids that were found only by forgiving a misspelling, or beside an exact id."""
        exact = {record.id for record in self._store.records([query, query.upper(), query.lower()])}
        exact = exact or {each.id for each in found if words_of(each.id) == words_of(query)}
        meant = exact or {record.id for record in found if _says(record, query)}
        return {record.id for record in found} - meant
