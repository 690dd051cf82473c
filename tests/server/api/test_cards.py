"""Cards without a photo, labels and recordings."""

import pytest

from artglance.formats.bundle import Bundle
from artglance_edge import sync
from artglance_server.demo_guide import recording
from tests.server.samples import picture
from tests.serving import Server


def upload(server, painting_id, data):
    return server.client.post("/recordings", params={"painting_id": painting_id}, content=data)


def patch(server, painting_id, **changes):
    return server.client.patch(f"/paintings/{painting_id}", json=changes)


def labels(server, *ids):
    order = {"ids": ids, "address": "https://museum.example/"}
    return server.client.post("/labels", json=order).json()["items"]


def found(client, **params):
    return [card["id"] for card in client.get("/cards", params=params).json()["items"]]


def test_a_card_is_public_translated_and_only_there_on_view(server):
    server.add("1/a", picture(1), alt_text="A quay", dimensions="1 x 1 m", Valuation="secret")
    patch(server, "1/a", translations={"it": {"alt_text": "Un molo"}})
    kiosk = server.client_for(server.make_key("kiosk"))
    card = kiosk.get("/cards/1%2Fa", params={"lang": "it"}).json()
    assert (card["alt_text"], card["dimensions"]) == ("Un molo", "1 x 1 m")
    assert card["translated"] == ["alt_text"]
    assert "secret" not in str(card)
    for off in ({"hidden": True}, {"hidden": False, "show_until": "2001-01-01"}):
        patch(server, "1/a", **off)
        assert kiosk.get("/cards/1%2Fa").status_code == 404
        assert found(kiosk, code=card["code"]) == []
    draft = {"painting_id": "1/a", "changes": {"title": "Unsaved"}}
    preview = server.client.post("/card-preview", json=draft).json()
    assert preview["title"] == "Unsaved"
    assert server.anonymous.get(preview["picture_url"]).status_code == 200
    assert server.client.get("/paintings/1/a").json()["title"] == ""


def test_a_label_goes_on_naming_its_work_and_never_another(server):
    for seed, name in enumerate("ab"):
        server.add(name, picture(seed))
    assert not server.client.get("/rooms").json()["numbered"]
    first, second = labels(server, "a", "b")
    assert server.client.get("/rooms").json()["numbered"]
    code = first["link"].removeprefix("https://museum.example/#work=")
    assert patch(server, "b", label_number=first["number"]).status_code == 422
    patch(server, "a", id="c")
    assert labels(server, "c") == [first | {"id": "c"}]
    assert found(server.client, code=code) == found(server.client, number=first["number"]) == ["c"]

    deleted = server.client.delete("/paintings/c").headers["Artglance-Change"]
    server.add("c", picture(2))
    assert labels(server, "c")[0]["number"] not in (first["number"], second["number"])
    assert found(server.client, code=code, number=first["number"]) == []
    patch(server, "c", id="d", label_number=first["number"])
    refused = server.client.post(f"/history/{deleted}/undo")
    assert "would both have the label number" in refused.json()["error"]["message"]


@pytest.mark.parametrize("option", ["--public", "--public-browse"])
def test_a_stranger_opens_one_work_and_lists_them_only_if_allowed(tmp_path, option):
    with Server(tmp_path, option) as server:
        code = server.add("a", picture(1), label_number="7")["code"]
        stranger = server.anonymous
        assert found(stranger, code=["a", "7", "", code]) == ["a"]
        assert found(stranger) == []
        browse = stranger.get("/health").json()["public_browse"]
        assert browse == (option == "--public-browse")
        for path in ("/cards/a", "/cards?number=7", "/browse", "/rooms", "/search?q=a"):
            assert stranger.get(path).status_code == (200 if browse else 401)
        for path in ("/search?q=a&all=true", "/rooms?all=true", "/paintings", "/bundle"):
            assert stranger.get(path).status_code in (401, 403)


def test_a_recording_is_seekable_in_each_language_and_only_while_offered(server):
    server.add("a", picture(1))
    other = server.add("b", picture(2))["code"]
    own, italian = (upload(server, "a", recording(tag)).json()["name"] for tag in ("en", "it"))
    spoken = {"it": {"audio": italian, "transcript": "Notte"}, "fr": {"transcript": "Nuit"}}
    patch(server, "a", audio=own, transcript="Night", translations=spoken).raise_for_status()
    heard = [server.client.get(f"/cards/a?lang={tag}").json()["audio"] for tag in ("fr", "it")]
    assert [(each["language"], each["transcript"]) for each in heard] == [
        (None, "Night"),
        ("it", "Notte"),
    ]

    url = heard[1]["url"]
    part = server.anonymous.get(url, headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.headers["Content-Type"]) == (206, "audio/mpeg")
    assert part.content == recording("it")[100:200]
    for query in ("", f"?code={other}", "?by=configured&until=9999999999"):
        assert server.anonymous.get(f"/recordings/{italian}{query}").status_code in (403, 404)
    for off in ({"hidden": True}, {"translations": {"it": None}}):
        change = patch(server, "a", **off).headers["Artglance-Change"]
        assert server.anonymous.get(url).status_code == 404
        server.client.post(f"/history/{change}/undo")
        assert server.anonymous.get(url).content == recording("it")


@pytest.mark.parametrize(
    ("data", "ending"),
    [
        (b"ID3\4\0\0" + bytes(40), "mp3"),
        (b"\0\0\0\x1cftypM4A " + bytes(40), "m4a"),
        (b"OggS" + bytes(24) + b"OpusHead", "ogg"),
        (b"OggS" + bytes(24) + b"\x80theora", None),
        (b"RIFF\0\0\0\0WAVE", None),
        (b"<html>", None),
        (b"", None),
    ],
)
def test_a_recording_is_known_by_its_content(server, data, ending):
    server.add("a", picture(1))
    reply = upload(server, "a", data).json()
    assert reply["name"].endswith(ending) if ending else "MP3, M4A" in reply["error"]["message"]


def test_a_device_gets_recordings_on_request_and_loses_those_withdrawn(server, tmp_path):
    def held(**how):
        sync(server.url, tmp_path / "bundle", key=server.admin_key, **how)
        recordings = Bundle.open(tmp_path / "bundle").recordings
        return recordings and sorted(map(bytes, recordings.values()))

    server.add("a", picture(1))
    own, french = (upload(server, "a", recording(tag)).json()["name"] for tag in ("en", "fr"))
    patch(server, "a", audio=own)
    assert held() is None
    assert held(audio=True) == [recording("en")]
    detail = {"title": "Sky", "outline": [[0, 0], [1, 0], [1, 1]], "audio": french}
    change = patch(server, "a", audio="", details=[detail]).headers["Artglance-Change"]
    assert held() == [recording("fr")]
    server.client.post(f"/history/{change}/undo")
    assert held() == [recording("en")]
    assert (tmp_path / "bundle").read_bytes() == server.client.get("/bundle?audio=true").content
    patch(server, "a", hidden=True)
    assert held() == {}
    assert held(audio=False) is None
