"""Resample pixels, and drop their colour."""

import cv2

from artglance.arrays import Image


def halve(image: Image) -> Image:
    """Average each two by two pixels. An odd side is stretched to fit, so nothing shifts."""
    height, width = image.shape[:2]
    half: Image = cv2.resize(image, ((width + 1) // 2, (height + 1) // 2))
    return half


def resize(image: Image, width: int, height: int) -> Image:
    """Resample without aliasing. Halving first is several times quicker than one area resize."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = halve(image)
    if image.shape[:2] == (height, width):
        return image
    steep = max(image.shape[1] / width, image.shape[0] / height) > 1.5
    method = cv2.INTER_AREA if steep else cv2.INTER_LINEAR
    resized: Image = cv2.resize(image, (width, height), interpolation=method)
    return resized


def fit(image: Image, max_side: int) -> Image:
    """Shrink to at most `max_side` on the long side."""
    height, width = image.shape[:2]
    scale = min(1, max_side / max(height, width))
    return resize(image, max(1, round(width * scale)), max(1, round(height * scale)))


def to_grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
