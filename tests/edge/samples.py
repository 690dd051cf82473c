"""Generated paintings, and the means of running the edge on them."""

import json
import subprocess
import sys
from functools import cache

import numpy as np

from artglance.collection import Collection, Entry
from artglance.formats.bundle import Bundle, make_thumbnail
from artglance.imaging.encode import encode_jpeg
from artglance.methods import get_method
from artglance.painting import Painting
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate
from tests.serving import environment

COMMAND = [sys.executable, "-m", "artglance_edge"]


@cache
def picture(seed):
    return paint(seed, 480)


def jpeg(seed):
    return encode_jpeg(picture(seed))


@cache
def photo(seed):
    rng, wall = np.random.default_rng(seed), np.full((2, 2, 3), 160, np.uint8)
    return simulate(picture(seed), CameraConditions(yaw=10), rng, wall=wall).photo


@cache
def _reference(seed, method):
    return get_method(method).extract(picture(seed))


def bundle_of(seeds, method="default", **fields):
    """The painting of seed 3 has the id p3. A keyword such as p3={...} gives it fields."""
    entries, thumbnails = [], {}
    for seed in seeds:
        name, key = f"p{seed}", f"key{seed}"
        values = {"title": f"Title {seed}", "picture": key, **fields.get(name, {})}
        entries.append(Entry(Painting(name, **values), {key: _reference(seed, method)}))
        thumbnails[key] = make_thumbnail(picture(seed))
    return Bundle(Collection(method).updated(entries).maintained(), thumbnails, "1-cursor")


def edge(*args, env=None, **options):
    """Run `artglance-edge` and return the finished process. It must not crash."""
    command = [*COMMAND, *map(str, args)]
    done = subprocess.run(
        command, env=environment(env), capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def ids(reply):
    return [match["painting"]["id"] for match in reply["matches"]]
