import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from artglance.arrays import starts_of
from artglance.collection import Collection, Entry
from artglance.index import tfidf
from artglance.methods import get_method
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate


def entry(seed, picture=None):
    painting = Painting(f"p{seed}", room=f"r{seed % 2}")
    return Entry(
        painting,
        {f"k{seed}": get_method("orb").extract(paint(seed) if picture is None else picture)},
    )


def view(seed):
    return simulate(paint(seed), CameraConditions(yaw=15, roll=10), np.random.default_rng(seed))


def names(collection, seed, **options):
    result = Recognizer(collection).recognize(view(seed).photo, **options)
    return [match.painting.id for match in result.matches]


@pytest.fixture(scope="module")
def collection():
    return Collection("orb").updated(map(entry, range(12))).maintained().prepare()


def test_names_known_paintings_and_no_others(collection):
    assert [names(collection, seed) for seed in range(12)] == [[f"p{n}"] for n in range(12)]
    assert not any(names(collection, seed) for seed in range(100, 108))


def test_outlines_the_painting(collection):
    (match,) = Recognizer(collection).recognize(view(3).photo).matches
    assert np.abs(match.outline - view(3).outline).max() < 15


def test_follows_changes_and_rooms(collection):
    changed = collection.updated([entry(20)], ["p3"])
    assert (names(changed, 20), names(changed, 3), names(collection, 3)) == (["p20"], [], ["p3"])
    assert (names(changed, 4, rooms=["r0"]), names(changed, 4, rooms=["r1"])) == (["p4"], [])


def test_works_before_any_vocabulary_and_with_blank_pictures():
    blank = np.full((300, 400, 3), 128, np.uint8)
    fresh = Collection("orb").updated([entry(1), entry(2, blank)])
    assert names(fresh, 1) == ["p1"]
    assert not Recognizer(fresh.maintained()).recognize(blank).matches


def test_copies_of_one_picture_do_not_keep_it_training():
    copies = Collection("orb").updated([entry(n, paint(0)) for n in range(12)])
    assert not copies.maintained().needs_vocabulary


def test_words_are_filed_under_their_two_nearest_top_words(collection):
    vocabulary = collection.vocabulary
    distances = np.unpackbits(vocabulary.words[:, None] ^ vocabulary.coarse_words, axis=2).sum(
        axis=2
    )
    filed = np.take_along_axis(distances, vocabulary.parents, axis=1)
    assert (filed == np.sort(distances)[:, :2]).all()


some_words = st.lists(st.integers(0, 9), min_size=1, max_size=8)


@given(st.lists(some_words, min_size=2, max_size=6), some_words)
def test_sparse_ranking_is_the_tf_idf_cosine(documents, query):
    counts = np.array([np.bincount(words, minlength=10) for words in documents])
    idf = np.log((len(counts) + 1) / np.maximum((counts > 0).sum(0), 1))
    weighted = counts * idf
    cosines = weighted @ (np.bincount(query, minlength=10) * idf) / np.linalg.norm(weighted, axis=1)
    tables = [
        tfidf.count_words(np.concatenate(part), starts_of([*map(len, part)]), 10)
        for part in (documents[:1], documents[1:])
    ]
    order = tfidf.TfIdfIndex(tables, np.ones(len(counts), bool)).best(np.array(query), len(counts))
    assert cosines[order] == pytest.approx(np.sort(cosines)[::-1], abs=1e-4)
