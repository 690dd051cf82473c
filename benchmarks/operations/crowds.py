"""A kiosk's latency while visitors without a key keep a server of our own busy."""

import io
import multiprocessing
import socket
import time
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from statistics import median, quantiles
from types import SimpleNamespace

import PIL.Image

from artglance_server import limits
from benchmarks.operations.fixtures import Kiosk, frame, together
from tests.serving import Server

CALLERS, STALLED, SECONDS = 30, 8, 6


def _small_but_huge(kind):
    file = io.BytesIO()
    PIL.Image.new("RGB", (8400, 6100), "grey").save(file, kind, progressive=True)
    return file.getvalue()


def _stall(port, stack):
    """Send all but the end of the largest photo allowed."""
    link = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=30))
    head = (
        f"POST /recognize HTTP/1.1\r\nHost: bench\r\nContent-Length: {limits.PHOTO_BYTES}\r\n\r\n"
    )
    with suppress(ConnectionError):
        link.sendall(head.encode() + bytes(limits.PHOTO_BYTES - 100))


def _visit(port, photos, started, done, results):
    """In a process of its own, so that the crowd does not slow the kiosk's own client."""
    end = time.monotonic() + 120

    def call(number):
        statuses = Counter()
        with Kiosk(SimpleNamespace(port=port, admin_key=""), keyed=False) as phone:
            while not done.is_set() and time.monotonic() < end:
                status, _ = phone.ask(photos[(number + statuses.total()) % len(photos)])
                statuses[status] += 1
                started.set()
                time.sleep(0 if status == 200 else 1)  # as Retry-After asks
        return statuses

    with ExitStack() as stack:
        for _ in range(STALLED):
            _stall(port, stack)
        results.put(sum(together(*(partial(call, n) for n in range(CALLERS))), Counter()))


def _sample(kiosk, photos):
    times, statuses, end = [], Counter(), time.monotonic() + SECONDS
    while time.monotonic() < end or len(times) < 20:
        start = time.perf_counter()
        statuses[kiosk.ask(photos[len(times) % len(photos)])[0]] += 1
        times.append((time.perf_counter() - start) * 1000)
        time.sleep(0.02)
    return times, statuses


def crowd(bench):
    """A kiosk's p95 beside 30 callers without a key and 8 stalled uploads of 64 MB."""
    photos, context = [frame(seed) for seed in range(40)], multiprocessing.get_context("spawn")
    crowds = {
        "frames, half of them unknown": [frame(seed) for seed in range(90, 110)],
        "51-megapixel JPEG files": [_small_but_huge("JPEG")],
        "51-megapixel PNG files": [_small_but_huge("PNG")],
    }
    with Server(bench.catalogue(100), "--public") as server, Kiosk(server) as kiosk:
        _sample(kiosk, photos)  # until the maintenance process has started
        alone = median(_sample(kiosk, photos)[0])
        bench.report("p50 alone", f"{alone:.1f} ms")
        for name, sent in crowds.items():
            started, done, results = context.Event(), context.Event(), context.Queue()
            visitors = context.Process(
                target=_visit, args=(server.port, sent, started, done, results), daemon=True
            )
            visitors.start()
            assert started.wait(60)
            times, statuses = _sample(kiosk, photos)
            done.set()
            theirs = results.get(timeout=180)
            visitors.join()
            p95, refused = quantiles(times, n=20)[-1], len(times) - statuses[200]
            figure = (
                f"p95 {p95:.1f} ms, {p95 / alone:.1f}x; {refused} of {len(times)} refused; "
                f"visitors got {dict(theirs)}"
            )
            bench.report(name, figure, "10x, none refused", p95 <= 10 * alone and not refused)
