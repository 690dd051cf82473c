"""Scoring a server on one core, and printing each figure beside its target."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from artglance import Recognizer
from artglance_server.cli.opening import open_store
from artglance_server.runtime.live_collection import load_collection
from benchmarks.gallery.catalogues import Work
from tests.serving import Server, environment


@dataclass
class Run:
    work: Work
    seeds: list[int]
    missed: list[str] = field(default_factory=list)

    def report(self, what, figure, target=None, met=True):
        verdict = f"   (target: {target}{'' if met else '; MISSED'})" if target else ""
        print(f"{what}: {figure}{verdict}", flush=True)
        if not met:
            self.missed.append(what)

    @contextmanager
    def serving(self, data):
        """One worker on one core, with default settings."""
        core = str(max(os.sched_getaffinity(0)))
        start = time.perf_counter()
        with Server(
            data, env={"ARTGLANCE_CHORES": "true"}, prefix=("taskset", "-c", core)
        ) as server:
            server.ready_seconds = time.perf_counter() - start
            yield server

    def recognizer(self, data):
        with open_store(data) as store:
            return Recognizer(load_collection(store))

    def score(self, server, catalogue, suite="real", find="main", seed=0):
        files = self.work.suite(catalogue), self.work.suite(suite, seed)
        return self.score_files(server, *files, find=find)

    def score_files(self, server, *files, find="main"):
        """What the gallery's own scorer says, by group. `server` may name a baseline."""
        if isinstance(server, str):
            target, key = ["--baseline", server], {}
        else:
            target, key = ["--url", server.url], {"ARTGLANCE_KEY": server.admin_key}
        script = self.work.gallery / "score.py"
        command = [sys.executable, "-B", script, *files, *target, "--find", find, "--json"]
        return json.loads(subprocess.check_output(command, env=environment(key)))


def summary(scores):
    row = scores["all"]
    return (
        f"first {row['first']}/{row['known']}, found {row['found']}/{row['shown']}, "
        f"wrong {row['wrong']}, p50 {row['p50_ms']} ms, p95 {row['p95_ms']} ms"
    )
