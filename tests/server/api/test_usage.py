"""Counts, and the tablets that hold keys."""

import datetime
import time
from contextlib import closing

import pytest

from artglance_edge import sync
from artglance_server.errors import UnauthorizedError
from artglance_server.settings import Settings
from artglance_server.store import Store, backup, restoring
from tests.server.samples import photo, picture
from tests.serving import eventually


def test_counts_go_by_the_room_at_the_time_and_a_photo_counts_once(server):
    def totals(**period):
        rooms = server.client.get("/counts", params=period).json()["room_totals"]
        return {r["room"]: (r["matches"], r["no_matches"]) for r in rooms if "Wing" in r["room"]}

    server.add("counted", picture(1), title="=1+1", room="Wing 1")
    server.add("other", picture(2), room="Wing 2")
    server.recognize(photo(1))
    server.recognize(photo(3), room=["Wing 1", "Wing 2"])
    server.client.patch("/paintings/counted", json={"room": "Wing 2"})
    server.recognize(photo(1))
    assert totals() == {"Wing 1": (1, 0), "Wing 2": (1, 0), "Wing 1, Wing 2": (0, 1)}
    assert totals(**{"from": "2020-01-01", "to": "2020-12-31"}) == {}
    assert server.client.get("/counts?from=2020-01-02&to=2020-01-01").status_code == 422

    server.client.delete("/paintings/counted")
    lines = server.client.get("/counts?format=csv").content.decode("utf-8-sig").splitlines()
    assert lines[0] == "day,room,id,title,matches,no_matches"
    assert f"{datetime.date.today()},Wing 1,counted,'=1+1,1,0" in lines


def test_a_tablet_follows_its_key_and_pairing_again_ends_the_old_one(server):
    def pair(**more):
        order = {"name": "Hall", "role": "kiosk", "room": "1", "language": "it", **more}
        made = server.client.post("/keys", json=order).json()
        return made["id"], server.client_for(made["key"])

    def listed():
        return next(k for k in server.client.get("/keys").json()["items"] if k["id"] == key_id)

    server.add("a", picture(1), room="1")
    key_id, tablet = pair()
    assert not listed()["room_gone"]
    server.client.patch(f"/keys/{key_id}", json={"room": "2"}).raise_for_status()
    assert tablet.get("/tablet").json() == {"room": "2", "language": "it"}
    assert listed()["room_gone"]
    eventually(lambda: listed()["last_used"])

    _, again = pair(replaces=key_id)
    shared = server.client_for(server.make_key("kiosk"))
    for client in (again, shared):
        client.delete("/tablet").raise_for_status()
    assert [each.get("/whoami").status_code for each in (tablet, again, shared)] == [401, 401, 200]


def test_a_sign_in_link_expires(store, monkeypatch):
    first, later = store.keys.create_first_admin(), time.time() + 3600
    with monkeypatch.context() as future:
        future.setattr(time, "time", lambda: later)
        with pytest.raises(UnauthorizedError):
            store.keys.redeem(first.link_token)
    assert store.keys.redeem(first.link_token) == first.secret


def test_a_device_is_not_up_to_date_once_a_restore_reuses_its_revision(server, tmp_path):
    def listed():
        devices = server.client.get("/devices").json()["items"]
        return next(each for each in devices if each["name"] == "Restored")

    server.add("a", picture(1))
    with Store.open(Settings(data=server.data)) as store:
        backup.back_up(store.database, tmp_path / "saved")
        server.client.patch("/paintings/a", json={"title": "Later"})
        sync(server.url, tmp_path / "bundle", key=server.admin_key, name="Restored")
        assert listed()["current"]
        with closing(backup.unpack(tmp_path / "saved", tmp_path)) as saved:
            restoring.restore(store, saved, replace=True).replaced.unlink()
    server.client.patch("/paintings/a", json={"title": "Another"})
    assert not listed()["current"]
