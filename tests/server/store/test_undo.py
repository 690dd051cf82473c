"""Taking changes back, on SQLite and on PostgreSQL."""

import datetime
import multiprocessing
import os
import random
import signal
from contextlib import suppress
from dataclasses import replace

import pytest
from sqlalchemy import event

from artglance.methods import get_method
from artglance_server.catalogue.bundles import make_bundle, make_delta
from artglance_server.errors import ConflictError, InvalidError, NotFoundError
from artglance_server.importing.export import export
from artglance_server.runtime.live_collection import LiveCollection
from artglance_server.store import Change, Store
from artglance_server.store.deltas import Window
from artglance_server.store.reindex import reindex
from tests.server.samples import add, named, prepared

TODAY = datetime.date.today()
IDS = ["a", "b", "c", "d", "é/1"]
DAYS = [None, "2001-01-01", "2999-01-01"]
EDITS = [
    *({"title": text} for text in ("", "Harbour", "Mill")),
    *({"room": text} for text in "12"),
    *({flag: value} for flag in ("hidden", "picture_forbidden") for value in (True, False)),
    *({"extra": extra} for extra in ({}, {"Value": "1"}, {"Value": "2", "Lender": "X"})),
    *({"translations": {"fr": texts}} for texts in ({}, {"title": "P"}, {"description": "D"})),
    *({name: day} for name in ("show_from", "show_until") for day in DAYS),
    *({"label_number": number} for number in (None, 1, 1)),
    *({"details": [{"title": t, "outline": [[0, 0], [1, 0], [1, 0.5]]}]} for t in ("Sky", "Sea")),
]  # fmt: skip


def edit(store, painting_id, author="Ann", **fields):
    with store.write(change := Change(author)) as writer:
        writer.update(painting_id, fields)
    return change.id


def do(store, method, *arguments):
    with store.write(change := Change()) as writer:
        getattr(writer, method)(*arguments)
    return change.id


def undo(store, change_id=None):
    return store.history.undo(change_id, Change())


def counted(store):
    return {each["id"]: each["matches"] for each in store.counts.summary(TODAY)["paintings"]}


def count(store, painting_id, matches):
    store.counts.add({(TODAY, painting_id, store.head().revision): matches}, {})


def state(store):
    paintings = {
        r.id: (r.work, dict(r.fields), r.cover_reference, [each.key for each in r.references])
        for r in store.records()
    }  # fmt: skip
    links = {(each.work, each.name): each.memo for each in store.links() if not each.deleted}
    return paintings, links, counted(store)


def exported(store, folder):
    export(store, folder, lambda _: None)
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}


