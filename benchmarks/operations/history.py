"""What keeping a history costs. Processor time too, which holds on a busy machine."""

import os
import resource
import time
from collections import defaultdict
from statistics import median

import psutil

from artglance_server.settings import Settings
from artglance_server.store import Store
from benchmarks.operations.fixtures import milliseconds
from benchmarks.operations.speed import LARGE
from tests.server.samples import picture
from tests.serving import Server, artglance


def _seconds(*command):
    """The wall-clock and processor time of a command, with its workers."""

    def now():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    start = now()
    artglance(*command)
    return [end - begun for begun, end in zip(start, now(), strict=True)]


def undo(bench):
    """Undoing an import of 10,000 paintings, against making it."""
    data, sheet = bench.scratch / "data", bench.scratch / "sheet.csv"
    for seed in range(100):  # small pictures, which favour the import
        (bench.scratch / f"{seed}.jpg").write_bytes(picture(seed))
    rows = (f"p{n},Study {n},{n % 50},{n % 100}.jpg\n" for n in range(LARGE))
    sheet.write_text("id,title,room,image\n" + "".join(rows))
    imported = _seconds("import", sheet, "--data", data)
    undone = _seconds("undo", "--data", data)
    with Store.open(Settings(data=data)) as store:
        left, kept = len(store.records()), store.history.deleted(0, 1)[1]
    bench.report("paintings left, and deleted", f"{left}, {kept}", f"0, {LARGE}", kept == LARGE)
    for clock, ours, theirs in zip(("wall-clock", "processor"), undone, imported, strict=True):
        figure = f"{ours:.1f} s against {theirs:.1f} s ({ours / theirs:.2f}x)"
        bench.report(f"{clock} time", figure, "1x", ours <= theirs)


def writes(bench):
    """Single writes over HTTP, taking turns with the release in --release."""
    if not bench.release:
        bench.report("skipped", "give --release")
        return
    folders = (str(bench.release / name) for name in ("shared", "server", "edge"))
    release = Server(bench.scratch / "old", env={"PYTHONPATH": os.pathsep.join(folders)})
    kinds = {
        "add": (60, lambda server, n: server.add(f"p{n}", picture(n), title="Study")),
        "edit": (600, lambda server, n: _send(server, "PATCH", n % 60, {"title": f"Study {n}"})),
        "delete": (60, lambda server, n: _send(server, "DELETE", n)),
    }
    with Server(bench.scratch / "new") as ours, release:
        for kind, (rounds, write) in kinds.items():
            wall, start = defaultdict(list), [_processor(each) for each in (ours, release)]
            for n in range(rounds):
                picture(n % 60)
                for server in (ours, release)[:: 1 if n % 2 else -1]:
                    wall[server].append(milliseconds(write, server, n))
            new, old = median(wall[ours]), median(wall[release])
            used = (_processor(ours) - start[0]) / (_processor(release) - start[1])
            figure = f"{new:.1f} ms against {old:.1f} ms ({new / old:.2f}x); processor {used:.2f}x"
            bench.report(kind, figure, "1.3x", new <= 1.3 * old)


def _send(server, method, number, body=None):
    server.client.request(method, f"/paintings/p{number}", json=body).raise_for_status()


def _processor(server):
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])
