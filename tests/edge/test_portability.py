"""A device reads what a 64-bit server wrote, and answers alike. `.ci/arm32` runs these."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from artglance import Collection, Painting, keypoint_packing
from artglance.arrays import runs
from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance.imaging.decode import decode_image
from artglance.index.vocabulary import train_bag_of_words, train_tree
from artglance_edge import Glasses
from tests.edge.portability import reply
from tests.edge.samples import edge, ids, lines
from tests.matching.scenes import named

ROOT = Path(__file__).parents[2]
V1 = ROOT / "tests/formats/v1"
HARBOUR = "RF 1961/1"
NAMES = {
    "details": ["p12"],
    "room": ["p6"],
    "pair": ["p3", "p5"],
    "copy": [],
    "recoloured": [],
    "round": ["vase"],
    "close-up": ["altar"],
    "unknown": [],
}

pytestmark = pytest.mark.skipif(
    "SERVER_PYTHON" not in os.environ, reason="for .ci/arm32 and .ci/edge-minimal"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("server")
    command = [os.environ["SERVER_PYTHON"], "-m", "tests.edge.portability", path]
    subprocess.run(command, cwd=ROOT, check=True)
    return path


def outlines(answer):
    matches = sorted(answer["matches"], key=lambda match: match["painting"]["id"])
    return np.array([part["outline"] for match in matches for part in (match, *match["details"])])


def similar(answer):
    return [each["painting"]["id"] for each in answer["suggestions"] if each["reason"] == "similar"]


@pytest.mark.parametrize("name", NAMES)
def test_the_reply_is_the_servers(folder, name):
    theirs = json.loads((folder / "replies.json").read_text())[name]
    ours = reply(Collection.load(folder / "museum.bundle"), folder, name)
    assert sorted(ids(ours)) == sorted(ids(theirs)) == NAMES[name]
    assert similar(ours) == similar(theirs) == {"copy": ["p3"], "recoloured": ["p5"]}.get(name, [])
    if name in ("details", "round"):
        assert [each["title"] for each in ours["matches"][0]["details"]] == ["Middle"]
    size = np.ptp(outlines(theirs)) if NAMES[name] else 0
    assert outlines(ours) == pytest.approx(outlines(theirs), abs=0.03 * size)


def test_the_first_releases_bundle_and_delta():
    delta = Delta.from_bytes((V1 / "museum.delta").read_bytes())
    after = delta.apply(Bundle.open(V1 / "museum.bundle"))
    assert named(after.collection, V1 / "photos/new.jpg") == ["new"]


def test_the_command_on_the_first_releases_orb_bundle():
    done = edge("recognize", V1 / "photos/harbour.jpg", "--bundle", V1 / "orb.bundle", "--json")
    assert ids(lines(done)[0]) == [HARBOUR]


def test_glasses_announce_a_work_and_follow_it(tmp_path):
    frame = decode_image(V1 / "photos/harbour.jpg")
    with Glasses(shutil.copy(V1 / "museum.bundle", tmp_path)) as glasses:  # it counts beside it
        events = [glasses.see(np.roll(frame, 2 * at, axis=1), at / 10) for at in range(4)]
    assert [event.painting.id for event in events if event] == [HARBOUR]


def test_paintings_are_added_and_removed():
    collection = Collection.load(V1 / "museum.bundle").remove("sold")
    collection = collection.add(Painting("new"), V1 / "source/new.jpg")
    assert named(collection, V1 / "photos/new.jpg") == ["new"]


@pytest.mark.parametrize("train", [train_tree, train_bag_of_words])
def test_vocabularies_are_trained(train):
    codes = np.random.default_rng(0).integers(0, 256, (600, 32), np.uint8)
    vocabulary = train(codes, 20)
    assert np.array_equal(vocabulary.words[vocabulary.assign(vocabulary.words)], vocabulary.words)


def test_all_forty_bits_of_a_keypoint_are_kept():
    keypoints = np.array([[1500 + 1400j, 32, 8j]], np.complex64)
    numbers = keypoint_packing.to_numbers(keypoint_packing.pack(keypoints))
    assert keypoint_packing.unpack(numbers + (5 << 40)) == pytest.approx(keypoints, abs=0.01)


def test_stored_offsets_serve_as_indices():
    firsts, sizes = np.array([[5, 1], [2, 1]], np.int64)
    assert np.arange(9).take(runs(firsts, sizes)).tolist() == [5, 6, 1]
