"""The catalogues, servers and scoring that the checks in edge.py share."""

import csv
import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from artglance_edge import Glasses
from artglance_server.quality.ground_truth import Labelled
from tests.edge.samples import ids
from tests.serving import Server, artglance, environment


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def timed(*command, env=None):
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        env=environment(env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return done.stdout.splitlines(), time.perf_counter() - start


class Workshop:
    def __init__(self, options):
        self.options, self.work = options, options.work
        self.photos = rows(options.suites / "real.csv")
        self.catalogue = rows(options.suites / "full.csv")
        self.videos = Path(self.photos[0]["image"]).parents[1] / "videos"

    def bundle(self, count):
        """Of the first `count` paintings of large.csv, which starts with the gallery's 473."""
        path = self.work / f"{count}.bundle"
        if not path.exists():
            self.work.mkdir(parents=True, exist_ok=True)
            chosen, sheet = (
                rows(self.options.suites / "large.csv")[:count],
                path.with_suffix(".csv"),
            )
            with sheet.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, chosen[0])
                writer.writeheader()
                writer.writerows(chosen)
            artglance("import", sheet, "--data", path.with_suffix(""))
            artglance("bundle", path, "--data", path.with_suffix(""))
        return path

    @contextmanager
    def served(self, count):
        """A server on a copy of that catalogue, and where a device may keep its bundle."""
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            data = shutil.copytree(self.bundle(count).with_suffix(""), Path(folder, "data"))
            with Server(data) as server:
                yield server, Path(folder, "device.bundle")

    def answers(self, command, photos, *options, env=None):
        files = [photo["image"] for photo in photos]
        arguments = ["recognize", *files, "--bundle", self.bundle(473), "--json", *options]
        lines, seconds = timed(*command, *arguments, env=env)
        return [json.loads(line) for line in lines], seconds


def watched(bundle, frames):
    """The events, and the milliseconds that each kind of frame took."""
    events, costs = [], defaultdict(list)
    with Glasses(bundle) as glasses:
        for frame, at in frames:
            before, start = glasses.counts.copy(), time.perf_counter()
            event = glasses.see(frame, at)
            millis = 1000 * (time.perf_counter() - start)
            costs[next(iter(glasses.counts - before))].append(millis)
            events += [event] if event else []
    return events, costs


def agreement(ours, theirs):
    same = sum(ids(a) == ids(b) for a, b in zip(ours, theirs, strict=True))
    return f"{same} of {len(ours)} the same"


def score(replies, photos):
    first = wrong = 0
    for named, photo in zip(map(ids, replies), map(Labelled.from_row, photos), strict=True):
        first += photo.is_first(named)
        wrong += len(photo.wrong(named))
    return f"first {first} of {sum(bool(photo['main']) for photo in photos)}, wrong {wrong}"
