"""Timings, each beside its yardstick from the same run."""

import csv
import os
import shutil
import subprocess
import time
from statistics import median, quantiles

from artglance.formats import index_cache
from benchmarks.operations.fixtures import Kiosk, family, frame, milliseconds, together
from tests.server.samples import picture
from tests.serving import COMMAND, Server, environment

LARGE = 10_000


def overhead(bench):
    """What the server adds to a recognition: HTTP, key, revision, counts, metrics and log."""
    photos, trips, rests = [frame(seed) for seed in range(40)], [], []
    with Server(bench.catalogue(100)) as server, Kiosk(server) as kiosk:
        time.sleep(3.5)  # the maintenance process has started
        for photo in photos * 6:
            trips.append(milliseconds(kiosk.ask, photo))
            rests.append(trips[-1] - sum(kiosk.reply["timings_ms"].values()))
    bench.report("median round trip", f"{median(trips):.2f} ms")
    bench.report(
        "of which outside the stages of matching, client included", f"{median(rests):.2f} ms"
    )


def _throughput(server, photos, seconds):
    """Photos a second, and the share of the machine that sending them took."""
    end, start_cpu = time.perf_counter() + seconds, time.process_time()

    def client():
        with Kiosk(server) as kiosk:
            done = 0
            while time.perf_counter() < end:
                assert kiosk.ask(photos[done % len(photos)])[0] == 200
                done += 1
            return done

    done = sum(together(*[client] * 32))
    took = seconds + time.perf_counter() - end
    return done / took, (time.process_time() - start_cpu) / took / os.cpu_count()


def workers(bench):
    """Throughput of two workers against one, and whether they share the index."""
    data, photos = bench.catalogue(LARGE), [frame(seed) for seed in range(40)]
    rates = {}
    for count in (1, 2):
        with Server(data, "--workers", count) as server:
            _throughput(server, photos, 2.5)  # every worker is up and warm
            rates[count], share = _throughput(server, photos, 4)
            bench.report(f"{count} worker(s)", f"{rates[count]:.0f} photos/s")
            busiest = sorted(family(server), key=lambda process: -process.cpu_times().user)[:count]
            maps = [process.memory_maps() for process in busiest]
    ratio, target = rates[2] / rates[1], 1.6 * (1 - share)
    bench.report("ratio", f"{ratio:.2f}", f"1.6 less the load's {share:.0%}", ratio >= target)
    index = (data / "cache" / index_cache.FILE).stat().st_size / 1e6
    private = max(sum(region.anonymous for region in each) for each in maps) / 1e6
    with Server(bench.catalogue(100)) as server:
        _throughput(server, photos, 1)
        floor = sum(region.anonymous for region in family(server)[0].memory_maps()) / 1e6
    figure = (
        f"{private:.0f} MB, against {floor:.0f} MB with 100 paintings; the index is {index:.0f} MB"
    )
    bench.report("a worker's private memory", figure, "no copy", private - floor < index / 2)


def scale(bench):
    """Start-up with 10,000 paintings, and the cost of adding one against that with 100."""
    new = {seed: (picture(seed), frame(seed)) for seed in range(LARGE, LARGE + 25)}
    small, large = Server(bench.catalogue(100)), Server(bench.catalogue(LARGE))
    start = time.perf_counter()
    with large:
        assert large.named(new[LARGE][1]) == []
        ready = time.perf_counter() - start
        bench.report("start to first answer", f"{ready:.2f} s", "3 s", ready <= 3)
        with small:
            time.sleep(4)  # the maintenance processes have started too
            costs = {small: [], large: []}

            def add(server, seed):
                server.add(f"p{seed}", new[seed][0])
                server.recognize(new[seed][1])

            for seed in new:
                for server in costs:
                    costs[server].append(milliseconds(add, server, seed))
        page = median(
            milliseconds(large.client.get, "/paintings?sort=title&offset=5000") for _ in range(9)
        )
    few, many = median(costs[small]), median(costs[large])
    figure = f"{many:.1f} ms against {few:.1f} ms, {many / few:.2f}x"
    bench.report("adding a painting and recognizing it", figure, "1.5x", many <= 1.5 * few)
    bench.report("a page of the admin list", f"{page:.1f} ms")


def neighbours(bench):
    """A kiosk's latency during a bulk import and during a re-index."""
    photos, data = [frame(seed) for seed in range(40)], bench.scratch / "data"
    with (bench.scratch / "sheet.csv").open("w", newline="") as sheet:
        rows = csv.writer(sheet)
        rows.writerow(["id", "image"])
        for seed in range(100, 500):
            (bench.scratch / f"{seed}.jpg").write_bytes(picture(seed))
            rows.writerow([f"p{seed}", f"{seed}.jpg"])
    shutil.copytree(bench.catalogue(100), data)
    with Server(data) as server, Kiosk(server) as kiosk:
        for name, command in {
            "alone": ["sleep", "3"],
            "during an import": [*COMMAND, "import", sheet.name, "--data", data],
            "during a re-index": [*COMMAND, "reindex", "--method", "orb", "--data", data],
        }.items():
            quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            times, end = [], time.perf_counter() + 8
            with subprocess.Popen(command, env=environment(), **quietly) as process:
                while process.poll() is None and time.perf_counter() < end:
                    times.append(milliseconds(kiosk.ask, photos[len(times) % len(photos)]))
                    time.sleep(0.02)
                assert not process.poll()
                process.terminate()
            p50, p95 = median(times), quantiles(times, n=20)[-1]
            bench.report(name, f"p50 {p50:.1f}, p95 {p95:.1f}, worst {max(times):.0f} ms")
