"""A purge leaves nothing of a work in any file."""

import datetime
import shutil
import zipfile
from dataclasses import replace

import pytest

from artglance_server.catalogue.bundles import Spool, make_bundle, make_delta
from artglance_server.catalogue.opening import open_catalogue
from artglance_server.catalogue.purging import deleted_with_ids, purge_works
from artglance_server.errors import ConflictError
from artglance_server.runtime.live_collection import LiveCollection, load_collection
from artglance_server.search import index
from artglance_server.search.text_search import TextSearch
from artglance_server.settings import Settings
from artglance_server.store import Change, Store
from artglance_server.store.backup import back_up
from artglance_server.store.deltas import Window
from tests.formats.test_release_1 import V1
from tests.server.samples import add, named, prepared

SECRETS = [b"zqid", b"zqnewid", b"zqtitle", b"zqold", b"zqvalue", b"zqmemo", b"zqwords", b"zqtwin"]


def stored_bytes(store):
    """Every file of the data folder, and those of PostgreSQL's tables."""
    files = [path.read_bytes() for path in store.settings.data.rglob("*") if path.is_file()]
    if not store.database.is_sqlite:
        with store.database.reading() as connection:
            connection.exec_driver_sql("CHECKPOINT")
            files += connection.exec_driver_sql(
                "WITH own AS (SELECT * FROM pg_class "
                "WHERE relnamespace = current_schema()::regnamespace) "
                "SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM "
                "(SELECT oid FROM own UNION SELECT reltoastrelid FROM own) AS t WHERE oid <> 0"
            ).scalars()  # fmt: skip
    return b"".join(files)


def middle(data):
    return data[len(data) // 2 :][:48]


def test_nothing_is_left_anywhere(store, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_WORTH_SAVING", 1)
    add(store, "other", 4, title="Stays")
    [key] = add(store, "zqid", 1, title="zqold")
    add(store, "twin", 3, artist="zqtwin")
    store.set_words(key, "zqwords")
    store.counts.add({(datetime.date.today(), "zqid", 0): 3}, {})
    with store.write() as writer:
        writer.update("zqid", {"title": "zqtitle", "extra": {"Value": "zqvalue" + "x" * 9000}})
        writer.remember("zqid", {"values": {"title": "zqmemo"}})
        writer.replace_reference(key, replace(prepared(2), original=key, outline=[[0, 0]] * 4))
    with store.write(merge := Change()) as writer:  # an undone merge quotes it in another's history
        writer.merge("zqid", "other")
    store.history.undo(merge.id, Change())
    with store.write() as writer:
        writer.rename("zqid", "zqnewid")
        writer.merge("twin", "zqnewid")
    load_collection(store)
    live, search = LiveCollection(store), TextSearch(store)
    assert search.search("zqtitle", 1).ids == ["zqnewid"]
    Spool(store).file_for(["bundle"], lambda: make_bundle(store, live.catch_up(), ()))
    with pytest.raises(ConflictError, match="not deleted"):
        deleted_with_ids(store, ["zqnewid"])
    with store.write() as writer:
        writer.remove("zqnewid")
    current = Window.from_today().cursor(store.head())
    pictures = [
        middle(getattr(prepared(n), part)) for n in (1, 2, 3) for part in ("master", "thumbnail")
    ]
    before = stored_bytes(store)
    assert all(each in before for each in SECRETS if each != b"zqvalue")  # that is compressed
    assert any(each in before for each in pictures)

    purge_works(store, [each.work for each in deleted_with_ids(store, ["zqnewid"])])
    assert named(live.catch_up().collection, 2) == search.search("zqtitle", 1).ids == []
    assert named(load_collection(store), 4) == ["other"]
    assert make_delta(store, current, "", ()).removed == []
    back_up(store.database, tmp_path / "later.zip")
    with zipfile.ZipFile(tmp_path / "later.zip") as backup:
        after = stored_bytes(store) + backup.read("catalogue.db")
    assert [each for each in SECRETS + pictures if each in after] == []
    assert (store.history.deleted()[1], store.history.page(0, 9)[1] > 0) == (0, True)


def test_a_replica_empties_its_own_cache_and_saves_no_older_one(store, tmp_path):
    if store.database.is_sqlite:
        pytest.skip("replicas need PostgreSQL")
    add(store, "a", title="zqtitle")
    settings = store.settings.model_copy(update={"data": tmp_path})
    with Store.open(settings) as replica:
        live = LiveCollection(replica)
        assert b"zqtitle" in stored_bytes(replica)
        with store.write() as writer:
            writer.remove("a")
        purge_works(store, [store.history.deleted()[0][0].work])
        open_catalogue(settings, None, print, create=False).close()
        live._save(live.snapshot)
        assert b"zqtitle" not in stored_bytes(replica)


def test_what_the_first_release_left_of_a_deleted_work_can_be_purged(tmp_path):
    shutil.copy(V1 / "catalogue.db", tmp_path)
    with Store.open(Settings(data=tmp_path)) as store:
        [sold] = deleted_with_ids(store, ["sold"])
        assert not sold.restorable
        assert [each.name for each in store.links() if each.deleted] == ["sold"]
        others = store.records()
        purge_works(store, [sold.work])
        assert b"sold" not in stored_bytes(store).lower()
        assert store.records() == others
