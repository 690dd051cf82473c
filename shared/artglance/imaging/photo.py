"""A visitor's photo, decoded no finer than recognition turns out to need."""

import math
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
import PIL.Image
from PIL.JpegImagePlugin import JpegImageFile

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.imaging.decode import (
    Source,
    checked_pixels,
    decode_image,
    decoding,
    open_image,
    orientation,
    upright,
)
from artglance.imaging.resize import fit, halve, resize, to_grey

MAX_PHOTO_PIXELS = 210_000_000  # the largest phone sensors have 200 million
# Unpacking a JPEG costs far more than scaling it, so the first decoding serves the first looks.
_FIRST_SIDE = 236
_FINEST_SIDE = 2100


class Photo:
    """Level n is the grey photo halved n times. A JPEG is decoded straight to the level wanted."""

    def __init__(self, source: Source, max_pixels: int = MAX_PHOTO_PIXELS) -> None:
        self.width: int
        self.height: int
        self.decoding_seconds = 0.0
        self._levels: dict[int, Image] = {}
        self._colour: Image
        start = perf_counter()
        if isinstance(source, PIL.Image.Image):
            source = decode_image(source, max(source.size), max_pixels, true_colour=False)
        self._source = Path(source) if isinstance(source, str) else source
        self._max_pixels = max_pixels
        if isinstance(self._source, np.ndarray):
            self._levels[0] = to_grey(checked_pixels(self._source, max_pixels))
            self._colour = self._source
            self.height, self.width = self._source.shape[:2]
        else:
            self._decode(self._source, None)
        self.decoding_seconds = perf_counter() - start

    def _decode(self, source: bytes | Path, level: int | None) -> None:
        with open_image(source, self._max_pixels) as file, decoding():
            width, height = file.size
            if isinstance(file, JpegImageFile):
                first = level is None
                if level is None:
                    level = max(0, int(math.log2(math.sqrt(width * height) / _FIRST_SIDE)))
                level, mode = min(level, 3), "RGB" if first else "L"
                file.draft(mode, (max(1, width >> level), max(1, height >> level)))
                file.decodermaxblock = 1 << 22  # fewer pauses for more input
                turn = orientation(file)
                pixels = upright(
                    np.asarray(file if file.mode == mode else file.convert(mode)), turn
                )
                self._levels[level] = to_grey(pixels)
                if first:
                    self._colour = pixels
                self.width, self.height = (height, width) if turn >= 5 else (width, height)
                return
        self._colour = self.rgb(max(width, height))
        self._levels[0] = to_grey(self._colour)
        self.height, self.width = self._colour.shape[:2]

    def middle(self, share: float = 1) -> Array:
        """The (4, 2) outline of the photo's central `share`, each way."""
        return geometry.middle(self.width, self.height, share)

    def rgb(self, max_side: int = 2048) -> Image:
        """The upright photo in colour."""
        if not isinstance(self._source, np.ndarray):
            return decode_image(self._source, max_side, self._max_pixels, true_colour=False)
        small = fit(self._source, max_side)
        return small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)

    def _level(self, level: int) -> Image:
        if level not in self._levels:
            if level > min(self._levels):
                finer = self._level(level - 1)
                self._levels[level] = halve(finer)
            elif not isinstance(self._source, np.ndarray):
                start = perf_counter()
                self._decode(self._source, level)
                self.decoding_seconds += perf_counter() - start
                return self._level(level)
        return self._levels[level]

    def _level_for(self, step: float) -> Image:
        """The coarsest level whose pixels are no larger than `step` of the photo's."""
        finest = max(0, math.ceil(math.log2(max(self.width, self.height) / _FINEST_SIDE)))
        coarsest = int(math.log2(min(self.width, self.height) / 4))
        return self._level(min(coarsest, max(finest, int(math.log2(max(step, 1))))))

    def grey(self, width: int, height: int) -> Image:
        """The whole photo at this size."""
        step = min(self.width / width, self.height / height)
        return resize(self._level_for(step * 1.05), width, height)

    def view(self, homography: Array, width: int, height: int) -> Image:
        """Part of the photo. `homography` maps the (width, height) view to the photo's pixels."""
        outline = geometry.project(homography, geometry.corners(width, height))
        step = math.sqrt(abs(geometry.area(outline)) / (width * height))
        level = self._level_for(step * 1.35)
        return self._sample(level, homography, width, height)

    def colour_view(self, homography: Array, side: int) -> Image:
        """As `view`, but a small square of RGB. `homography` maps the unit square."""
        fine = 3 * side  # and then averaged, so that each pixel has the colour of its whole area
        view = self._sample(
            self._colour, homography @ geometry.scaling(1 / fine, 1 / fine), fine, fine
        )
        small: Image = cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA)
        return small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)

    def _sample(self, pixels: Image, homography: Array, width: int, height: int) -> Image:
        to_pixels = geometry.scaling(pixels.shape[1] / self.width, pixels.shape[0] / self.height)
        return geometry.warp(pixels, to_pixels @ homography, width, height)
