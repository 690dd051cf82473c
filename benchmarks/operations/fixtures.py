"""Catalogues, clients and reporting for the checks."""

import json
import socket
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.runtime.live_collection import load_collection
from artglance_server.runtime.processes import single_threaded
from artglance_server.settings import Settings
from artglance_server.store import Store


@cache
def frame(seed):
    """A kiosk's 1280x720 view of the painting `p{seed}`."""
    rng = np.random.default_rng(seed)
    return encode_jpeg(
        simulate(paint(seed), CameraConditions.random(rng, 0.2), rng, (1280, 720)).photo
    )


def _prepare(seed):
    return prepare_pixels(paint(seed, 480), "default")


@dataclass
class Bench:
    scratch: Path
    kept: Path
    soak_seconds: int
    release: Path | None = None
    quick: bool = False
    met: bool = True

    def report(self, what, figure, target="", met=True):
        self.met &= bool(met)
        verdict = f"   (target: {target}{'' if met else '; MISSED'})" if target else ""
        print(f"  {what}: {figure}{verdict}", flush=True)

    def catalogue(self, size):
        """The data folder of the paintings p0, p1 and so on, and no others."""
        folder = self.kept / f"catalogue-{size}"
        with Store.open(Settings(data=folder)) as store:
            wanted = {f"p{seed}": seed for seed in range(size)}
            held = {record.id for record in store.records()}
            with store.write() as writer:
                for painting_id in held - wanted.keys():
                    writer.remove(painting_id)
            seeds = [seed for painting_id, seed in wanted.items() if painting_id not in held]
            with ProcessPoolExecutor(None, get_context("spawn"), single_threaded) as pool:
                for start in range(0, len(seeds), 500):
                    batch = seeds[start : start + 500]
                    with store.write() as writer:
                        for seed, prepared in zip(batch, pool.map(_prepare, batch), strict=True):
                            writer.add(f"p{seed}", {"title": f"Study {seed}"}, [prepared])
            load_collection(store)
        return folder


class Kiosk:
    """The least that speaks HTTP, so that what is measured is the server."""

    def __init__(self, server, *, keyed=True):
        self._socket = socket.create_connection(("127.0.0.1", server.port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb")
        key = f"Authorization: Bearer {server.admin_key}\r\n" * keyed
        self._head = (
            f"POST /recognize HTTP/1.1\r\nHost: bench\r\n{key}"
            "Content-Type: multipart/form-data; boundary=0b5e55ed0b5e55ed\r\n"
        ).encode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._reader.close()
        self._socket.close()

    def ask(self, photo):
        """The status, and the ids that were named."""
        part = b'Content-Disposition: form-data; name="image"; filename="p.jpg"'
        part += b"\r\nContent-Type: image/jpeg"
        body = b"--0b5e55ed0b5e55ed\r\n%b\r\n\r\n%b\r\n--0b5e55ed0b5e55ed--\r\n" % (part, photo)
        self._socket.sendall(b"%bContent-Length: %d\r\n\r\n%b" % (self._head, len(body), body))
        status, length = int(self._reader.readline().split()[1]), 0
        while (line := self._reader.readline()).strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line[15:])
        self.reply = json.loads(self._reader.read(length))
        return status, [match["painting"]["id"] for match in self.reply.get("matches", [])]


def together(*tasks):
    """Run each in a thread of its own, and return their results."""
    with ThreadPoolExecutor(len(tasks)) as pool:
        return [future.result() for future in [pool.submit(task) for task in tasks]]


def milliseconds(function, *args):
    start = time.perf_counter()
    function(*args)
    return (time.perf_counter() - start) * 1000


def family(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]
