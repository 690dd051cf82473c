"""The calls that curators make."""

import io
import json
import re
from urllib.parse import quote

import numpy as np
import PIL.Image
import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from tests.server.samples import photo, picture, wall


def size_of(reply):
    return PIL.Image.open(io.BytesIO(reply.raise_for_status().content)).size


@pytest.mark.parametrize("painting_id", ["1975.1.180", "RF 1961/1", "Инв. 7", "a?b#c%2F", "/a//b/"])
def test_any_id_works_in_urls(server, painting_id):
    path = f"/paintings/{quote(painting_id, safe='')}"
    server.add(painting_id, picture(1))
    assert server.client.patch(path, json={"title": "T"}).json()["id"] == painting_id
    assert server.client.get(path).json()["title"] == "T"
    taken = server.client.post("/paintings", data={"id": painting_id}, files={"image": picture(2)})
    assert (taken.status_code, taken.json()["error"]["code"]) == (409, "conflict")
    assert server.client.delete(path).status_code == 204
    assert server.client.get(path).json()["error"]["code"] == "not_found"


def test_a_patch_changes_only_what_it_names(server):
    translations = json.dumps(
        {"it": {"title": "Porto", "medium": "Olio"}, "de": {"title": "Hafen"}}
    )
    server.add(
        "a", picture(1), title="T", artist="A", room="1", x="1", y="2", translations=translations
    )
    patch = {
        "artist": None,
        "date": 1660,
        "extra": {"x": None, "z": "3"},
        "translations": {"it": {"medium": None}, "de": None},
    }
    after = server.client.patch("/paintings/a", json=patch).json()
    assert [after[name] for name in ("title", "artist", "date", "room")] == ["T", "", "1660", "1"]
    assert after["extra"] == {"y": "2", "z": "3"}
    assert after["translations"] == {"it": {"title": "Porto"}}


@pytest.mark.parametrize(
    "body",
    [
        b'{"titel": "x"}',
        b'{"titel": null}',
        b'{"hidden": "perhaps"}',
        b'{"title": {"a": 1}}',
        b"[]",
        b"{",
        b'{"title": "\\ud800"}',
        b'{"extra": {"\\ud800": "a"}}',
    ],
)
def test_a_bad_patch_changes_nothing(server, body):
    before = server.add("a", picture(1))
    headers = {"Content-Type": "application/json"}
    assert server.client.patch("/paintings/a", content=body, headers=headers).status_code == 422
    assert server.client.get("/paintings/a").json()["revision"] == before["revision"]


def test_many_move_at_once_or_none_does(server):
    for name in "abc":
        server.add(name, picture(1), room="1")

    def move(*ids):
        return server.client.patch("/paintings", json={"ids": ids, "changes": {"room": "2"}})

    assert move("a", "nowhere").status_code == 404
    assert move("b", "c", "c").json() == {"changed": 2}
    page = server.client.get("/paintings", params={"room": "2", "offset": 1, "limit": 1}).json()
    assert ([item["id"] for item in page["items"]], page["total"]) == (["c"], 2)
    assert server.client.get("/paintings?limit=501").status_code == 422


def test_references_are_added_chosen_and_removed_singly(server):
    [first] = server.add("a", picture(1))["references"]
    added = server.client.post(
        "/references", data={"painting_id": "a"}, files={"image": picture(2)}
    )
    second = added.json()["references"][1]
    assert server.named(photo(2)) == ["a"]
    server.client.post(f"/references/{second['key']}/card")
    assert second["key"] in server.recognize(photo(1))["matches"][0]["painting"]["picture_url"]
    assert server.client.delete(f"/references/{first['key']}").status_code == 204
    assert server.named(photo(1)) == []
    assert server.client.delete(f"/references/{second['key']}").status_code == 409


def test_a_photo_becomes_a_straightened_reference(server):
    [first] = server.add("a", picture(1))["references"]
    outline = json.dumps(server.recognize(photo(1))["matches"][0]["outline"])
    form = {"painting_id": "a", "outline": outline}
    saved = server.client.post("/references", data=form, files={"image": photo(1)}).json()
    server.client.delete(f"/references/{first['key']}")
    second = saved["references"][1]
    assert second["width"] / second["height"] == pytest.approx(
        first["width"] / first["height"], 0.1
    )
    assert server.named(picture(1)) == ["a"]


