"""Reading the video of a walk around an object."""

import math
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2

from artglance.arrays import Image
from artglance.walk_around import Walk, pick_views
from artglance_server import limits
from artglance_server.errors import InvalidError
from artglance_server.store.database import translate_errors

# MP4 and QuickTime, but not the still pictures that share their container; WebM; AVI. Nothing else
# reaches the decoder, which would follow a playlist to other files.
_VIDEO = re.compile(
    rb"....(ftyp(?!hei|hev|mif|msf|avi|crx|jp|M4A)|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI ",
    re.DOTALL,
)
_STEP_SECONDS = 0.09  # frames closer than this are alike, and converting one costs most
_USUAL_RATE = 30


def is_video(source: bytes | Path) -> bool:
    if isinstance(source, Path):
        with source.open("rb") as file:
            source = file.read(16)
    return bool(_VIDEO.match(source))


def read_walk(source: bytes | Path, name: str) -> Walk:
    """A few sharp views that differ. Raises InvalidError if there are none."""
    try:
        if isinstance(source, Path):
            walk = _walk_in(source)
        else:
            with translate_errors(), tempfile.TemporaryDirectory() as folder:
                (path := Path(folder) / "video").write_bytes(source)
                walk = _walk_in(path)
        if not walk.views:
            raise InvalidError(
                "No frame shows enough to recognize. Film in good light, walk slowly, "
                "and let the object fill most of the picture."
            )
    except InvalidError as error:
        raise InvalidError(f"{name}: {error}" if name else str(error)) from None
    return walk


def _walk_in(path: Path) -> Walk:
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return pick_views(_frames(capture))
    finally:
        capture.release()


def _frames(capture: cv2.VideoCapture) -> Iterator[tuple[float, Image]]:
    """Upright RGB pictures, each after its time in seconds."""
    rate = capture.get(cv2.CAP_PROP_FPS)
    rate = rate if math.isfinite(rate) and rate > 0 else _USUAL_RATE
    _check_length(capture.get(cv2.CAP_PROP_FRAME_COUNT) / rate)
    width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    if width * height > limits.VIDEO_PIXELS:
        raise InvalidError("The video's frames are too large. Film in 4K at most.")
    count, due = 0, 0.0
    while capture.grab():
        at = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 or count / rate
        count += 1
        _check_length(max(at, count / limits.VIDEO_RATE))  # a header may not say, or may be wrong
        if at >= due and (pixels := capture.retrieve()[1]) is not None:
            due = at + _STEP_SECONDS
            yield at, cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    if not due:
        raise InvalidError(
            "The video cannot be read. Check that it is whole, or save it as MP4 with H.264."
        )


def _check_length(seconds: float) -> None:
    if seconds > limits.VIDEO_SECONDS:
        raise InvalidError(
            f"The video is over {limits.VIDEO_SECONDS} seconds long. Trim it to one walk around."
        )
