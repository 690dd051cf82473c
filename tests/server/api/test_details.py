"""Details stay on their spot."""

import json

import cv2
import numpy as np
import pytest

from artglance import geometry
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.objects import view_of
from artglance.simulation.paintings import paint
from artglance_server.demo import photograph
from tests.server.samples import picture

WORK = paint(1, 480)
HEIGHT, WIDTH = WORK.shape[:2]


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


DETAILS = [
    {"title": "Sky", "text": "High", "outline": box(0.05, 0.05, 0.2, 0.2)},
    {"title": "Sail", "text": "", "outline": box(0.4, 0.6, 0.7, 0.8)},
]
DETAILS[1]["translations"] = {"it": {"title": "Vela"}}
CORNERS = np.array([[180, 110], [640, 80], [660, 560], [170, 500]], np.float32)
TO_PHOTO = geometry.from_rectangle(1, 1, CORNERS)
_WARP = geometry.from_rectangle(WIDTH, HEIGHT, CORNERS)
PHOTO = cv2.warpPerspective(WORK, _WARP, (800, 640), borderValue=(170, 170, 170))


@pytest.fixture
def added(server):
    return server.add("a", picture(1), details=json.dumps(DETAILS))


def outlines(server):
    return [each["outline"] for each in server.client.get("/cards/a").json()["details"]]


def assert_in_place(server):
    (match,) = server.recognize(encode_jpeg(PHOTO))["matches"]
    assert [each["title"] for each in match["details"]] == ["Sky", "Sail"]
    for found, detail in zip(match["details"], DETAILS, strict=True):
        true = geometry.project(TO_PHOTO, np.array(detail["outline"]))
        assert np.abs(true - found["outline"]).max() < 0.02 * 480


def crop(server, key, **how):
    return server.client.post(f"/references/{key}/crop", json=how).raise_for_status()


def test_a_match_has_the_details_in_view_in_the_visitors_language(server, added):
    assert added["details"] == DETAILS
    assert_in_place(server)
    (match,) = server.recognize(encode_jpeg(PHOTO[230:]), lang="it")["matches"]
    assert [(each["index"], each["title"]) for each in match["details"]] == [(1, "Vela")]
    assert [each["translated"] for each in match["painting"]["details"]] == [[], ["title"]]
    again = server.client.patch("/paintings/a", json={"details": added["details"]})
    assert "Artglance-Change" not in again.headers


def test_they_outlast_a_crop_a_turn_and_an_edit_in_between(server, added):
    corners = (np.array(box(0.25, 0, 1, 1)) * (WIDTH, HEIGHT)).tolist()
    cropped = crop(server, added["references"][0]["key"], outline=corners).json()
    sky, sail = outlines(server)
    assert sky == []
    assert np.allclose(sail, box(0.2, 0.6, 0.6, 0.8), atol=0.002)
    assert_in_place(server)

    cropped["details"][0]["text"] = "Higher"
    server.client.patch("/paintings/a", json={"details": cropped["details"]}).raise_for_status()
    turned = crop(server, cropped["references"][0]["key"], rotate=90).json()
    assert np.allclose(outlines(server)[1], [[1 - y, x] for x, y in sail], atol=0.002)
    assert_in_place(server)
    server.client.post(f"/references/{turned['references'][0]['key']}/original")
    assert outlines(server) == [each["outline"] for each in DETAILS]


def test_one_drawn_on_a_crop_stays_when_the_crop_is_undone(server):
    key = server.add("a", picture(1))["references"][0]["key"]
    cropped = crop(server, key, outline=(np.array(box(0.5, 0, 1, 1)) * (WIDTH, HEIGHT)).tolist())
    server.client.patch("/paintings/a", json={"details": DETAILS[1:]})
    server.client.post(f"/history/{cropped.headers['Artglance-Change']}/undo").raise_for_status()
    assert np.allclose(outlines(server), [box(0.7, 0.6, 0.85, 0.8)], atol=0.002)


def test_they_follow_to_a_picture_taken_on_the_wall_and_through_a_merge(server, added):
    server.add("b", encode_jpeg(photograph(paint(1, 1024), 3)))
    files = {"image": ("again.jpg", encode_jpeg(paint(1, 400)))}
    again = server.client.post("/references", data={"painting_id": "a"}, files=files).json()
    anchor, other = (f"/references/{each['key']}" for each in again["references"])
    server.client.delete(anchor).raise_for_status()
    server.client.post("/merges", json={"source": "a", "target": "b"}).raise_for_status()
    server.client.patch("/paintings/b", json={"id": "a"})
    server.client.delete(other).raise_for_status()
    assert all(outlines(server))
    assert_in_place(server)


def test_on_an_unrelated_picture_they_keep_their_words_and_claim_no_place(server, added):
    files = {"image": ("other.jpg", picture(2))}
    reply = server.client.post("/references", data={"painting_id": "a"}, files=files)
    server.client.post(f"/references/{reply.json()['references'][1]['key']}/card")
    assert outlines(server) == [[], []]
    assert server.recognize(picture(2))["matches"][0]["details"] == []
    assert_in_place(server)


def test_a_detail_of_an_object_is_marked_only_from_its_own_side(server):
    views = [encode_jpeg(view_of(1, degrees)) for degrees in (0, 180)]
    belly = [{"title": "Belly", "outline": box(0.45, 0.45, 0.55, 0.55)}]
    server.add("a", *views, shape="round", details=json.dumps(belly))
    front, back = (view_of(1, degrees, room=2) for degrees in (0, 180))
    (found,) = server.recognize(encode_jpeg(front))["matches"][0]["details"]
    assert np.allclose(np.mean(found["outline"], axis=0) / front.shape[1::-1], 0.5, atol=0.02)
    assert server.recognize(encode_jpeg(back))["matches"][0]["details"] == []


def test_one_is_marked_in_a_close_up_of_a_large_work(server):
    large = paint(1, 1600)
    spot = [{"title": "Spot", "outline": box(0.5, 0.5, 0.55, 0.55)}, DETAILS[0]]
    server.add("a", encode_jpeg(large), dimensions="2 x 3 m", details=json.dumps(spot))
    height, width = (np.array(large.shape[:2]) / 20).round().astype(int)
    part = cv2.resize(
        large[8 * height : 12 * height, 8 * width : 12 * width], (800, 800 * height // width)
    )
    (found,) = server.recognize(encode_jpeg(part))["matches"][0]["details"]
    shares = np.array(found["outline"]) / part.shape[1::-1]
    assert np.allclose(shares, box(0.5, 0.5, 0.75, 0.75), atol=0.03)


def test_they_reveal_no_forbidden_picture(server, added):
    server.client.patch("/paintings/a", json={"picture_forbidden": True})
    assert_in_place(server)
    for reply in (server.recognize(encode_jpeg(PHOTO)), server.client.get("/cards/a").json()):
        assert "/pictures" not in str(reply)
        assert added["references"][0]["key"] not in str(reply)


@pytest.mark.parametrize(
    "detail",
    [
        {"title": " "},
        {"outline": box(0, 0, 120, 80)},
        {"outline": [[0, 0], [1, 1]]},
        {"outline": box(0.5, 0, 0.5, 1)},
        {"audio": "../secret"},
        {"audio": "0" * 32 + ".mp3"},
        {"translations": {"it": {"outline": "x"}}},
        {"colour": "red"},
    ],
)
def test_a_bad_detail_is_refused(server, added, detail):
    reply = server.client.patch("/paintings/a", json={"details": [DETAILS[0] | detail]})
    assert reply.status_code == 422
    assert server.client.get("/paintings/a").json()["details"] == DETAILS
