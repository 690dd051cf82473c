"""Frames from a camera, a video file or a stream, with its time in seconds if it is recorded."""

import math
import re
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import cv2

from artglance.arrays import Image
from artglance_edge.errors import SourceError
from artglance_edge.frames import Frame

Frames = Generator[tuple[Frame, float | None], None, None]

_CAMERA_SIZE = {cv2.CAP_PROP_FRAME_WIDTH: 1280, cv2.CAP_PROP_FRAME_HEIGHT: 720}
_USUAL_RATE = 30


def read_frames(source: str, *, paced: bool = False) -> Frames:
    """Every frame of a recording, at its own speed if `paced`; only the newest of a live source."""
    is_file = Path(source).is_file() if "://" not in source else False
    camera = (source.isdecimal() and len(source) < 4 and not is_file) or "/dev/v" in source[:6]
    name = re.sub(r"(?<=://)[^/]*@|\?.*", "", source)  # a stream's address may hold a password
    if not (is_file or camera or "://" in source or Path(source).is_fifo()):
        raise SourceError(f"There is no video {name}. Give a file, a camera's number or a URL.")
    capture = cv2.VideoCapture(int(source) if camera and source.isdecimal() else source)
    if camera:
        for setting, value in _CAMERA_SIZE.items():
            capture.set(setting, value)
    recorded = is_file or (not camera and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 0)
    with closing(_every(capture, paced) if recorded else _newest(capture)) as frames:
        if first := next(frames, None):
            yield first
            yield from frames
    if not first:
        cure = "that it is a whole video" if is_file else "that it is on, and not in use"
        raise SourceError(f"No frame can be read from {name}. Check {cure}.")
    if camera:
        raise SourceError(f"Camera {name} has stopped. Check its cable.")


def _every(capture: Any, paced: bool) -> Frames:
    rate, start = capture.get(cv2.CAP_PROP_FPS), time.monotonic()
    rate = rate if math.isfinite(rate) and 0 < rate <= 1000 else _USUAL_RATE
    try:
        for number in count():
            if (pixels := capture.read()[1]) is None:
                return
            if paced:
                time.sleep(max(0, start + number / rate - time.monotonic()))
            yield Frame.of(pixels, bgr=True), number / rate
    finally:
        capture.release()


def _newest(capture: Any) -> Frames:
    """A thread drains the source, since its buffers would otherwise hand out the past."""
    stopping = threading.Event()
    newest: SimpleQueue[Image | None] = SimpleQueue()

    def drain() -> None:
        try:
            while not stopping.is_set() and (pixels := capture.read()[1]) is not None:
                with suppress(Empty):
                    newest.get_nowait()
                newest.put(pixels)
        finally:
            capture.release()
            newest.put(None)

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    try:
        while (pixels := newest.get()) is not None:
            yield Frame.of(pixels, bgr=True), None
    finally:
        stopping.set()
        thread.join(1)  # leaving the interpreter in the middle of a read can crash it
