"""Read one line: straighten it into a strip, recognize it, and fit a box to each word's ink."""

import re

import cv2
import numpy as np

from artglance.arrays import Array, Image
from artglance.imaging.resize import to_grey
from artglance_server.ocr import models
from artglance_server.ocr.lines import Line, Outline, Word, box, part_of, size_of

SURE = 0.93  # the confidence above which a line is not read a second way
_ILLEGIBLE = 0.55  # and below which it may be two lines taken for one
_NARROW = 0.4  # a character's width, in line heights
_MAX_ASPECT = 60  # a longer line is squeezed, to bound the time
_PIECE = re.compile(r"(?P<word>\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*|&)|\S")


def read_strip(image: Image, outline: Outline) -> list[Line]:
    """What is written in an outline: one line, or two that were too close to be found apart."""
    strip = _straightened(image, outline)
    line = _read(strip, outline)
    across, down = np.abs(outline[1] - outline[0])
    if line.confidence < SURE and (down > across or models.is_upside_down(strip)):
        turned = np.ascontiguousarray(strip[::-1, ::-1]), np.roll(outline, 2, axis=0)
        if (other := _read(*turned)).confidence > line.confidence:
            line, (strip, outline) = other, turned
    # Seen from the side, letters are narrower than the network can step.
    if line.confidence < SURE and strip.shape[1] < _NARROW * len(strip) * len(line.text):
        widened = _read(cv2.resize(strip, None, fx=2, fy=1), outline)
        line = max(line, widened, key=lambda line: line.confidence)
    if line.confidence < _ILLEGIBLE and (gap := _gap_between_lines(strip)):
        halves = [part_of(outline, box(0, top, 1, end)) for top, end in ((0, gap), (gap, 1))]
        return [_read(_straightened(image, half), half) for half in halves]
    return [line]


def stretched(image: Image) -> Image:
    """At full contrast, since galleries are dim and small print is grey."""
    full: Image = cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX)
    return full


def _straightened(image: Image, outline: Outline) -> Image:
    length, height = size_of(outline)
    aspect = min(max(length / height, 0.5), _MAX_ASPECT)
    # Large letters are sampled large and then averaged down, so that thin strokes survive.
    rows = min(max(models.LINE_HEIGHT, round(height)), 4 * models.LINE_HEIGHT)
    columns = round(rows * aspect)
    strip = cv2.warpAffine(
        image,
        cv2.getAffineTransform(outline[:3], box(0, 0, columns, rows)[:3]),
        (columns, rows),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    size = (round(models.LINE_HEIGHT * aspect), models.LINE_HEIGHT)
    return stretched(cv2.resize(strip, size, interpolation=cv2.INTER_AREA))


def _gap_between_lines(strip: Image) -> float | None:
    """Where a band without strokes crosses the middle of the strip, as a share of its height."""
    strokes = np.abs(cv2.Sobel(to_grey(strip), cv2.CV_32F, 1, 0)).mean(axis=1)
    third = len(strokes) // 3
    row = third + int(strokes[third:-third].argmin())
    clear = strokes[row] < 0.5 * min(strokes[:row].max(), strokes[row:].max())
    return (row + 0.5) / len(strokes) if clear and strip.shape[1] > 3 * len(strip) else None


def _read(strip: Image, outline: Outline) -> Line:
    text, confidence, places = models.read_line(strip)
    pieces = list(_PIECE.finditer(text))
    if not pieces:
        return Line("", (), 0, outline)
    spans = np.array([(places[piece.start()], places[piece.end() - 1]) for piece in pieces])
    boxes = _ink_boxes(strip, spans)
    words = (
        Word(piece[0], part_of(outline, box(*edges)))
        for piece, edges in zip(pieces, boxes, strict=True)
        if piece["word"]
    )
    whole = box(*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))
    return Line(" ".join(text.split()), tuple(words), confidence, part_of(outline, whole))


def _ink_boxes(strip: Image, spans: Array) -> Array:
    """(n, 4) left, top, right and bottom of n words, as shares of the strip.

    `spans` is (n, 2): the centres of each word's first and last characters, as shares too.
    """
    grey = to_grey(strip)
    height, width = grey.shape
    spans = spans * width
    letter = height / 4  # half a typical character
    spaces = np.concatenate([[0], (spans[:-1, 1] + spans[1:, 0]) / 2, [width]])
    marks = _letter_marks(grey)
    across = (marks[:, 0] + marks[:, 2]) / 2

    boxes = []
    for (first, last), before, after in zip(spans, spaces, spaces[1:], strict=False):
        start, end = max(before, first - 1.5 * letter), min(after, last + 1.5 * letter)
        own = marks[(across > start) & (across < end)]
        left, top = own[:, :2].min(axis=0, initial=width)
        right, bottom = own[:, 2:].max(axis=0, initial=0)
        if left > first + letter / 3 or right < last - letter / 3 or bottom - top < 0.3 * height:
            # Glare hid some letters from the threshold, but the network knows where it read them.
            left, right = max(before, first - letter), last + letter
            top, bottom = 0.17 * height, 0.83 * height
        boxes.append([max(left, before - letter), top, min(right, after + letter / 2), bottom])
    shares: Array = (np.array(boxes) + np.array([-1, -1, 1, 1])) / [width, height, width, height]
    return shares


def _letter_marks(grey: Image) -> Array:
    """(n, 4) boxes of the connected components that may be letters, dark or light."""
    height = len(grey)
    light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1]
    choices = []
    for ink in (light, 1 - light):
        x, y, across, down, area = cv2.connectedComponentsWithStats(ink)[2][1:].T
        wide = across > 2 * height
        # Not specks, the tails of the lines above and below, or the edge of the sign.
        kept = (area >= 6) & (np.abs((y + down / 2) / height - 0.5) < 0.36) & (down < height)
        kept &= ~(wide & ((y == 0) | (y + down == height)))
        in_letters = area[kept & ~wide & (down > 0.3 * height)].sum()
        choices.append((in_letters, np.stack([x, y, x + across, y + down], axis=1)[kept]))
    marks: Array = max(choices, key=lambda choice: choice[0])[1]
    return marks
