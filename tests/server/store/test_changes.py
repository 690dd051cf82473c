"""Catching up by revision."""

import random
from contextlib import suppress

from artglance_server.errors import ConflictError
from tests.server.samples import add, prepared


def change_something(writer, rng):
    painting_id, reference = rng.choice("abcd"), prepared(rng.randrange(3))
    fields = rng.choice(
        [{"room": rng.choice("12")}, {"hidden": rng.random() < 0.5}, {"title": str(rng.random())}]
    )
    record = writer.get(painting_id)
    if record is None:
        writer.add(painting_id, {"extra": {"a": "1", "b": "2"}, **fields}, [reference])
        return
    key = rng.choice(record.references).key
    with suppress(ConflictError):
        rng.choice(
            [
                *[lambda: writer.update(painting_id, fields)] * 4,
                lambda: writer.remove(painting_id),
                lambda: writer.add_reference(painting_id, reference),
                lambda: writer.replace_reference(key, reference),
                lambda: writer.remove_reference(key),
                lambda: writer.choose_cover(key),
                lambda: writer.set_public_fields(rng.sample("ab", rng.randrange(3))),
            ]
        )()


class Follower:
    def __init__(self):
        self.cursor, self.held = None, {}

    def catch_up(self, store):
        changes = store.changes(self.cursor)
        old = {} if changes.reset else self.held
        self.held = {name: value for name, value in old.items() if name not in changes.removed}
        for entry in changes.entries:
            name = entry.painting.id
            features = {
                key: old[name][1][key] if sent is None else sent.to_bytes()
                for key, sent in entry.references.items()
            }
            self.held[name] = (entry.painting, features)
        self.cursor = changes.head.cursor
        return self.held


def test_a_follower_at_any_revision_catches_up_to_what_a_new_one_sees(store):
    rng = random.Random(0)
    followers = [Follower() for _ in range(4)]
    seen, texts = None, {}
    for _ in range(120):
        with store.write() as writer:
            for _ in range(rng.randint(1, 2)):
                change_something(writer, rng)
        follower = rng.choice(followers)
        assert follower.catch_up(store) == Follower().catch_up(store)
        if rng.random() < 0.3:
            for reference in store.unread(1):
                store.set_words(reference.key, reference.key)
            seen, _, rows, deleted = store.texts(seen)
            texts = {name: row for name, row in texts.items() if name not in deleted} | dict(rows)
            assert texts == dict(store.texts(None).rows)


def test_an_edit_sends_no_features_and_a_hidden_painting_sends_nothing(store):
    [key] = add(store, "a")
    cursor = store.head().cursor
    add(store, "secret", hidden=True)
    add(store, "also secret", hidden=True)
    with store.write() as writer:
        writer.update("a", {"title": "A", "extra": {"Value": "9"}})
        writer.remove("also secret")
    changes = store.changes(cursor)
    [entry] = changes.entries
    assert (entry.references, entry.painting.extra, changes.removed) == ({key: None}, {}, [])


def test_a_cursor_from_elsewhere_starts_afresh(store):
    for cursor in ["", "x", "0-", "1-0", "9" * 15 + "-a", "9" * 40 + "-a", "-1-a"]:
        assert store.changes(cursor).reset
