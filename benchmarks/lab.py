"""The figures in docs/methods.md: `python -m benchmarks.lab PART`, on one thread.

Each part takes minutes, except `orb`.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from artglance import geometry
from artglance.features import descriptor
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import to_grey
from artglance_server.cli.output import print_table
from artglance_server.importing.labelled_photos import read_labels
from artglance_server.lab import Picture, evolution, fitness, scoring
from artglance_server.lab.baselines import Lineup
from artglance_server.lab.categories import Classifier
from artglance_server.lab.operators import Operator
from artglance_server.runtime.processes import single_threaded
from tests.conftest import DATA
from tests.serving import Server, artglance
from training import projection

OXFORD_KEYPOINTS = 1000


def grey(path):
    return to_grey(decode_image(path))


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def orb(options):
    """The preset over HTTP, beside the scorer's own version of the paper."""
    suite = [options.suites / "full.csv", options.suites / "real.csv"]
    score = [sys.executable, "-B", DATA / "gallery/score.py", *suite]
    with tempfile.TemporaryDirectory() as data:
        artglance("import", suite[0], "--data", data, "--method", "orb")
        with Server(data) as server:
            env = {**os.environ, "ARTGLANCE_KEY": server.admin_key}
            for target in (["--url", server.url], ["--baseline", "paper"]):
                print(*target, flush=True)
                subprocess.run([*score, *target], env=env, check=True)


def gallery(options):
    """The methods and the photos that `lab compare` would use on full.csv and real.csv."""
    rows = read_rows(options.suites / "full.csv")
    references = [Picture(row["id"], Path(row["image"]).read_bytes) for row in rows]
    evolved = Operator.load(options.operator) if options.operator.exists() else None
    lineup = Lineup(references, evolved=evolved)
    labels = read_labels(options.suites / "real.csv", set(lineup.owners))
    return lineup, scoring.labelled(labels[:: options.every])


def compare(options):
    lineup, photos = gallery(options)
    names = lineup.chosen(options.only)
    scores = [scoring.score(name, lineup.builders[name](), lineup.owners, photos) for name in names]
    print_table(scoring.HEADER, [score.cells() for score in scores])
    print("Not in this OpenCV:", *lineup.absent)


def oxford_pairs(folder):
    first, centres = grey(folder / "img1.jpg"), geometry.scaling(1, 1, 0.5, 0.5)
    for number in range(2, 7):
        homography = centres @ np.loadtxt(folder / f"H1to{number}p") @ np.linalg.inv(centres)
        other = grey(folder / f"img{number}.jpg")
        if pair := fitness.Pair.of(first, other, homography, OXFORD_KEYPOINTS):
            yield pair


def evolve(options):
    """Evolve on views of the distractors, then test on the Oxford sequences."""
    paths = sorted((DATA / "gallery/distractors").iterdir())
    training, held_back = evolution.split_pairs([Picture(p.name, p.read_bytes) for p in paths], 0)
    if options.operator.exists():
        best = Operator.load(options.operator)
    else:
        for last in islice(evolution.evolve(training, 0, np.inf), options.generations):
            print(last.number, f"{last.f_measure:.4f}", last.best, flush=True)
        best = last.best
        best.save(options.operator, {"seed": 0, "generations": last.number})
    folders = sorted((DATA / "oxford-affine").iterdir())
    sets = {folder.name: [*oxford_pairs(folder)] for folder in folders}
    sets["Oxford, all"] = [pair for pairs in sets.values() for pair in pairs]
    sets |= {"trained on": training, "held back": held_back}
    weightings = evolution.YARDSTICKS | {"evolved": best}
    rows = []
    for name, pairs in sets.items():
        measures = [fitness.mean_f_measure(pairs, each) for each in weightings.values()]
        gain = f"{measures[-1] / measures[0] - 1:+.1%}"
        rows.append([name, str(len(pairs)), *(f"{f:.3f}" for f in measures), gain])
    print_table(["", "pairs", *weightings, "evolved over plain"], rows)


def retrained(options):
    """The default beside the evolved operator, given a projection of its own."""
    lineup, real = gallery(options)
    strained = scoring.labelled(read_labels(options.suites / "strained.csv", set(lineup.owners)))

    def report(name):
        ranker = lineup.builders[name]()
        for suite, photos in (("real", real), ("strained", strained)):
            print(
                suite, *scoring.score(name, ranker, lineup.owners, photos).cells()[:4], flush=True
            )

    report("default")
    weights = options.operator.with_suffix(".arrays")
    if not weights.exists():
        weighted = partial(descriptor.histograms, weighting=Operator.load(options.operator))
        arguments = ["projection", str(DATA / "gallery/distractors"), "--out", str(weights)]
        with patch.object(descriptor, "histograms", weighted), patch("sys.argv", arguments):
            projection.main()
    descriptor.PROJECTION = weights
    descriptor._layers.cache_clear()
    report("evolved")


def caltech(options):
    """Train on 15 pictures a class, and test on the 8 others."""
    start = time.process_time()
    train, test = (sorted((DATA / "caltech101" / part).glob("*/*")) for part in ("train", "test"))
    classifier = Classifier([*map(grey, train)], [path.parent.name for path in train])
    guesses = classifier.predict([*map(grey, test)])
    right = sum(path.parent.name == guess for path, guess in zip(test, guesses, strict=True))
    print(f"Caltech 101: {right} of {len(test)} = {right / len(test):.1%} (published: 59.1%)")
    print(f"{time.process_time() - start:.0f} s of CPU time")
    print(f"Cross-validated on the training pictures: {classifier.validate().accuracy:.1%}")


def style(options):
    """Cross-validate `style` on the distractors that have one."""
    rows = [row for row in read_rows(DATA / "gallery/distractors.csv") if row["style"]]
    pictures = [grey(DATA / "gallery" / row["image"]) for row in rows]
    checked = Classifier(pictures, [row["style"] for row in rows]).validate()
    print(
        f"Style: {checked.accuracy:.1%} of {len(rows)} in {len(set(checked.labels))} styles; "
        f"chance {checked.chance:.1%}, always the commonest {checked.commonest:.1%}"
    )


PARTS = {part.__name__: part for part in (orb, compare, evolve, retrained, caltech, style)}


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--suites", type=Path, help="made by gallery/suites.py")
    parser.add_argument("--only", nargs="+", default=[], help="compare: these methods")
    parser.add_argument("--every", type=int, default=1, help="compare: every Nth photo")
    parser.add_argument("--generations", type=int, default=40)
    parser.add_argument(
        "--operator",
        type=Path,
        default=Path("operator.json"),
        help="evolve makes it; compare tries it",
    )
    options = parser.parse_args(arguments)
    if options.part in ("orb", "compare", "retrained") and not options.suites:
        parser.error(f"{options.part} needs --suites")
    return options


if __name__ == "__main__":
    single_threaded()
    chosen = parse()
    PARTS[chosen.part](chosen)
