"""The benchmark's suites and catalogues, made once in a work folder."""

import csv
import hashlib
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
from benchmarks.edge_workshop import rows
from tests.serving import artglance

SIZES = {"half": 228, "full": 473, "large": 10_000, "huge": 100_000}


def _generated(seed):
    return prepare_pixels(paint(seed, 360), "default")


def _write(path, table):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)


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
            self._run("suites.py", folder, *options)
        return path

    def further_strains(self, part):
        """As the suite `strained`, but of the next 50 photos (part 1) or the 50 after (part 2)."""
        folder = self.folder / f"further-{part}"
        if not (folder / "strained.csv").exists():
            folder.mkdir(exist_ok=True)
            plain = [row for row in rows(self.suite("real")) if row["plain"] == "1"]
            _write(folder / "photos.csv", sorted(plain, key=lambda row: row["image"])[50 * part :])
            self._run("suites.py", folder, "--photos", folder / "photos.csv")
        return folder / "strained.csv"

    def case(self, name, sheet, seed=0):
        """A hard case's `catalogue` or `photos`, or its catalogue `unmarked` by any shapes."""
        folder = self.folder / f"cases-{seed}"
        if not (folder / "rehung/photos.csv").exists():  # the last to be written
            self._run("cases.py", folder, "--seed", str(seed))
        path = folder / name / f"{sheet}.csv"
        if sheet == "unmarked":
            marked = rows(path.with_stem("catalogue"))
            _write(path, [{key: row[key] for key in row if key != "shape"} for row in marked])
        return path

    def _run(self, script, *arguments):
        command = [sys.executable, "-B", self.gallery / script, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def imported(self, sheet):
        """The data folder of any catalogue. Equal sheets share one."""
        data = self.folder / f"data-{hashlib.sha256(sheet.read_bytes()).hexdigest()[:12]}"
        if not (data / "ready").exists():
            artglance("import", sheet, "--data", data)
            (data / "ready").touch()
        return data

    def data(self, name):
        """The data folder of a catalogue. `huge` is `large` among generated paintings."""
        if name != "huge":
            return self.imported(self.suite(name))
        data = self.folder / name
        if not (data / "ready").exists():
            self._grow(data)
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
