"""A two-level vocabulary of binary words (Nister and Stewenius 2006; Dalens et al. 2014)."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from artglance.arrays import Array, as_indices, starts_of
from artglance.errors import FormatError
from artglance.features.descriptor import CODE_BYTES
from artglance.formats import container
from artglance.index import hamming

FORMAT = 1
CODES_PER_WORD = 48  # longer lists find more true neighbours and take longer to scan
MAX_WORDS = 48_000  # every bundle carries the whole vocabulary, even one of a single room
_SAMPLES_PER_WORD = 24
_ROUNDS = 5
_BATCH = 1 << 16  # codes filed at once, which bounds the scratch memory
_ASSIGNMENT_PROBES = 3  # coarse words tried when a code is filed
_MAX_COARSE_WORDS = 500
_WORDS_PER_COARSE = 50  # at least; a small vocabulary needs fewer coarse words
_TRAINING_CODES = 500_000
_SAMPLES_PER_COARSE = 100


@dataclass(frozen=True, eq=False)
class Vocabulary:
    coarse_words: Array
    """(t, bytes) uint8 coarse words."""
    words: Array
    """(w, bytes) uint8 words."""
    parents: Array
    """(w, p) int32 coarse words that each word is filed under, the nearest first."""

    @classmethod
    def blank(cls) -> Vocabulary:
        """One word, so that a new collection is searched exhaustively."""
        word = np.zeros((1, CODE_BYTES), np.uint8)
        return cls(word, word, np.zeros((1, 1), np.int32))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    @cached_property
    def _index(self) -> hamming.InvertedFile:
        numbers = np.repeat(np.arange(len(self)), self.parents.shape[1])
        filed = self.words[numbers]
        return hamming.inverted_file(filed, numbers, self.parents.ravel(), len(self.coarse_words))

    def nearest_coarse_words(self, codes: Array, count: int) -> Array:
        """(n, at most count) coarse words of each code."""
        return hamming.nearest(codes, self.coarse_words, min(count, len(self.coarse_words)))[1]

    def nearest_words(self, codes: Array, coarse_words: Array, count: int) -> Array:
        """(n, count) words of each code among those under `coarse_words`; -1 where they run out."""
        return self._index.search(codes, coarse_words, count)[1]

    def assign(self, codes: Array) -> Array:
        """(n,) word under which each code is filed: uint16 if that is enough, or int32."""
        words = np.empty(len(codes), np.uint16 if len(self) <= 1 << 16 else np.int32)
        for first in range(0, len(codes), _BATCH):
            part = codes[first : first + _BATCH]
            coarse_words = self.nearest_coarse_words(part, _ASSIGNMENT_PROBES)
            words[first : first + _BATCH] = self.nearest_words(part, coarse_words, 1)[:, 0].clip(0)
        return words

    def to_arrays(self) -> dict[str, Array]:
        return {"tops": self.coarse_words, "words": self.words, "parents": self.parents}

    @classmethod
    def from_arrays(cls, arrays: container.Arrays) -> Vocabulary:
        layout = {"tops": "uint8 t 32", "words": "uint8 w 32", "parents": "int32 w p"}
        coarse_words, words, parents = container.expect(arrays, "vocabulary", layout).values()
        if not (parents.size and 0 <= parents.min() <= parents.max() < len(coarse_words)):
            raise FormatError("The vocabulary is damaged: a word has no coarse word.")
        return cls(coarse_words, words, parents)

    def to_bytes(self) -> bytes:
        return container.pack("vocabulary", FORMAT, {}, self.to_arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> Vocabulary:
        return cls.from_arrays(container.unpack(data, "vocabulary", FORMAT)[1])


def size_for(codes: int) -> int:
    """How many words suit this many codes."""
    return min(MAX_WORDS, max(1, codes // CODES_PER_WORD))


def train_tree(codes: Array, size: int) -> Vocabulary:
    """About `size` words for (n, bytes) codes: coarse words first, then the words of each."""
    rng = np.random.default_rng(0)
    coarse_words = _k_medians(codes, min(size, round(2 * math.sqrt(size))), rng)
    sample = _sample(codes, size, rng)
    homes = hamming.nearest(sample, coarse_words, 1)[1][:, 0]
    sizes = np.bincount(homes, minlength=len(coarse_words))
    cells = np.split(sample[np.argsort(homes, kind="stable")], starts_of(sizes)[1:-1])
    share = size / len(sample)
    groups = [_k_medians(c, max(1, round(len(c) * share)), rng) for c in cells if len(c)]
    parents = np.repeat(np.arange(len(groups), dtype=np.int32), [len(g) for g in groups])
    return Vocabulary(coarse_words[sizes > 0], np.concatenate(groups), parents[:, None])


def train_bag_of_words(codes: Array, size: int, parents: int = 2) -> Vocabulary:
    """About `size` words, each filed under its `parents` nearest coarse words.

    The words are clustered within each coarse word's cell, which is hundreds of times quicker than
    clustering them all together.
    """
    rng = np.random.default_rng(0)
    codes = codes[rng.choice(len(codes), min(len(codes), _TRAINING_CODES), replace=False)]
    coarse_count = min(_MAX_COARSE_WORDS, 1 + size // _WORDS_PER_COARSE)
    coarse_words = _cluster(codes[: coarse_count * _SAMPLES_PER_COARSE], coarse_count, rng)
    homes = hamming.nearest(codes, coarse_words, 1)[1][:, 0]
    cells = np.split(codes[homes.argsort(kind="stable")], np.cumsum(np.bincount(homes)))
    share = size / len(codes)
    words = np.concatenate([_cluster(c, int(len(c) * share), rng) for c in cells if len(c)])
    nearest = hamming.nearest(words, coarse_words, min(parents, len(coarse_words)))[1]
    return Vocabulary(coarse_words, words, nearest.astype(np.int32))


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
    return _refine_centres(codes, codes[seeds])


def _k_medians(codes: Array, k: int, rng: np.random.Generator) -> Array:
    """At most k centres, each the bitwise majority of the codes nearest to it."""
    codes = _sample(codes, 4 * k, rng)
    return _refine_centres(codes, codes[rng.permutation(len(codes))[:k]])


def _refine_centres(codes: Array, seeds: Array, rounds: int = _ROUNDS) -> Array:
    from scipy import sparse

    centres, bits = seeds.copy(), np.unpackbits(codes, axis=1).astype(np.float32)
    ones, columns = np.ones(len(codes), np.float32), np.arange(len(codes) + 1)
    for _ in range(rounds):
        homes = hamming.nearest(codes, centres, 1)[1][:, 0]
        sizes = np.bincount(homes, minlength=len(centres))
        members = sparse.csc_matrix((ones, homes, columns), (len(centres), len(codes)))
        majority = np.packbits(2 * (members @ bits) > sizes[:, None], axis=1)
        centres[sizes > 0] = majority[sizes > 0]
    return centres


def _sample(codes: Array, words: int, rng: np.random.Generator) -> Array:
    count = words * _SAMPLES_PER_WORD
    if len(codes) <= count:
        return codes
    return codes.take(as_indices(np.sort(rng.choice(len(codes), count, replace=False))), axis=0)
