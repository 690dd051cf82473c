"""Turning an image into a reference. Pure and picklable, so that any process can do it."""

import hashlib
from pathlib import Path

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.errors import ImageError
from artglance.features.shape import looks_round
from artglance.formats.bundle import make_thumbnail
from artglance.imaging.decode import MIN_SIDE, decode_image
from artglance.imaging.encode import encode_jpeg
from artglance.imaging.resize import fit
from artglance.methods import get_method
from artglance_server import limits
from artglance_server.errors import InvalidError
from artglance_server.fields import PaintingFields
from artglance_server.shapes import indexing_of
from artglance_server.store.records import BLANK, PreparedReference, feature_kind

MASTER_QUALITY = 90  # features extracted again from the master match as well as the first did


def prepare_reference(
    source: bytes | Path,
    method_name: str,
    *,
    origin: str = "",
    fingerprint: str | None = None,
    fields: PaintingFields = BLANK,
) -> PreparedReference:
    pixels = decode_image(source, limits.MASTER_SIDE, limits.REFERENCE_PIXELS)
    fingerprint = fingerprint or fingerprint_of(source)
    return prepare_pixels(
        pixels, method_name, origin=origin, fingerprint=fingerprint, fields=fields
    )


def prepare_pixels(
    pixels: Image,
    method_name: str,
    *,
    origin: str = "",
    fingerprint: str | None = None,
    fields: PaintingFields = BLANK,
) -> PreparedReference:
    """`pixels` is an upright RGB picture, (height, width, 3).

    It is indexed as its painting's `fields` call for, which spares the writer doing it again.
    """
    method = get_method(method_name)
    pixels = fit(pixels, limits.MASTER_SIDE)
    if min(pixels.shape[:2]) < MIN_SIDE:  # its master could never be decoded again
        raise ImageError(
            f"The image is over {limits.MASTER_SIDE // MIN_SIDE} times as long as it is wide. "
            "Add it in parts, as several references."
        )
    master = encode_jpeg(pixels, MASTER_QUALITY)
    is_round = looks_round(pixels)
    indexing = indexing_of(fields, [is_round])
    extracted = indexing.extract(method, pixels)
    return PreparedReference(
        master=master,
        thumbnail=make_thumbnail(pixels),
        features=extracted.to_bytes(),
        work_outline=extracted.work_outline,
        indexing=indexing.name,
        looks_round=is_round,
        kind=feature_kind(method),
        width=pixels.shape[1],
        height=pixels.shape[0],
        fingerprint=fingerprint or fingerprint_of(master),
        # A file name may hold bytes that are not text, which no database takes.
        origin=origin.encode(errors="replace").decode().replace("\0", "")[-limits.LINE_LENGTH :],
    )


def fingerprint_of(source: bytes | Path) -> str:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def straighten(pixels: Image, outline: Array) -> Image:
    """The part of `pixels` inside `outline` (4 x 2, top left first, clockwise), seen head on."""
    edges = np.roll(outline, -1, axis=0) - outline
    following = np.roll(edges, -1, axis=0)
    turns = edges[:, 0] * following[:, 1] - edges[:, 1] * following[:, 0]
    if not (turns > 0).all():
        raise InvalidError("The outline must be four corners, top left first, going clockwise.")
    height, width = pixels.shape[:2]
    frame = geometry.corners(width, height)
    # Whatever lies outside the photo would be stored as if it were part of the painting.
    if geometry.shared_area(outline, frame) < 0.8 * geometry.area(outline):
        raise InvalidError("The outline reaches outside the picture. Use one that shows it all.")
    top, right, bottom, left = np.linalg.norm(edges, axis=1)
    size = np.array([max(top, bottom), max(left, right)])
    across, down = (size * min(1, limits.MASTER_SIDE / size.max())).round().astype(int).tolist()
    if min(across, down) < MIN_SIDE:
        raise InvalidError(f"The outline is under {MIN_SIDE} pixels across. Draw a larger one.")
    target = geometry.corners(across, down)
    warp = cv2.getPerspectiveTransform(outline - 0.5, target - 0.5)
    straight: Image = cv2.warpPerspective(
        pixels, warp, (across, down), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return straight
