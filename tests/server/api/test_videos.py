"""Enrolling an object by a walk around it."""

import json
import struct

import numpy as np
import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.objects import view_of
from artglance_server.catalogue.videos import read_walk
from tests.server.samples import picture
from tests.server.walks import video_of, walk
from tests.serving import artglance

GREY = np.full((64, 64, 3), 128, np.uint8)


def test_a_walk_enrols_every_side_as_one_change(server):
    added = server.add("vase", walk(1))
    assert (added["shape"], added["walk"]["gap"]) == ("round", "")
    assert 4 <= added["walk"]["views"] == len(added["references"]) <= 12
    for degrees in (10, 130, 250):
        assert server.named(encode_jpeg(view_of(1, degrees, room=2))) == ["vase"]
    assert server.named(encode_jpeg(view_of(2, 0, room=1))) == []
    assert server.client.get("/history", params={"painting": "vase"}).json()["total"] == 1


def test_a_short_walk_is_kept_and_said_to_leave_a_gap(server, tmp_path):
    server.add("vase", encode_jpeg(view_of(1, 180, room=1)))
    files = {"video": ("walk.mov", walk(1, 70))}
    reply = server.client.post("/references", data={"painting_id": "vase"}, files=files)
    assert "a side may be missing" in reply.json()["walk"]["gap"]
    assert reply.json()["indexed_as"]["shape"] == "round"
    server.client.post(f"/history/{reply.headers['Artglance-Change']}/undo").raise_for_status()
    undone = server.client.get("/paintings/vase").json()
    assert (undone["shape"], len(undone["references"])) == ("", 1)

    (tmp_path / "jug.MP4").write_bytes(walk(1, 70))
    done = artglance("add", tmp_path / "jug.MP4", "--data", server.data, "--json")
    assert "left a gap" in done.stderr
    assert json.loads(done.stdout)["lookalikes"] == []  # the other shows only its back


def test_a_phone_held_upright_gives_upright_views():
    upright = view_of(1, room=1)
    video = bytearray(video_of([np.ascontiguousarray(np.rot90(upright))] * 2))
    quarter_turn = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    matrix = video.rindex(b"tkhd") + 44
    video[matrix : matrix + 36] = quarter_turn
    (view,) = read_walk(bytes(video), "").views
    assert np.abs(view.astype(int) - upright).mean() < 10


@pytest.mark.parametrize(
    ("video", "fields", "says"),
    [
        (lambda: walk(1, 70)[:5000], {}, "cannot be read"),
        (lambda: video_of([GREY] * 3), {}, "No frame shows enough"),
        (lambda: video_of([GREY] * 200, rate=1), {}, "over 180 seconds"),
        (lambda: walk(1, 70), {"shape": "flat"}, "set the shape to round"),
        (lambda: walk(1, 70), {"Classification": "Paintings"}, "set the shape to round"),
    ],
)
def test_a_video_that_will_not_do_adds_nothing(server, video, fields, says):
    files = [("image", ("a.jpg", picture(1))), ("image", ("walk.mp4", video()))]
    reply = server.client.post("/paintings", data=fields, files=files)
    assert reply.status_code == 422
    assert reply.json()["error"]["message"].startswith("walk.mp4: ")
    assert says in reply.json()["error"]["message"]
    assert server.client.get("/paintings").json()["total"] == 0
