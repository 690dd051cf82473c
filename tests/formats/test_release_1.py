"""What release 0.1.0 stored opens whole. If a test here fails, mend the code and never v1/."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from artglance.formats.bundle import Bundle
from artglance.formats.delta import Delta
from artglance_edge import Glasses, sync
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.edge.samples import edge, ids, lines
from tests.formats import observing
from tests.serving import Server, artglance

V1 = Path(__file__).parent / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_text(encoding="utf-8"))
STORED = EXPECTED["catalogue"]
HARBOUR = "RF 1961/1"
# What each photo is named as, before and after the curator's edits. A monochrome is never named.
BEFORE = {"harbour": [HARBOUR], "harbour-2": [HARBOUR], "flowers": ["007"], "blue": [], "loan": []}
AFTER = BEFORE | {"sold": [], "new": ["new"]}
BEFORE = BEFORE | {"sold": ["sold"], "new": []}


def photo(name):
    return V1 / f"photos/{name}.jpg"


def as_stored(now, stored):
    """`now` without the fields that later releases added, to compare with `stored`."""
    if isinstance(now, dict) and isinstance(stored, dict) and stored:
        return {name: as_stored(now[name], stored[name]) for name in stored if name in now}
    if isinstance(now, list) and isinstance(stored, list) and len(now) == len(stored):
        return list(map(as_stored, now, stored))
    return now


def assert_holds(now, stored):
    """Fields may have been added, but no painting, and no public extra field."""
    assert as_stored(now, stored) == stored
    for part in {"paintings", "cards"} & stored.keys():
        assert now[part].keys() == stored[part].keys()
        assert all(now[part][key]["extra"] == each["extra"] for key, each in stored[part].items())


def assert_recognizes(bundle, answers):
    replies = lines(edge("recognize", *map(photo, answers), "--bundle", bundle, "--json"))
    assert dict(zip(answers, map(ids, replies), strict=True)) == answers
    return dict(zip(answers, replies, strict=True))


@pytest.fixture(scope="module", params=["database", "backup", "backup in PostgreSQL"])
def upgraded(request, tmp_path_factory):
    data, env = tmp_path_factory.mktemp("upgraded"), {}
    if "PostgreSQL" in request.param:
        env["ARTGLANCE_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    if request.param == "database":
        shutil.copy(V1 / "catalogue.db", data)
    else:
        artglance("restore", V1 / "backup.zip", "--data", data, env=env)
    with Server(data, "--public-field", "Period", env=env) as server:
        # Taken at once, since the tests below add counts and devices.
        server.seen = observing.catalogue(server.client)
        settings = Settings(data=data, database_url=env.get("ARTGLANCE_DATABASE_URL"))
        with Store.open(settings) as store:
            server.counts = observing.counts(store)
        yield server


def test_the_catalogue_is_whole(upgraded):
    assert_holds(upgraded.seen, STORED)
    assert upgraded.counts == EXPECTED["counts"]
    assert upgraded.anonymous.get(STORED["cards"][HARBOUR]["picture_url"]).is_success


def test_keys_keep_their_roles(upgraded):
    for role, key in EXPECTED["secrets"].items():
        reply = upgraded.client_for(key).get("/whoami")
        assert reply.status_code == 401 if role == "revoked" else reply.json()["role"] == role


def test_the_server_recognizes(upgraded):
    assert {name: upgraded.named(photo(name).read_bytes()) for name in AFTER} == AFTER


def test_a_device_with_the_old_bundle_catches_up(upgraded, tmp_path):
    path = shutil.copy(V1 / "museum.bundle", tmp_path)
    sync(upgraded.url, path, key=EXPECTED["secrets"]["edge"])
    synced = Bundle.open(path)
    on_view = {k: each for k, each in EXPECTED["after_delta"]["paintings"].items() if k != "loan"}
    assert_holds(observing.bundle(synced), {"paintings": on_view})
    assert ids(synced.recognize(photo("new")).to_dict()) == ["new"]


def test_the_importer_remembers_what_the_sheet_said(tmp_path):
    shutil.copy(V1 / "catalogue.db", tmp_path)
    sheet = shutil.copytree(V1 / "source", tmp_path / "source") / "sheet.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"Returned", b"Sent home"))
    artglance("import", sheet, "--data", tmp_path)
    with Store.open(Settings(data=tmp_path)) as store:
        titles = {record.id: record.fields.title for record in store.records()}
        keys = {each.key for record in store.records() for each in record.references}
    # The curator's title and deletion stay, and only the changed cell comes through.
    kept = {key: each["title"] for key, each in STORED["paintings"].items()}
    assert titles == kept | {"loan": "Sent home"}
    assert keys == STORED["masters"].keys()


def test_the_export_imports_whole(tmp_path):
    artglance("import", V1 / "export", "--data", tmp_path)
    with Server(tmp_path) as server:
        paintings = observing.catalogue(server.client)["paintings"]
        assert {name: server.named(photo(name).read_bytes()) for name in AFTER} == AFTER
    unexported = {"references", "rating", "lookalikes"}
    fields = {
        key: {name: value for name, value in each.items() if name not in unexported}
        for key, each in STORED["paintings"].items()
    }
    assert_holds({"paintings": paintings}, {"paintings": fields})
    with (V1 / "export/catalogue.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sum(len(each["references"]) for each in paintings.values()) == len(rows)


def test_the_bundle_is_whole_and_recognizes():
    assert_holds(observing.bundle(Bundle.open(V1 / "museum.bundle")), EXPECTED["bundle"])
    replies = assert_recognizes(V1 / "museum.bundle", BEFORE)
    assert [each["painting"]["id"] for each in replies["blue"]["suggestions"]] == ["青"]


def test_the_delta_applies(tmp_path):
    delta = Delta.from_bytes((V1 / "museum.delta").read_bytes())
    delta.apply(Bundle.open(V1 / "museum.bundle")).save(path := tmp_path / "after.bundle")
    assert_holds(observing.bundle(Bundle.open(path)), EXPECTED["after_delta"])
    assert_recognizes(path, AFTER)


def test_the_orb_bundle_is_whole_and_recognizes():
    assert_holds(observing.bundle(Bundle.open(V1 / "orb.bundle")), EXPECTED["orb"])
    assert_recognizes(V1 / "orb.bundle", {"harbour": [HARBOUR], "new": []})


def test_glasses_show_a_card_from_the_bundle(tmp_path):
    path = shutil.copy(V1 / "museum.bundle", tmp_path)  # it keeps its counts beside it
    with Glasses(path, language="pt", tap_only=True) as glasses:
        glasses.tap()
        event = glasses.see(np.asarray(Image.open(photo("harbour"))))
    assert event.painting.title == "Porto sob a lua pálida"
    stored = EXPECTED["bundle"]["paintings"][HARBOUR]
    assert observing.digest(event.thumbnail) == stored["thumbnail"]