def write_at_random(writer, rng):
    one, other = rng.choice(IDS), rng.choice(IDS)
    record, image = writer.get(one), prepared(rng.randint(1, 4))
    if record is None:
        return writer.add(one, rng.choice(EDITS), [image] * rng.choice([0, 1, 1, 2]))
    key = rng.choice([each.key for each in record.references] or [""])
    crop = replace(image, original=key, outline=[[0, 0]] * 4)
    memo = {"source": rng.choice([None, "s"]), "values": {rng.choice("xy"): rng.random()}}
    return rng.choice(
        [
            *[lambda: writer.update(one, rng.choice(EDITS))] * 3,
            lambda: writer.update(one, {"date": str(rng.random())}) and writer.remember(one, memo),
            lambda: writer.remove(one),
            lambda: writer.rename(one, other),
            lambda: writer.merge(one, other),
            lambda: writer.add_reference(one, image),
            lambda: writer.replace_reference(key, crop),
            lambda: writer.restore_original(key),
            lambda: writer.remove_reference(key),
            lambda: writer.choose_cover(key),
        ]
    )()


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", "2"))))  # more, by hand
def test_undoing_any_changes_in_reverse_gives_back_all_there_was(store, tmp_path, seed):
    rng = random.Random(seed)
    for number, painting_id in enumerate(IDS[:3], 1):
        add(store, painting_id, number, room="1", extra={"Lender": "Y"})
        count(store, painting_id, 10**number)
    first_export, live = exported(store, tmp_path / "before"), LiveCollection(store)
    rooms = ("1",) * (seed % 2)
    bundle = make_bundle(store, live.catch_up(), rooms)

    soon = Window.from_today().meets

    def follow():
        """A worker and a device, which only ever hear what differs."""
        nonlocal bundle
        delta = make_delta(store, bundle.cursor, bundle.collection.vocabulary.id, rooms)
        bundle = delta.apply(bundle)
        for collection, where in ((live.catch_up().collection, ()), (bundle.collection, rooms)):
            held = {
                i: (p, set(collection.reference_keys(i))) for i, p in collection.paintings.items()
            }
            entries = [
                e for e in store.changes(None).entries if not where or e.painting.room in where
            ]
            if collection is bundle.collection:
                entries = [e for e in entries if soon(e.painting.show_from, e.painting.show_until)]
            assert held == {e.painting.id: (e.painting, set(e.references)) for e in entries}
        assert all(bundle.thumbnail(p) for p in bundle.collection.paintings.values() if p.picture)

    past = []
    while len(past) < 25:
        before, change = state(store), Change()
        if past and rng.random() < 0.25:
            with suppress(ConflictError):
                store.history.undo(rng.choice(past[-6:])[0], change)
        else:
            for _ in range(rng.choice([1, 1, 1, 2])):  # as an import's batches do
                with store.write(change) as writer:
                    for _ in range(rng.choice([1, 1, 2, 5])):
                        with suppress(ConflictError, InvalidError, NotFoundError):
                            write_at_random(writer, rng)
        if change.id:
            past.append((change.id, before))
        for record in store.records():
            assert record.cover_reference in ([each.key for each in record.references] or [""])
        assert sum(counted(store).values()) <= 1110  # no match is counted twice
        if rng.random() < 0.5:
            follow()

    for change_id, before in reversed(past):
        with suppress(*[ConflictError] * (state(store) == before)):  # it came to nothing
            assert not (kept := undo(store, change_id).kept), kept
        assert state(store) == before
        if rng.random() < 0.3:
            follow()
    follow()
    assert exported(store, tmp_path / "after") == first_export
    for collection in (live.snapshot.collection, bundle.collection):
        assert [named(collection, number) for number in range(1, 5)] == [["a"], ["b"], ["c"], []]


def test_a_later_edit_of_the_same_field_is_kept_and_reported(store):
    add(store, "a", title="Old", artist="Old")
    first = edit(store, "a", title="New", artist="New", hidden=True)
    edit(store, "a", "Bob", title="Bob's", hidden=False)
    last = edit(store, "a", "Bob", hidden=True)  # the same value again, but for his own reasons

    kept = undo(store, first).kept
    fields = store.get("a").fields
    assert (fields.title, fields.artist, fields.hidden) == ("Bob's", "Old", True)
    assert {each.field for each in kept} == {"title", "hidden"}
    assert f"by Bob (change {last})" in kept[1].message


def test_an_undo_can_be_undone_and_undo_alone_walks_back(store):
    add(store, "a", title="1")
    second, third = edit(store, "a", title="2"), edit(store, "a", title="3")
    undone = undo(store, third)
    with pytest.raises(ConflictError, match="already"):
        undo(store, third)
    undo(store, undone.change)
    assert (store.get("a").fields.title, store.history.get(third).undone_by) == ("3", None)
    undo(store)
    assert (undo(store).undid, store.get("a").fields.title) == (second, "1")
    undo(store)
    assert store.records() == []
    with pytest.raises(NotFoundError):
        undo(store)


