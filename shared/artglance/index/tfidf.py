"""Bags of binary words, compared by tf-idf (Sivic and Zisserman 2003; Dalens et al. 2014)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from artglance.arrays import Array
from artglance.index import hamming
from artglance.index.vocabulary import Vocabulary, refine_centres

TOP_WORDS = 500
_WORDS_PER_TOP = 50  # at least; a small vocabulary needs fewer top words
_TRAINING_CODES = 500_000
_SAMPLES_PER_TOP = 100


def train(codes: Array, size: int, parents: int = 2) -> Vocabulary:
    """About `size` words, each filed under its `parents` nearest top words.

    The words are clustered within each top word's cell, which is hundreds of times quicker than
    clustering them all together.
    """
    rng = np.random.default_rng(0)
    codes = codes[rng.choice(len(codes), min(len(codes), _TRAINING_CODES), replace=False)]
    top_count = min(TOP_WORDS, 1 + size // _WORDS_PER_TOP)
    tops = _cluster(codes[: top_count * _SAMPLES_PER_TOP], top_count, rng)
    homes = hamming.nearest(codes, tops, 1)[1][:, 0]
    cells = np.split(codes[homes.argsort(kind="stable")], np.cumsum(np.bincount(homes)))
    share = size / len(codes)
    words = np.concatenate([_cluster(c, int(len(c) * share), rng) for c in cells if len(c)])
    nearest = hamming.nearest(words, tops, min(parents, len(tops)))[1]
    return Vocabulary(tops, words, nearest.astype(np.int32))


def _cluster(codes: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` centres, or at least one: k-means++ seeding, then k-medians."""
    signs = np.unpackbits(codes, axis=1).astype(np.float32) - 0.5
    seeds = [int(rng.integers(len(codes)))]
    distances = np.full(len(codes), np.inf)
    for draw in rng.random(max(0, count - 1)):
        np.minimum(distances, signs.shape[1] / 2 - 2 * (signs @ signs[seeds[-1]]), out=distances)
        odds = np.cumsum(distances**2)
        # Once every code is a seed, repeat one: a vocabulary short of its size is trained again.
        seeds.append(int(odds.searchsorted(draw * odds[-1])))
    return refine_centres(codes, codes[seeds])


def count_words(words: Array, starts: Array, size: int) -> Any:
    """A sparse (size, bags) table of counts. Bag i is `words[starts[i] : starts[i + 1]]`."""
    ones = np.ones(len(words), np.float32)
    counts = sparse.csc_matrix((ones, words, starts), (size, len(starts) - 1)).tocsr()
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
        query = sparse.csr_matrix((weights, words, [0, len(words)]), (1, len(self._idf_squared)))
        scores = np.hstack([(query @ table).toarray()[0] for table in self._tables]) / self._lengths
        order = np.argsort(-scores, kind="stable")
        return list(order[self._live[order]][:count].tolist())
