"""The main path of both pages in Firefox and WebKit, and on PostgreSQL."""

import base64
import shutil

import pytest

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from tests.pages import webdriver
from tests.pages.conftest import missing
from tests.pages.scenes import view
from tests.postgres import BINARIES, Postgres
from tests.serving import Server, eventually

NEEDS = {"firefox": ["firefox-esr"], "webkit": ["WebKitWebDriver", "xvfb-run"]}
ENTER = "\ue007"

# Neither browser can film a file, so a canvas stands in for the camera.
FILM = """const photo = Object.assign(new Image(), { src: arguments[0] });
    const canvas = Object.assign(document.createElement("canvas"), { width: 960, height: 540 });
    setInterval(() => canvas.getContext("2d").drawImage(photo, 0, 0), 200);
    navigator.mediaDevices.getUserMedia = async () => canvas.captureStream();
    document.getElementById("retry").click();"""
CHOOSE = """const [selector, name, content] = arguments;
    const chosen = new DataTransfer();
    const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
    chosen.items.add(new File([bytes], name, { type: "image/jpeg" }));
    const input = Object.assign(document.querySelector(selector), { files: chosen.files });
    input.dispatchEvent(new Event("change"));"""


def encoded(picture):
    return base64.b64encode(encode_jpeg(picture)).decode()


@pytest.fixture
def on_sqlite(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("museum"), "--public") as server:
        yield server


@pytest.fixture
def on_postgresql(tmp_path_factory):
    if BINARIES is None:
        missing("needs Debian's postgresql package")
    with Postgres() as cluster:
        env = {"ARTGLANCE_DATABASE_URL": cluster.new_database()}
        with Server(tmp_path_factory.mktemp("museum"), "--public", env=env) as server:
            yield server
        assert not (server.data / "catalogue.db").exists()


@pytest.mark.parametrize(
    ("name", "seed", "served"), [("firefox", 1, "on_sqlite"), ("webkit", 2, "on_postgresql")]
)
def test_a_curator_adds_a_work_and_a_visitor_finds_it(name, seed, served, request, tmp_path):
    if not all(map(shutil.which, NEEDS[name])):
        missing(f"needs {' and '.join(NEEDS[name])} on PATH")
    server = request.getfixturevalue(served)
    with getattr(webdriver, name)(tmp_path) as browser:
        browser.open(f"{server.url}/admin#key={server.admin_key}")
        browser.wait_for(".heading")
        browser.run(CHOOSE, ".heading [type=file]", f"{name}.jpg", encoded(paint(seed)))
        browser.click(f".cell[data-id={name}] button")
        browser.type("dialog [name=artist]", f"A pupil{ENTER}")
        eventually(lambda: server.client.get(f"/paintings/{name}").json()["artist"] == "A pupil")

        photo = encoded(view(seed).photo)
        browser.open(f"{server.url}/#key={server.make_key('kiosk')}&lang=en")
        browser.wait_for("#browse")
        browser.run(FILM, f"data:image/jpeg;base64,{photo}")
        browser.wait_for("#presence", "In view")
        browser.wait_for("#card .artist", "A pupil")
        browser.wait_for(".outline")

        browser.click("#keep")
        browser.click("#my-visit")
        browser.wait_for("#hand-over img")
        browser.click("#visit .tile", name)
        browser.click("#close-card")

        browser.run(CHOOSE, "#file", "photo.jpg", photo)
        browser.wait_for("#photo")
        browser.wait_for("#card h2", name)
        browser.click("#card figure button")
        browser.wait_for(".viewer img")
        browser.run("history.back()")
        eventually(lambda: browser.run("return !document.querySelector('dialog[open]')"))
