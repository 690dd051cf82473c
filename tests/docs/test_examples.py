"""The manual's examples work as they are written."""

import json
import re
import shutil
from contextlib import closing

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate
from tests.docs.manual import ROOT, Terminal, examples
from tests.pages.scenes import SIZE

PICTURES = {"1975.1.180": paint(13, 480), "1975_1_181": paint(14, 480), "2001.7": paint(4, 480)}
WALL = np.full((2, 2, 3), 160, np.uint8)
HARBOUR = PICTURES["1975.1.180"]
PHOTO = simulate(HARBOUR, CameraConditions(yaw=10), np.random.default_rng(0), SIZE, WALL).photo


@pytest.fixture
def terminal(tmp_path):
    (tmp_path / "scans").mkdir()
    for name, picture in PICTURES.items():
        (tmp_path / f"scans/{name}.jpg").write_bytes(encode_jpeg(picture))
    (tmp_path / "milkmaid.jpg").write_bytes(encode_jpeg(HARBOUR))
    (tmp_path / "photo.jpg").write_bytes(encode_jpeg(PHOTO))
    with closing(Terminal(tmp_path)) as terminal:
        yield terminal


def named(printed):
    reply, _ = json.JSONDecoder().raw_decode(printed, printed.index('{"matches"'))
    return [match["painting"]["id"] for match in reply["matches"]]


def test_from_an_export_to_a_kiosk(terminal, camera, device):
    page = "docs/first-kiosk.md"
    (terminal.folder / "collection.csv").write_text(*examples(page, "csv"))
    printed = terminal.run(*examples(page, "sh"))
    assert "photo.jpg: 1975.1.180  Harbour at Night" in printed
    assert named(printed) == ["1975.1.180"]
    assert "40000" not in printed
    kiosk = device(service_workers="block")
    kiosk.goto(re.search(r"http\S+#key=\S+", printed)[0])
    camera.show(PHOTO)
    expect(kiosk.locator("#card h2")).to_have_text("Harbour at Night")


def test_the_readme_and_the_edge(terminal, monkeypatch):
    blocks = [block for block in examples("README.md", "sh") if not block.startswith("make")]
    assert named(terminal.run(*blocks)) == ["1975.1.180"]

    on_server, on_device, *_ = examples("docs/edge.md", "sh")
    key = terminal.run(on_server).strip()
    video = cv2.VideoWriter(str(terminal.folder / "camera.avi"), 0x47504A4D, 10, SIZE)  # MJPG
    video.write(PHOTO[..., ::-1])
    video.release()
    printed = terminal.run(on_device.replace("the-key", key).replace("watch 0", "watch camera.avi"))
    assert "photo.jpg: 1975.1.180" in printed
    assert "frame 0: 1975.1.180" in printed

    monkeypatch.chdir(terminal.folder)
    cards = []
    app = {"KEY": key, "show": cards.append}
    (code,) = examples("docs/edge.md", "python")
    exec(code.replace("https://museum.example", terminal.url), app)
    with app["glasses"]:
        app["on_preview_frame"](cv2.cvtColor(PHOTO, cv2.COLOR_RGB2YUV_I420).tobytes(), *SIZE)
    assert [card.size for card in cards] == [(640, 360)]


def test_the_api(terminal):
    printed = terminal.run("artglance serve", *examples("docs/api.md", "sh"))
    assert named(printed) == ["SK-A-2344"]
    assert '"room":"2.31"' in printed


def test_adding_by_command(terminal):
    for name in ("front.jpg", "in-frame.jpg"):
        shutil.copy(terminal.folder / "milkmaid.jpg", terminal.folder / name)
    terminal.run(*examples("docs/commands.md", "sh"))
    assert "RF 1961/1  Harbour" in terminal.run("artglance search harbor")


def test_the_library(terminal, monkeypatch, capsys):
    monkeypatch.chdir(terminal.folder)
    exec("\n".join(examples("docs/matching.md", "python")), {})
    assert "The Milkmaid" in capsys.readouterr().out


def test_an_evolved_operator(terminal, monkeypatch, capsys):
    monkeypatch.chdir(terminal.folder)
    (terminal.folder / "operator.json").write_text(*examples("docs/methods.md", "json"))
    exec(*examples("docs/methods.md", "python"), {})
    assert "The Milkmaid" in capsys.readouterr().out


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_links_lead_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        text = page.read_text(encoding="utf-8")
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
