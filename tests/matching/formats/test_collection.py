from dataclasses import replace

import numpy as np
import pytest

from artglance import Collection, methods
from artglance.errors import FormatError
from artglance.formats.bundle import Bundle
from artglance.formats.collection import from_arrays, to_arrays
from artglance.index.vocabulary import Vocabulary
from artglance.reference import Reference
from tests.matching.scenes import (
    entry,
    gallery,
    named,
    picture,
    reference,
    view,
)


def test_references_and_vocabularies_survive_storage():
    stored = reference(0).to_bytes()
    assert len(stored) < 42_000
    loaded = Reference.from_bytes(stored)
    assert loaded.channels.keys() == reference(0).channels.keys()
    assert np.array_equal(loaded.keypoints, reference(0).keypoints)
    assert loaded.to_bytes() == stored
    assert Vocabulary.from_bytes(gallery().vocabulary.to_bytes()).id == gallery().vocabulary.id
    with pytest.raises(FormatError, match="not a vocabulary"):
        Vocabulary.from_bytes(stored)


def test_unknown_channels_are_ignored_and_missing_ones_skipped():
    meta, arrays = to_arrays(gallery())
    del arrays["gists"], arrays["tints"]
    collection = from_arrays(meta, arrays | {"smells": np.zeros((24, 2), np.uint8)})
    assert named(collection, view(picture(3)).photo) == ["p3"]
    assert named(collection, view(picture(100)).photo, find="all") == []
    assert named(collection.updated([entry(50)]).compacted(), view(picture(50)).photo) == ["p50"]


def test_a_bundle_outlives_its_version_of_the_features(monkeypatch):
    stored, method = b"".join(Bundle(gallery(), {}).chunks()), gallery().method
    monkeypatch.setitem(methods.METHODS, "default", replace(method, version=method.version + 1))
    bundle = Bundle.from_bytes(stored)
    assert named(bundle.collection, view(picture(3)).photo) == ["p3"]
    assert b"".join(bundle.chunks()) == stored

    newer = b"".join(Bundle(Collection(), {}).chunks())
    monkeypatch.undo()
    with pytest.raises(FormatError, match="Upgrade"):
        Bundle.from_bytes(newer)
