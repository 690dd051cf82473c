"""Videos of a walk around a rendered vessel."""

import tempfile
from functools import cache
from pathlib import Path

import cv2

from artglance.simulation.objects import view_of


def video_of(frames, rate=2.5):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "walk.mp4"
        size = frames[0].shape[1::-1]
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, size)
        for frame in frames:
            writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        writer.release()
        return path.read_bytes()


@cache
def walk(seed, degrees=370, step=20):
    return video_of([view_of(seed, turn, room=1) for turn in range(0, degrees, step)])
