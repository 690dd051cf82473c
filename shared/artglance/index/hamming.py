"""Nearest binary codes: with faiss where it is installed, with OpenCV and NumPy elsewhere.

Codes are (n, bytes) uint8. Searches return (distances, rows), both (queries, k) and nearest first;
where there are fewer than k, the row is -1 and the distance FAR.
"""

import mmap
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import IO, Any, Protocol

import cv2
import numpy as np

from artglance.arrays import Array, as_indices, runs, starts_of
from artglance.formats.container import release

FAR = np.iinfo(np.int32).max
_FEW = 8
_FILED_AT_ONCE = 1 << 17
_BATCH = 64  # queries whose lists are gathered at once without faiss, to stay in the cache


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
        return np.empty((0, k), np.int32), np.empty((0, k), np.intp)
    if faiss := _faiss():
        distances, rows = faiss.knn_hamming(queries, codes, k)
    else:
        distances, rows = _opencv(queries, codes, k)
    return distances, as_indices(rows)


class InvertedFile(Protocol):
    """Labelled codes filed in numbered lists, of which a search scans only those it is given."""

    def search(self, queries: Array, lists: Array, k: int) -> tuple[Array, Array]:
        """Distances and labels of the k nearest in (queries, probes) lists; list -1 is empty."""

    def save(self, file: IO[bytes]) -> None:
        """Write bytes for a local cache, if that would save time. They are tied to `backend()`."""


def inverted_file(codes: Array, labels: Array, lists: Array, count: int) -> InvertedFile:
    """File each code, with its (n,) int64 label, in the one of `count` lists that `lists` names."""
    if not (faiss := _faiss()):
        return _ArrayLists(codes, labels, lists, count)
    bits = codes.shape[1] * 8
    index = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(bits), bits, count)
    index.is_trained = True  # the vocabulary picks the lists, so the quantizer stays empty
    if len(codes):
        # Lists grow by doubling. Making room first saves up to half of their memory.
        for number, size in enumerate(np.bincount(as_indices(lists)).tolist()):
            if size > _FEW:
                index.invlists.resize(number, size)
                index.invlists.resize(number, 0)
    for first in range(0, len(codes), _FILED_AT_ONCE):
        part = slice(first, first + _FILED_AT_ONCE)
        arrays = codes[part], labels[part], lists[part].astype(np.int64)
        held = [np.ascontiguousarray(array) for array in arrays]
        index.add_core(len(held[0]), *map(faiss.swig_ptr, held))
        release(codes)  # the index has its own copy, and a small device has no room for two
    return _FaissLists(index)


def load_inverted_file(saved: Array) -> InvertedFile:
    """Search what `save` wrote, in place. faiss checks nothing, so the bytes must be sound."""
    faiss = _faiss()
    saved[:: mmap.PAGESIZE].sum()  # now, or the first photos would wait for each page they touch
    reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(saved), saved.size)
    return _FaissLists(faiss.read_index_binary(reader), saved)


@dataclass(frozen=True)
class _FaissLists:
    index: Any
    memory: Array | None = None
    """What the index points into, which must outlive it."""

    def search(self, queries: Array, lists: Array, k: int) -> tuple[Array, Array]:
        faiss, count = _faiss(), len(queries)
        distances, labels = np.empty((count, k), np.int32), np.empty((count, k), np.int64)
        if count:
            queries = np.ascontiguousarray(queries)
            lists = np.ascontiguousarray(lists[:, : self.index.nlist], np.int64)
            arrays = queries, lists, np.zeros(lists.shape, np.int32), distances, labels
            first, *others = map(faiss.swig_ptr, arrays)
            self.index.search_preassigned_c(
                count, first, k, *others, False, _probing(lists.shape[1])
            )
        return distances, labels

    def save(self, file: IO[bytes]) -> None:
        faiss = _faiss()
        try:
            faiss.write_index_binary(self.index, faiss.PyCallbackIOWriter(file.write))
        except RuntimeError as error:  # how faiss reports a full disk
            raise OSError(f"The index could not be written: {error}") from None


@cache
def _probing(probes: int) -> Any:
    """Passed with each search, because threads share the index."""
    return _faiss().SearchParametersIVF(nprobe=probes)


class _ArrayLists:
    def __init__(self, codes: Array, labels: Array, lists: Array, count: int) -> None:
        order = np.argsort(lists, kind="stable")
        self._codes, self._labels = codes.take(order, axis=0), labels[order]
        release(codes)
        self._sizes = np.append(np.bincount(as_indices(lists), minlength=count), 0)
        self._starts = starts_of(self._sizes)[:-1]

    def search(self, queries: Array, lists: Array, k: int) -> tuple[Array, Array]:
        distances = np.full((len(queries), k), FAR, np.int32)
        labels = np.full((len(queries), k), -1, np.int64)
        for first in range(0, len(queries), _BATCH):
            part = slice(first, first + _BATCH)
            sizes = self._sizes[lists[part]]
            places = runs(self._starts[lists[part]].ravel(), sizes.ravel())
            codes, edges = self._codes.take(places, axis=0), starts_of(sizes.sum(axis=1))
            near, rows = distances[part], labels[part]
            for at, (start, end) in enumerate(pairwise(edges.tolist())):
                if count := min(k, end - start):
                    query = queries[first + at, None]
                    near[at, :count], rows[at, :count] = _opencv(query, codes[start:end], count)
            found = rows >= 0
            rows[found] = self._labels[places[(rows + edges[:-1, None])[found]]]
        return distances, labels

    def save(self, file: IO[bytes]) -> None:
        """Sorting the lists again is about as quick as reading them."""


def _opencv(queries: Array, codes: Array, k: int) -> tuple[Array, Array]:
    distances, rows = cv2.batchDistance(queries, codes, cv2.CV_32S, None, None, cv2.NORM_HAMMING, k)
    return distances, rows
