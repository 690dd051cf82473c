import http.server
import json
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import cv2
import PIL.Image
import pytest

from artglance.collection import Collection, Entry
from artglance.formats.bundle import Bundle
from artglance.imaging.decode import decode_image
from artglance.imaging.encode import encode_jpeg
from artglance.painting import Painting
from artglance_edge import Glasses
from artglance_edge.capture import read_frames
from artglance_edge.cli.arguments import make_parser
from artglance_edge.errors import SourceError
from tests.edge.samples import bundle_of, edge, ids, lines, photo


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "walk.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), 10, (640, 480))
    for seed in [1] * 5 + [70] * 15 + [2] * 3:
        writer.write(cv2.cvtColor(photo(seed), cv2.COLOR_RGB2BGR))
    writer.release()
    return path


@pytest.fixture
def shot(tmp_path):
    (tmp_path / "1.jpg").write_bytes(encode_jpeg(photo(1)))
    return tmp_path / "1.jpg"


def test_watch_prints_each_change_and_keeps_the_card(gallery, video, tmp_path):
    card = tmp_path / "card.png"
    options = ["--bundle", gallery, "--json", "--lang", "it", "--card", card]
    events = lines(edge("watch", video, *options))
    assert list(map(ids, events)) == [["p1"], [], ["p2"]]
    assert (events[0]["frame"], events[0]["width"], events[0]["height"]) == (0, 640, 480)
    assert events[0]["matches"][0]["painting"]["title"] == "Titolo uno"
    with PIL.Image.open(card) as drawn:
        assert drawn.size == (640, 360)


def test_enter_is_a_tap(gallery, video):
    events = lines(edge("watch", video, "--bundle", gallery, "--json", "--tap", input="\n"))
    assert list(map(ids, events)) == [["p1"]]


def test_one_bad_photo_does_not_stop_the_rest(gallery, shot, tmp_path):
    card = tmp_path / "card.html"
    options = ["--bundle", gallery, "--json", "--room", "A", "--card", card]
    done = edge("recognize", __file__, tmp_path / "none.jpg", shot, *options)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [reply["error"]["code"] for reply in replies[:2]] == ["bad_image"] * 2
    assert ids(replies[2]) == ["p1"]
    assert "Title 1" in card.read_text()


def test_a_bundle_is_installed_from_a_stick_and_its_text_stays_text(shot, tmp_path):
    stick, own = tmp_path / "stick.bundle", tmp_path / "new" / "own.bundle"
    bundle_of([1], p1={"title": "\x1b[2J[bold]Явление"}).save(stick)
    assert "1 painting," in edge("sync", stick, "--bundle", own).stdout
    stick.write_bytes(stick.read_bytes()[:-9])
    refused = edge("sync", stick, "--bundle", own)
    assert (refused.returncode, "cut short" in refused.stderr) == (1, True)
    assert edge("recognize", shot, "--bundle", own).stdout == f"{shot}: p1,  [2J[bold]Явление\n"


def test_recognition_imports_only_the_small_stack(gallery):
    code = (
        "import sys, numpy, artglance_edge.__main__;"
        "from artglance_edge import Glasses, Fonts, draw_card;"
        f"Glasses({str(gallery)!r}).see(numpy.eye(99, dtype='uint8') * 255, 0); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    unwanted = {"httpx", "typer", "rich", "pydantic", "fastapi", "sqlalchemy", "artglance_server"}
    assert "cv2" in done.stdout.split()
    assert not unwanted & set(done.stdout.split())


@pytest.mark.parametrize("command", ["sync", "recognize", "watch"])
def test_every_option_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        make_parser().parse_args([command, "--help"])
    names = set(re.findall(r"--\w[-\w]*|ARTGLANCE_\w+", capsys.readouterr().out)) - {"--help"}
    manual = (Path(__file__).parents[2] / "docs/edge.md").read_text()
    assert "--bundle" in names <= set(re.findall(r"[-\w]+", manual))


def test_a_source_that_cannot_be_read_is_explained():
    for source, message in [("nothing.mp4", "There is no video"), (__file__, "whole video")]:
        with pytest.raises(SourceError, match=message):
            next(read_frames(source))


def test_a_slow_reader_gets_the_newest_frame_of_a_stream():
    first_taken = threading.Event()

    class Camera(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for level in [0] * 150 + [None, *range(4, 204, 4)]:
                if level is None:
                    first_taken.wait(60)
                    continue
                jpeg = encode_jpeg(photo(1)[:64, :64] * 0 + level)
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")

    with http.server.HTTPServer(("127.0.0.1", 0), Camera) as camera:
        threading.Thread(target=camera.handle_request, daemon=True).start()
        levels = []
        for frame, _ in read_frames(f"http://127.0.0.1:{camera.server_port}/"):
            first_taken.set()
            levels.append(frame.plane.mean())
            time.sleep(0.2)
    assert len(levels) < 25
    assert levels[-1] == pytest.approx(200, abs=3)


@pytest.mark.parametrize("clip", ["e065", "unknown-bust", "unknown-still-life"])
def test_real_clips(shared, estense, clip):
    with Glasses(estense) as glasses:
        frames = read_frames(str(shared / f"gallery/videos/{clip}.mp4"))
        events = [event for frame, at in frames if (event := glasses.see(frame, at))]
    assert [(e.painting.id, e.frame < 5) for e in events] == [("e065", True)] * (clip == "e065")


@pytest.fixture(scope="module")
def estense(shared, tmp_path_factory):
    collection, path = Collection(), tmp_path_factory.mktemp("estense") / "bundle"
    entries = [
        Entry(Painting(file.stem), {file.stem: collection.method.extract(decode_image(file, 512))})
        for file in sorted(shared.glob("gallery/references/e0[5-7]?.jpg"))
    ]
    Bundle(collection.updated(entries).maintained(), {}).save(path)
    return path
