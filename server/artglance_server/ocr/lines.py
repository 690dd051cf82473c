"""Lines of text as they were read, and the labels that they form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from artglance.arrays import Array

Outline = Array
"""(4, 2) float32 corners in pixels, clockwise from the top left of the text."""

_LINE_GAP = 5  # in line heights: the blank space that a label may have between its parts
_WORD_GAP = 1.5  # likewise, along the text


class Word(NamedTuple):
    text: str
    outline: Outline


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    words: tuple[Word, ...]  # without punctuation
    confidence: float
    outline: Outline

    def scaled(self, factor: float) -> "Line":
        words = tuple(Word(text, outline * factor) for text, outline in self.words)
        return Line(self.text, words, self.confidence, self.outline * factor)

    def to_dict(self) -> dict[str, Any]:
        return {
            **_placed(self.text, self.outline),
            "confidence": round(self.confidence, 3),
            "words": [_placed(*word) for word in self.words],
        }


@dataclass(frozen=True, eq=False)
class Label:
    """Lines that lie together, in reading order."""

    lines: tuple[Line, ...]

    @property
    def outline(self) -> Outline:
        """The upright box around its lines."""
        points = np.concatenate([line.outline for line in self.lines])
        (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
        return box(left, top, right, bottom)


def group_labels(lines: Sequence[Line]) -> list[Label]:
    """Neighbouring labels speak of different works, so their words must not be mixed."""
    if not lines:
        return []
    reaches = [_reach(line.outline) for line in lines]
    touching = [[cv2.intersectConvexConvex(a, b)[0] > 0 for a in reaches] for b in reaches]
    count, numbers = connected_components(np.array(touching), directed=False)
    groups = [[lines[at] for at in np.flatnonzero(numbers == n).tolist()] for n in range(count)]
    return [Label(_in_reading_order(group)) for group in groups]


def _in_reading_order(lines: list[Line]) -> tuple[Line, ...]:
    along = sum(line.outline[1] - line.outline[0] for line in lines)
    down = np.array([[0, -1], [1, 0]]) @ along
    return tuple(sorted(lines, key=lambda line: float(line.outline.mean(axis=0) @ down)))


def _reach(outline: Outline) -> Outline:
    length, height = size_of(outline)
    aside, above = _WORD_GAP / 2 * height / length, _LINE_GAP / 2
    return part_of(outline, box(-aside, -above, 1 + aside, 1 + above))


def box(left: float, top: float, right: float, bottom: float) -> Outline:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def part_of(outline: Outline, shares: Array) -> Outline:
    """Points given as (n, 2) shares of an outline's length and height, in pixels."""
    return np.asarray(outline[0] + shares @ (outline[[1, 3]] - outline[0]), np.float32)


def size_of(outline: Outline) -> tuple[float, float]:
    """Length along the text and height across it, in pixels."""
    length, height = np.linalg.norm(outline[[1, 3]] - outline[0], axis=1)
    return float(length), float(height)


def _placed(text: str, outline: Outline) -> dict[str, Any]:
    return {"text": text, "outline": outline.round().astype(int).tolist()}
