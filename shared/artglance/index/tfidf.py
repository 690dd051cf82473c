"""Bags of binary words, compared by tf-idf (Sivic and Zisserman 2003; Dalens et al. 2014)."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from artglance.arrays import Array
from artglance.index.segment import Segment

_counts: WeakKeyDictionary[Segment, Any] = WeakKeyDictionary()


def _sparse() -> Any:
    from scipy import sparse  # slow to import, and the default method does not need it

    return sparse


def word_counts(segment: Segment) -> Any:
    """`count_words` for a segment's references, kept for as long as the segment lives."""
    if segment not in _counts:
        _counts[segment] = count_words(segment.word_ids, segment.starts, len(segment.vocabulary))
    return _counts[segment]


def count_words(words: Array, starts: Array, size: int) -> Any:
    """A sparse (size, bags) table of counts. Bag i is `words[starts[i] : starts[i + 1]]`."""
    ones = np.ones(len(words), np.float32)
    counts = _sparse().csc_matrix((ones, words, starts), (size, len(starts) - 1)).tocsr()
    counts.sum_duplicates()
    return counts


class TfIdfIndex:
    """Tables from `count_words`, side by side. They are shared, so a change copies none."""

    def __init__(self, tables: Sequence[Any], live: Array) -> None:
        """`live` masks the bags that may be ranked."""
        self._tables, self._live = tables, live
        holders = sum(np.diff(table.indptr) for table in tables)
        self._idf_squared = np.log((len(live) + 1) / np.maximum(holders, 1), dtype=np.float32) ** 2
        squared = np.concatenate([self._idf_squared @ table.power(2) for table in tables])
        self._lengths = np.sqrt(squared) + 1e-9

    def best(self, words: Array, count: int) -> list[int]:
        """The bags most like these words by the cosine of their tf-idf histograms, best first."""
        weights = self._idf_squared[words]
        query = _sparse().csr_matrix((weights, words, [0, len(words)]), (1, len(self._idf_squared)))
        scores = np.hstack([(query @ table).toarray()[0] for table in self._tables]) / self._lengths
        order = np.argsort(-scores, kind="stable")
        return list(order[self._live[order]][:count].tolist())
