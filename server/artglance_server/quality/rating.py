"""Rate a reference from 0 to 5, by trying to recognize simulated photos of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.collection import Collection, Entry
from artglance.features.frame_crop import work_within
from artglance.imaging.resize import fit, resize, to_grey
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.simulation.photos import CameraConditions, simulate
from artglance_server.shapes import USUAL, Indexing, Shape

BEST = 5
WEAK = 2
"""At this rating and under, photos taken in poor conditions will often get no answer."""

TRIALS = (
    ("from straight ahead", CameraConditions(fill=0.6, yaw=15, roll=5, gamma=1.3, noise=5)),
    ("from across the room", CameraConditions(fill=0.15, yaw=20, noise=5)),
    ("from the side", CameraConditions(fill=0.4, yaw=66, pitch=10, noise=5)),
    ("with a moving camera", CameraConditions(fill=0.5, shake=0.028, noise=4)),
    ("in dim light", CameraConditions(fill=0.5, exposure=0.13, noise=7)),
    ("under glare", CameraConditions(fill=0.5, yaw=-25, glare=1.8, noise=4)),
    ("behind other visitors", CameraConditions(fill=0.5, hidden=0.55, roll=-8, noise=4)),
    ("behind other visitors", CameraConditions(fill=0.4, hidden=0.4, pitch=20, glare=0.7, noise=4)),
    ("from close up", CameraConditions(fill=4, shift=(0.15, -0.1), noise=4)),
    ("from close up", CameraConditions(fill=4, shift=(-0.4, 0.4), noise=4)),
)
# A tilted picture of an object is not its side, so these turn it only a little. Its other sides
# need other views, which are counted instead.
ROUND_TRIALS = (
    ("from straight ahead", CameraConditions(fill=0.8, yaw=15, roll=5, gamma=1.3, noise=5)),
    ("from a few steps back", CameraConditions(fill=0.5, yaw=-10, noise=5)),
    ("from below", CameraConditions(fill=0.8, yaw=20, pitch=25, noise=4)),
    ("with a moving camera", CameraConditions(fill=0.8, shake=0.008, noise=4)),
    ("in dim light", CameraConditions(fill=0.8, exposure=0.35, noise=5)),
)
FEW_VIEWS = 4  # under this, some side of an object is in none of them
# A simulated photo has the reference's own pixels, so even the faintest detail would match. In a
# real one, varnish and glazing add a reflection of the room, which drowns out dark and faint parts.
REFLECTION = 0.08  # its mean, as a share of white: what the two faces of a pane of glass give back
PHOTO_SIZE = {"flat": (480, 360), "round": (800, 600)}
SIDE = 800
"""No trial needs the picture larger."""

SMALL_SIDE = 200
FAINT = 2.5  # grey levels of mid-sized detail, below which a patch is as good as blank
NARROW = 4


@dataclass(frozen=True)
class Rating:
    score: int
    reasons: list[str]


def rate(picture: Image, method: str, indexing: Indexing = USUAL, views: int = 1) -> Rating:
    """`picture` is the reference in RGB, and one of so many `views` of its work.

    The same picture always gets the same rating.
    """
    is_round = indexing.shape == "round"
    trials = ROUND_TRIALS if is_round else TRIALS
    alone = Collection(method)
    entry = Entry(Painting("own"), {"own": indexing.extract(alone.method, picture)})
    recognizer = Recognizer(alone.updated([entry]).maintained())
    grey = to_grey(fit(picture, SIDE))
    missed = []
    for seed, (name, conditions) in enumerate(trials):
        photo = _photograph(grey, conditions, np.random.default_rng(seed), indexing.shape)
        if not recognizer.recognize(photo).matches:
            missed.append(name)
    score = BEST * (len(trials) - len(missed)) // len(trials)

    reasons = []
    height, width = picture.shape[:2]
    # The trials cannot see these two faults, as they are made from the same faulty picture.
    if max(height, width) < SMALL_SIDE:
        score = min(score, (WEAK + 1) * max(height, width) // SMALL_SIDE)
        reasons.append(f"Too small: {width}x{height} pixels. Use an image of 600 or more across.")
    left, top, right, bottom = work_within(grey)
    if is_round and views < FEW_VIEWS:
        score = min(score, WEAK + 1 + (views > 1))
        reasons.append("It is known from too few sides. Add a video of a walk around it.")
    if not is_round and (right - left) * (bottom - top) < 0.45 * grey.size:
        score = min(score, BEST - 1)
        reasons.append("Mostly frame, mount or wall. Crop it to the painting.")
    if missed and _detailed_share(grey) < 0.3:
        reasons.append("Little detail. If the work has more, use a sharper, better lit image.")
    if missed and not is_round and max(height, width) > NARROW * min(height, width):
        reasons.append("Very narrow. Add references of its parts.")
    if len(missed) == len(trials):
        reasons.append("Not recognized in any simulated photo.")
    elif missed:
        reasons.append(f"Missed in hard simulated photos taken {', '.join(dict.fromkeys(missed))}.")
    return Rating(score, reasons)


def _room(rng: np.random.Generator) -> Array:
    """(128, 128) patchy light with a mean of about 1."""
    octaves = [rng.standard_normal((cells, cells), np.float32) for cells in (8, 16, 32, 64)]
    patches = sum(cv2.resize(each, (128, 128), interpolation=cv2.INTER_CUBIC) for each in octaves)
    light: Array = np.maximum(0, 1 + patches / 3)
    return light


def _photograph(
    grey: Image, conditions: CameraConditions, rng: np.random.Generator, shape: Shape
) -> Image:
    light = (grey / np.float32(255)) ** 2 + REFLECTION * cv2.resize(_room(rng), grey.shape[::-1])
    glazed = (255 * np.sqrt(light / (1 + REFLECTION))).clip(0, 255).astype(np.uint8)
    wall = (100 + 40 * _room(rng)).clip(0, 255).astype(np.uint8)
    return simulate(glazed, conditions, rng, PHOTO_SIZE[shape], wall).photo


def _detailed_share(grey: Image) -> float:
    """The share of the picture's patches, its edges aside, that hold anything to match on."""
    small = resize(grey, 128, 128).astype(np.float32)
    detail = np.abs(cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 4))
    return float((detail.reshape(8, 16, 8, 16).mean(axis=(1, 3))[1:-1, 1:-1] > FAINT).mean())
