"""Let the pixels decide: lay the photo over the reference and compare their gradients."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from artglance import geometry, images
from artglance.agreement import Candidate
from artglance.arrays import Array, Image
from artglance.photo import Photo
from artglance.reference import Reference

_SIDE = 64


@dataclass(frozen=True)
class Overlay:
    homography: Array
    """(3, 3) from the reference's picture to the photo."""
    correlation: float


def first_guess(candidate: Candidate) -> Array:
    known, seen, weights = candidate.known, candidate.seen, candidate.weights
    size = float(np.sqrt(np.abs(seen[:, 1]).sum() / np.abs(known[:, 1]).sum())) ** 2
    if len(known) < 12:
        # Too few positions to fix a map, so the tips of the features' axes help.
        tips = np.array([[1, 1, 1], [0, 3, 0], [0, 0, 3]], np.complex64)
        known, seen, weights = known @ tips, seen @ tips, np.outer(weights, [1, 0.2, 0.2]).ravel()
    else:
        known, seen = known[:, 0].copy(), seen[:, 0].copy()
    source, target = (z.view(np.float32).reshape(-1, 2) for z in (known, seen))
    return geometry.scaling(size, size) @ geometry.fit_homography(source, target / size, weights, 3)


def _texture(grey: Image) -> Array:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    band = smooth - cv2.blur(smooth, (9, 9))
    band /= np.sqrt(cv2.blur(band * band, (13, 13)) + 1)
    return np.asarray(cv2.convertScaleAbs(band + 3, alpha=42))


def _field(grey: Image) -> Array:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.7)
    x, y = cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1)
    x -= cv2.blur(x, (1, 15))
    y -= cv2.blur(y, (15, 1))
    size = cv2.magnitude(x, y)
    size += cv2.blur(size, (9, 9)) + 1.5
    return np.array([x / size, y / size])


def verify(photo: Photo, reference: Reference, homography: Array, sure: float) -> Overlay | None:
    picture = reference.pixels()
    box = geometry.corners(*picture.shape[::-1])
    best = None
    for attempt in range(4):
        if not geometry.is_plausible(homography, box):
            break
        shared, part = cv2.intersectConvexConvex(
            geometry.project(homography, box), geometry.corners(photo.width, photo.height)
        )
        if shared < 200:
            break
        part = geometry.project(np.linalg.inv(homography), part[:, 0])
        left, top, w, h = cv2.boundingRect(part)
        left, top = max(left, 0), max(top, 0)
        crop = picture[top : top + h, left : left + w]
        h, w = crop.shape
        if min(h, w) < 16:
            break
        size = geometry.sized(w, h, min(_SIDE, (w * h) ** 0.5))
        to_picture = geometry.scaling(w / size[0], h / size[1], left, top)
        known = images.resize(crop, *size)
        seen = photo.view(homography @ to_picture, *size)
        mask = np.zeros(size[::-1], np.uint8)
        cv2.fillConvexPoly(
            mask, np.rint(geometry.project(np.linalg.inv(to_picture), part)).astype(np.int32), 1
        )
        mask = cv2.erode(mask, np.ones((7, 7), np.uint8), borderValue=0)
        a, b = _field(known) * mask, _field(seen) * mask
        a, b = a.reshape(2, -1), b.reshape(2, -1)
        correlation = float(((a * b).sum(1) / np.sqrt((a * a).sum(1) * (b * b).sum(1) + 1)).min())
        gain = correlation - (best.correlation if best else -1)
        if gain > 0:
            best = Overlay(homography, correlation)
        if correlation > sure or gain < 0.03 or attempt == 3:
            break
        step = 9
        grid = np.mgrid[6 : size[0] - 4 : step, 6 : size[1] - 4 : step].reshape(2, -1).T
        grid = grid[mask[grid[:, 1], grid[:, 0]] > 0].astype(np.float32)
        if len(grid) < 6:
            break
        moved, ok, error = cv2.calcOpticalFlowPyrLK(
            _texture(known),
            _texture(seen),
            grid,
            None,
            winSize=(15, 15),
            maxLevel=1,
            criteria=(3, 8, 0.05),
        )
        ok = ok[:, 0] > 0
        if ok.sum() < 6:
            break
        weights = 1 / (error[ok, 0] + 5) ** 3
        nudge = geometry.fit_homography(grid[ok] + 0.5, moved[ok] + 0.5, weights, 1)
        homography = homography @ to_picture @ nudge @ np.linalg.inv(to_picture)
    return best
