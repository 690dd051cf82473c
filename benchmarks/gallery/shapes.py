"""Objects in the round, and close-ups of large works."""

import csv
import subprocess
import sys

from artglance_server.cli.opening import open_store
from artglance_server.runtime.live_collection import load_collection
from benchmarks.edge_workshop import rows
from benchmarks.gallery.measuring import summary
from tests.serving import artglance

FIRST = {
    "sculpture-one": {"all": 105, "front": 65},
    "sculpture-walk": {"all": 121},
    "sculpture-half": {},
    "objects": {"all": 22},
    "close-ups": {"sixth": 78, "eighth": 67},
}
FIRST_INFERRED = {"sculpture-one": 43, "sculpture-walk": 76, "objects": 16}
KILOBYTES = {"sculpture-walk": 100, "close-ups": 160}


def shapes(run):
    cases = run.work.folder / "shape-cases"
    if not (cases / "rehung").exists():
        subprocess.run([sys.executable, "-B", run.work.gallery / "cases.py", cases], check=True)
    for name, targets in FIRST.items():
        catalogue = cases / name / "catalogue.csv"
        scores = _measure(run, name, catalogue, targets)
        if name in KILOBYTES:
            size, most = _largest_reference(catalogue.with_suffix(".data")), KILOBYTES[name]
            run.report(f"{name}, largest reference", f"{size:.0f} KB", f"{most} KB", size <= most)
        if name == "sculpture-walk":
            theirs = run.score_files("epipolar", catalogue, cases / name / "photos.csv")
            run.report("baseline epipolar", summary(theirs))
            ratio = theirs["all"]["p50_ms"] / scores["all"]["p50_ms"]
            run.report("p50, against epipolar", f"{ratio:.1f}x lower", "6x", ratio >= 6)
        if name in FIRST_INFERRED:
            least = {"all": FIRST_INFERRED[name]}
            _measure(run, f"{name}, shape inferred", _without_shape(catalogue), least)


def _measure(run, what, catalogue, targets):
    data = catalogue.with_suffix(".data")
    if not (data / "ready").exists():
        artglance("import", catalogue, "--data", data)
        (data / "ready").touch()
    with run.serving(data) as server:
        scores = run.score_files(server, catalogue, catalogue.with_name("photos.csv"))
    run.report(what, summary(scores), "wrong 0", not scores["all"]["wrong"])
    for group, least in targets.items():
        first = scores[group]["first"]
        run.report(f"{what}, first of {group}", first, least, first >= least)
    return scores


def _without_shape(catalogue):
    path = catalogue.with_name("inferred.csv")
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["id", "image", "title"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows(catalogue))
    return path


def _largest_reference(data):
    """In kilobytes, as a bundle holds it: with two bytes for each feature's word."""
    with open_store(data) as store:
        collection = load_collection(store)
    keys = (key for each in collection.paintings for key in collection.reference_keys(each))
    return max(len(r.to_bytes()) + 2 * len(r.codes) for r in map(collection.reference, keys)) / 1000
