"""Turn image files into upright pixels."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image

from artglance.arrays import Image
from artglance.errors import ImageError, ImageTooLargeError
from artglance.imaging import srgb
from artglance.imaging.resize import fit

Source = bytes | str | Path | Image | PIL.Image.Image
"""An encoded image, the path of one, its pixels, or a Pillow image."""

MIN_SIDE = 16
MAX_REFERENCE_PIXELS = 300_000_000
FORMATS = "JPEG, PNG, TIFF, WebP, AVIF, HEIC or JPEG 2000"

_ORIENTATION, _SUBFILE_TYPE, _WIDTH, _HEIGHT = 274, 254, 256, 257
_JPEG_END = b"\xff\xd9"
_DECODER_FAULTS = (
    *(OSError, ValueError, SyntaxError, EOFError, RuntimeError),
    *(LookupError, TypeError, ArithmeticError, struct.error),
)
# A 4,000 px JPEG decodes to 2,000 px in a third of the time that it takes to reach 2,048.
_NEAR_ENOUGH = 0.9


@contextmanager
def decoding() -> Iterator[None]:
    """Report whatever a decoder raises as an ImageError."""
    try:
        yield
    except PIL.UnidentifiedImageError:
        raise ImageError(f"This is not an image, or it is cut short. Send {FORMATS}.") from None
    except PIL.Image.DecompressionBombError:
        raise ImageTooLargeError(
            "The image has more pixels than Pillow allows in this program. "
            "Shrink it, or call artglance.process.tune_process() first."
        ) from None
    except _DECODER_FAULTS as error:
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


@cache
def _rarer_formats() -> tuple[str, ...]:
    """Only those we promise: Pillow knows dozens more, and runs Ghostscript for one."""
    PIL.Image.init()
    with suppress(ImportError):  # only the server has it
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    names = ("TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000", "BMP", "GIF")
    return tuple(name for name in names if name in PIL.Image.OPEN)


def open_image(source: bytes | Path, max_pixels: int) -> PIL.Image.Image:
    """Read the header alone, and refuse what is too small or too large."""
    if source == b"":
        raise ImageError(f"The image is empty. Send {FORMATS}.")
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    with decoding():
        try:
            image = PIL.Image.open(file, formats=("JPEG", "PNG"))
        except PIL.UnidentifiedImageError:
            image = PIL.Image.open(file, formats=_rarer_formats())
    try:
        if image.format == "TIFF":
            _skip_preview(image)
            _ignore_xmp_turn(image)
        check_size(*image.size, max_pixels)
    except ImageError:
        image.close()
        raise
    return image


def _skip_preview(tiff: PIL.Image.Image) -> None:
    """Some scanners put a thumbnail on the first page."""
    with decoding(), suppress(EOFError):
        if tiff.getexif().get(_SUBFILE_TYPE, 0) & 1 and getattr(tiff, "is_animated", False):
            tiff.seek(1)


def _ignore_xmp_turn(tiff: Any) -> None:
    """Pillow turns a TIFF as it loads it, and has swapped its sides for that on opening it."""
    with decoding():
        if _ORIENTATION not in tiff.tag_v2 and tiff.getexif().pop(_ORIENTATION, None):
            tiff._size = tiff.tag_v2[_WIDTH], tiff.tag_v2[_HEIGHT]


def orientation(image: PIL.Image.Image) -> int:
    """The EXIF turn still to be made, from 1 to 8. Damaged EXIF data asks for none.

    Editors leave the turn in XMP after they have made it. `getexif` would fall back on that.
    """
    if "exif" in image.info and image.format != "TIFF":  # Pillow turns a TIFF as it loads it
        with suppress(*_DECODER_FAULTS):
            exif = PIL.Image.Exif()
            exif.load(image.info["exif"])
            turn = exif.get(_ORIENTATION)
            return int(turn) if turn and turn in range(9) else 1
    return 1


def upright(pixels: Image, turn: int) -> Image:
    if turn == 1:
        return pixels
    pixels = cv2.transpose(pixels) if turn >= 5 else pixels
    axis = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(turn)
    turned: Image = pixels if axis is None else cv2.flip(pixels, axis)
    return turned


def _halvings(image: PIL.Image.Image, max_side: int) -> int:
    """How many times the decoder itself can halve the image."""
    wanted = int(max(image.size) / (_NEAR_ENOUGH * max_side)).bit_length() - 1
    wanted = max(0, min(wanted, 3, min(image.size).bit_length() - 1))
    if image.format == "JPEG2000":
        # Pillow rounds the halved size and OpenJPEG rounds it up; they have to agree.
        while any(0 < side % 2**wanted < 2**wanted / 2 for side in image.size):
            wanted -= 1
    return wanted if image.format in ("JPEG", "MPO", "JPEG2000") else 0


def decoding_bytes(source: bytes | Path, max_side: int, max_pixels: int) -> int:
    """About the most memory that `decode_image` will take, judged from the header."""
    with open_image(source, max_pixels) as image:
        pixels: int = image.width * image.height
        kept = pixels >> 2 * _halvings(image, max_side)
        if image.format in ("JPEG", "MPO"):
            return 10 * kept + (8 * pixels if image.info.get("progressive") else 0)
        if image.format in ("TIFF", "PNG"):
            stored = len(source) if isinstance(source, bytes) else source.stat().st_size
            return 5 * pixels + (stored if image.format == "TIFF" else 0)
        return 20 * kept


def decode_image(
    source: bytes | Path | PIL.Image.Image,
    max_side: int = 2048,
    max_pixels: int = MAX_REFERENCE_PIXELS,
    *,
    true_colour: bool = True,
) -> Image:
    """Upright sRGB pixels, at most `max_side` on the long side; of several pages, the first.

    Without `true_colour` the colour profile is ignored, which is quicker.
    """
    with decoding(), _loaded(source, max_side, max_pixels) as image:
        shrink = max(1, int(max(image.size) / (_NEAR_ENOUGH * max_side)))
        profile = image.info.get("icc_profile") if true_colour else None
        flat = srgb.to_srgb(srgb.flattened(image, shrink), profile)
        pixels, turn = np.asarray(flat), orientation(image)
    return upright(fit(pixels, max_side), turn)


@contextmanager
def _loaded(
    source: bytes | Path | PIL.Image.Image, max_side: int, max_pixels: int
) -> Iterator[PIL.Image.Image]:
    if isinstance(source, PIL.Image.Image):  # the caller's, so it is neither reduced nor closed
        check_size(*source.size, max_pixels)
        source.load()
        yield source
        return
    with open_image(source, max_pixels) as image:
        halvings = _halvings(image, max_side)
        if image.format == "JPEG2000":
            setattr(image, "reduce", halvings)  # noqa: B010  a setting here, a method elsewhere
        elif halvings:
            image.draft(None, (image.width >> halvings, image.height >> halvings))
        try:
            image.load()
        except OSError:
            if image.format == "JPEG" and (mended := _with_end_marker(source)):
                source = mended
            elif image.format == "JPEG2000" and halvings:
                max_side *= 2  # it may hold fewer resolutions than were asked for
            else:
                raise
        else:
            yield image
            return
    with _loaded(source, max_side, max_pixels) as image:
        yield image


def _with_end_marker(source: bytes | Path) -> bytes | None:
    """The whole JPEG, if it lacks nothing else: then no bytes put before the marker can show."""
    data = source if isinstance(source, bytes) else source.read_bytes()
    if data.endswith(_JPEG_END):
        return None
    data, checksums = data.removesuffix(_JPEG_END[:1]), set()
    for filler in (b"", bytes(range(1, 255))):
        with PIL.Image.open(io.BytesIO(data + filler + _JPEG_END), formats=["JPEG"]) as image:
            checksums.add(zlib.crc32(image.tobytes()))
    return data + _JPEG_END if len(checksums) == 1 else None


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
    return decode_image(Path(source) if isinstance(source, str) else source)
