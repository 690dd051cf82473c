"""Measure the edge runtime: python -m benchmarks.edge SUITES WORK [CHECK...].

SUITES holds the gallery's full.csv, real.csv and large.csv. WORK keeps the imported catalogues
from run to run. With no CHECK, all are run.
"""

import argparse
import random
import shlex
import shutil
import statistics
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from artglance.formats.bundle import Bundle
from artglance.imaging.decode import decode_image
from artglance_edge import sync
from artglance_edge.capture import read_frames
from artglance_edge.download import RetryPolicy
from artglance_edge.errors import SyncError
from benchmarks.edge_workshop import Workshop, agreement, score, timed, watched
from tests.edge import fuzzing
from tests.edge.faults import Relay, killed_sync
from tests.edge.samples import COMMAND, jpeg
from tests.edge.walks import RATE, Wall, stroll

ROOT = Path(__file__).resolve().parents[1]
# The command, made to report its peak resident memory as it exits.
WEIGHED = (
    "import os, runpy; leave = os._exit;"
    "status = lambda: open('/proc/self/status').read();"
    "os._exit = lambda n: (print(status().split('VmHWM:')[1].split()[0], flush=True), leave(n));"
    "runpy.run_module('artglance_edge', run_name='__main__'); os._exit(0)"
)


def weigh(*arguments, env=None):
    return int(timed(sys.executable, "-c", WEIGHED, *arguments, env=env)[0][-1]) * 1024 / 1e6


