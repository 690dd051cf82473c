"""Read the text in a picture: a coarse pass over all of it, then each likely label enlarged."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Image
from artglance.imaging.resize import fit, to_grey
from artglance_server.ocr import models
from artglance_server.ocr.line_reader import SURE, read_strip, stretched
from artglance_server.ocr.lines import Line, Outline, box, size_of
from artglance_server.ocr.proposals import Region, propose_regions

_OVERVIEW_SIDE = 640  # the first pass, which finds large text; time goes with its square
_DISTANT_SIDE = 192  # the last pass, for letters that fill the picture
_SMALL_LINE = 20  # lines lower than this in the overview are better found close up
_REGIONS = 4  # label regions enlarged in each picture
_CLOSE_SIDE = 2880  # a region is cropped from the picture enlarged to this
_CLOSE_PIXELS = 160_000  # a large region is enlarged less, to bound the time
_LINES = 40  # most lines read, the largest first, to bound the time on a page of prose
_MIN_CONFIDENCE = 0.58  # of a long line; a short one needs more (see _is_text)


def read_text(image: Image) -> list[Line]:
    """The lines of text in an RGB picture, in no order."""
    lines: list[Line] = []
    unread = (each for each in _outlines(image, lines) if not _is_read(each, lines))
    for outline in islice(unread, _LINES):
        lines += [line for line in read_strip(image, outline) if _is_text(line)]

    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: -len(line.text) * line.confidence**4):
        if not any(_repeats(line, other) for other in kept):
            kept.append(line)
    return kept


def _outlines(image: Image, read: list[Line]) -> Iterator[Outline]:
    """Possible lines, the likeliest first. `read` grows meanwhile, and spares needless passes."""
    found, scale = _detect_whole(image, _OVERVIEW_SIDE)
    large = sum(size_of(outline)[1] >= _SMALL_LINE * scale for outline in found)
    first = min(large, _LINES // 2)
    yield from found[:first]

    regions = (
        region
        for region in propose_regions(image, found[large:])
        if _zoom(image, region) * scale > 1.3 and _share_read(box(*region), read) < 0.3
    )
    close = [_detect_in_region(image, region) for region in islice(regions, _REGIONS)]
    yield from _largest_first([outline for outlines in close for outline in outlines])
    yield from found[first:]
    yield from _detect_whole(image, _DISTANT_SIDE)[0]


def _detect_whole(image: Image, side: int) -> tuple[list[Outline], float]:
    """The lines found in the picture shrunk to `side`, and by how much it was shrunk."""
    small = fit(image, side)
    scale = max(image.shape[:2]) / max(small.shape[:2])
    return _largest_first([outline * scale for outline in models.find_lines(small)]), scale


def _zoom(image: Image, region: Region) -> float:
    affordable = np.sqrt(_CLOSE_PIXELS / geometry.area(box(*region)))
    return min(_CLOSE_SIDE / max(image.shape), float(affordable), 3)


def _detect_in_region(image: Image, region: Region) -> list[Outline]:
    left, top, right, bottom = region
    cut = to_grey(image[top:bottom, left:right])
    zoom = _zoom(image, region)
    enlarged = stretched(cv2.resize(cut, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
    outlines = models.find_lines(cv2.cvtColor(enlarged, cv2.COLOR_GRAY2RGB))
    corner = box(*region)[0]
    # What is nearly square is no line of small print: the overview has judged it.
    return [o / zoom + corner for o in outlines if size_of(o)[0] > 1.5 * size_of(o)[1]]


def _is_text(line: Line) -> bool:
    """Brushwork and gilding read as a few doubtful characters: short readings must be sure."""
    characters = sum(character.isalnum() for character in line.text)
    needed = np.interp(characters, (1, 2, 12), (0.99, SURE, _MIN_CONFIDENCE))
    return characters > 0 and bool(line.confidence >= needed)


def _repeats(line: Line, other: Line) -> bool:
    tall = _as_tall(line.outline, other.outline) or line.confidence < SURE or len(line.text) < 3
    return tall and geometry.overlap(line.outline, other.outline) >= 0.5


def _as_tall(outline: Outline, other: Outline) -> bool:
    """Small print may be tucked into the outline of a headline."""
    return size_of(outline)[1] > 0.45 * size_of(other)[1]


def _is_read(outline: Outline, lines: list[Line]) -> bool:
    """Whether sure lines fill its length. One pass may have found only half of a line."""
    length, height = size_of(outline)
    read = sum(
        size_of(line.outline)[0]
        for line in lines
        if line.confidence >= SURE
        and _as_tall(outline, line.outline)
        and geometry.overlap(outline, line.outline) >= 0.5
    )
    return read > max(0, length - 2 * height)


def _share_read(outline: Outline, lines: list[Line]) -> float:
    sure = (line.outline for line in lines if line.confidence >= SURE)
    return sum(geometry.shared_area(outline, other) for other in sure) / geometry.area(outline)


def _largest_first(outlines: list[Outline]) -> list[Outline]:
    return sorted(outlines, key=lambda outline: -size_of(outline)[1])
