"""Nothing that was acknowledged is lost, and nothing that is gone is named."""

import hashlib
import itertools
import random
import shutil
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from statistics import median

import httpx

from artglance_server.settings import Settings
from artglance_server.store import Store, reindex
from benchmarks.operations.fixtures import Kiosk, family, frame, together
from tests.postgres import Postgres
from tests.server.samples import picture
from tests.serving import Server, eventually


class Curator:
    """Adds, retitles and deletes paintings of its own, and remembers what it was told."""

    def __init__(self, name):
        self._ids, self._rng = (f"{name}-{n}" for n in itertools.count()), random.Random(name)
        self.titles = {}
        """For each id, the titles it may have now. None stands for no painting."""
        self.acknowledged = 0

    def write(self, client):
        """Make one change. Raises httpx.HTTPError if it is not acknowledged."""
        live = [name for name, titles in self.titles.items() if None not in titles]
        roll, title = self._rng.random(), str(self._rng.random())
        if roll < 0.4 or len(live) < 3:
            name = next(self._ids)
            files = [("image", picture(self._rng.randrange(20))) for _ in range(2)]
            send = partial(
                client.post, "/paintings", data={"id": name, "title": title}, files=files
            )
        elif roll < 0.7:
            name = self._rng.choice(live)
            send = partial(client.patch, f"/paintings/{name}", json={"title": title})
        else:
            name, title = self._rng.choice(live), None
            send = partial(client.delete, f"/paintings/{name}")
        self.titles.setdefault(name, {None}).add(title)
        reply = send()
        assert reply.is_success or reply.status_code == 503, reply.text
        reply.raise_for_status()
        self.titles[name] = {title}
        self.acknowledged += 1


def audit(settings, curators):
    """How many acknowledged writes are missing, and how many paintings are incomplete."""
    with Store.open(settings) as store:
        records = {record.id: record for record in store.records()}
        keys = [reference.key for record in records.values() for reference in record.references]
        broken = sum(len(record.references) != 2 for record in records.values())
        broken += (
            len(keys) - len(store.thumbnails(keys)) + len(reindex.unindexed(store, store.method))
        )
    lost = sum(
        (records[name].fields.title if name in records else None) not in titles
        for curator in curators
        for name, titles in curator.titles.items()
    )
    return lost, broken, len(records)


def _await_writes(curators, count):
    """Until each has had this many more acknowledged."""
    goals = {curator: curator.acknowledged + count for curator in curators}
    eventually(lambda: all(curator.acknowledged >= goal for curator, goal in goals.items()), 300)


def _report(bench, curators, lost, broken):
    bench.report("acknowledged writes", sum(curator.acknowledged for curator in curators))
    bench.report("lost", lost, "0", not lost)
    bench.report("half-written or unsearchable", broken, "0", not broken)


def kills(bench):
    """50 rounds of kill -9 while three curators write."""
    curators, rng = [Curator(name) for name in "abc"], random.Random(0)
    lost = broken = 0

    def write_until_killed(curator):
        with suppress(httpx.TransportError):
            while True:
                curator.write(server.client)

    def kill_soon(round_):
        try:
            _await_writes(curators, rng.randint(2, 6))
            # Every tenth round lasts until the maintenance process is at work on the index as well.
            time.sleep(rng.uniform(0, 0.05) + 3 * (round_ % 10 == 9))
        finally:
            server.kill()

    with Server(bench.scratch / "data") as server:
        for round_ in range(3 if bench.quick else 50):
            together(
                partial(kill_soon, round_), *(partial(write_until_killed, c) for c in curators)
            )
            server.start()
            missing, incomplete, count = audit(Settings(data=server.data), curators)
            searched = server.client.get("/health").json()["paintings"]
            lost, broken = lost + missing, broken + incomplete + abs(count - searched)
    _report(bench, curators, lost, broken)


