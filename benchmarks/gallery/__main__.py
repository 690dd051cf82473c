"""Measure the matcher against its targets: python -m benchmarks.gallery WORK [PART]...

WORK is a scratch folder, where catalogues are made once. The 100,000 paintings of `huge` take about
15 minutes on two cores, 17 GB of disk and 19 GB of memory; `scale` stops at 10,000.
"""

import argparse
import sys
from pathlib import Path

from benchmarks import importing
from benchmarks.gallery import hard_cases, scale, targets
from benchmarks.gallery.catalogues import Work
from benchmarks.gallery.measuring import Run


def imports(run):
    folder = run.work.folder / "importing"
    folder.mkdir(exist_ok=True)
    importing.make_inputs(folder)
    importing.large(folder)
    importing.phone(folder)


PARTS = {
    "speed": targets.speed,
    "accuracy": targets.accuracy,
    "copies": hard_cases.copies,
    "objects": hard_cases.objects,
    "unmarked": hard_cases.unmarked,
    "close-ups": hard_cases.close_ups,
    "rooms": targets.rooms,
    "strangers": targets.strangers,
    "confidence": targets.confidence,
    "imports": imports,
    "scale": lambda run: scale.scale(run, ("half", "full", "large")),
    "huge": scale.scale,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--gallery", type=Path, default=importing.SHARED / "gallery")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(3), help="to simulate by")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    run = Run(Work(arguments.gallery.resolve(), arguments.work.resolve()), arguments.seeds)
    for part in arguments.parts or [name for name in PARTS if name != "scale"]:
        PARTS[part](run)
    sys.exit(f"Missed: {'; '.join(run.missed)}" if run.missed else 0)