def test_undoing_an_import_spares_what_a_curator_has_worked_on(store):
    change = Change("sheet.csv", "import")
    for painting_id in "ab":
        with store.write(change) as writer:
            writer.add(painting_id, {}, [prepared(1)])
            writer.remember(painting_id, {"values": {}})
    with store.write(unchanged := Change("sheet.csv", "import")) as writer:
        writer.update("a", {})
        writer.remember("a", {"values": {}, "stamp": 2})
    [entry], _ = store.history.page(0, 9)
    assert (entry.author, entry.count, unchanged.id) == ("sheet.csv", 2, None)

    edit(store, "b", description="An afternoon's work")
    assert [each.painting for each in undo(store, change.id).kept] == ["b"]
    assert [each.id for each in store.records()] == [each.name for each in store.links()] == ["b"]
    with pytest.raises(ConflictError, match="undone while it ran"), store.write(change):
        pass


def test_a_new_work_under_a_freed_id_inherits_nothing(store):
    add(store, "a", picture_forbidden=True)
    do(store, "remember", "a", {"source": "s"})
    count(store, "a", 5)
    seen = store.head().revision
    deletion = do(store, "remove", "a")
    add(store, "a", 2)
    store.counts.add({(TODAY, "a", seen): 1}, {})  # a worker reports the old one late
    assert counted(store) == {}
    assert [each.deleted for each in store.links()] == [True]
    assert store.history.page(0, 9, "a")[1] == 1

    with pytest.raises(ConflictError, match="another painting has the id 'a'"):
        undo(store, deletion)
    do(store, "rename", "a", "b")
    undo(store, deletion)
    assert store.get("a").fields.picture_forbidden
    assert counted(store) == {"a": 6}


def test_a_merge_keeps_the_stricter_flags_and_is_undone_whole_or_not_at_all(store):
    strict = {"picture_forbidden": True, "hidden": True, "show_until": "2030-01-01"}
    texts = {"fr": {"title": "Source", "description": "D"}}
    [key] = add(store, "a", 1, title="Source", artist="A", translations=texts, **strict)
    add(store, "b", 2, title="T", show_until="2040-01-01", translations={"fr": {"title": "T"}})
    do(store, "remember", "a", {"source": "s"})
    count(store, "a", 1), count(store, "b", 2)
    seen, before = store.head().revision, state(store)
    merge = do(store, "merge", "a", "b")
    assert store.get("b").fields.model_dump(mode="json", exclude_defaults=True) == {
        "title": "T",
        "artist": "A",
        "translations": {"fr": {"title": "T", "description": "D"}},
        **strict,
    }
    assert [(each.name, each.painting_id) for each in store.links()] == [("a", "b")]
    assert counted(store) == {"b": 3}
    assert store.history.get(merge).summary == "Merged a into b"

    removal, merged = do(store, "remove_reference", key), state(store)
    with pytest.raises(ConflictError, match="undone whole"):
        undo(store, merge)
    assert state(store) == merged
    undo(store, removal)
    undone = undo(store, merge)
    assert state(store) == before
    undo(store, undone.change)
    store.counts.add({(TODAY, "a", seen): 4}, {})
    assert counted(store) == {"b": 7}


def test_what_was_deleted_before_a_change_of_method_comes_back_recognizable(store):
    add(store, "a", 1)
    deletion = do(store, "remove", "a")
    reindex(store, get_method("orb"))
    undo(store, deletion)
    assert named(LiveCollection(store).snapshot.collection, 1) == ["a"]


def undo_until_killed(settings, statements):
    with Store.open(settings) as store:
        left = iter(range(statements))

        @event.listens_for(store.database.engine, "after_cursor_execute")
        def die(*_):
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)

        undo(store)


def test_a_kill_during_an_undo_loses_nothing(store):
    add(store, "a", 1), add(store, "b", 2)
    before = state(store)
    with store.write() as writer:
        writer.merge("a", "b")
        writer.add("a", {}, [prepared(3)])
    after, processes = state(store), multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__])
    for kills, statements in enumerate(range(5, 500, 11)):  # noqa: B007
        process = processes.Process(target=undo_until_killed, args=(store.settings, statements))
        process.start()
        process.join()
        if process.exitcode != -signal.SIGKILL:
            break
        assert state(store) == after
    assert (process.exitcode, state(store)) == (0, before)
    assert kills > 2
