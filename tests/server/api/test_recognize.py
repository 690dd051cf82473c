import base64
import io
import json
import zlib

import PIL.Image
import pytest

from artglance_server.api.schemas import Recognition
from tests.server.samples import photo, picture, wall


def test_a_painting_is_recognized_from_the_next_request_until_it_is_deleted(server):
    assert server.named(photo(1)) == []
    added = server.add("e1", picture(1), title="Harbour")
    reply = server.recognize(photo(1))
    Recognition.model_validate(reply, extra="forbid")
    [match] = reply["matches"]
    assert (match["painting"]["id"], match["painting"]["title"]) == ("e1", "Harbour")
    assert (reply["width"], reply["height"], reply["revision"]) == (640, 480, added["revision"])
    assert server.client.delete("/paintings/e1").status_code == 204
    assert server.named(photo(1)) == []


@pytest.mark.parametrize("content_type", ["image/jpeg", "application/x-www-form-urlencoded", ""])
def test_the_photo_may_be_the_whole_body(server, content_type):
    server.add("e1", picture(1))
    reply = server.client.post(
        "/recognize", content=photo(1), headers={"Content-Type": content_type}
    )
    assert reply.json()["matches"][0]["painting"]["id"] == "e1"


def test_other_form_fields_are_passed_over(server):
    server.add("e1", picture(1))
    files = [("note", ("image", b"x")), ("image", ("p", photo(1))), ("z", ("z", b"y"))]
    reply = server.client.post("/recognize", files=files, data={"a": "b"})
    assert reply.json()["matches"][0]["painting"]["id"] == "e1"


def test_a_blank_wall_matches_nothing(server):
    server.add("e1", picture(1))
    assert server.named(wall()) == []


def png(width, height):
    """One pixel, under a header that claims this size."""
    file = io.BytesIO()
    PIL.Image.new("L", (1, 1)).save(file, "PNG")
    header = b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + zlib.crc32(header).to_bytes(4) + file.getvalue()[33:]


@pytest.mark.parametrize("path", ["/recognize", "/paintings"])
@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        pytest.param(b"", 422, "bad_image", id="empty"),
        pytest.param(b"a list of paintings", 422, "bad_image", id="text"),
        pytest.param(photo(1)[:4000], 422, "bad_image", id="truncated"),
        pytest.param(png(1, 1), 422, "bad_image", id="1x1"),
        pytest.param(png(60_000, 60_000), 413, "image_too_large", id="gigapixels"),
    ],
)
def test_a_bad_image_is_refused(server, path, body, status, code):
    reply = server.client.post(path, files={"image": ("p.jpg", body)})
    assert (reply.status_code, reply.json()["error"]["code"]) == (status, code)
    assert server.client.get("/paintings").json()["total"] == 0


@pytest.mark.parametrize("path", ["/recognize", "/paintings"])
@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"files": {"photo": ("p.jpg", b"x")}},
        {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}},
        {
            "content": b"--a\r\nnonsense",
            "headers": {"Content-Type": "multipart/form-data; boundary=a"},
        },
    ],
)
def test_a_bad_form_is_refused(server, path, request_):
    reply = server.client.post(path, **request_)
    assert reply.status_code in (400, 422)
    assert reply.json()["error"]["message"].endswith((".", ".jpg", "..."))


def test_rooms_restrict_the_search(server):
    server.add("e1", picture(1), room="Salle é")
    server.add("e2", picture(2), room="2")
    assert server.named(photo(1), room="2") == []
    assert server.named(photo(1), room=["2", "Salle e\u0301"]) == ["e1"]
    assert server.named(photo(1), room="") == ["e1"]


@pytest.mark.parametrize(
    ("query", "code"),
    [("room=attic", "unknown_room"), ("find=some", "invalid"), ("room=%00", "invalid")],
)
def test_a_bad_question_is_a_422(server, query, code):
    reply = server.client.post(f"/recognize?{query}", content=photo(1))
    assert (reply.status_code, reply.json()["error"]["code"]) == (422, code)


@pytest.mark.parametrize(
    "fields", [{"hidden": "true"}, {"show_until": "2001-01-01"}, {"show_from": "2999-01-01"}]
)
def test_what_is_not_on_view_is_never_named(server, fields):
    server.add("secret", picture(1), room="1", **fields)
    assert "secret" not in json.dumps(server.recognize(photo(1)))
    assert server.client.get("/browse").json()["total"] == 0
    assert server.client.get("/rooms").json()["rooms"] == []
    assert server.client.get("/rooms?all=true").json()["rooms"] == [{"name": "1", "paintings": 1}]


def test_only_public_extra_fields_are_shown(server):
    server.add("e1", picture(1), Period="Baroque", Valuation="9,000,000")
    [match] = server.recognize(photo(1))["matches"]
    assert match["painting"]["extra"] == {"Period": "Baroque"}
    assert "9,000,000" not in server.client.get("/browse").text


@pytest.mark.parametrize(
    ("query", "header", "title"),
    [
        ("", "", "Porto"),
        ("lang=EN", "de", "Harbour"),
        ("", "de-AT,en;q=0.5", "Hafen"),
        ("", "en;q=0.2, de;q=0.9", "Hafen"),
        ("", "it-IT,it;q=0.9,en;q=0.8", "Porto"),
        ("", "de;q=x,;;", "Porto"),
    ],
)
def test_the_card_follows_the_visitors_language(server, query, header, title):
    translations = json.dumps({"en": {"title": "Harbour"}, "DE": {"title": "Hafen"}})
    server.add("e1", picture(1), title="Porto", artist="Rosa", translations=translations)
    headers = {"Accept-Language": header}
    reply = server.client.post(f"/recognize?{query}", content=photo(1), headers=headers).json()
    card = reply["matches"][0]["painting"]
    assert (card["title"], card["artist"]) == (title, "Rosa")
    assert server.client.get(f"/browse?{query}", headers=headers).json()["items"] == [card]


def test_explain_draws_the_evidence(server):
    server.add("e1", picture(1))
    reply = server.client.post("/explain", content=photo(1)).json()
    assert reply["matches"][0]["painting"]["id"] == "e1"
    drawn = PIL.Image.open(io.BytesIO(base64.b64decode(reply["picture"].partition(",")[2])))
    assert drawn.width > 1.5 * drawn.height


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_photos_that_are_not_small_jpegs_are_answered_too(server, kind):
    server.add("e1", picture(1))
    file = io.BytesIO()
    PIL.Image.open(io.BytesIO(photo(1))).save(file, kind)
    assert server.named(file.getvalue() + bytes(2**20 * (kind == "JPEG"))) == ["e1"]


def test_rooms_count_as_form_fields_too_and_an_emptied_one_is_passed_over(server):
    server.add("a", picture(1), room="20")
    server.add("b", picture(2), room="Sala è")

    def named(*rooms):
        reply = server.client.post("/recognize", files={"image": photo(1)}, data={"room": rooms})
        return [match["painting"]["id"] for match in reply.json()["matches"]]

    assert (named("Sala è"), named("20", "Sala è")) == ([], ["a"])
    assert server.named(photo(1), room=["9", "20"]) == ["a"]
