"""What a camera on someone's head sees as they walk along a wall of paintings."""

import cv2
import numpy as np

from artglance import geometry

RATE = 30
_HEIGHT = 420  # of a painting, in the wall's pixels


class Wall:
    def __init__(self, pictures, rng, gap=(0.25, 0.9)):
        """`gap` is the range of the space between frames, as a share of their height."""
        left, placed = 3 * _HEIGHT, []
        for picture in pictures:
            side = rng.uniform(0.7, 1.1) * _HEIGHT
            size = geometry.sized(picture.shape[1], picture.shape[0], side)
            scale = min(1, 1.4 * _HEIGHT / max(size))
            width, height = (round(scale * length) for length in size)
            placed.append((left, (3 * _HEIGHT - height) // 2, width, height))
            left += width + round(rng.uniform(*gap) * _HEIGHT)
        self.pixels = np.full((3 * _HEIGHT, left + 3 * _HEIGHT, 3), (176, 168, 150), np.uint8)
        for picture, (x, y, width, height) in zip(pictures, placed):  # noqa: B905
            self.pixels[y - 14 : y + height + 14, x - 14 : x + width + 14] = (110, 80, 30)
            resized = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
            self.pixels[y : y + height, x : x + width] = resized
        self.outlines = [geometry.corners(w, h) + np.float32([x, y]) for x, y, w, h in placed]
        self.centres = [float(outline[:, 0].mean()) for outline in self.outlines]

    def film(self, path, rng, size=(640, 360)):
        """For each x of `path`: the frame, and the map from the wall to it.

        The head bobs and turns, the exposure drifts, and quick movement blurs.
        """
        phases = rng.uniform(0, 7, 6)
        grain = rng.integers(0, 7, (size[1] + 16, size[0] + 16, 3), np.uint8)
        for at, x in enumerate(path):
            sway = np.sin(phases + at / RATE * np.array([5, 11, 2.3, 1.1, 0.7, 1.7]))
            turn = cv2.Rodrigues(np.radians([0, 14 * sway[3], 4 * sway[2]]))[0]
            focal, distance = size[0] * 0.9, _HEIGHT * (2.7 + 0.4 * sway[4])
            camera = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
            aim = geometry.scaling(1, 1, 12 * sway[0] - x, 9 * sway[1] - 1.5 * _HEIGHT)
            to_frame = camera @ np.column_stack([turn[:, :2], [0, 0, distance]]) @ aim
            left = max(0, round(x) - 4 * _HEIGHT)  # OpenCV warps no image over 32,767 pixels wide
            near = self.pixels[:, left : left + 8 * _HEIGHT]
            back = geometry.scaling(1, 1, -left, 0) @ np.linalg.inv(to_frame)
            frame = geometry.warp(near, back, *size)
            smear = round(0.5 * abs(x - path[max(0, at - 1)]) * focal / distance)
            frame = cv2.blur(frame, (smear | 1, 1))
            dx, dy = rng.integers(0, 16, 2)
            noise = grain[dy : dy + size[1], dx : dx + size[0]]
            yield cv2.addWeighted(frame, 0.85 + 0.15 * sway[5], noise, 1, -3), to_frame


def stroll(stops, look=1.0, move=0.8):
    """Where the camera points in each frame: it rests at each stop for `look` seconds."""
    path = [stops[0]]
    ease = (1 - np.cos(np.linspace(0, np.pi, round(move * RATE)))) / 2
    for stop in stops:
        if stop != path[-1]:
            path += (path[-1] + (stop - path[-1]) * ease).tolist()
        path += [stop] * round(look * RATE)
    return path
