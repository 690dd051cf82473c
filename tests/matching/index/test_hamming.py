import numpy as np
import pytest

from artglance.index import hamming


@pytest.fixture(params=["as installed", "without faiss"], autouse=True)
def backend(request, monkeypatch):
    if request.param == "without faiss":
        monkeypatch.setattr(hamming, "_import_faiss", lambda: None)


def distances_between(queries, codes):
    return np.unpackbits(queries[:, None] ^ codes, axis=2).sum(axis=2).astype(int)


@pytest.mark.parametrize("seed", range(12))
def test_searches_agree_with_counting_bits(seed):
    rng = np.random.default_rng(seed)
    size, count, k = rng.choice([1, 7, 400]), int(rng.integers(1, 30)), 5
    codes, queries = (rng.integers(0, 256, (n, 32), np.uint8) for n in (size, 70))
    lists, truth = rng.integers(0, count, size), distances_between(queries, codes)
    assert np.array_equal(hamming.nearest(queries, codes, 1)[0][:, 0], truth.min(axis=1))

    probed = np.array([rng.permutation(count + 1)[: min(3, count)] - 1 for _ in queries])
    index = hamming.inverted_file(codes, np.arange(size, dtype=np.int64) + (1 << 50), lists, count)
    distances, labels = index.search(queries, probed, k)
    for near, found, row, asked in zip(distances, labels, truth, probed, strict=True):
        expected = sorted(row[np.isin(lists, asked)])[:k]
        assert near.tolist() == expected + [hamming.FAR] * (k - len(expected))
        assert row[found[found >= 0] - (1 << 50)].tolist() == expected


def test_no_queries():
    codes = np.zeros((3, 32), np.uint8)
    index = hamming.inverted_file(codes, np.arange(3), np.zeros(3, int), 1)
    assert index.search(codes[:0], np.empty((0, 1), int), 2)[1].shape == (0, 2)
    assert hamming.nearest(codes[:0], codes, 2)[1].shape == (0, 2)
