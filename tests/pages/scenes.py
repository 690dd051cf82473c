"""Paintings, photos of them, and the camera that films them."""

import cv2
import numpy as np

from artglance.imaging.encode import encode_jpeg
from artglance.simulation.paintings import paint
from artglance.simulation.photos import CameraConditions, simulate
from tests.serving import eventually

SIZE = (960, 540)


def hang(server, seed, **fields):
    fields = {"title": f"Study {seed}", "artist": "Artglance workshop", **fields}
    return server.add(f"p{seed}", encode_jpeg(paint(seed)), **fields)


def wall():
    return np.full((*SIZE[::-1], 3), (196, 190, 178), np.uint8)


def view(seed, behind=None, **conditions):
    """A painting on the wall, or on an earlier view's photo. Has `.photo` and `.outline`."""
    behind = wall() if behind is None else behind
    taken = CameraConditions(**{"fill": 0.6, "yaw": 12, **conditions})
    return simulate(paint(seed), taken, np.random.default_rng(seed), SIZE, behind)


def upload(name, picture):
    """A JPEG file as Playwright's file inputs take it."""
    return {"name": name, "mimeType": "image/jpeg", "buffer": encode_jpeg(picture)}


def until(page, condition):
    """Waits for a condition while Playwright goes on delivering the page's events."""
    eventually(lambda: page.wait_for_timeout(10) or condition(), 15)


class Camera:
    """A one-frame video for Chromium's fake camera, which reads it again for every frame."""

    def __init__(self, path):
        self.path = path
        path.touch()
        self.show(wall())

    def show(self, photo):
        header = "YUV4MPEG2 W{} H{} F8:1 Ip A1:1 C420jpeg\nFRAME\n".format(*SIZE)
        with self.path.open("r+b") as file:
            file.write(header.encode() + cv2.cvtColor(photo, cv2.COLOR_RGB2YUV_I420).tobytes())
