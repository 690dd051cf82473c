"""Turn pixels into JPEG files."""

import io
from collections.abc import Iterable

import PIL.Image

from artglance.arrays import Image


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    file = io.BytesIO()
    PIL.Image.fromarray(image).save(file, "JPEG", quality=quality)
    return file.getvalue()


def jpeg_within(budget: int, choices: Iterable[tuple[Image, int]]) -> bytes:
    """The first image and quality whose JPEG has at most `budget` bytes, or else the last."""
    for image, quality in choices:
        if len(jpeg := encode_jpeg(image, quality)) <= budget:
            break
    return jpeg
