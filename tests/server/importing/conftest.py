import csv
import threading
import time
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from artglance.errors import ArtglanceError
from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance_server.cli.main import build
from artglance_server.importing import review
from artglance_server.importing.images import download
from artglance_server.importing.listing import ImportOptions
from artglance_server.importing.sources.sheets import read_sheet
from artglance_server.settings import Settings
from artglance_server.store import Change, Store
from tests.server.samples import picture

APP = build()


@cache
def rescanned(seed):
    return encode_jpeg(paint(seed, 480)[10:-10, 12:-12], 70)


@dataclass
class Museum:
    """A folder with a catalogue in it, and the commands run in this process to save time."""

    home: Path

    @property
    def data(self):
        return self.home / "data"

    def run(self, *args, status=0):
        result = CliRunner().invoke(APP, [*map(str, args), "--data", str(self.data)])
        text = result.output
        if isinstance(result.exception, ArtglanceError):
            text += str(result.exception)
        elif result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        assert result.exit_code == status, text
        return text

    def rescan(self, name, seed):
        """The same painting in another file."""
        path = self.image(name, seed)
        path.write_bytes(rescanned(seed))
        return path

    def held(self):
        """The open holds, by their row's id and their kind."""
        with self.store() as store:
            waiting, _ = store.imports.waiting(0, 500)
        return {(each.hold.name, each.hold.kind): each.hold for each in waiting}

    def accept(self, name, kind, **how):
        with self.store() as store:
            review.accept(store, self.held()[name, kind].id, Change("Curator"), **how)

    def dismiss(self, name, kind):
        with self.store() as store:
            review.dismiss(store, self.held()[name, kind].id)

    def hidden(self):
        return {each for each, flag in self.field("hidden").items() if flag}

    def fingerprints(self):
        return {i: [each.fingerprint for each in r.references] for i, r in self.records().items()}

    def stock(self, count, header="id,image,title", *more):
        """Import works 1, 2, ... with pictures of their own, and return their rows."""
        rows = [[str(n), f"{n}.jpg", f"Work {n}", *more] for n in range(1, count + 1)]
        for number in range(1, count + 1):
            self.image(f"{number}.jpg", number)
        self.run("import", self.sheet(header, *rows))
        return rows

    def image(self, name, seed):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture(seed))
        return path

    def sheet(self, *lines, name="sheet.csv"):
        path = self.home / name
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(x.split(",") if isinstance(x, str) else x for x in lines)
        return path

    def store(self):
        return Store.open(Settings(data=self.data))

    def records(self):
        with self.store() as store:
            return {record.id: record for record in store.records()}

    def field(self, name):
        return {each: getattr(record.fields, name) for each, record in self.records().items()}

    def origins(self, painting_id):
        return [reference.origin for reference in self.records()[painting_id].references]

    def revision(self):
        with self.store() as store:
            return store.head().revision

    def edit(self, method, *args):
        """Make a curator's change."""
        with self.store() as store, store.write() as writer:
            return getattr(writer, method)(*args)


@pytest.fixture
def museum(tmp_path):
    return Museum(tmp_path)


@pytest.fixture
def read(tmp_path):
    """Reads a file's content as a source, with no catalogue involved."""

    def read(content, name="sheet.csv", **options):
        content = content.encode() if isinstance(content, str) else content
        path = tmp_path / ("sheet.xlsx" if content.startswith(b"PK") else name)
        path.write_bytes(content)
        return read_sheet(path, ImportOptions(**options))

    return read


def values(listing, name):
    return {item.id: item.values.get(name) for item in listing.items.values()}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.answer(self.path)
        status, body = (body, b"") if isinstance(body, int) else (200, body)
        tag = f'"{hash(body)}"'
        if status == 200 and self.headers["If-None-Match"] == tag:
            status, body = 304, b""
        self.server.sent += len(body)
        self.send_response(status)
        self.send_header("ETag", tag)
        if status == 429:
            self.send_header("Retry-After", self.date_time_string(time.time() + self.server.wait))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    """A web server on loopback. `answer(path)` gives bytes or a status, by default from `files`."""
    monkeypatch.setattr(download, "RETRY_SECONDS", (0.01, 0.01))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files, server.asked, server.sent, server.wait = {}, [], 0, 0
        server.answer = lambda path: server.files.get(path, 404)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
