"""Turn pixels into JPEG files."""

from __future__ import annotations

import io

import PIL.Image

from artglance.arrays import Image


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    file = io.BytesIO()
    PIL.Image.fromarray(image).save(file, "JPEG", quality=quality)
    return file.getvalue()
