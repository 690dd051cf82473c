"""History, undo and editing side by side, through a real server."""

import io
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.server.samples import photo, picture
from tests.serving import artglance


def patch(server, painting_id="a", status=200, headers=None, **changes):
    reply = server.client.patch(f"/paintings/{painting_id}", json=changes, headers=headers)
    assert reply.status_code == status, reply.text
    return reply


def undo(server, reply):
    undone = server.client.post(f"/history/{reply.headers['Artglance-Change']}/undo")
    return undone.raise_for_status()


def listed(server, path="/paintings", **params):
    return [each["id"] for each in server.client.get(path, params=params).json()["items"]]


def test_history_says_who_replaced_what_and_only_to_admins(server):
    server.add("a", picture(1), title="Old")
    ann = server.client_for(server.make_key("admin", "Ann"))
    reply = ann.patch("/paintings/a", json={"title": "New"})
    assert "Artglance-Change" not in patch(server, title="New").headers
    edit, added = server.client.get("/history", params={"painting": "a"}).json()["items"]
    assert (edit["author"], edit["summary"]) == ("Ann", "Changed “Title” of a")
    [title] = edit["paintings"][0]["fields"]
    assert (title["before"], title["after"], added["action"]) == ("Old", "New", "add")
    assert undo(server, reply).json()["kept"] == []
    assert server.client.get("/paintings/a").json()["title"] == "Old"
    edge = server.client_for(server.make_key("edge"))
    assert {edge.get(path).status_code for path in ("/history", "/deleted")} == {403}
    assert server.client.post(f"/history/{10**30}/undo").status_code == 404


def test_a_deleted_painting_is_kept_until_it_is_purged(server):
    added = server.add("a", picture(1), title="zqtitle")
    server.add("b", picture(2))
    deletion = server.client.post("/deleted", json={"ids": ["a", "b", "gone"]})
    assert deletion.json() == {"changed": 2, "missing": ["gone"]}
    assert server.named(photo(1)) == []
    undo(server, deletion)
    assert server.named(photo(1)) == ["a"]

    server.client.delete("/paintings/a")
    server.add("a", picture(3))
    deleted = server.client.get("/deleted").json()["items"][0]
    assert server.anonymous.get(deleted["thumbnail_url"]).is_success
    url = f"/deleted/{added['work']}"
    assert server.client.post(f"{url}/restore").status_code == 409
    server.client.post(f"{url}/restore", json={"id": "c"}).raise_for_status()
    assert server.client.delete(url).status_code == 404
    assert server.named(photo(1)) == ["c"]
    server.client.get("/bundle").raise_for_status()
    server.client.delete("/paintings/c")
    assert server.client.delete(url).status_code == 204
    for file in server.data.rglob("*.*"):
        with suppress(FileNotFoundError):  # the server is writing a new cache
            assert b"zqtitle" not in file.read_bytes(), file
    assert server.anonymous.get(deleted["thumbnail_url"]).status_code == 404
    assert server.named(photo(3)) == ["a"]


def test_cards_and_counts_follow_a_rename_and_a_merge(server):
    server.add("a", picture(1)), server.add("b", picture(2))
    url = server.recognize(photo(1))["matches"][0]["painting"]["picture_url"]
    assert server.anonymous.get(url).is_success
    patch(server, status=409, id="b", title="Not saved")
    assert patch(server, id="RF 1/2").json()["title"] == ""
    assert server.named(photo(1)) == ["RF 1/2"]
    assert server.anonymous.get(url).is_success
    server.client.post("/merges", json={"source": "RF 1/2", "target": "b"}).raise_for_status()
    assert server.named(photo(1)) == ["b"]
    counts = server.client.get("/counts").json()["paintings"]
    assert [(each["id"], each["matches"]) for each in counts] == [("b", 3)]


def test_two_editors_lose_nothing(server):
    work = server.add("a", picture(1), description="Old", Value="1")["work"]
    tag = {"If-Match": server.client.get("/paintings/a").headers["ETag"]}
    patch(server, headers=tag, description="Ann's")
    patch(server, status=412, headers=tag, description="Bob's")
    assert server.client.delete("/paintings/a", headers=tag).status_code == 412

    error = patch(server, status=409, description="Bob's", expected={"description": "Old"})
    [conflict] = error.json()["error"]["conflicts"]
    assert (conflict["theirs"], conflict["yours"]) == ("Ann's", "Bob's")
    for name in ("title", "description"):
        absent = {"translations": {"fr": {name: None}}}
        saved = patch(server, translations={"fr": {name: "x"}}, expected=absent).json()
    assert saved["translations"] == {"fr": {"title": "x", "description": "x"}}
    for name in ("Value", "value"):
        patch(server, status=409, extra={name: "2"}, expected={"extra": {name: None}})

    server.client.delete("/paintings/a")
    server.add("a", picture(2))
    patch(server, status=412, title="For the other", expected={"work": work})