class Bench(Workshop):
    """Each method is a check."""

    def prepare(self):
        self.bundle(473), self.bundle(1000)

    def offline(self):
        with self.served(473) as (server, _):
            for find in ("main", "all"):
                ours = self.answers(["unshare", "-rn", *COMMAND], self.photos, "--find", find)[0]
                theirs = [
                    server.recognize(Path(p["image"]).read_bytes(), find=find) for p in self.photos
                ]
                print(
                    f"No network, find={find}: {agreement(ours, theirs)} as the server; "
                    f"{score(ours, self.photos)}"
                )

    def minimal(self):
        if not self.options.minimal.exists():
            print("Minimal stack: skipped. Run .ci/edge-minimal first, or give --minimal.")
            return
        env = {"PYTHONPATH": f"{ROOT / 'shared'}:{ROOT / 'edge'}"}
        runs = [
            self.answers([python, *COMMAND[1:]], self.photos, env=env)
            for python in (sys.executable, self.options.minimal)
        ]
        times = [
            (statistics.median(sum(r["timings_ms"].values()) for r in replies), seconds)
            for replies, seconds in runs
        ]
        for name, (replies, _), (p50, seconds) in zip(
            ("Full", "Minimal"), runs, times, strict=True
        ):
            print(
                f"{name} stack: {score(replies, self.photos)}, "
                f"p50 {p50:.1f} ms, {seconds:.1f} s in all"
            )
        print(
            f"Minimal against full: p50 {times[1][0] / times[0][0]:.2f}x, "
            f"in all {times[1][1] / times[0][1]:.2f}x"
        )

    def arm(self):
        if not self.options.arm:
            print("aarch64: skipped. Give --arm.")
            return
        photos, python = self.photos[::7][:50], shlex.split(self.options.arm)
        machine = timed(*python, "-c", "import platform; print(platform.machine())")[0][0]
        ours, theirs = (self.answers(c, photos)[0] for c in ([*python, *COMMAND[1:]], COMMAND))
        print(f"{machine}: {agreement(ours, theirs)} as here; {score(ours, photos)}")

    def small(self):
        path, python = self.bundle(1000), sys.executable
        print(
            f"Bundle of 1,000: {path.stat().st_size / 1e6:.1f} KB a reference, vocabulary included"
        )
        photo = next(photo["image"] for photo in self.photos if photo["main"])
        commands = (
            [python, "-c", "import cv2, faiss"],
            [*COMMAND, "recognize", photo, "--bundle", path],
        )
        floor, ours = np.median(
            [[timed(*command)[1] for command in commands] for _ in range(11)], 0
        )
        print(
            f"Start to first answer: {ours:.2f} s, {ours / floor:.2f}x the imports' {floor:.2f} s"
        )

    def memory(self):
        for name, arguments in {
            "recognizing every photo": ["recognize", *(photo["image"] for photo in self.photos)],
            "recognizing one photo": ["recognize", self.photos[0]["image"]],
            "decoding and watching 720p video of an unknown work": [
                "watch",
                self.videos / "unknown-still-life.mp4",
            ],
            "the same of a known one, with the card": [
                "watch",
                self.videos / "e065.mp4",
                "--card",
                self.work / "card.png",
            ],
        }.items():
            peak = weigh(*arguments, "--bundle", self.bundle(1000))
            print(f"Peak resident with 1,000, {name}: {peak:.0f} MB")
        with self.served(1000) as (server, path):
            shutil.copy(self.bundle(1000), path)
            server.add("new", jpeg(1))
            # In tap mode the clip plays at its own speed, which leaves the sync time to finish.
            arguments = [
                "watch",
                self.videos / "unknown-still-life.mp4",
                "--tap",
                "--sync",
                server.url,
            ]
            peak = weigh(*arguments, "--bundle", path, env={"ARTGLANCE_KEY": server.admin_key})
            assert "new" in Bundle.open(path).collection.paintings
        print(f"Peak resident with 1,000, watching while a sync replaces the bundle: {peak:.0f} MB")

    def traffic(self):
        with self.served(1000) as (server, path):
            for name, change in {
                "everything": lambda: None,
                "nothing": lambda: None,
                "one new painting": lambda: server.add(
                    "new", Path(self.photos[0]["image"]).read_bytes()
                ),
                "one new title": lambda: server.client.patch(
                    "/paintings/new", json={"title": "New"}
                ),
            }.items():
                change()
                with Relay(server.port) as relay:
                    start = time.perf_counter()
                    sync(relay.url, path, key=server.admin_key)
                    seconds = time.perf_counter() - start
                print(f"Syncing {name}: {relay.moved:,} bytes of HTTP both ways, {seconds:.2f} s")

    def faults(self):
        rng, outcomes = random.Random(0), defaultdict(int)
        with self.served(473) as (server, path):
            key = server.admin_key
            sync(server.url, path, key=key)
            # From the first a delta leads on. The second is another catalogue's, so all is fetched.
            olds = [path.read_bytes(), self.bundle(1000).read_bytes()]
            server.add("new", jpeg(1))
            spans = []
            for old in olds * 2:
                path.write_bytes(old)
                spans.append(killed_sync(server.url, key, path, None))
            new = path.read_bytes()
            for at in range(140):
                path.write_bytes(old := olds[at % 2])
                if at < 100:
                    kind = "killed"
                    killed_sync(server.url, key, path, rng.uniform(0, spans[2 + at % 2]))
                else:
                    kind = rng.choice(["cut", "stall"])
                    fault = kind, rng.randrange(len(new) if at % 2 else 20_000)
                    with (
                        Relay(server.port, fault, *[(kind, 0)] * rng.randrange(2)) as relay,
                        suppress(SyncError),
                    ):
                        sync(relay.url, path, key=key, retry=RetryPolicy(0.3, 0, 0))
                Bundle.open(path)
                outcomes[kind, {old: "old", new: "new"}[path.read_bytes()]] += 1
                if rng.random() < 0.5:  # or the next run meets what this one left behind
                    sync(server.url, path, key=key)
                    assert path.read_bytes() == new
        print(
            "Every interrupted sync left the old bundle or the new:", dict(sorted(outcomes.items()))
        )

    def live(self):
        for clip in sorted(self.videos.iterdir()):
            events, _ = watched(self.bundle(473), read_frames(str(clip)))
            print(f"{clip.name}: {[(e.painting and e.painting.id, e.frame) for e in events]}")
        rng = np.random.default_rng(self.options.seed)
        hung = [self.catalogue[at] for at in rng.choice(len(self.catalogue), 20, replace=False)]
        wall = Wall([decode_image(Path(row["image"]), 640) for row in hung], rng)
        film = wall.film(stroll(wall.centres, 0.7, 0.7), rng, (1280, 720))
        events, costs = watched(
            self.bundle(473), ((f, at / RATE) for at, (f, _) in enumerate(film))
        )
        named = [event.painting.id for event in events if event.painting]
        print(
            f"Walk past 20: {len(named)} announced, each once and in order: "
            f"{named == [row['id'] for row in hung]}"
        )
        for kind, millis in costs.items():
            print(f"  {kind}: {len(millis)} frames, median {np.median(millis):.2f} ms")
        share = np.median(costs["tracked"]) / np.median(costs["recognized"])
        print(f"  A tracked frame costs {share:.2f} of a recognition")

    def fuzz(self):
        rounds = 5000
        refused = fuzzing.fuzz(rounds, self.options.seed)
        print(f"Fuzzing: no crash in {rounds:,} files, {refused:,} refused")


def main():
    checks = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("checks", nargs="*", help=", ".join(checks))
    parser.add_argument(
        "--minimal",
        type=Path,
        default=ROOT / ".venv/edge-minimal/bin/python",
        help="the Python without faiss",
    )
    parser.add_argument(
        "--arm", help="a command that runs an aarch64 Python with the edge installed"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.checks) - set(checks):
        parser.error(f"there is no check {unknown.pop()}")
    cv2.setNumThreads(1)
    bench = Bench(options)
    for check in options.checks or checks:
        getattr(bench, check)()


if __name__ == "__main__":
    main()
