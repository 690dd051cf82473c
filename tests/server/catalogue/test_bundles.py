import datetime
import os
import random
from contextlib import suppress
from types import SimpleNamespace

import pytest

from artglance.errors import ArtglanceError
from artglance_server.catalogue.bundles import Spool, UnknownCursorError, make_bundle, make_delta
from artglance_server.catalogue.purging import purge_works
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.settings import Settings
from artglance_server.store import Change, Store
from artglance_server.store.deltas import Window
from tests.server.samples import add, prepared


def test_a_reply_is_made_once_and_pruned_only_when_nobody_is_about_to_open_it(store):
    def ask(request, data=b"made again"):
        made = SimpleNamespace(
            cursor=Window.from_today().cursor(store.head()), chunks=lambda: [data]
        )
        return Spool(store).file_for([request], lambda: made)

    idle, wanted = ask("idle"), ask("wanted", b"first")
    for file in (idle, wanted):
        os.utime(file, (0, 0))
    assert ask("wanted") == wanted
    add(store, "a")
    assert ask("wanted").read_bytes() == b"made again"
    assert wanted.read_bytes() == b"first"
    assert not idle.exists()

    for number in range(12):
        os.utime(ask(number), (number, number))
    assert len([file for file in idle.parent.iterdir() if file.stat().st_mtime < 12]) <= 8


def day(ahead):
    return str(datetime.date.today() + datetime.timedelta(ahead))


def test_a_bundle_holds_two_days_ahead_and_its_cursor_cannot_claim_more(store):
    add(store, "ended", show_until=day(-1))
    add(store, "last day", show_until=day(0))
    add(store, "soon", show_from=day(2))
    add(store, "later", show_from=day(3))
    bundle = make_bundle(store, LiveCollection(store).snapshot, ())
    assert sorted(bundle.collection.paintings) == ["last day", "soon"]
    tomorrow = make_delta(store, bundle.cursor, "", (), Window(day(1), day(3)))
    assert sorted(tomorrow.apply(bundle).collection.paintings) == ["later", "soon"]
    with pytest.raises(UnknownCursorError):
        make_delta(store, bundle.cursor.replace(day(2), day(9)), "", ())


def change_something(store, rng, today):
    name, other = rng.sample("abcde", 2)
    first = today + rng.randint(-4, 5)
    dates = {"show_from": day(first), "show_until": day(first + rng.randrange(4))}
    undated = dict.fromkeys(dates)
    fields = rng.choice(
        [dates, dates, undated, {"hidden": rng.random() < 0.4}, {"room": rng.choice("12")}]
    )
    with suppress(ArtglanceError):
        if (roll := rng.random()) < 0.1:
            store.history.undo(None, Change())
        elif roll < 0.14:
            purge_works(store, [each.work for each in store.history.deleted()[0]])
        with store.write() as writer:
            if not writer.get(name):
                writer.add(name, {"room": "1", **fields}, [prepared(rng.randrange(3))])
            elif roll < 0.5:
                rng.choice([writer.rename, writer.merge, lambda *_: writer.remove(name)])(
                    name, other
                )
            else:
                writer.update(name, fields)


@pytest.mark.parametrize("rooms", [(), ("1",)])
def test_deltas_keep_up_as_days_pass_and_name_nothing_else(tmp_path, rooms):
    rng, today, followed = random.Random(len(rooms)), 0, 0
    with Store.open(Settings(data=tmp_path)) as store:
        live = LiveCollection(store)
        held = make_bundle(store, live.snapshot, rooms)
        for _ in range(60):
            for _ in range(rng.randrange(5)):
                change_something(store, rng, today)
            today += rng.random() < 0.3
            window = Window(day(today), day(today + 2))
            fresh = make_bundle(store, live.catch_up(), rooms, window)
            with suppress(UnknownCursorError):
                delta = make_delta(store, held.cursor, held.collection.vocabulary.id, rooms, window)
                assert set(delta.removed) <= held.collection.paintings.keys()
                assert b"".join(delta.apply(held).chunks()) == b"".join(fresh.chunks())
                followed += 1
            held = fresh
    assert followed > 50
