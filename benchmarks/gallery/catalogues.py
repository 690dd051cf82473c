"""The benchmark's suites and catalogues, made once in a work folder."""

import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from artglance.simulation.paintings import paint
from artglance_server.catalogue.ingest import prepare_pixels
from artglance_server.runtime.live_collection import load_collection
from artglance_server.runtime.processes import single_threaded
from artglance_server.settings import Settings
from artglance_server.store import Store
from tests.serving import artglance

SIZES = {"half": 228, "full": 473, "large": 10_000, "huge": 100_000}


def _generated(seed):
    return prepare_pixels(paint(seed, 360), "default")


@dataclass(frozen=True)
class Work:
    gallery: Path
    folder: Path

    def suite(self, name, seed=0):
        """The CSV file of a catalogue or of a suite of photos."""
        folder = self.folder / f"suites-{seed}"
        path = folder / f"{'large' if name == 'huge' else name}.csv"
        if not path.exists():
            options = ["--seed", str(seed), *(["--large"] if path.stem == "large" else [])]
            script = self.gallery / "suites.py"
            subprocess.run([sys.executable, "-B", script, folder, *options], check=True)
        return path

    def data(self, name):
        """The data folder of a catalogue. `huge` is `large` among generated paintings."""
        data = self.folder / name
        if not (data / "ready").exists():
            if name == "huge":
                self._grow(data)
            else:
                artglance("import", self.suite(name), "--data", data)
            (data / "ready").touch()
        return data

    def _grow(self, data):
        if not data.exists():
            shutil.copytree(self.data("large"), data, ignore=shutil.ignore_patterns("ready"))
        with Store.open(Settings(data=data)) as store:
            with ProcessPoolExecutor(None, get_context("spawn"), single_threaded) as pool:
                for first in range(len(store.records()), SIZES["huge"], 500):
                    seeds = range(first, min(first + 500, SIZES["huge"]))
                    prepared = list(pool.map(_generated, seeds, chunksize=25))
                    with store.write() as writer:
                        for seed, reference in zip(seeds, prepared, strict=True):
                            writer.add(f"generated-{seed}", {}, [reference])
            load_collection(store)
