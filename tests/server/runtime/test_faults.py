"""Crashes, overload, a full disk, several workers, and a database that goes away."""

import http.client
import json
import os
import resource
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psutil

from artglance.formats import index_cache
from artglance.formats.bundle import Bundle
from artglance_server.runtime.live_collection import load_collection
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.server.samples import add, photo, picture
from tests.serving import Server, artglance, eventually


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_agree_at_once_and_a_killed_server_loses_nothing(tmp_path):
    with Server(tmp_path, "--workers", "2") as server:
        clients = [server.client_for(server.admin_key) for _ in range(8)]

        def everyone(seed):
            def ask(client):
                return len(client.post("/recognize", content=photo(seed)).json()["matches"])

            with ThreadPoolExecutor(len(clients)) as pool:
                return set(pool.map(ask, clients))

        def both_workers_answer():
            clients[:] = [server.client_for(server.admin_key) for _ in clients]
            since = len(server.log)
            everyone(0)
            eventually(lambda: server.log[since:].count("/recognize") == len(clients))
            return len({json.loads(line)["pid"] for line in server.log[since:].splitlines()}) == 2

        eventually(both_workers_answer)
        for seed in (1, 2):
            server.add(f"p{seed}", picture(seed))
            assert everyone(seed) == {1}
        server.client.delete("/paintings/p2")
        assert everyone(2) == {0}
        summed = 'artglance_photos_total{outcome="match"} 16.0'
        eventually(lambda: summed in server.client.get("/metrics").text)

        children = psutil.Process(server.process.pid).children(recursive=True)
        server.kill()
        eventually(lambda: all(map(gone, children)))
        server.options = ()
        server.start()
        assert (server.named(photo(1)), server.named(photo(2))) == (["p1"], [])


def test_overload_a_full_disk_and_sigterm(tmp_path):
    with Server(tmp_path, env={"ARTGLANCE_QUEUE": "2"}) as server:
        server.add("a", picture(1))

        # Overload: the excess is turned away, and /health is not.
        def ask(n):
            if n % 8 == 0:
                return server.anonymous.get("/health")
            return server.client.post("/recognize?find=all", content=photo(2))

        with ThreadPoolExecutor(16) as pool:
            replies = list(pool.map(ask, range(64)))
        assert {reply.status_code for reply in replies[::8]} == {200}
        assert {reply.status_code for reply in replies} == {200, 503}
        assert all(r.headers["Retry-After"] == "1" for r in replies if r.status_code == 503)

        # No file may grow: writes fail clearly, recognition goes on, and then writes recover.
        process = psutil.Process(server.process.pid)
        roomy = process.rlimit(resource.RLIMIT_FSIZE)
        process.rlimit(resource.RLIMIT_FSIZE, (1000, roomy[1]))
        for image in (picture(2), picture(2) + bytes(2_000_000)):
            refused = server.client.post("/paintings", files={"image": image})
            assert (refused.status_code, refused.json()["error"]["code"]) == (507, "disk_full")
        assert server.named(photo(1)) == ["a"]
        process.rlimit(resource.RLIMIT_FSIZE, roomy)
        server.add("b", picture(2))

        # SIGTERM in the middle of an upload: it is answered, and counted.
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        headers = {"Authorization": f"Bearer {server.admin_key}", "Content-Length": len(photo(2))}
        connection.request("POST", "/recognize", photo(2)[:100], headers)
        server.client.get("/health")
        server.process.terminate()
        eventually(lambda: not answers(server))
        connection.send(photo(2)[100:])
        with connection.getresponse() as reply:
            assert json.load(reply)["matches"][0]["painting"]["id"] == "b"
        connection.close()
        assert server.process.wait() == 0


def answers(server):
    try:
        return server.anonymous.get("/health").is_success
    except httpx.TransportError:
        return False


