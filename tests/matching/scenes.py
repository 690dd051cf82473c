"""Generated paintings, frames and photos for the matching tests."""

from functools import cache

import cv2
import numpy as np

from artglance import Collection, Options, Painting, Recognizer
from artglance.collection import Entry
from artglance.formats import container
from artglance.formats.collection import to_arrays
from artglance.methods import get_method
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate

WALL = np.full((600, 800, 3), 170, np.uint8)
TRUSTING = Options(
    max_displaced=np.inf, max_altered=np.inf, max_replaced=np.inf, max_recolouring=np.inf
)
"""Nothing that the photo shows counts against a match."""
NO_PASSES = Options(
    **dict.fromkeys(["first_pass", "first_pass_all", "whole_pass", "tall_pass"], (32, 0)),
    **dict.fromkeys(["last_pass", "last_pass_all"], (32, 0)),
    dense_quads=0,
    straightened_quads=0,
    straightened_quads_all=0,
    global_distance=0,
)
"""Every way of finding a candidate is off, so that a test can turn on just one."""


@cache
def picture(seed):
    return paint(seed)


@cache
def reference(seed):
    return get_method().extract(picture(seed))


def entry(seed, **fields):
    return Entry(Painting(f"p{seed}", **fields), {f"r{seed}": reference(seed)})


@cache
def gallery(size=24):
    """Paintings p0, p1, ..., the even ones in room A and the odd ones in room B."""
    return Collection().updated(entry(s, room="AB"[s % 2]) for s in range(size)).maintained()


def view(image, seed=0, size=(800, 600), wall=None, **conditions):
    return simulate(image, CameraConditions(**conditions), np.random.default_rng(seed), size, wall)


def named(collection, photo, options=None, **question):
    result = Recognizer(collection, options).recognize(photo, **question)
    return [match.painting.id for match in result.matches]


def suggested(result):
    return {(s.painting.id, s.reason) for s in result.suggestions}


def as_bytes(collection):
    meta, arrays = to_arrays(collection)
    return container.pack("test", 1, meta | {"revision": 0}, arrays)


def framed(image, style):
    """In a mat, a carved frame or an oval one, on a papered wall. The same for every image."""
    rng = np.random.default_rng(7)

    def pattern(cell, base, spread):
        noise = cv2.resize(rng.normal(0, spread, (520 // cell, 640 // cell, 1)), (640, 520))
        return (noise[..., None] + base).clip(0, 255).astype(np.uint8)

    out = pattern(10, (150, 160, 150), 14)
    out[30:-30, 30:-30] = pattern(6, (170, 130, 50), 45)[30:-30, 30:-30]
    inset = 95
    if style == "mat":
        out[48:-48, 48:-48], inset = 235, 140
    hole = out[inset:-inset, inset:-inset]
    inside = np.ones(hole.shape[:2], np.uint8)
    if style == "oval":
        size = inside.shape[::-1]
        inside = cv2.ellipse(0 * inside, ((size[0] / 2, size[1] / 2), size, 0), 1, -1)
    hole[inside > 0] = cv2.resize(image, inside.shape[::-1], interpolation=cv2.INTER_AREA)[
        inside > 0
    ]
    return out