def test_cropping(server):
    left, right = paint(1)[:400, :400], paint(2)[:400, :400]
    [reference] = server.add("a", encode_jpeg(np.hstack([left, right])))["references"]

    def crop(*outline):
        return server.client.post(f"/references/{reference['key']}/crop", json={"outline": outline})

    assert crop([0, 0], [0, 400], [400, 400], [400, 0]).status_code == 422  # a mirror image
    assert crop([0, 0], [5, 0], [5, 5], [0, 5]).status_code == 422
    assert crop([0, 0], [9000, 0], [9000, 9000], [0, 9000]).status_code == 422
    [cropped] = crop([400, 0], [800, 0], [800, 400], [400, 400]).json()["references"]
    kept = PIL.Image.open(io.BytesIO(server.anonymous.get(cropped["image_url"]).content))
    assert np.abs(np.asarray(kept, int) - right).mean() < 5


def test_picture_urls_are_signed_capped_and_withdrawn(server):
    admin = server.add("a", encode_jpeg(paint(1, 2400)))
    card = server.recognize(photo(1))["matches"][0]["painting"]
    get = server.anonymous.get
    assert max(size_of(get(card["picture_url"]))) == 1024
    assert max(size_of(get(card["thumbnail_url"]))) <= 240
    assert max(size_of(get(admin["references"][0]["image_url"]))) == 2048
    assert get(card["picture_url"].replace("size=card", "size=master")).status_code == 403
    assert get(card["picture_url"].partition("?")[0]).status_code == 403
    for change in ({"hidden": True}, {"show_until": "2001-01-01"}, {"picture_forbidden": True}):
        reset = {"hidden": False, "show_until": None}
        server.client.patch("/paintings/a", json=reset | change)
        assert get(card["picture_url"]).status_code == 404
        assert get(admin["thumbnail_url"]).status_code == 200
    card = server.recognize(photo(1))["matches"][0]["painting"]
    assert (card["id"], card["picture_url"], card["thumbnail_url"]) == ("a", None, None)


def test_daily_counts_show_what_is_never_recognized(server):
    server.add("counted", picture(1), room="Counted")
    server.add("reglazed", picture(2), room="Counted")
    for image, count in ((photo(1), True), (photo(1), True), (wall(), True), (photo(2), False)):
        server.recognize(image, room="Counted", count=count)
    counts = server.client.get("/counts?days=7").json()
    assert [(each["id"], each["matches"]) for each in counts["paintings"]] == [("counted", 2)]
    assert [each["no_matches"] for each in counts["rooms"] if each["room"] == "Counted"] == [1]
    days = server.client.get("/counts?days=7&painting=counted").json()["days"]
    assert (len(days), sum(day["matches"] for day in days)) == (7, 2)
    never = server.client.get("/counts/unrecognized").json()["items"]
    assert [each["id"] for each in never] == ["reglazed"]
    metrics = server.client.get("/metrics").text
    assert 'artglance_stage_seconds_count{stage="features"}' in metrics
    assert "artglance_paintings 2.0" in metrics


def test_the_api_docs_need_no_internet(server):
    page = server.anonymous.get("/docs").text
    assert "//" not in "".join(re.findall(r'(?:src|href)="(.*?)"', page))
    for url in re.findall(r'"(/docs/.*?)"', page):
        assert len(server.anonymous.get(url).raise_for_status().content) > 100_000
    schema = server.anonymous.get("/openapi.json")
    assert set(re.findall(r'#/components/schemas/(.*?)"', schema.text)) <= set(
        schema.json()["components"]["schemas"]
    )


def test_adding_a_duplicate_names_the_painting_until_that_image_is_replaced(server):
    [wrong] = server.add("first", picture(1))["references"]
    assert server.add("other", picture(2))["lookalikes"] == []
    assert server.add("again", picture(1))["lookalikes"] == ["first"]
    server.client.post("/references", data={"painting_id": "first"}, files={"image": picture(3)})
    server.client.delete(f"/references/{wrong['key']}")
    assert server.client.get("/paintings?lookalikes=true").json()["total"] == 0


def test_a_sliver_too_thin_to_keep_is_refused(server):
    sliver = encode_jpeg(np.zeros((16, 20_000, 3), np.uint8))
    reply = server.client.post("/paintings", files={"image": sliver})
    assert (reply.status_code, reply.json()["error"]["code"]) == (422, "bad_image")