def test_replicas_share_a_catalogue_and_outlast_the_database(postgres, tmp_path):
    env = {"ARTGLANCE_DATABASE_URL": postgres.new_database()}
    one, two = Server(tmp_path / "1", env=env), Server(tmp_path / "2", env=env)
    with one, two:
        one.add("a", picture(1))
        one.add("withdrawn", picture(3))
        artglance("reindex", "--data", two.data, env=env)  # the cache now holds it
        one.client.patch("/paintings/withdrawn", json={"hidden": True})
        one.add("late", picture(4))
        key = one.make_key("kiosk")
        kiosk = two.client_for(key)
        card = kiosk.post("/recognize", content=photo(1)).json()["matches"][0]["painting"]
        assert one.anonymous.get(card["picture_url"]).status_code == 200

        eventually(lambda: two.data.joinpath("cache/standby.arrays").exists())
        postgres.crash()
        try:
            reply = kiosk.post("/recognize", content=photo(1)).json()
            assert (reply["matches"][0]["painting"]["id"], reply["stale"]) == ("a", True)
            assert two.anonymous.get("/health").json()["status"] == "stale"
            assert one.anonymous.get(card["picture_url"]).status_code == 200
            for refused in (two.client.delete("/paintings/a"), two.client.get("/paintings")):
                assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
            assert "Check it" in artglance("list", "--data", tmp_path, env=env, check=False).stderr

            two.stop()
            two.start()
            assert [two.named(photo(seed)) for seed in (1, 3, 4)] == [["a"], [], ["late"]]
            assert kiosk.post("/recognize", content=photo(1)).json()["stale"]
        finally:
            postgres.start()

        for replica in (one, two):
            eventually(lambda r=replica: r.anonymous.get("/health").json()["status"] == "ok")
        two.add("b", picture(2))
        assert one.named(photo(2)) == ["b"]
        [made] = one.client.get("/keys").json()["items"]
        one.client.delete(f"/keys/{made['id']}")
        assert kiosk.get("/whoami").status_code == 401


def test_a_dead_worker_is_logged_and_replaced(tmp_path):
    def workers():
        children = psutil.Process(server.process.pid).children()
        return [each for each in children if not gone(each) and "spawn_main" in str(each.cmdline())]

    with Server(tmp_path, "--workers", "2") as server:
        victim = workers()[0]
        victim.suspend()  # as it is when it stalls before it dies
        time.sleep(1)
        victim.kill()
        eventually(lambda: len(workers()) == 2 and victim not in workers(), 20)
        assert f"A worker (process {victim.pid}) died: Killed" in server.log
        assert server.stop() == 0


def test_damage_to_the_cache_is_mended_and_damage_to_the_catalogue_is_the_servers_fault(tmp_path):
    with Store.open(Settings(data=tmp_path)) as store:
        [key] = add(store, "a", 1)
        load_collection(store)
    with Server(tmp_path) as server, closing(sqlite3.connect(tmp_path / "catalogue.db")) as file:
        assert server.named(photo(1)) == ["a"]
        cursor = Bundle.from_bytes(server.client.get("/bundle").content).cursor
        os.truncate(tmp_path / "cache" / index_cache.FILE, 0)
        assert server.named(photo(1)) == ["a"]

        server.add("b", picture(2))
        assert server.named(photo(2)) == ["b"]
        with file:
            file.execute("UPDATE pictures SET master = substr(master, 1, 100)")
            file.execute("UPDATE features SET data = substr(data, 1, 100)")
        for reply in (
            server.anonymous.get(server.client.get("/paintings/a").json()["picture_url"]),
            server.client.post(f"/references/{key}/crop", json={"rotate": 90}),
            server.client.get("/sync", params={"since": cursor}),
        ):
            assert (reply.status_code, reply.json()["error"]["code"]) == (503, "database_damaged")


def test_a_locked_database_holds_up_no_card(postgres, tmp_path):
    import psycopg

    url = postgres.new_database()
    with Server(tmp_path, env={"ARTGLANCE_DATABASE_URL": url}) as server:
        server.add("a", picture(1))
        card = server.recognize(photo(1))["matches"][0]["painting"]
        server.anonymous.get(card["picture_url"]).raise_for_status()
        server.add("b", picture(2))
        server.recognize(photo(2))
        with psycopg.connect(url) as connection:
            connection.execute("LOCK TABLE pictures, painting_references")
            assert server.anonymous.get(card["picture_url"], timeout=20).status_code == 200
            assert server.anonymous.get(card["thumbnail_url"], timeout=20).status_code == 503
