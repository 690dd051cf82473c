"""Turn image files into upright pixels, and back."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from artglance.arrays import Image
from artglance.errors import ImageError, ImageTooLargeError

Source = bytes | str | Path | Image
"""An encoded image, the path of one, or its pixels."""

MIN_SIDE = 16
MAX_REFERENCE_PIXELS = 300_000_000
FORMATS = "JPEG, PNG, TIFF, WebP, AVIF, HEIC or JPEG 2000"

# Museum scans pass Pillow's own limit; open_image applies ours before any pixel is decoded.
PIL.Image.MAX_IMAGE_PIXELS = None


@contextmanager
def decoding() -> Iterator[None]:
    """Report whatever a decoder raises as an ImageError."""
    try:
        yield
    except PIL.UnidentifiedImageError:
        raise ImageError(f"This is not an image. Send {FORMATS}.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise ImageError(f"The image cannot be read ({error}). Send it again, whole.") from None


def check_size(width: int, height: int, max_pixels: int) -> None:
    if min(width, height) < MIN_SIDE:
        raise ImageError(
            f"The image is only {width}x{height} pixels. Send at least {MIN_SIDE} on each side."
        )
    if width * height > max_pixels:
        raise ImageTooLargeError(
            f"The image is {width}x{height} pixels. "
            f"Shrink it to at most {max_pixels / 1e6:g} megapixels."
        )


def open_image(source: bytes | Path, max_pixels: int) -> PIL.Image.Image:
    """Read the header alone, and refuse what is too small or too large."""
    if source == b"":
        raise ImageError(f"The image is empty. Send {FORMATS}.")
    with decoding():
        image = PIL.Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
    try:
        check_size(*image.size, max_pixels)
    except ImageError:
        image.close()
        raise
    return image


def decode_image(
    source: bytes | Path, max_side: int = 2048, max_pixels: int = MAX_REFERENCE_PIXELS
) -> Image:
    """Upright RGB pixels, at most `max_side` on the long side."""
    with open_image(source, max_pixels) as image, decoding():
        scale = min(1, max_side / max(image.size))
        image.draft("RGB", (round(image.width * scale) or 1, round(image.height * scale) or 1))
        PIL.ImageOps.exif_transpose(image, in_place=True)
        return fit(np.asarray(image.convert("RGB")), max_side)


def checked_pixels(pixels: Image, max_pixels: int = MAX_REFERENCE_PIXELS) -> Image:
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
        raise ImageError(
            f"The array is {pixels.dtype} {pixels.shape}. "
            "Pass uint8 pixels: (height, width, 3) for RGB or (height, width) for grey."
        )
    check_size(pixels.shape[1], pixels.shape[0], max_pixels)
    return pixels


def as_image(source: Source) -> Image:
    if isinstance(source, np.ndarray):
        return checked_pixels(source)
    return decode_image(source if isinstance(source, bytes) else Path(source))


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


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    file = io.BytesIO()
    PIL.Image.fromarray(image).save(file, "JPEG", quality=quality)
    return file.getvalue()