def soak(bench):
    """32 clients recognize for five minutes while paintings come and go."""
    shutil.copytree(bench.catalogue(100), bench.scratch / "data")
    steady, passing = range(40), range(100, 120)
    photos = {seed: frame(seed) for seed in [*steady, *passing]}
    deleted_at, memory, tally, lock = {}, [], Counter(), threading.Lock()
    done = threading.Event()

    def visit(number):
        rng = random.Random(number)
        with Kiosk(server) as kiosk:
            while not done.is_set():
                sent = time.monotonic()
                seed = rng.choice(passing if rng.random() < 0.3 else steady)
                status, names = kiosk.ask(photos[seed])
                with lock:
                    tally.update(photos=1, named=len(names), failed=status != 200)
                    tally["wrong"] += sum(name.partition("/")[0] != f"p{seed}" for name in names)
                    tally["deleted"] += sum(deleted_at.get(name, sent) < sent for name in names)

    def curate():
        hung, rng = {}, random.Random(0)
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            seed = rng.choice(passing)
            if name := hung.pop(seed, None):
                server.client.delete(f"/paintings/{name}").raise_for_status()
                deleted_at[name] = time.monotonic()
            else:
                hung[seed] = server.add(f"p{seed}/{number}", picture(seed))["id"]
            time.sleep(0.1)
        return number

    def watch():
        try:
            for _ in range(bench.soak_seconds):
                memory.append(sum(process.memory_info().rss for process in family(server)) / 1e6)
                time.sleep(1)
        finally:
            done.set()

    with Server(bench.scratch / "data") as server:
        writes, *_ = together(curate, watch, *(partial(visit, number) for number in range(32)))
        errors = server.log.count('"level": "error"')
    bench.report("photos, matches, writes", f"{tally['photos']}, {tally['named']}, {writes}")
    bench.report(
        "replies other than 200, and logged errors",
        tally["failed"] + errors,
        "0",
        not tally["failed"] + errors,
    )
    for fault in ("wrong", "deleted"):
        bench.report(f"{fault} paintings named", tally[fault], "0", not tally[fault])
    fifth = len(memory) // 5
    levels = [median(memory[part * fifth : (part + 1) * fifth]) for part in range(5)]
    figure = ", ".join(f"{level:.0f}" for level in levels) + " MB"
    bench.report("memory in each fifth", figure, "flat", levels[-1] <= 1.05 * levels[1])


def replicas(bench):
    """Two replicas on PostgreSQL take concurrent writes through a kill and a database crash."""
    curators, done = [Curator(name) for name in "abcd"], threading.Event()

    def keep_writing(curator, server):
        while not done.is_set():
            try:
                curator.write(server.client)
            except httpx.HTTPError:
                time.sleep(0.1)

    def break_things():
        try:
            _await_writes(curators, 15)
            two.kill()
            two.start()
            _await_writes(curators, 15)
            database.crash()
            time.sleep(1)
            database.start()
            _await_writes(curators, 15)
        finally:
            done.set()

    def bundles():
        return {
            hashlib.sha256(s.client.get("/bundle").raise_for_status().content).hexdigest()
            for s in (one, two)
        }

    with Postgres() as database:
        url = database.new_database()
        one, two = (
            Server(bench.scratch / name, env={"ARTGLANCE_DATABASE_URL": url}) for name in "12"
        )
        with one, two:
            writers = zip(curators, [one, two] * 2, strict=True)
            together(break_things, *(partial(keep_writing, *writer) for writer in writers))
            lost, broken, count = audit(Settings(data=bench.scratch, database_url=url), curators)
            held = [server.client.get("/browse?limit=500").json() for server in (one, two)]
            same = held[0] == held[1] and held[0]["total"] == count
            same = same and eventually(lambda: len(bundles()) == 1)
    _report(bench, curators, lost, broken)
    bench.report(f"the same {count} paintings and bundle from both", same, "True", same)
