"""Rate a reference from 0 to 5, by trying to recognize simulated photos of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from artglance.arrays import Image
from artglance.collection import Collection, Entry
from artglance.images import fit, resize, to_grey
from artglance.painting import Painting
from artglance.recognizer import Recognizer
from artglance.views import Conditions, simulate

BEST = 5
WEAK = 2
"""At this rating and under, visitors will often get no answer."""

# Hard on purpose: a simulated photo has the reference's own pixels, and a real one does not.
TRIALS = (
    ("from straight ahead", Conditions(yaw=15, roll=5, gamma=1.3, noise=5)),
    ("from across the room", Conditions(fill=0.2, yaw=20, noise=5)),
    ("from the side", Conditions(fill=0.6, yaw=62, pitch=10, noise=5)),
    ("by a moving camera", Conditions(fill=0.6, shake=0.035, noise=4)),
    ("in dim light", Conditions(fill=0.6, exposure=0.15, noise=7)),
    ("under glare", Conditions(fill=0.6, yaw=-25, glare=1.1, noise=4)),
    ("behind other visitors", Conditions(fill=0.6, hidden=0.45, roll=-8, noise=4)),
    ("from close up", Conditions(fill=3.2, shift=(0.15, -0.1), noise=4)),
    ("in dim light", Conditions(fill=0.5, yaw=-35, exposure=0.3, shake=0.015, noise=7)),
    ("under glare", Conditions(fill=0.45, pitch=25, glare=0.7, hidden=0.2, gamma=0.7, noise=6)),
)
PHOTO_SIZE = (480, 360)
SIDE = 800
"""No trial needs the picture larger."""

SMALL_SIDE = 200
FAINT = 2.5  # grey levels of mid-sized detail, below which a patch is as good as blank
NARROW = 4


@dataclass(frozen=True)
class Rating:
    score: int
    reasons: list[str]


def rate(picture: Image, method: str) -> Rating:
    """`picture` is the reference in RGB. The same picture always gets the same rating."""
    alone = Collection(method)
    entry = Entry(Painting("own"), {"own": alone.method.extract(picture)})
    recognizer = Recognizer(alone.updated([entry]).tidied())
    grey = to_grey(fit(picture, SIDE))
    missed = []
    for seed, (name, conditions) in enumerate(TRIALS):
        photo = simulate(grey, conditions, np.random.default_rng(seed), PHOTO_SIZE).photo
        if not recognizer.recognize(photo).matches:
            missed.append(name)
    score = BEST * (len(TRIALS) - len(missed)) // len(TRIALS)

    reasons = []
    height, width = picture.shape[:2]
    # The trials cannot see these two faults, as they are made from the same faulty picture.
    if max(height, width) < SMALL_SIDE:
        score = min(score, WEAK)
        reasons.append(f"Too small: {width}x{height} pixels. Use an image of 600 or more across.")
    if _inside_frame(grey) < 0.45:
        score = min(score, WEAK + 1)
        reasons.append("Mostly frame, mount or wall. Crop it to the painting.")
    if missed and _detailed_share(grey) < 0.3:
        reasons.append("Little detail. If the work has more, use a sharper, better lit image.")
    if missed and max(height, width) > NARROW * min(height, width):
        reasons.append("Very narrow. Add references of its parts.")
    if len(missed) == len(TRIALS):
        reasons.append("Not recognized in any simulated photo.")
    elif missed:
        reasons.append(f"Missed in simulated photos taken {', '.join(dict.fromkeys(missed))}.")
    return Rating(score, reasons)


def _detailed_share(grey: Image) -> float:
    """The share of the picture's patches that hold anything to match on."""
    small = resize(grey, 128, 128).astype(np.float32)
    detail = np.abs(cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 4))
    return float((detail.reshape(8, 16, 8, 16).mean(axis=(1, 3)) > FAINT).mean())


def _inside_frame(grey: Image) -> float:
    """The share of the picture within the innermost centred rectangle of straight edges."""
    small = cv2.GaussianBlur(resize(grey, 128, 128).astype(np.float32), (0, 0), 0.8)
    share = 1.0
    for lines in (small, small.T):
        steps = lines[46:82, 2:] - lines[46:82, :-2]
        straight = np.maximum((steps > 6).mean(axis=0), (steps < -6).mean(axis=0)) > 0.75
        near, far = (np.flatnonzero(side[:46]) for side in (straight, straight[::-1]))
        insets = [a + b + 2 for a in near for b in far if abs(a - b) <= 5]
        if not insets:
            return 1
        share *= 1 - max(insets) / 128
    return share
