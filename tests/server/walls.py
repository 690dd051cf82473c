"""Generated gallery walls: pictures, with labels beside them."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from artglance.imaging.encode import encode_jpeg
from artglance.imaging.resize import fit


def monochrome(seed, colour=(20, 45, 160), shape=(480, 400)):
    """One flat colour. The seed changes only a weave too faint for a camera."""
    weave = np.random.default_rng(seed).normal(0, 1.5, (*shape, 1))
    return np.clip(weave + colour, 0, 255).astype(np.uint8)


def label(*lines, size=14, ink="#222", card="#f4f2ec"):
    """A card with letters `size` pixels high."""
    font = ImageFont.load_default(4 * size)
    text = "\n".join(lines)
    _, _, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox(
        (0, 0), text, font, spacing=2 * size
    )
    picture = Image.new("RGB", (width + 8 * size, height + 8 * size), card)
    ImageDraw.Draw(picture).text((4 * size, 4 * size), text, ink, font, spacing=2 * size)
    return np.asarray(picture.reduce(4))


def wall(*hung, size=(1280, 720), turn=0.0, seed=0):
    """A dim, noisy photo of (picture, left, top) triples. `turn` of 0.2 is about 40 degrees."""
    width, height = size
    photo = np.full((height, width, 3), (214, 208, 196), np.uint8)
    for picture, left, top in hung:
        photo[top : top + len(picture), left : left + picture.shape[1]] = picture
    frontal = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])
    aslant = np.float32([[turn / 2, 0], [1 - turn, turn], [1 - turn, 1 - turn / 2], [turn / 2, 1]])
    view = cv2.getPerspectiveTransform(frontal * np.float32(size), aslant * np.float32(size))
    photo = cv2.warpPerspective(photo, view, size, borderMode=cv2.BORDER_REPLICATE)
    noise = 2 * np.random.default_rng(seed).standard_normal(photo.shape, np.float32)
    return np.clip(photo * np.float32(0.75) + noise, 0, 255).astype(np.uint8)


def beside(picture, *lines, **view):
    """A JPEG of a picture in the middle of a wall, with its label at the lower right."""
    picture = fit(picture, 440)
    left = 640 - picture.shape[1] // 2
    hung = [(picture, left, 360 - len(picture) // 2)]
    if lines:
        hung.append((label(*lines), left + picture.shape[1] + 50, 430))
    return encode_jpeg(wall(*hung, **view))