def test_crop_and_rotate_keep_the_original(server):
    [whole] = server.add("a", picture(1))["references"]

    def pixels(reference):
        data = server.anonymous.get(reference["image_url"]).content
        return np.asarray(Image.open(io.BytesIO(data)), float)

    def post(reference, call, **body):
        reply = server.client.post(f"/references/{reference['key']}/{call}", json=body)
        return reply.raise_for_status().json()["references"][0]

    crop = post(whole, "crop", outline=[[40, 20], [240, 20], [240, 120], [40, 120]])
    turned = post(crop, "crop", rotate=90)
    assert turned["original"]["key"] == whole["key"]
    assert np.abs(pixels(turned) - np.rot90(pixels(whole)[20:120, 40:240], -1)).mean() < 4
    outline = [[0, 0], [300, 0], [300, 200], [0, 200]]
    wider = post(turned, "crop", outline=outline, from_original=True)
    assert (wider["width"], wider["height"]) == (300, 200)
    assert post(wider, "original") == whole


def test_what_curators_type_is_taken_as_meant(server):
    server.add("a", picture(1), room="Room 21", link="www.example.org/a")
    added = server.add("b", picture(2), room="room  21", Title="Mill", **{"picture-forbidden": "x"})
    assert (added["room"], added["title"], added["extra"]) == ("Room 21", "Mill", {})
    assert added["picture_forbidden"]
    names = {"Italian": {"title": "1"}, "ita": {"date": "2"}, "Deutsch": {"title": "3"}}
    saved = patch(server, translations=names).json()
    assert saved["translations"] == {"it": {"title": "1", "date": "2"}, "de": {"title": "3"}}
    assert saved["link"] == "https://www.example.org/a"
    patch(server, status=422, translations={"Elvish": {"title": "x"}})
    patch(server, status=422, extra={"On view": "no"})
    error = patch(server, status=422, show_from="2030-01-02", show_until="2030-01-01").json()
    assert [each["field"] for each in error["error"]["fields"]] == ["show_until"]

    move = {"ids": ["a", "b", "gone"], "changes": {"room": "ROOM 21"}, "skip_missing": True}
    assert server.client.patch("/paintings", json=move).json() == {
        "changed": 2,
        "missing": ["gone"],
    }
    assert listed(server, room="ROOM 21") == ["a", "b"]  # a whole room can be spelt anew


def test_lists_sort_and_filter_as_people_expect(server):
    server.add("1", picture(1), title="Étude 10", artist="Monet", room="10", show_from="2999-01-01")
    server.add("10", picture(2), title="“Zebra”", artist="Manet", show_until="2001-01-01")
    server.add("2", picture(3), title="etude 9", artist="Monet", room="9")
    assert listed(server, sort="title") == listed(server, sort="room") == ["2", "1", "10"]
    assert listed(server, room="") == listed(server, status="ended") == ["10"]
    assert listed(server, "/search", q="monet", all=True, room="") == ["10"]
    assert listed(server, "/search", q="monet", all=True, status="upcoming") == ["1"]
    for query, meant in (("Monet", {"1", "2"}), ("1", {"1"})):
        found = server.client.get("/search", params={"q": query, "all": True}).json()["items"]
        assert {each["id"] for each in found if not each["near_miss"]} == meant
        assert len(found) > len(meant)
    table = artglance("list", "--status", "upcoming", "--data", server.data).stdout
    assert [line.split()[-1] for line in table.splitlines()[1:]] == ["upcoming"]


@pytest.mark.parametrize(
    ("fields", "status"), [({"hidden": "yes"}, "hidden"), ({"show_from": "2999-01-01"}, "upcoming")]
)
def test_a_painting_that_is_not_on_view_is_still_known_to_curators(server, fields, status):
    server.add("a", picture(1), **fields)
    tried = server.client.post("/explain", content=photo(1)).json()
    assert [(each["painting"]["id"], each["status"]) for each in tried["not_on_view"]] == [
        ("a", status)
    ]
    assert (tried["matches"], tried["hint"]) == ([], None)
    assert "not_on_view" not in server.recognize(photo(1))
    assert server.add("b", picture(1))["lookalikes"] == ["a"]


def test_a_painting_with_no_picture_is_listed_and_can_be_given_one(server):
    with Store.open(Settings(data=server.data)) as store, store.write() as writer:
        writer.add("a", {"title": "Mill"}, [])
    assert (
        listed(server) == listed(server, "/browse") == listed(server, "/search", q="mill") == ["a"]
    )
    assert server.named(photo(1)) == []
    added = server.client.post(
        "/references", data={"painting_id": "a"}, files={"image": picture(1)}
    )
    assert server.recognize(photo(1))["matches"][0]["painting"]["picture_url"]
    undo(server, added)
    assert server.client.get("/paintings/a").json()["picture_url"] is None


def test_the_commands(server, tmp_path):
    def run(*arguments):
        return artglance(*arguments, "--data", server.data).stdout

    (tmp_path / "m.jpg").write_bytes(picture(1))
    run("add", tmp_path / "m.jpg", "--field", "Hidden=yes")
    assert listed(server, status="hidden") == ["m"]
    run("rename", "m", "zq")
    run("remove", "zq")
    assert "Deleted zq" in run("undo")
    assert "Deleted zq (undone)" in run("history", "zq")
    assert "not deleted" in artglance("purge", "zq", "--data", server.data, check=False).stderr
    server.client.delete("/paintings/zq")
    assert run("purge", "zq") == "Purged zq\n"
    assert "zq" not in listed(server, "/deleted")
