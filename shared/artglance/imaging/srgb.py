"""From whatever pixels a file holds to eight-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
import PIL.Image

_BAND = 256  # rows converted at a time, so that a large scan is never held twice


def flattened(image: PIL.Image.Image, shrink: int = 1) -> PIL.Image.Image:
    """Opaque eight-bit pixels in the file's own colour space, each the mean of `shrink` squared."""
    clear = "transparency" in image.info or image.mode[-1] in "Aa"
    if image.mode in ("L", "RGB", "CMYK") and not clear:
        return PIL.Image.Image.reduce(image, shrink) if shrink > 1 else image
    step = _BAND * shrink
    boxes = [(0, y, image.width, min(y + step, image.height)) for y in range(0, image.height, step)]
    grey = image.mode[0] in "1LIF" and image.mode != "LAB"
    white = 0.0
    if image.mode[0] in "IF":  # Pillow's own conversion would clip these at 255
        white = _white(max(np.nan_to_num(np.asarray(image.crop(box))).max() for box in boxes))
    size = -(-image.width // shrink), -(-image.height // shrink)
    flat = PIL.Image.new("L" if grey else "RGB", size, "white")
    for box in boxes:
        band, mask = image.crop(box), None
        if white:
            levels = np.nan_to_num(np.asarray(band, np.float32)) * np.float32(255 / white) + 0.5
            band = PIL.Image.fromarray(levels.clip(0, 255).astype(np.uint8))
        elif clear:
            band = band.convert("LA" if grey else "RGBA")
        else:
            band = band.convert(flat.mode)
        band = band.reduce(shrink)
        if band.mode != flat.mode:
            band, mask = band.convert(flat.mode), band.getchannel("A")
        flat.paste(band, (0, box[1] // shrink), mask)
    return flat


def _white(brightest: float) -> float:
    """Scanners put 12 or 14 bits in 16-bit files without saying so."""
    fitting = (level for level in (1, 255, 4095, 16383, 65535) if brightest <= level)
    return float(next(fitting, brightest))


def to_srgb(image: PIL.Image.Image, profile: object) -> PIL.Image.Image:
    """`image` is L, RGB or CMYK. A damaged or unfitting profile is ignored, as browsers do."""
    transform = _transform(profile, image.mode) if profile and isinstance(profile, bytes) else None
    if transform:
        converted: PIL.Image.Image = transform.apply(image)
        return converted
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> Any:
    """None where there is nothing to do."""
    try:
        from PIL import ImageCms  # some builds for Android have no LittleCMS

        source, target = (
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
        )
    except (ImportError, OSError):
        return None
    try:
        transform = ImageCms.buildTransform(source, target, mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode != "RGB":
        return transform
    # Most profiles are sRGB under some name, and applying one costs as much as decoding.
    probe = np.mgrid[0:256:51, 0:256:51, 0:256:51].T.reshape(1, -1, 3).astype(np.uint8)
    moved = np.asarray(transform.apply(PIL.Image.fromarray(probe)), np.int16) - probe
    return transform if np.abs(moved).mean() > 0.5 else None
