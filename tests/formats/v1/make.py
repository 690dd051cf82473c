"""How this folder was made. It runs only on release 0.1.0, and is never needed again.

From the repository's root, with commit e814234 unpacked in $OLD:

    PYTHONPATH=$OLD/shared:$OLD/server:$OLD/edge:. python tests/formats/v1/make.py

Every name and picture is generated, and the keys open nothing but this catalogue.
"""

import csv
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import typer
from artglance.bundle import Bundle
from artglance.images import encode_jpeg
from artglance.painter import paint
from artglance.views import Conditions, simulate
from artglance_edge.arguments import make_parser

from artglance.errors import ArtglanceError
from artglance_server.cli import build
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.formats import observing
from tests.serving import Server, artglance, eventually

HERE = Path(__file__).parent
SEEDS = {"harbour": 13, "harbour-2": 21, "flowers": 2, "loan": 8, "sold": 3, "new": 19}
PICTURES = {name: paint(seed, 256) for name, seed in SEEDS.items()}
PICTURES["blue"] = np.full((200, 256, 3), (20, 40, 170), np.uint8)
TEXTS = {
    "title": 'Harbour, "pale moon"',
    "artist": "Artglance workshop",
    "date": "c. 1660",
    "medium": "Generated picture",
    "description": "Two lines,\nthe second with <b>markup</b> and 港.",
    "credit": "=A gift",
    "rights": "CC0",
}
# The show dates are either long past or far ahead, so that no test depends on today's date.
ROWS = [
    {
        "id": "RF 1961/1",
        "image": "harbour.jpg|harbour-2.jpg",
        **TEXTS,
        **{f"{name}@it": f"{text} (it)" for name, text in TEXTS.items()},
        "title@pt-BR": "Porto sob a lua pálida",
        "room": "Sala è",
        "link": "https://museum.example/1?a=b&c=d",
        "show_from": "2001-02-03",
        "show_until": "2999-12-31",
        "Period": "Baroque",
        "Valuation": "9,999,123",
    },
    {"id": "007", "image": "flowers.jpg", "title": "Vase", "room": "2", "picture_forbidden": "yes"},
    {"id": "secret", "image": "flowers.jpg", "title": "Hidden twin", "hidden": "yes"},
    {"id": "青", "image": "blue.jpg", "title": "Blue No. 3", "room": "2"},
    {"id": "loan", "image": "loan.jpg", "title": "Returned", "show_until": "2002-03-04"},
    {"id": "sold", "image": "sold.jpg", "title": "Sold", "room": "2"},
]


def write_inputs():
    for folder in ("source", "photos", "export"):
        shutil.rmtree(HERE / folder, ignore_errors=True)
    for folder in ("source", "photos"):
        (HERE / folder).mkdir()
    for name, picture in PICTURES.items():
        (HERE / f"source/{name}.jpg").write_bytes(encode_jpeg(picture, 70))
        wall, rng = np.full((2, 2, 3), 170, np.uint8), np.random.default_rng(0)
        photo = simulate(picture, Conditions(yaw=10, noise=0), rng, (400, 300), wall).photo
        (HERE / f"photos/{name}.jpg").write_bytes(encode_jpeg(photo, 70))
    with (HERE / "source/sheet.csv").open("w", encoding="utf-8", newline="") as file:
        sheet = csv.DictWriter(file, list({name: None for row in ROWS for name in row}))
        sheet.writeheader()
        sheet.writerows(ROWS)


def curate(server):
    """The edits that the delta carries."""
    client = server.client
    second = client.get("/paintings/RF%201961%2F1").json()["references"][1]["key"]
    client.post(f"/references/{second}/card").raise_for_status()
    client.patch("/paintings/007", json={"title": "A curator's title"}).raise_for_status()
    client.delete("/paintings/sold").raise_for_status()
    server.add("new", (HERE / "source/new.jpg").read_bytes(), title="Acquired", room="2")


def use(server):
    """Leave keys, a device and counts behind. Returns the keys."""
    keys = {role: server.make_key(role) for role in ("admin", "edge", "kiosk")}
    keys["revoked"] = server.make_key("kiosk", "revoked")
    artglance("keys", "revoke", "revoked", "--data", server.data)
    now = Bundle.from_bytes(server.client.get("/bundle").content)
    query = {"since": now.cursor, "vocabulary": now.collection.vocabulary.id}
    reply = server.client.get("/sync", params={**query, "device": "Occhiali 7", "room": "2"})
    assert reply.status_code == 204
    for name in ("harbour", "harbour-2", "flowers", "sold"):
        server.recognize((HERE / f"photos/{name}.jpg").read_bytes(), room=["2", "Sala è"])
    eventually(lambda: server.client.get("/counts").json()["rooms"])
    return keys


def public_names(server):
    names = {
        "commands": [
            *observing.commands(typer.main.get_command(build())),
            *observing.edge_commands(make_parser()),
        ],
        "settings": list(Settings.model_fields),
        "calls": observing.calls(server.client.get("/openapi.json").json()),
        "error_codes": observing.error_codes(ArtglanceError),
    }
    return {kind: sorted(set(each)) for kind, each in names.items()}


def save(name, value):
    text = json.dumps(value, indent=1, ensure_ascii=False)
    (HERE / name).write_text(text + "\n", encoding="utf-8")


def main(data):
    import artglance_server.app  # noqa: F401

    import artglance_edge.errors  # noqa: F401  for their codes

    write_inputs()
    shutil.copytree(HERE / "source", data / "source")
    artglance("import", data / "source/sheet.csv", "--data", data)
    with Server(data, "--public-field", "Period") as server:
        (HERE / "museum.bundle").write_bytes(server.client.get("/bundle").content)
        before = Bundle.open(HERE / "museum.bundle")
        curate(server)
        artglance("check", "--data", data)
        with Store.open(Settings(data=data)) as store:
            store.set_words(store.get("new").card, "ANNO DOMINI")
        # With no vocabulary named, the delta carries one.
        delta = server.client.get("/sync", params={"since": before.cursor}).raise_for_status()
        (HERE / "museum.delta").write_bytes(delta.content)
        expected = {"secrets": use(server), "catalogue": observing.catalogue(server.client)}
        after = Bundle.from_bytes(server.client.get("/bundle").content)
        save("names.json", public_names(server))
        server.stop()
    with Store.open(Settings(data=data)) as store:
        expected["counts"] = observing.counts(store)

    artglance("backup", HERE / "backup.zip", "--data", data)
    artglance("export", HERE / "export", "--data", data)
    (HERE / "catalogue.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(data / "catalogue.db")) as database:
        with database:  # as a server that was killed leaves it
            database.execute("INSERT OR REPLACE INTO leases VALUES ('ratings', 'gone', 1e9)")
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            assert database.execute(f"SELECT count(*) FROM {table}").fetchone()[0], table
    with closing(sqlite3.connect(data / "catalogue.db")) as database:
        database.execute("VACUUM INTO ?", [str(HERE / "catalogue.db")])
    artglance("bundle", HERE / "orb.bundle", "--method", "orb", "--room", "Sala è", "--data", data)

    bundles = {"bundle": before, "after_delta": after, "orb": Bundle.open(HERE / "orb.bundle")}
    save("expected.json", expected | {name: observing.bundle(b) for name, b in bundles.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="museum-", dir="/tmp") as folder:
        main(Path(folder))
