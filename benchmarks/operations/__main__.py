"""Crash, soak, scale and fuzz a real server, on generated paintings."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.operations import crowds, durability, history, hostile, speed
from benchmarks.operations.fixtures import Bench

CHECKS = {
    "overhead": speed.overhead,
    "workers": speed.workers,
    "scale": speed.scale,
    "neighbours": speed.neighbours,
    "crowd": crowds.crowd,
    "undo": history.undo,
    "writes": history.writes,
    "kills": durability.kills,
    "soak": durability.soak,
    "replicas": durability.replicas,
    "bombs": hostile.bombs,
    "bundles": hostile.bundles,
    "schema": hostile.schema,
}


def main():
    summaries = "\n".join(
        f"  {name:12}{check.__doc__.splitlines()[0]}" for name, check in CHECKS.items()
    )
    parser = argparse.ArgumentParser(
        description=f"{__doc__}\n\n{summaries}", formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "checks", nargs="*", metavar="CHECK", help="default: all, in about 15 minutes"
    )
    parser.add_argument("--keep", type=Path, help="keep the generated catalogues here, for reuse")
    parser.add_argument("--soak-seconds", type=int, default=300)
    parser.add_argument("--quick", action="store_true", help="a few rounds, to see that checks run")
    parser.add_argument("--release", type=Path, help="a checkout for `writes` to compare with")
    args = parser.parse_args()
    if unknown := set(args.checks) - set(CHECKS):
        parser.error(f"there is no check called {min(unknown)}")
    met = True
    for name in args.checks or CHECKS:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(
                Path(folder), args.keep or Path(folder), args.soak_seconds, args.release, args.quick
            )
            CHECKS[name](bench)
            met &= bench.met
    sys.exit(not met)


if __name__ == "__main__":
    main()
