"""Generated paintings, frames and photos for the matching tests."""

from functools import cache

import cv2
import numpy as np

from artglance import Collection, Painting, Recognizer
from artglance.collection import Entry
from artglance.methods import get_method
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate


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


def named(collection, photo, **options):
    return [m.painting.id for m in Recognizer(collection).recognize(photo, **options).matches]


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
