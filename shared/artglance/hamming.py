"""Nearest binary codes: with faiss where it is installed, with OpenCV and NumPy elsewhere.

Codes are (n, bytes) uint8. Searches return (distances, rows), both (queries, k) and nearest first;
where there are fewer than k, the row is -1 and the distance FAR.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import cv2
import numpy as np

from artglance.arrays import Array, runs, starts_of

FAR = np.iinfo(np.int32).max
_POPCOUNT = np.array([byte.bit_count() for byte in range(256)], np.uint8)
_BATCH = 2048  # queries scanned at once without faiss, which bounds the scratch memory


@cache
def _import_faiss() -> Any:
    try:
        import faiss
    except ImportError:
        return None
    return faiss


def _faiss() -> Any:
    """faiss, or None. Its threads cost more than they gain here, and the setting is per thread."""
    faiss = _import_faiss()
    if faiss:
        faiss.omp_set_num_threads(1)
    return faiss


def backend() -> str:
    """What serialized indexes depend on."""
    faiss = _faiss()
    return f"faiss {faiss.__version__}" if faiss else "opencv"


def nearest(queries: Array, codes: Array, k: int) -> tuple[Array, Array]:
    """Exhaustive search. `k` must be between 1 and the number of codes."""
    if not len(queries):
        return np.empty((0, k), np.int32), np.empty((0, k), np.int64)
    if faiss := _faiss():
        distances, rows = faiss.knn_hamming(queries, codes, k, "hc" if k < 4 else "mc")
    else:
        distances, rows = cv2.batchDistance(
            queries, codes, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=k
        )
    return distances, rows.astype(np.int64, copy=False)


class InvertedFile:
    """Codes filed in numbered lists, of which a search scans only those that it is given."""

    def __init__(self, codes: Array, lists: Array, count: int, saved: Array | None = None) -> None:
        """`lists` is the (n,) list of each code. `saved` is what `serialize` gave for the same."""
        self._index: Any = None
        self._count = count
        self._saved = saved  # faiss reads it in place, so it must outlive the index
        faiss = _faiss()
        if faiss and saved is not None:
            reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(saved), saved.size)
            self._index = faiss.read_index_binary(reader)
        elif faiss:
            self._index = _binary_ivf(faiss, codes, lists, count)
        else:
            self._rows = np.argsort(lists, kind="stable").astype(np.int32)
            self._codes = codes.take(self._rows, axis=0)
            self._sizes = np.append(np.bincount(lists, minlength=count), 0)  # list -1 is empty
            self._starts = starts_of(self._sizes)[:-1]

    def serialize(self) -> Array | None:
        """Bytes for a local cache. They are unchecked, and tied to `backend()`."""
        return None if self._index is None else _faiss().serialize_index_binary(self._index)

    def search(self, queries: Array, lists: Array, k: int) -> tuple[Array, Array]:
        """The k nearest codes in each query's (queries, probes) lists; -1 stands for no list."""
        lists = lists[:, : self._count]
        count, probes = lists.shape
        distances, rows = np.empty((count, k), np.int32), np.empty((count, k), np.int64)
        if self._index is None:
            for first in range(0, count, _BATCH):
                part = slice(first, first + _BATCH)
                distances[part], rows[part] = self._scan(queries[part], lists[part], k)
        elif count:
            faiss = _faiss()
            queries, lists = np.ascontiguousarray(queries), np.ascontiguousarray(lists, np.int64)
            at, unused = faiss.swig_ptr, np.zeros(lists.shape, np.int32)
            probing = faiss.SearchParametersIVF(nprobe=probes)  # not on the index: it is shared
            self._index.search_preassigned_c(
                count,
                at(queries),
                k,
                at(lists),
                at(unused),
                at(distances),
                at(rows),
                False,
                probing,
            )
        return distances, rows

    def _scan(self, queries: Array, lists: Array, k: int) -> tuple[Array, Array]:
        sizes = self._sizes[lists]
        totals = sizes.sum(axis=1)
        places = runs(self._starts[lists].ravel(), sizes.ravel())
        distances = np.full((len(queries), k), FAR, np.int32)
        rows = np.full((len(queries), k), -1, np.int64)
        if not len(places):
            return distances, rows
        differing = self._codes.take(places, axis=0) ^ np.repeat(queries, totals, axis=0)
        # Distance above, place below: the smallest key of a query's run is its nearest code.
        keys = _count_bits(differing) << 32 | np.arange(len(places))
        some = np.flatnonzero(totals)
        firsts = starts_of(totals)[some]
        for rank in range(k):
            best = np.minimum.reduceat(keys, firsts)
            distances[some, rank], at = best >> 32, best & 0xFFFFFFFF
            rows[some, rank] = self._rows[places[at]]
            keys[at] |= FAR << 32
        rows[distances == FAR] = -1
        return distances, rows


def _count_bits(codes: Array) -> Array:
    """(n,) int64 bits set in each code. NumPy has no popcount before 2.0."""
    words = cv2.LUT(codes.reshape(1, -1), _POPCOUNT).view(np.uint64).reshape(len(codes), -1)
    ones = np.uint64(0x0101010101010101)  # multiplying by it sums eight bytes into the top one
    counts = (words * ones >> np.uint64(56)).view(np.int64)
    total: Array = sum(counts.T[1:], counts[:, 0])
    return total


def _binary_ivf(faiss: Any, codes: Array, lists: Array, count: int) -> Any:
    bits = codes.shape[1] * 8
    index = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(bits), bits, count)
    index.is_trained = True  # the vocabulary picks the lists, so the quantizer stays empty
    codes, lists = np.ascontiguousarray(codes), np.ascontiguousarray(lists, np.int64)
    if len(codes):
        index.add_core(len(codes), faiss.swig_ptr(codes), None, faiss.swig_ptr(lists))
    return index
