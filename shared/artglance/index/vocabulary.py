"""A two-level vocabulary of binary words (Nister and Stewenius 2006; Dalens et al. 2014)."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from artglance.arrays import Array, starts_of
from artglance.errors import FormatError
from artglance.formats import container
from artglance.index import hamming

FORMAT = 1
CODES_PER_WORD = 48  # longer lists find more true neighbours and take longer to scan
MAX_WORDS = 48_000  # every bundle carries the whole vocabulary, even one of a single room
_SAMPLES_PER_WORD = 24
_ROUNDS = 5
_BATCH = 1 << 16  # codes filed at once, which bounds the scratch memory
_FILING_PROBES = 3  # top words tried when a code is filed


@dataclass(frozen=True, eq=False)
class Vocabulary:
    tops: Array
    """(t, bytes) uint8 top words."""
    words: Array
    """(w, bytes) uint8 words."""
    parents: Array
    """(w, p) int32 top words that each word is filed under, the nearest first."""

    @classmethod
    def blank(cls, code_bytes: int) -> Vocabulary:
        """One word, so that a new collection is searched exhaustively."""
        word = np.zeros((1, code_bytes), np.uint8)
        return cls(word, word, np.zeros((1, 1), np.int32))

    @classmethod
    def train(cls, codes: Array, size: int) -> Vocabulary:
        """About `size` words for (n, bytes) codes: top words first, then the words of each."""
        rng = np.random.default_rng(0)
        tops = k_medians(codes, min(size, round(2 * math.sqrt(size))), rng)
        sample = _sample(codes, size, rng)
        homes = hamming.nearest(sample, tops, 1)[1][:, 0]
        sizes = np.bincount(homes, minlength=len(tops))
        cells = np.split(sample[np.argsort(homes, kind="stable")], starts_of(sizes)[1:-1])
        share = size / len(sample)
        groups = [k_medians(c, max(1, round(len(c) * share)), rng) for c in cells if len(c)]
        parents = np.repeat(np.arange(len(groups), dtype=np.int32), [len(g) for g in groups])
        return cls(tops[sizes > 0], np.concatenate(groups), parents[:, None])

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    @cached_property
    def _index(self) -> hamming.InvertedFile:
        numbers = np.repeat(np.arange(len(self)), self.parents.shape[1])
        filed = self.words[numbers]
        return hamming.inverted_file(filed, numbers, self.parents.ravel(), len(self.tops))

    def nearest_tops(self, codes: Array, count: int) -> Array:
        """(n, at most count) top words of each code."""
        return hamming.nearest(codes, self.tops, min(count, len(self.tops)))[1]

    def nearest_words(self, codes: Array, tops: Array, count: int) -> Array:
        """(n, count) words of each code among those under its `tops`; -1 where they run out."""
        return self._index.search(codes, tops, count)[1]

    def assign(self, codes: Array) -> Array:
        """(n,) word under which each code is filed: uint16 if that is enough, or int32."""
        words = np.empty(len(codes), np.uint16 if len(self) <= 1 << 16 else np.int32)
        for first in range(0, len(codes), _BATCH):
            part = codes[first : first + _BATCH]
            tops = self.nearest_tops(part, _FILING_PROBES)
            words[first : first + _BATCH] = self.nearest_words(part, tops, 1)[:, 0].clip(0)
        return words

    def to_arrays(self) -> dict[str, Array]:
        return {"tops": self.tops, "words": self.words, "parents": self.parents}

    @classmethod
    def from_arrays(cls, arrays: container.Arrays) -> Vocabulary:
        layout = {"tops": "uint8 t b", "words": "uint8 w b", "parents": "int32 w p"}
        tops, words, parents = container.expect(arrays, "vocabulary", layout).values()
        if not (parents.size and 0 <= parents.min() <= parents.max() < len(tops)):
            raise FormatError("The vocabulary is damaged: a word has no top word.")
        return cls(tops, words, parents)

    def to_bytes(self) -> bytes:
        return container.pack("vocabulary", FORMAT, {}, self.to_arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> Vocabulary:
        return cls.from_arrays(container.unpack(data, "vocabulary", FORMAT)[1])


def size_for(codes: int) -> int:
    """How many words suit this many codes."""
    return min(MAX_WORDS, max(1, codes // CODES_PER_WORD))


def k_medians(codes: Array, k: int, rng: np.random.Generator) -> Array:
    """At most k centres, each the bitwise majority of the codes nearest to it."""
    codes = _sample(codes, 4 * k, rng)
    return refine_centres(codes, codes[rng.permutation(len(codes))[:k]])


def refine_centres(codes: Array, seeds: Array, rounds: int = _ROUNDS) -> Array:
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
    return codes.take(np.sort(rng.choice(len(codes), count, replace=False)), axis=0)
