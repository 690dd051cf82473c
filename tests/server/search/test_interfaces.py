"""Labels and search through HTTP and the command."""

import json
import subprocess
import sys

import numpy as np
import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_server.ocr import extra
from artglance_server.runtime import jobs
from tests.server.samples import picture
from tests.server.walls import beside, label
from tests.serving import artglance

needs_extra = pytest.mark.skipif(not extra.installed(), reason="needs the extra `text`")


def search(client, q, **params):
    reply = client.get("/search", params={"q": q, **params})
    assert reply.status_code == 200, reply.text
    return reply.json()


def ids(page):
    return [item["id"] for item in page["items"]]


def test_search_respects_roles(server):
    server.add("a", picture(1), title="Harbour", Donor="Rothschild", Period="Baroque")
    server.add("b", picture(2), title="Harbour at Night", hidden="true")
    kiosk = server.client_for(server.make_key("kiosk", "searcher"))
    for client in (kiosk, server.client):
        page = search(client, "harbor")
        assert (ids(page), page["total"]) == (["a"], 1)
        assert page["items"][0]["extra"] == {"Period": "Baroque"}
        assert ids(search(client, "rothschild")) == []
    assert ids(search(kiosk, "baroque")) == ["a"]
    assert ids(search(server.client, "rothschild", all=True)) == ["a"]
    page = search(server.client, "harbor", all=True, offset=1)
    assert (ids(page), page["total"], page["items"][0]["hidden"]) == (["b"], 2, True)
    assert kiosk.get("/search?q=harbor&all=true").status_code == 403
    assert server.anonymous.get("/search?q=harbor").status_code == 401
    assert kiosk.get("/search", params={"q": "x" * 201}).status_code == 422

    server.client.patch("/paintings/a", json={"hidden": True})
    assert ids(search(kiosk, "harbor")) == []


def test_the_search_command(server):
    server.add("a", picture(1), title="[red]Harbour\x1b[2J", Donor="Rothschild")
    assert "[red]Harbour" in artglance("search", "harbor", "--data", server.data).stdout
    shown = json.loads(artglance("search", "harbor", "--json", "--data", server.data).stdout)
    assert (shown["id"], shown["extra"]) == ("a", {})


@needs_extra
def test_read_label(server, tmp_path):
    server.add("a", picture(1), title="Winter Garden", artist="Clara Voss")
    photo = beside(paint(77), "Clara Voss", "Winter Garden")
    assert "text" not in server.recognize(photo)
    reply = server.recognize(photo, read_label=True)
    assert [line["text"] for line in reply["text"]] == ["Clara Voss", "Winter Garden"]
    suggestion = reply["suggestions"][0]
    assert (reply["matches"], suggestion["painting"]["id"]) == ([], "a")
    assert suggestion["reason"] == "label"
    assert suggestion["outline"][0] == pytest.approx(reply["text"][0]["outline"][0], abs=3)

    (tmp_path / "photo.jpg").write_bytes(photo)
    run = artglance("recognize", tmp_path / "photo.jpg", "--read-label", "--data", server.data)
    assert "(label)" in run.stdout
    assert "read: Winter Garden" in run.stdout


@needs_extra
def test_words_in_a_picture_are_found_until_it_goes(catalogue):
    from artglance_server.catalogue.ingest import prepare_reference

    poster = np.array(paint(3, 480))
    words = label("MOULIN ROUGE", size=30)
    poster[20 : 20 + len(words), 20 : 20 + words.shape[1]] = words
    catalogue.add("poster")
    with catalogue.store.write() as writer:
        key = writer.add_reference("poster", prepare_reference(encode_jpeg(poster), "default"))
    assert catalogue.search("moulin") == []
    assert [jobs.read_inscription(catalogue.store, None) for _ in range(3)] == [True, True, False]
    assert catalogue.search("mulin rouge") == ["poster"]
    with catalogue.store.write() as writer:
        writer.remove_reference(key)
    assert catalogue.search("moulin") == []


def test_without_the_extra_search_works_and_reading_says_how_to_install_it(server, tmp_path):
    server.add("a", picture(1), title="Harbour")
    (tmp_path / "photo.jpg").write_bytes(picture(1))
    program = (
        "import sys; sys.modules.update(rapidocr=None, onnxruntime=None)\n"
        "from artglance_server.__main__ import main; main()"
    )

    def run(*arguments):
        command = [sys.executable, "-c", program, *arguments, "--data", server.data]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert "Harbour" in run("search", "harbor").stdout
    refused = run("recognize", tmp_path / "photo.jpg", "--read-label")
    assert refused.returncode == 1
    assert 'pip install "artglance[text]"' in refused.stderr
