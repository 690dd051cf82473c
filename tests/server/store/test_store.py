"""The store, on SQLite and on PostgreSQL."""

import datetime
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from artglance_server.errors import ConflictError, InvalidError, NewerDataError, NotFoundError
from artglance_server.store import Filter, Store, schema
from tests.server.samples import add, prepared

IDS = ["1975.1.180", "RF 1961/1", "Инв. 7", "007", "100%_a'b\"", "é"]


def test_the_migrations_make_the_schema(store):
    with store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_painting_comes_back_as_it_was_written(store):
    fields = {
        "title": "Het melkmeisje 🥛",
        "description": "Two\nlines",
        "show_until": datetime.date(2030, 1, 31),
        "extra": {"Value": "1"},
        "translations": {"en": {"title": "The Milkmaid"}},
    }
    for painting_id in IDS:
        keys = add(store, painting_id, 1, 2, **fields)
        record = store.get(painting_id)
        assert record.fields.model_dump(exclude_defaults=True) == fields
        assert [each.key for each in record.references] == keys
        assert store.master(record.cover_reference) == prepared(1).master
    assert store.get("e\u0301").id == "é"
    assert pickle.loads(pickle.dumps(prepared(1))) == prepared(1)


@pytest.mark.parametrize("lookup", ["get", "reference", "master"])
def test_what_no_database_can_hold_is_simply_not_found(store, lookup):
    for text in ("a\0b", "\udc80"):
        with pytest.raises(NotFoundError):
            getattr(store, lookup)(text)


def test_a_transaction_raises_one_revision_or_none(store):
    with store.write() as writer:
        writer.add("a", {}, [prepared(1)])
        writer.add("b", {}, [prepared(2)])
        writer.update("a", {"title": "A"})
    head = store.head()
    assert head.revision == 1
    with store.write() as writer:
        assert not writer.update("a", {"title": " A "})
        writer.remember("a", {"title": "A"})
    key = store.get("a").cover_reference
    store.set_rating(key, 4, ["plain"])
    store.set_words(key, "IHS")
    assert store.head().cursor == head.cursor
    assert {link.name: link.memo for link in store.links()} == {"a": {"title": "A"}}
    assert [each.painting_id for each in store.unrated(9) + store.unread(9)] == ["b", "b"]


def test_a_refused_row_leaves_the_transaction_usable_and_a_crash_undoes_it(store):
    bad_fields = [
        {"title": "x" * 5000},
        {"title": "a\0"},
        {"title": "\udc80"},
        {"colour": "red"},
        {"show_from": "2030-01-02", "show_until": "2030-01-01"},
        {"translations": {"it": {"room": "1"}}},
    ]
    with store.write() as writer:
        writer.add("a", {}, [prepared(1)])
        with pytest.raises(ConflictError):
            writer.add("a", {}, [prepared(1)])
        for painting_id, fields in [*(("b", each) for each in bad_fields), (" ", {}), ("a/..", {})]:
            with pytest.raises(InvalidError):
                writer.add(painting_id, fields, [prepared(1)])
        writer.add("c", {}, [prepared(1)])
    with suppress(KeyboardInterrupt), store.write() as writer:
        writer.remove("a")
        raise KeyboardInterrupt
    assert [record.id for record in store.records()] == ["a", "c"]
    assert store.head().revision == 1


def test_references_keep_their_order_and_the_card_always_names_one(store):
    first, second = add(store, "a", 1, 2)
    with store.write() as writer:
        third = writer.add_reference("a", prepared(3))
        writer.choose_cover(second)
        cropped = writer.replace_reference(second, prepared(4))
        assert [each.key for each in writer.get("a").references] == [first, cropped, third]
        assert writer.get("a").cover_reference == cropped
        writer.remove_reference(cropped)
        writer.remove_reference(first)
        with pytest.raises(ConflictError):
            writer.remove_reference(third)
    assert store.get("a").cover_reference == third
    assert list(store.thumbnails([first, second, cropped, third])) == [third]


def test_concurrent_writers_get_consecutive_revisions(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add(store, f"p{n}"), range(12)))
    assert sorted(record.revision for record in store.records()) == list(range(1, 13))


def test_filters(store):
    [key] = add(store, "a_1", title="Café at Night", artist="van Gogh", room="1")
    add(store, "ab1", title="bridge", room="2", hidden=True)
    add(store, "c", title="Avenue", room="2", show_until="2001-01-01")
    store.set_rating(key, 2, [])
    with store.write() as writer:
        writer.set_lookalikes(key, ["c", "a_1", "gone"])
    today = datetime.date.today()

    def ids(**chosen):
        return [record.id for record in store.page(Filter(**chosen))[0]]

    assert ids(words="GOGH cafe") == ids(words="a_") == ids(max_rating=2) == ["a_1"]
    assert ids(has_lookalikes=True) == ids(on_view=today) == ["a_1"]
    assert ids(rooms=["2"], hidden=False) == ["c"]
    assert ids(sort="title") == ["c", "ab1", "a_1"]
    assert store.page(Filter(), 2, 5) == ([store.get("c")], 3)
    assert store.reference(key).lookalikes == ["c"]
    with store.write() as writer:
        writer.remove("c")
    assert store.reference(key).lookalikes == []

    for _ in range(2):
        store.counts.add({(today, "a_1", 0): 2}, {(today, "1"): 1})
    assert ids(unmatched_in=(today, today)) == ["ab1"]
    assert store.counts.summary(today)["days"] == [{"day": today, "matches": 4, "no_matches": 2}]


def test_a_deleted_duplicate_does_not_empty_the_list_of_sound_paintings(store):
    add(store, "a")
    [key] = add(store, "b")
    with store.write() as writer:
        writer.set_lookalikes(key, ["a"])
        writer.remove("b")
    assert store.page(Filter(has_lookalikes=False))[1] == 1


def test_a_lease_has_one_holder_until_it_lapses(store):
    with Store.open(store.settings) as other:
        with store.leases.held("work", 60) as ours, other.leases.held("work", 60) as theirs:
            assert (ours, theirs) == (True, False)
        with store.leases.held("work", -1), other.leases.held("work", 60) as theirs:
            assert theirs


def test_data_from_a_newer_release_is_refused_untouched(store):
    add(store, "a")
    with store.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    store.close()
    before = {path: path.read_bytes() for path in store.settings.data.iterdir()}
    with pytest.raises(NewerDataError, match="Upgrade"):
        Store.open(store.settings)
    assert {path: path.read_bytes() for path in store.settings.data.iterdir()} == before
